//! A screen of cells in a scene, and the cache that keeps its unchanged rows.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use oriel_screen::{Attrs, CursorShape, ImageLayer, Palette, Rgb, Row, Snapshot};

use super::colors::PaneColors;
use super::row::{RowBuilder, RowCursor, RowView};
use super::{Drawing, Scene, background_count};
use crate::color::level;
use crate::{HashMap, ImageClock, Point, Rect, Rgba};

/// How long a blinking thing is on, and then off, in milliseconds.
pub const BLINK_MS: u64 = 500;

/// Whether blinking things show at this time. They start on.
pub fn blink_on(milliseconds: u64) -> bool {
    (milliseconds / BLINK_MS).is_multiple_of(2)
}

/// Whether the screen looks different in the two phases, apart from its cursor.
pub fn has_blinking_text(snapshot: &Snapshot) -> bool {
    snapshot.rows.iter().any(|row| blinks(row))
}

fn blinks(row: &Row) -> bool {
    row.spans().any(|(_, span)| span.style.attrs.contains(Attrs::BLINK))
}

/// Cells that a viewer marks: a selection, a search match or a link under the pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Highlight {
    /// Their row of the snapshot.
    pub row: u16,
    /// Their columns, which may reach past the text. Part of a wide character counts as all of it.
    pub cols: Range<u32>,
    /// Replaces their background.
    pub background: Option<Rgb>,
    /// Replaces the colour of their text.
    pub foreground: Option<Rgb>,
    /// Underlines them.
    pub underline: bool,
}

/// How to draw the cursor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CursorStyle {
    /// Its shape.
    pub shape: CursorShape,
    /// Draw the outline of the cell instead, as for a pane without focus.
    pub hollow: bool,
    /// Its colour, unless the program has set one. `None` takes that of the text under it.
    pub color: Option<Rgb>,
}

/// A screen and how to show it.
#[derive(Clone, Copy, Debug)]
pub struct Pane<'a> {
    /// The cells.
    pub snapshot: &'a Snapshot,
    /// The theme.
    pub palette: &'a Palette,
    /// What its background fills. Nothing is drawn outside it.
    pub area: Rect,
    /// The top left corner of the first cell.
    pub origin: Point,
    /// The marked cells. Where highlights overlap, the later one wins.
    pub highlights: &'a [Highlight],
    /// How to draw the cursor, if the snapshot's is visible. `None` draws none.
    pub cursor: Option<CursorStyle>,
    /// Whether blinking text shows.
    pub blink_on: bool,
    /// Which frames its animations show.
    pub clock: &'a ImageClock,
    /// How far everything fades into the background, from 0 to 1.
    pub dim: f32,
    /// The least [`contrast`](crate::contrast()) of text. At 1, every colour is as the program gave it.
    pub minimum_contrast: f32,
}

impl<'a> Pane<'a> {
    /// A pane that fills the frame, with no cursor.
    pub fn new(snapshot: &'a Snapshot, palette: &'a Palette) -> Self {
        static AT_THE_START: ImageClock = ImageClock::at(Duration::ZERO);
        Self {
            snapshot,
            palette,
            area: Rect::new(0, 0, i32::MAX as u32, i32::MAX as u32),
            origin: Point::default(),
            highlights: &[],
            cursor: None,
            blink_on: true,
            clock: &AT_THE_START,
            dim: 0.0,
            minimum_contrast: 1.0,
        }
    }

    /// The colour behind its cells, after what the program has changed.
    pub fn background(&self) -> Rgb {
        self.colors().background()
    }

    fn colors(&self) -> PaneColors {
        PaneColors {
            palette: self.palette.clone(),
            overrides: self.snapshot.colors.clone(),
            reverse_video: self.snapshot.modes.reverse_video,
            dim: level(self.dim),
            contrast_tenths: (self.minimum_contrast * 10.0).round() as u8,
        }
    }
}

/// All that a row's quads depend on. The row is identified by its address.
#[derive(PartialEq, Eq, Hash)]
struct RowKey {
    address: usize,
    colors: PaneColors,
    view: RowView,
}

struct CachedRow {
    /// Keeps the row alive, so that no other row can get the address in the key.
    _row: Arc<Row>,
    drawing: Drawing,
}

/// The rows of this frame and of the last.
#[derive(Default)]
pub(super) struct RowCache {
    current: HashMap<RowKey, CachedRow>,
    previous: HashMap<RowKey, CachedRow>,
    pub builder: RowBuilder,
}

impl RowCache {
    pub fn next_frame(&mut self) {
        std::mem::swap(&mut self.current, &mut self.previous);
        self.current.clear();
    }
}

impl Scene {
    /// Adds a pane. Only rows that were not in the last frame are laid out.
    pub fn pane(&mut self, pane: &Pane<'_>) {
        let cell = self.metrics();
        let colors = pane.colors();
        let snapshot = pane.snapshot;
        let area = pane.area.intersect(self.bounds);
        if pane.background() != self.backdrop.color {
            self.rect(area, Rgba::new(pane.background(), self.backdrop.opacity));
        }
        let cols = u32::from(snapshot.size.cols);
        let mut highlights = vec![Vec::new(); snapshot.rows.len()];
        for highlight in pane.highlights {
            if let Some(row) = highlights.get_mut(usize::from(highlight.row)) {
                let cols = highlight.cols.start..highlight.cols.end.min(cols);
                row.push(Highlight { row: 0, cols, ..*highlight });
            }
        }
        let cursor = pane.cursor.filter(|_| snapshot.cursor.visible).map(|style| {
            let col = u32::from(snapshot.cursor.col).min(cols.saturating_sub(1));
            let color = snapshot.colors.cursor.or(style.color);
            RowCursor { col, style: CursorStyle { color, ..style }, is_reversed: false }
        });
        let images = self.place_images(pane);
        self.push_images(&images, ImageLayer::UnderBackgrounds);
        let mut text_over_images = Vec::new();
        for ((index, row), highlights) in (0..).zip(&snapshot.rows).zip(highlights) {
            let y = pane.origin.y + i32::from(index) * cell.height as i32;
            let clip = Rect { y, height: cell.height, ..area }.intersect(area);
            if clip.is_empty() {
                continue;
            }
            let view = RowView {
                highlights,
                cursor: cursor.filter(|_| index == snapshot.cursor.row),
                blinked_off: !pane.blink_on && blinks(row),
                explicit_bidi: snapshot.modes.explicit_bidi,
            };
            let key = RowKey { address: Arc::as_ptr(row).addr(), colors: colors.clone(), view };
            let RowCache { current, previous, builder } = &mut self.rows;
            let cached = current.entry(key).or_insert_with_key(|key| {
                previous.remove(key).unwrap_or_else(|| {
                    let drawing = builder.build(&mut self.glyphs, row, &colors, &key.view);
                    CachedRow { _row: row.clone(), drawing }
                })
            });
            let mut drawing = cached.drawing.clone();
            if images.is_under_text_in(clip) {
                let count = background_count(&drawing.quads, cell.height);
                text_over_images.push((Drawing::new(&drawing.quads[count..]), y, clip));
                drawing = Drawing::new(&drawing.quads[..count]);
            }
            self.push(drawing, pane.origin.x, y, clip);
        }
        self.push_images(&images, ImageLayer::UnderText);
        for (drawing, y, clip) in text_over_images {
            self.push(drawing, pane.origin.x, y, clip);
        }
        self.push_images(&images, ImageLayer::OverText);
        self.mark_over_images(pane, &images);
    }
}
