//! What `read_screen` returns, and how that is made from a snapshot.
#![expect(missing_docs, reason = "docs/tools.md describes each field")]

use oriel_screen::{Attrs, Cell, CellRect, Color, PixelSize, Placement, Rgb, Snapshot, StyledRun};
use serde::Serialize;

/// What `read_screen` and `oriel replay --json` return.
#[derive(Clone, Debug, Serialize)]
pub struct Screen {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<Vec<ChangedRow>>,
    pub cursor: ScreenCursor,
    pub cols: u16,
    pub rows: u16,
    pub revision: u64,
    pub hash: String,
    /// Faint text after the cursor: a suggestion or a placeholder, which nobody typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Vec<StyledRun>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ScreenImage>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

/// An image on the screen: the cells that it covers, and its own size in pixels.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScreenImage {
    pub row: u16,
    pub col: u16,
    pub rows: u16,
    pub cols: u16,
    pub width: u32,
    pub height: u32,
    /// Some of it lies outside those cells, as when its top has scrolled away.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cropped: bool,
    /// Its data cannot be decoded, so a cross is drawn in its place.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub damaged: bool,
    /// The screen has more pixels of images than are drawn at once, so a grey box is in its place.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_drawn: bool,
}

impl ScreenImage {
    /// One for each showing of an image, however many pieces that is in, in reading order.
    fn all_of(snapshot: &Snapshot) -> Vec<Self> {
        let showings = snapshot.images.chunk_by(|one, other| one.id == other.id).map(|pieces| {
            let cells = pieces.iter().map(|piece| piece.cells);
            let CellRect { row, col, rows, cols } = cells.fold(pieces[0].cells, CellRect::union);
            let PixelSize { width, height } = pieces[0].image.sent_size();
            let Placement { target, cell_size, .. } = pieces[0];
            let cropped = u32::from(rows) * cell_size.height < target.height
                || u32::from(cols) * cell_size.width < target.width;
            let damaged = pieces[0].image.bitmap().is_damaged();
            let not_drawn = pieces[0].image.stands_for.is_some();
            Self { row, col, rows, cols, width, height, cropped, damaged, not_drawn }
        });
        let mut images: Vec<_> = showings.collect();
        images.sort_by_key(|image| (image.row, image.col));
        images
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScreenCursor {
    pub row: u16,
    pub col: u16,
    pub visible: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChangedRow {
    pub row: u16,
    pub text: String,
}

impl Screen {
    /// The whole of `snapshot`, with its styled runs if `attributes`. It decodes the images in view
    /// that never have been, which can take long.
    pub fn of(snapshot: &Snapshot, revision: u64, attributes: bool) -> Self {
        let cursor = snapshot.cursor;
        Self {
            lines: Some(snapshot.lines().map(String::from).collect()),
            changed: None,
            cursor: ScreenCursor { row: cursor.row, col: cursor.col, visible: cursor.visible },
            cols: snapshot.size.cols,
            rows: snapshot.size.rows,
            revision,
            hash: snapshot.hash(),
            suggestion: suggestion(snapshot),
            attributes: attributes.then(|| snapshot.styled_runs()),
            images: ScreenImage::all_of(snapshot),
            truncated: false,
        }
    }
}

/// The faint text that starts at the cursor.
pub fn suggestion(snapshot: &Snapshot) -> Option<String> {
    let row = snapshot.rows.get(usize::from(snapshot.cursor.row))?;
    let mut cells = row.cells().skip_while(|cell| cell.col < snapshot.cursor.col.into()).peekable();
    // A program that draws its own cursor inverts the first cell instead.
    let under_cursor = cells.next_if(|cell| cell.span.style.attrs.contains(Attrs::INVERSE));
    let faint: String = cells.take_while(is_faint).map(|cell| cell.text).collect();
    let first = under_cursor.map_or("", |cell| cell.text);
    (!faint.trim().is_empty()).then(|| format!("{first}{}", faint.trim_end()))
}

fn is_faint(cell: &Cell<'_>) -> bool {
    let style = cell.span.style;
    let grey = match style.fg {
        Color::Default => false,
        Color::Indexed(index) => matches!(index, 8 | 59 | 102 | 236..=247),
        Color::Rgb(Rgb(r, g, b)) => {
            r.abs_diff(g).max(g.abs_diff(b)) < 16 && (48..=168).contains(&g)
        }
    };
    grey || style.attrs.contains(Attrs::DIM)
}
