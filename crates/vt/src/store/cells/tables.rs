//! What does not fit in a cell: RGB colours, underline colours, links and clusters.
//!
//! Entries are only added. When there are many, the grid moves those that its cells still use into
//! new tables, so the tables stay within a few entries for each cell.

use super::{COLORS_SHIFT, Cell, FIRST_CLUSTER, FIRST_PEN, mask};
use crate::pen::Pen;

/// What the cells of one screen refer to.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// Only their colours count.
    pens: Vec<Pen>,
    /// For each hash of colours, the index of the last pen that had it. It is empty while `pens` is.
    recent_pens: Vec<u32>,
    /// The clusters, end to end.
    cluster_text: String,
    cluster_ends: Vec<u32>,
}

impl Tables {
    /// A cell has room for the index of any entry in tables this large.
    pub const MAX_ENTRIES: usize = 30_000_000;

    #[inline]
    pub fn entries(&self) -> usize {
        self.pens.len() + self.cluster_ends.len()
    }

    /// About how much a clone copies.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.pens[..]) + self.cluster_text.len() + size_of_val(&self.cluster_ends[..])
    }

    /// The pen bits of a cell that is written with `pen`.
    #[inline]
    pub(super) fn add_pen(&mut self, pen: &Pen) -> u64 {
        if pen.is_default() {
            return 0;
        }
        let colors = pen.palette_colors().unwrap_or_else(|| self.add_colors(pen));
        mask(pen.flags()) | u64::from(colors) << COLORS_SHIFT
    }

    #[inline(never)]
    fn add_colors(&mut self, pen: &Pen) -> u32 {
        self.recent_pens.resize(1 << u8::BITS, 0);
        let index = &mut self.recent_pens[usize::from(pen.hash_colors())];
        if !self.pens.get(*index as usize).is_some_and(|known| known.has_colors_of(pen)) {
            *index = self.pens.len() as u32;
            self.pens.push(pen.clone());
        }
        FIRST_PEN + *index
    }

    #[inline]
    pub(super) fn pen(&self, cell: Cell) -> Pen {
        match cell.colors().checked_sub(FIRST_PEN) {
            Some(index) => self.pens[index as usize].with_flags(cell.flags()),
            None => Pen::of_palette_colors(cell.colors()).with_flags(cell.flags()),
        }
    }

    /// The glyph of a new cluster.
    #[inline]
    pub(super) fn add_cluster(&mut self, text: &str) -> u64 {
        self.cluster_text.push_str(text);
        self.cluster_ends.push(self.cluster_text.len() as u32);
        FIRST_CLUSTER + self.cluster_ends.len() as u64 - 1
    }

    #[inline]
    pub(super) fn cluster(&self, cell: Cell) -> &str {
        let index = (cell.glyph() - FIRST_CLUSTER) as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.cluster_ends[before]);
        &self.cluster_text[start as usize..self.cluster_ends[index] as usize]
    }

    /// Empties the tables, and gives what moves the entries of a row's cells back in. Every row that
    /// has cells must be passed to it. It keeps at most `most` entries; further cells lose theirs.
    pub fn collect(&mut self, most: usize) -> impl FnMut(&mut [Cell]) {
        let old = std::mem::take(self);
        self.pens.reserve(old.pens.len());
        self.cluster_text.reserve(old.cluster_text.len());
        self.cluster_ends.reserve(old.cluster_ends.len());
        // What each old entry has become, or 0.
        let mut new_colors = vec![0; old.pens.len()];
        let mut new_glyphs = vec![0; old.cluster_ends.len()];
        move |cells| {
            let has_entry =
                |cell: &Cell| cell.colors() >= FIRST_PEN || cell.glyph() >= FIRST_CLUSTER;
            for cell in cells.iter_mut().filter(|cell| has_entry(cell)) {
                let mut colors = cell.colors();
                if let Some(index) = colors.checked_sub(FIRST_PEN) {
                    let new = &mut new_colors[index as usize];
                    if *new == 0 && self.entries() < most {
                        *new = self.add_colors(&old.pens[index as usize]);
                    }
                    colors = *new;
                }
                let mut glyph = cell.glyph();
                if let Some(index) = glyph.checked_sub(FIRST_CLUSTER) {
                    let new = &mut new_glyphs[index as usize];
                    if *new == 0 && self.entries() < most {
                        *new = self.add_cluster(old.cluster(*cell));
                    }
                    glyph = if *new == 0 { char::REPLACEMENT_CHARACTER.into() } else { *new };
                }
                cell.0 = glyph | mask(cell.flags()) | u64::from(colors) << COLORS_SHIFT;
            }
        }
    }
}
