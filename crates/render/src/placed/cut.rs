//! Takes parts of a screen's images away.

use oriel_screen::{CellRect, PixelRect, Placement};

use crate::Rect;

/// Takes the images off `cells`, a rectangle of columns and rows. The rest of them stays in place.
pub fn hide_images(images: &mut Vec<Placement>, cells: Rect) {
    let mut kept = Vec::new();
    for placement in images.drain(..) {
        let whole = Rect::from(placement.cells);
        let hole = whole.intersect(cells);
        if hole.is_empty() {
            kept.push(placement);
            continue;
        }
        let above = Rect::between(whole.x, whole.y, whole.right(), hole.y);
        let left = Rect::between(whole.x, hole.y, hole.x, hole.bottom());
        let right = Rect::between(hole.right(), hole.y, whole.right(), hole.bottom());
        let below = Rect::between(whole.x, hole.bottom(), whole.right(), whole.bottom());
        kept.extend([above, left, right, below].iter().filter_map(|&part| piece(&placement, part)));
    }
    *images = kept;
}

/// The images of a screen that consists of only `cells`, a rectangle of columns and rows.
pub fn crop_images(images: &[Placement], cells: Rect) -> Vec<Placement> {
    let mut cropped: Vec<_> = images.iter().filter_map(|whole| piece(whole, cells)).collect();
    for placement in &mut cropped {
        placement.cells.col -= cells.x as u16;
        placement.cells.row -= cells.y as u16;
    }
    cropped
}

/// What lies within `cells` of a placement, if anything does.
fn piece(placement: &Placement, cells: Rect) -> Option<Placement> {
    let whole = Rect::from(placement.cells);
    let part = whole.intersect(cells);
    if part.is_empty() {
        return None;
    }
    let Placement { target, cell_size, .. } = *placement;
    let moved = |pixels: i32, cells: i32, cell: u32| {
        pixels.saturating_sub_unsigned((cells as u32).saturating_mul(cell))
    };
    let x = moved(target.x, part.x - whole.x, cell_size.width);
    let y = moved(target.y, part.y - whole.y, cell_size.height);
    let cells = CellRect {
        row: part.y as u16,
        col: part.x as u16,
        rows: part.height as u16,
        cols: part.width as u16,
    };
    Some(Placement { cells, target: PixelRect { x, y, ..target }, ..placement.clone() })
}

/// Counted in columns and rows.
impl From<CellRect> for Rect {
    fn from(CellRect { row, col, rows, cols }: CellRect) -> Self {
        Self::new(col.into(), row.into(), cols.into(), rows.into())
    }
}
