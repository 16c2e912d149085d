//! Where images lie on a screen.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Bitmap, BitmapId, Image, PixelSize};

/// The character that stands in a cell for a part of an image. Its cell is drawn as a blank.
pub const IMAGE_PLACEHOLDER: char = '\u{10eeee}';

/// A rectangle of a screen's cells, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct CellRect {
    pub row: u16,
    pub col: u16,
    pub rows: u16,
    pub cols: u16,
}

impl CellRect {
    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        let row = self.row.min(other.row);
        let col = self.col.min(other.col);
        let rows = (self.row + self.rows).max(other.row + other.rows) - row;
        let cols = (self.col + self.cols).max(other.col + other.cols) - col;
        Self { row, col, rows, cols }
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct PixelRect {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

impl From<PixelSize> for PixelRect {
    fn from(PixelSize { width, height }: PixelSize) -> Self {
        Self { x: 0, y: 0, width, height }
    }
}

impl fmt::Display for PixelRect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}{:+}{:+}", self.width, self.height, self.x, self.y)
    }
}

/// Where an image lies among the other things that are drawn, from the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ImageLayer {
    /// Over the default background, and under the cells that have another.
    UnderBackgrounds,
    /// Over every background, and under the text.
    UnderText,
    /// Over the text.
    OverText,
}

/// A rectangle of a screen that shows an image, whatever protocol brought it.
///
/// To draw it, stretch `source` over `target` and leave out all that lies outside `cells`. An image
/// that is partly overwritten comes in several such pieces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The pieces of one showing of an image have the same id.
    pub id: u32,
    /// What it shows.
    pub image: Arc<Image>,
    /// The cells that it may draw in. They are all on the screen, and there is at least one.
    pub cells: CellRect,
    /// The part of the image that is shown. It lies within the image, and is not empty.
    pub source: PixelRect,
    /// Where `source` goes, from the top left corner of `cells`. It may reach past any side of them.
    pub target: PixelRect,
    /// The size of a cell by which `target` is measured. Whoever draws cells of another size scales
    /// `target` with them.
    pub cell_size: PixelSize,
    /// Its height among the images, which also decides its layer.
    pub z: i32,
}

impl Placement {
    /// All of `image` at its own size, over the text, from the cell at `row` and `col`.
    pub fn whole(image: Arc<Image>, row: u16, col: u16, cell_size: PixelSize) -> Self {
        let size = image.size();
        let rows = size.height.div_ceil(cell_size.height) as u16;
        let cols = size.width.div_ceil(cell_size.width) as u16;
        let cells = CellRect { row, col, rows, cols };
        let rect = size.into();
        Self { id: image.id, image, cells, source: rect, target: rect, cell_size, z: 0 }
    }

    /// Every frame of the images that `placements` show.
    pub fn bitmaps(placements: &[Self]) -> HashMap<BitmapId, &Bitmap> {
        let images: HashMap<_, _> = placements.iter().map(|it| (it.image.id, &it.image)).collect();
        let frames = images.into_values().flat_map(|image| &image.frames);
        frames.map(|frame| (frame.bitmap.id(), &frame.bitmap)).collect()
    }

    /// What it is drawn over and under.
    pub fn layer(&self) -> ImageLayer {
        match self.z {
            0.. => ImageLayer::OverText,
            z if z < i32::MIN / 2 => ImageLayer::UnderBackgrounds,
            _ => ImageLayer::UnderText,
        }
    }
}

/// The form that [`Snapshot::hash`](crate::Snapshot::hash) is taken over.
impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CellRect { row, col, rows, cols } = self.cells;
        let Self { source, target, cell_size, z, .. } = self;
        let bitmap = self.image.bitmap().id().0;
        write!(
            f,
            "{row}:{col} {cols}x{rows} image={bitmap:016x} {source} {target} {cell_size} z={z}"
        )
    }
}

/// The cells of one row that an image covers. Like a mark, it moves with the row's text. Only the
/// emulator reads strips: it makes a snapshot's [`Placement`]s from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageStrip {
    /// The [`Placement::id`].
    pub placement: u32,
    /// Its first column.
    pub col: u32,
    /// The cells of the whole placement that it shows. They are one row high, unless the placement
    /// reached below the screen.
    pub part: CellRect,
    /// It is part of its cells, so that writing or erasing them takes it away.
    pub is_inline: bool,
}
