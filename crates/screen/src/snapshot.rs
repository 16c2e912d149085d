//! One whole screen at one moment.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{ColorOverrides, Image, Modes, Placement, Position, Row, Size, VisualOrder};

/// The shapes of DECSCUSR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum CursorShape {
    #[default]
    Block,
    Underline,
    Bar,
}

/// The text cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cursor {
    /// Its row, from 0.
    pub row: u16,
    /// Its column, from 0.
    pub col: u16,
    /// Whether it is shown (DECTCEM).
    pub visible: bool,
    /// The shape that the program chose; `None` leaves it to the viewer.
    pub shape: Option<CursorShape>,
    /// Whether the program wants it to blink; `None` leaves it to the viewer.
    pub blink: Option<bool>,
}

/// What the program reports through OSC 9;4. Numbers are percentages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Progress {
    Normal(u8),
    Error(u8),
    Paused(u8),
    Indeterminate,
}

/// The cells and the state that a reader of the screen needs. Rows are shared, so it is cheap to
/// clone, and a row that has not changed between two snapshots is usually the same allocation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Columns and rows.
    pub size: Size,
    /// Exactly `size.rows` rows, top first.
    pub rows: Vec<Arc<Row>>,
    /// The position of the top left cell. The alternate screen's lines count from 0.
    pub top: Position,
    /// The cursor.
    pub cursor: Cursor,
    /// The modes.
    pub modes: Modes,
    /// The colours that the program has changed.
    pub colors: Arc<ColorOverrides>,
    /// The window title, without control characters.
    pub title: String,
    /// The progress report, if one stands.
    pub progress: Option<Progress>,
    /// The images in view, in the order in which they are drawn. The wire carries them apart.
    #[serde(skip)]
    pub images: Vec<Placement>,
}

impl Snapshot {
    /// An empty screen with a hidden cursor.
    pub fn blank(size: Size) -> Self {
        Self {
            size,
            rows: std::iter::repeat_n(Arc::default(), size.rows.into()).collect(),
            top: Position::default(),
            cursor: Cursor::default(),
            modes: Modes::default(),
            colors: Arc::default(),
            title: String::new(),
            progress: None,
            images: Vec::new(),
        }
    }

    /// An equal snapshot whose images are decoded, which can take long. It shares the bitmaps that
    /// `earlier` has. This one does not come to hold any pixels.
    pub fn with_pixels(&self, earlier: Option<&Self>) -> Self {
        let known = Placement::bitmaps(earlier.map_or(&[], |earlier| &earlier.images));
        let mut bitmaps: HashMap<_, _> =
            known.into_iter().map(|(id, it)| (id, it.clone())).collect();
        let mut decode = |image: &Image| {
            let mut image = image.clone();
            for bitmap in image.frames.iter_mut().map(|frame| &mut frame.bitmap) {
                *bitmap = bitmaps.entry(bitmap.id()).or_insert_with(|| bitmap.decoded()).clone();
            }
            Arc::new(image)
        };
        let mut images = HashMap::new();
        let mut snapshot = self.clone();
        for Placement { image, .. } in &mut snapshot.images {
            *image = images.entry(image.id).or_insert_with(|| decode(image)).clone();
        }
        snapshot
    }

    /// The position of each row's first cell.
    pub fn row_positions(&self) -> impl Iterator<Item = Position> {
        self.rows.iter().scan(self.top, |next, row| {
            let here = *next;
            *next = if row.wrapped {
                Position { col: here.col + row.width(), ..here }
            } else {
                Position::start_of(here.line + 1)
            };
            Some(here)
        })
    }

    /// The position of the cell at `row` and `col`.
    pub fn position(&self, row: u16, col: u16) -> Position {
        let start = self.row_positions().take(usize::from(row) + 1).last().unwrap_or(self.top);
        Position { col: start.col + u32::from(col), ..start }
    }

    /// Where the cells of `row` are drawn.
    pub fn visual_order(&self, row: u16) -> VisualOrder {
        let row = self.rows.get(usize::from(row)).filter(|_| !self.modes.explicit_bidi);
        row.map(|row| VisualOrder::of(row)).unwrap_or_default()
    }

    /// The rows joined into logical lines, each with the position of its first visible cell.
    pub fn logical_lines(&self) -> Vec<(Position, Row)> {
        let mut lines: Vec<(Position, Row)> = Vec::new();
        for (position, row) in self.row_positions().zip(&self.rows) {
            match lines.last_mut() {
                Some((_, line)) if line.wrapped => line.append(row),
                _ => lines.push((position, Row::clone(row))),
            }
        }
        lines
    }
}
