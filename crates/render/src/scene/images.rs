//! A pane's images in a scene.

use std::sync::Arc;

use oriel_screen::{ImageLayer, Rgb};

use super::{Layer, Pane, Quad, Scene};
use crate::{CellGrid, PixelSize, PlacedTile, Rect, Rgba};

/// How strongly a highlight's colour shows over an image.
const TINT: f32 = 0.5;

/// The tiles of one pane.
pub(super) struct PaneImages {
    tiles: Vec<PlacedTile>,
    grid: CellGrid,
    /// White, at the opacity of the images.
    color: Rgba,
}

impl PaneImages {
    /// Whether an image lies between the backgrounds and the text somewhere in `area`.
    pub fn is_under_text_in(&self, area: Rect) -> bool {
        let mut under_text = self.tiles.iter().filter(|tile| tile.layer == ImageLayer::UnderText);
        under_text.any(|tile| !tile.bounds.intersect(area).is_empty())
    }
}

/// How many of a row's quads are backgrounds. They come first, and are as high as a cell.
pub(crate) fn background_count(row: &[Quad], cell_height: u32) -> usize {
    row.iter().take_while(|quad| quad.sprite.is_none() && quad.rect.height == cell_height).count()
}

impl Scene {
    pub(super) fn place_images(&mut self, pane: &Pane<'_>) -> PaneImages {
        let cell = PixelSize::new(self.metrics().width, self.metrics().height);
        let clip = pane.area.intersect(self.clip);
        let grid =
            CellGrid { origin: pane.origin, cell, clip, background: Some(pane.background()) };
        let tiles = self.tiles.place(&pane.snapshot.images, pane.clock, grid);
        PaneImages { tiles, grid, color: Rgba::new(Rgb::hex(0xffffff), 1.0 - pane.dim) }
    }

    pub(super) fn push_images(&mut self, images: &PaneImages, layer: ImageLayer) {
        for placed in images.tiles.iter().filter(|placed| placed.layer == layer) {
            self.layers.push(Layer {
                quads: Arc::new([Quad::solid(placed.tile.image.bounds(), images.color)]),
                tile: Some(placed.tile.clone()),
                x: placed.origin.x,
                y: placed.origin.y,
                bounds: placed.bounds,
            });
        }
    }

    /// Shows the highlights and the cursor again where images have covered them.
    pub(super) fn mark_over_images(&mut self, pane: &Pane<'_>, images: &PaneImages) {
        let covering = images.tiles.iter().filter(|tile| tile.layer >= ImageLayer::UnderText);
        if covering.clone().next().is_none() {
            return;
        }
        let covered = |cells: Rect| {
            let area = images.grid.pixels(cells);
            let parts = covering.clone().map(|tile| tile.bounds.intersect(area));
            parts.fold(Rect::default(), Rect::union)
        };
        let cols = u32::from(pane.snapshot.size.cols);
        for highlight in pane.highlights {
            let [left, right] = [highlight.cols.start, highlight.cols.end].map(|col| col.min(cols));
            let row = i32::from(highlight.row);
            let area = covered(Rect::between(left as i32, row, right as i32, row + 1));
            if let Some(color) = highlight.background.filter(|_| !area.is_empty()) {
                self.rect(area, Rgba::new(color, TINT));
            }
        }
        let cursor = pane.snapshot.cursor;
        let cell = Rect::new(cursor.col.into(), cursor.row.into(), 1, 1);
        if let Some(style) = pane.cursor.filter(|_| cursor.visible && !covered(cell).is_empty()) {
            let color = pane.snapshot.colors.cursor.or(style.color);
            let color = color.unwrap_or(pane.palette.foreground);
            self.outline(images.grid.pixels(cell), 0, self.metrics().stroke, color);
        }
    }
}
