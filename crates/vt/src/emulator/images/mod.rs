//! Images in the terminal: keeping them, and laying them on rows.
//!
//! `kitty`, `deletion` and `animation` carry out kitty's graphics protocol, and `inline` sixel and
//! iTerm2's. `dump` writes and restores the state.

mod animation;
mod deletion;
mod dump;
mod inline;
mod kitty;

use std::collections::BTreeSet;
use std::sync::Arc;

use oriel_screen::{CellRect, ImageStrip, PixelSize, Placement, Row};

use super::Emulator;
use crate::Event;
use crate::image::{
    Anchor, Checked, Gallery, Keys, Layout, MAX_GALLERY_BYTES, Payload, Piece, Refusal,
    StoredPlacement,
};

/// The emulator has no clock, so it bounds the time that it decodes for by counting pixels. A program
/// has this many to spend at once, and earns more with each byte that it sends.
const MAX_PIXEL_DEBT: u64 = 1 << 27;
const PIXELS_PER_BYTE: u64 = 4096;
/// How many earlier images stay under one that has their place and may let them show through.
const MAX_COVERED: usize = 3;

#[derive(Debug, Default)]
pub struct Images {
    /// Transcripts share it.
    pub gallery: Arc<Gallery>,
    /// An image whose last piece has not come.
    pub upload: Option<Upload>,
    /// The pixels that have been decoded and not been earned yet.
    pixel_debt: u64,
    /// The cell's size has mattered since this was last cleared.
    pub used_cell_size: bool,
    /// What the last snapshot had.
    shown: Vec<Placement>,
}

#[derive(Debug)]
pub struct Upload {
    /// The text of the first piece's arguments.
    arguments: String,
    /// The same, parsed, if the protocol is kitty's.
    keys: Option<Keys>,
    pub payload: Payload,
}

impl Images {
    /// What a reset leaves.
    pub fn after_reset(&self) -> Self {
        Self { pixel_debt: self.pixel_debt, used_cell_size: self.used_cell_size, ..Self::default() }
    }

    pub fn gallery_mut(&mut self) -> &mut Gallery {
        Arc::make_mut(&mut self.gallery)
    }

    fn earn(&mut self, bytes: usize) {
        self.pixel_debt = self.pixel_debt.saturating_sub(bytes as u64 * PIXELS_PER_BYTE);
    }

    fn spend(&mut self, pixels: u64) -> Result<(), Refusal> {
        if self.pixel_debt + pixels > MAX_PIXEL_DEBT {
            return Err(Refusal::TooMuchWork);
        }
        self.pixel_debt += pixels;
        Ok(())
    }
}

/// How a placement is laid on rows.
#[derive(Clone, Copy)]
struct Laying {
    /// It is part of the cells, so that text and erasing take it away.
    is_inline: bool,
    /// It takes the place of what the cells held.
    erases: bool,
    /// It hides whatever lies under it.
    is_opaque: bool,
    /// The cursor goes down to its last row, scrolling if need be. Otherwise nothing moves.
    moves_cursor: bool,
}

impl Emulator {
    /// Whether images are shown at all. They are not where cells have no size in pixels.
    fn shows_images(&mut self) -> bool {
        let (width, height) = self.options.cell_pixels;
        let has_pixels = width > 0 && height > 0;
        self.images.used_cell_size |= !has_pixels;
        has_pixels
    }

    fn cell_size(&mut self) -> PixelSize {
        self.images.used_cell_size = true;
        let (width, height) = self.options.cell_pixels;
        PixelSize { width: width.into(), height: height.into() }
    }

    /// What to draw over the screen's `rows`.
    pub(super) fn images_in_view(&mut self, rows: &[Arc<Row>]) -> Vec<Placement> {
        let Images { gallery, shown, .. } = &self.images;
        self.images.shown = gallery.view(rows, self.size(), self.on_alternate(), shown);
        self.images.shown.clone()
    }

    fn pieces_in_view(&self) -> Vec<Piece> {
        if self.images.gallery.placements.is_empty() {
            return Vec::new();
        }
        let rows: Vec<_> = (0..self.rows).map(|row| self.screen.grid.get(row).row()).collect();
        self.images.gallery.pieces(&rows, self.size(), self.on_alternate())
    }

    fn add_image(&mut self, image: Checked, id: u32, number: u32) -> u32 {
        let on_alternate = self.on_alternate();
        self.images.gallery_mut().add_image(image, id, number, on_alternate)
    }

    /// Ends a command that has given the image `serial` new data.
    fn image_stored(&mut self, serial: u32) {
        self.tidy_images(MAX_GALLERY_BYTES, Some(serial));
        self.outbox.event(Event::ImageStored);
        self.marked = true;
    }

