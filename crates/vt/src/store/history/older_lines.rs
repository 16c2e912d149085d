//! Saving the history's pages as they are, and putting them into another history.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::History;
use super::archive::Leaf;
use crate::Chunk;
use crate::store::page::Sealed;

/// The part of a history that a state dump leaves out, or some of that.
#[derive(Serialize, Deserialize)]
pub struct OlderLines {
    pages: Vec<Sealed>,
    /// The number of the line after them, which is the dump's first.
    end: u64,
    recall_floor: u64,
    cleared: u64,
}

impl OlderLines {
    pub(crate) fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.pages.iter_mut().flat_map(Sealed::chunks_mut)
    }

    /// The numbers of the lines.
    pub fn range(&self) -> Range<u64> {
        self.pages.first().map_or(self.end, |page| page.range.start)..self.end
    }
}

impl History {
    /// The lines that a resize cannot pull back. All but the last page are shared.
    pub fn older_lines(&self) -> OlderLines {
        self.lines_before(self.recallable())
    }

    /// The lines before the finished line `end`.
    pub fn lines_before(&self, end: u64) -> OlderLines {
        let whole = self.sealed.partition_point(|page| page.range.end <= end);
        let mut pages: Vec<_> = self.sealed.range(..whole).map(|page| page.saved()).collect();
        let last =
            self.sealed.get(whole).map_or(Leaf::Newest(&self.newest), |page| Leaf::Sealed(page));
        if last.range().start < end {
            let mut page = last.open().into_owned();
            page.truncate(end);
            // Compressing it would take as long as all the rest of a saving.
            pages.push(page.seal(false));
        }
        OlderLines { pages, end, recall_floor: self.recall_floor, cleared: self.cleared }
    }

    /// Holds just these lines from now on.
    pub fn restore(&mut self, lines: OlderLines) {
        self.restart(lines.end);
        self.sealed_bytes = lines.pages.iter().map(|page| page.bytes()).sum();
        self.sealed = Arc::new(lines.pages.into_iter().map(Arc::new).collect());
        self.recall_floor = lines.recall_floor;
        self.cleared = lines.cleared;
    }

    /// The compressed bytes, newest first.
    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        let pages = Arc::make_mut(&mut self.sealed).iter_mut().rev();
        pages.flat_map(|page| Arc::make_mut(page).chunks_mut())
    }

    /// The lines from `first` on that readers would see if they were here.
    pub fn lacking(&self, first: u64) -> Range<u64> {
        let within_limit = self.end().line.saturating_sub(self.limit as u64);
        first.max(self.cleared).max(within_limit)..self.oldest()
    }

    /// Puts `lines` above the oldest line, if they end there. Readers see none before `first`, and no
    /// resize pulls any of them back.
    pub fn prepend(&mut self, lines: OlderLines, first: u64) {
        if lines.end != self.oldest() {
            return;
        }
        self.recall_floor = self.recall_floor.max(lines.end);
        self.cleared = self.cleared.max(first.min(lines.end));
        let sealed = Arc::make_mut(&mut self.sealed);
        for page in lines.pages.into_iter().rev() {
            self.sealed_bytes += page.bytes();
            sealed.push_front(Arc::new(page));
        }
        self.trim();
    }
}
