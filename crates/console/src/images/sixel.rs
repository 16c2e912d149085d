//! Images as sixel. Such a picture is part of its cells: it covers their text, and text removes it.

use std::fmt::Write;
use std::sync::Arc;

use oriel_render::{CellGrid, PlacedTile, Rect, hide_images, sixel};
use oriel_screen::{ImageLayer, Placement, Rgb, Row, Size};

/// A rectangle of cells with its picture.
struct Picture {
    cells: Rect,
    tiles: Vec<PlacedTile>,
    encoded: String,
    is_written: bool,
}

#[derive(Default)]
pub struct SixelImages {
    pictures: Vec<Picture>,
}

/// The parts of `images` that sixel can show. What should lie under text leaves room for it. The
/// bottom row stays free, since many terminals scroll after a picture that reaches it.
pub fn drawable(images: &[Placement], rows: &[Arc<Row>], size: Size) -> Vec<Placement> {
    let (over, mut drawable): (Vec<_>, Vec<_>) =
        images.iter().cloned().partition(|image| image.layer() == ImageLayer::OverText);
    if !drawable.is_empty() {
        for (y, row) in (0..).zip(rows) {
            let text = row.trimmed();
            let left = row.col_of(text.len() - text.trim_start_matches(' ').len());
            let right = row.col_of(text.len());
            hide_images(&mut drawable, Rect::between(left as i32, y, right as i32, y + 1));
        }
    }
    drawable.extend(over);
    hide_images(&mut drawable, Rect::new(0, i32::from(size.rows) - 1, size.cols.into(), 1));
    drawable
}

impl SixelImages {
    /// Makes a picture for the cells of each image, and returns the cells of those that must go.
    pub fn prepare(
        &mut self,
        images: &[Placement],
        tiles: &[PlacedTile],
        grid: CellGrid,
        background: Rgb,
    ) -> Vec<Rect> {
        let mut before = std::mem::take(&mut self.pictures);
        for image in images {
            let cells = Rect::from(image.cells);
            let area = grid.pixels(cells);
            let is_inside = |placed: &&PlacedTile| !placed.bounds.intersect(area).is_empty();
            let tiles: Vec<_> = tiles.iter().filter(is_inside).cloned().collect();
            let same = before.iter().position(|old| old.cells == cells && old.tiles == tiles);
            self.pictures.push(match same {
                Some(index) => before.swap_remove(index),
                None => {
                    let encoded = sixel(&tiles, area, background);
                    Picture { cells, tiles, encoded, is_written: false }
                }
            });
        }
        before.iter().map(|gone| gone.cells).collect()
    }

    /// Writes the pictures that are new, and those that the text of the rows `rewritten` has damaged.
    pub fn write(&mut self, rewritten: &[u16], out: &mut String) {
        for Picture { cells, encoded, is_written, .. } in &mut self.pictures {
            let has_row = |row: &u16| (cells.y..cells.bottom()).contains(&i32::from(*row));
            if !*is_written || rewritten.iter().any(has_row) {
                _ = write!(out, "\x1b[{};{}H{encoded}", cells.y + 1, cells.x + 1);
                *is_written = true;
            }
        }
    }
}
