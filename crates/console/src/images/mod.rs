//! Shows a screen's images in the outer terminal: by kitty's protocol, as sixel, or else as boxes.

mod abilities;
mod boxes;
mod kitty;
mod sixel;

use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_render::{CellGrid, ImageClock, ImageTiles, Point, Rect};
use oriel_screen::{Placement, Rgb, Row, Size};

pub use abilities::{Abilities, Graphics, Protocol, QUESTION};
use kitty::KittyImages;
use sixel::SixelImages;

/// The least time between two frames of an animation, so that it does not fill a slow line.
const FRAME_INTERVAL: Duration = Duration::from_millis(30);

/// The images that the outer terminal shows.
#[derive(Default)]
pub struct ImagePainter {
    /// `None` for a terminal that shows no images, as far as is known.
    pub graphics: Option<Graphics>,
    /// What sixel mixes translucent pixels with.
    pub background: Rgb,
    /// When an animation needs another painting.
    pub next_frame: Option<Instant>,
    epoch: Option<Instant>,
    clock: ImageClock,
    tiles: ImageTiles,
    kitty: KittyImages,
    sixel: SixelImages,
}

impl ImagePainter {
    /// Makes the next painting place every image again.
    pub fn invalidate(&mut self) {
        self.kitty.invalidate();
    }

    /// Prepares to show `images` over `rows`, which fill a terminal of `size`. Returns the cells whose
    /// text must be written again, because only that removes the picture that they have.
    pub fn prepare(
        &mut self,
        images: &[Placement],
        rows: &mut [Arc<Row>],
        size: Size,
        out: &mut String,
    ) -> Vec<Rect> {
        boxes::blank_placeholders(rows);
        let Some(Graphics { protocol, cell }) = self.graphics else {
            boxes::draw(images, rows);
            return Vec::new();
        };
        let now = Instant::now();
        let epoch = *self.epoch.get_or_insert(now);
        self.clock.advance(images, now - epoch);
        let due = self.clock.next_change(images);
        self.next_frame = due.map(|due| (epoch + due).max(now + FRAME_INTERVAL));
        let width = cell.width * u32::from(size.cols);
        let height = cell.height * u32::from(size.rows);
        let clip = Rect::new(0, 0, width, height);
        let background = matches!(protocol, Protocol::Sixel).then_some(self.background);
        let grid = CellGrid { origin: Point::default(), cell, clip, background };
        self.tiles.next_frame();
        match protocol {
            Protocol::Kitty => {
                self.kitty.show(self.tiles.place(images, &self.clock, grid), cell, out);
                Vec::new()
            }
            Protocol::Sixel => {
                let images = sixel::drawable(images, rows, size);
                let tiles = self.tiles.place(&images, &self.clock, grid);
                self.sixel.prepare(&images, &tiles, grid, self.background)
            }
        }
    }

    /// Draws what has to come after the text, of which the rows `rewritten` have just been written.
    pub fn finish(&mut self, rewritten: &[u16], out: &mut String) {
        self.sixel.write(rewritten, out);
    }

    /// Has the terminal free all that it keeps for us.
    pub fn remove_all(&mut self, out: &mut String) {
        self.kitty.remove_all(out);
    }
}