    /// Forgets what nothing can show again, and then the oldest of what is over the bounds.
    ///
    /// A placement that has reached the history counts as being there until that is cleared. So
    /// nothing depends on how many lines the history keeps.
    pub(super) fn tidy_images(&mut self, max_bytes: usize, kept: Option<u32>) {
        let grids = [&self.screen.grid, &self.hidden.grid];
        let on_screens: BTreeSet<_> = grids.iter().flat_map(|grid| grid.placements()).collect();
        let in_history = &mut self.history.placements;
        let gallery = self.images.gallery_mut();
        gallery.remove_placements(|serial, placement| {
            let has_strips = on_screens.contains(&serial) || in_history.contains(&serial);
            placement.anchor == Anchor::Strips && !has_strips
        });
        gallery.remove_unplaced(|_, image| image.id == 0);
        gallery.shrink_to(max_bytes, kept);
        in_history.retain(|serial| gallery.placements.contains_key(serial));
        self.remove_stale_strips();
    }

    /// Keeps only the images that are on a screen.
    pub(super) fn forget_unseen_images(&mut self) {
        self.tidy_images(MAX_GALLERY_BYTES, None);
        let gallery = self.images.gallery_mut();
        gallery.remove_unplaced(|_, _| true);
        gallery.drop_unused_data();
    }

    /// Takes the strips of removed placements off the screens. Those in the history show nothing.
    fn remove_stale_strips(&mut self) {
        let placements = &self.images.gallery.placements;
        for grid in [&mut self.screen.grid, &mut self.hidden.grid] {
            grid.retain_strips(|strip| placements.contains_key(&strip.placement));
        }
    }

    fn add_placement(&mut self, placement: StoredPlacement) -> u32 {
        let gallery = self.images.gallery_mut();
        let serial = gallery.next_serial();
        gallery.placements.insert(serial, placement);
        serial
    }

    /// Gives the rows from the cursor's on their strips of a placement.
    fn lay(&mut self, serial: u32, laying: Laying) {
        let placement = self.images.gallery.placements[&serial];
        let Layout { cols, rows, .. } = placement.layout;
        let col = self.cursor.col;
        let mut screen_row = self.cursor.row;
        for row in 0..rows {
            let is_last = !laying.moves_cursor && screen_row + 1 == self.rows;
            let part = CellRect { row, col: 0, rows: if is_last { rows - row } else { 1 }, cols };
            let strip = ImageStrip {
                placement: serial,
                col: col as u32,
                part,
                is_inline: laying.is_inline,
            };
            if laying.erases {
                let end = self.cols.min(col + usize::from(cols));
                self.screen.grid.at(screen_row).erase(col..end, &self.cursor.pen.eraser());
            }
            self.thin_out(screen_row, &strip, &placement, laying.is_opaque);
            self.screen.grid.at(screen_row).add_strip(strip);
            if is_last || row + 1 == rows {
                break;
            }
            if laying.moves_cursor {
                self.index();
            }
            screen_row = if laying.moves_cursor { self.cursor.row } else { screen_row + 1 };
        }
    }

    /// A video is often sent as one nameless image over another, none of which is ever deleted. This
    /// removes those that `strip` hides, so that they are neither kept nor drawn.
    fn thin_out(&mut self, row: usize, strip: &ImageStrip, new: &StoredPlacement, hides: bool) {
        let gallery = &self.images.gallery;
        let is_nameless = |placement: &StoredPlacement| gallery.images[&placement.image].id == 0;
        let is_covered = |other: &ImageStrip| {
            (other.col, other.part) == (strip.col, strip.part)
                && gallery.placements.get(&other.placement).is_some_and(|old| {
                    (old.layout.target, old.z) == (new.layout.target, new.z) && is_nameless(old)
                })
        };
        if !is_nameless(new) {
            return;
        }
        let mut line = self.screen.grid.at(row);
        let covered = line.strips().iter().filter(|other| is_covered(other)).count();
        let mut extra = covered.saturating_sub(if hides { 0 } else { MAX_COVERED });
        line.retain_strips(|other| {
            let goes = extra > 0 && is_covered(other);
            extra -= usize::from(goes);
            !goes
        });
    }

    /// Moves the cursor on by an image's columns. Past the right edge, the next character wraps.
    fn skip_columns(&mut self, count: u16) {
        let end = self.cursor.col + usize::from(count);
        let edge = self.right_edge();
        self.cursor.col = end.min(edge - 1);
        self.cursor.pending_wrap = end >= edge;
    }
}
