//! The strips of images on a grid's rows.

use oriel_screen::{CellRect, ImageStrip};

use super::Grid;

impl Grid {
    /// The placement of each strip.
    pub fn placements(&self) -> impl Iterator<Item = u32> {
        self.lines.iter().flat_map(|line| line.strips()).map(|strip| strip.placement)
    }

    pub fn retain_strips(&mut self, keep: impl Fn(&ImageStrip) -> bool) {
        for line in &mut self.lines {
            line.retain_strips(&keep);
        }
    }

    /// Removes a row's marks and strips. The row `next` is `distance` rows below where it was.
    #[cold]
    pub(super) fn detach(&mut self, row: usize, next: Option<usize>, distance: usize) {
        let strips = self.lines[row].take_attachments().strips;
        if let Some(next) = next {
            self.hand_down(&strips, next, distance);
        }
    }

    /// Gives each row the strips that reach it from above, before the rows go into the history.
    pub fn spread_strips(&mut self) {
        for row in 1..self.rows() {
            let strips = self.lines[row - 1].strips().to_vec();
            self.hand_down(&strips, row, 1);
        }
    }

    /// Gives the row `next` what `strips` show from `distance` rows below their own.
    fn hand_down(&mut self, strips: &[ImageStrip], next: usize, distance: usize) {
        for &strip in strips.iter().filter(|strip| usize::from(strip.part.rows) > distance) {
            let CellRect { row, rows, .. } = strip.part;
            let distance = distance as u16;
            let part = CellRect { row: row + distance, rows: rows - distance, ..strip.part };
            self.at(next).add_strip(ImageStrip { part, ..strip });
        }
    }
}
