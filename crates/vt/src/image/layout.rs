//! How large an image is shown, and how many cells that takes.

use oriel_screen::{PixelRect, PixelSize};
use serde::{Deserialize, Serialize};

/// The most columns or rows that a placement covers.
pub const MAX_CELLS: u32 = 4096;

/// It is settled when the image is placed. If the font changes, the image keeps its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The part of the image that is shown.
    pub source: PixelRect,
    /// Where that goes, from the corner of the first cell.
    pub target: PixelRect,
    pub cols: u16,
    pub rows: u16,
    pub cell: PixelSize,
}

/// `length` times `numerator` over `denominator`, rounded, and at least 1.
fn scaled(length: u32, numerator: u32, denominator: u32) -> u32 {
    let denominator = u64::from(denominator);
    let exact = (u64::from(length) * u64::from(numerator) + denominator / 2) / denominator;
    exact.clamp(1, u32::MAX.into()) as u32
}

impl Layout {
    /// `source` stretched to a `width` and a `height` in pixels, `offset` from the first cell's
    /// corner. One that is missing follows from the other, or is the image's own.
    pub fn stretched(
        source: PixelRect,
        width: Option<u32>,
        height: Option<u32>,
        offset: (u32, u32),
        cell: PixelSize,
    ) -> Self {
        let (width, height) = match (width, height) {
            (Some(width), Some(height)) => (width, height),
            (Some(width), None) => (width, scaled(source.height, width, source.width)),
            (None, Some(height)) => (scaled(source.width, height, source.height), height),
            (None, None) => (source.width, source.height),
        };
        let (x, y) = offset;
        let width = width.clamp(1, MAX_CELLS * cell.width - x);
        let height = height.clamp(1, MAX_CELLS * cell.height - y);
        Self {
            source,
            target: PixelRect { x: x as i32, y: y as i32, width, height },
            cols: (x + width).div_ceil(cell.width) as u16,
            rows: (y + height).div_ceil(cell.height) as u16,
            cell,
        }
    }

    /// The same cells, with the image in its own proportions in the middle of its target.
    pub fn fitted(self) -> Self {
        let Self { source, target, .. } = self;
        let width = scaled(source.width, target.height, source.height).min(target.width);
        let height = scaled(source.height, target.width, source.width).min(target.height);
        let x = target.x + (target.width - width) as i32 / 2;
        let y = target.y + (target.height - height) as i32 / 2;
        Self { target: PixelRect { x, y, width, height }, ..self }
    }

    /// Whether it could have been made for an image of `size`.
    pub fn is_sound(&self, size: PixelSize) -> bool {
        let lies_in = |rect: PixelRect, width: u32, height: u32| {
            let fits = |start: i32, length: u32, room: u32| {
                start >= 0 && length > 0 && start as u64 + u64::from(length) <= room.into()
            };
            fits(rect.x, rect.width, width) && fits(rect.y, rect.height, height)
        };
        let Self { source, target, cols, rows, cell } = *self;
        u32::from(cols.max(rows)) <= MAX_CELLS
            && cell.width.max(cell.height) <= u16::MAX.into()
            && lies_in(source, size.width, size.height)
            && lies_in(target, u32::from(cols) * cell.width, u32::from(rows) * cell.height)
    }
}
