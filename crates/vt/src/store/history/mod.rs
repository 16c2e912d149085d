//! The lines that have left the primary screen, numbered from the start of the session.

mod archive;
mod older_lines;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use oriel_screen::Position;

pub use self::archive::Archive;
use self::archive::leaves;
pub use self::older_lines::OlderLines;
use super::page::{Page, Sealed};
use super::{Line, PackedLine};
use crate::Options;

const PAGE_BYTES: usize = 32 << 10;
/// A logical line is split at the end of the row in which it reaches this many columns. That
/// happens as it is printed, so that the lines below it keep their numbers when it scrolls away.
pub const MAX_LINE_COLS: u32 = 1 << 16;
/// The history itself splits a line that edits have made this long, or that fills a page this far.
const MAX_KEPT_COLS: u32 = 2 * MAX_LINE_COLS;
const MAX_PAGE_BYTES: usize = 1 << 20;
/// The compressed bytes allowed for each line of the limit.
const BYTES_PER_LINE: usize = 512;
/// A resize pulls back at most this many lines and bytes of text. They are kept whatever the
/// limit, so that the screen does not depend on it.
const RECALL_LINES: u64 = 100;
const RECALL_BYTES: usize = 32 << 10;
/// More placements than a terminal ever has.
const MAX_PLACEMENTS: usize = 8192;

#[derive(Debug, Default)]
pub struct History {
    sealed: Arc<VecDeque<Arc<Sealed>>>,
    sealed_bytes: usize,
    newest: Page,
    /// A copy of `newest` for archives, until it changes.
    shared: Option<Arc<Page>>,
    /// The columns of the unfinished line.
    open_cols: u32,
    /// The oldest line that a resize might pull back.
    recall_floor: u64,
    /// A program has cleared the lines before this one.
    cleared: u64,
    limit: usize,
    compress: bool,
    /// The placements that have had a strip in here since it was last cleared.
    pub placements: BTreeSet<u32>,
}

impl History {
    pub fn configure(&mut self, options: &Options) {
        (self.limit, self.compress) = (options.history_lines, options.compress_history);
        self.trim();
    }

    /// The position of the cell that follows the history: the screen's top left.
    pub fn end(&self) -> Position {
        Position { line: self.newest.range().end, col: self.open_cols }
    }

    fn oldest(&self) -> u64 {
        self.sealed.front().map_or(self.newest.first, |page| page.range.start)
    }

    /// Takes a row that leaves the screen.
    #[inline(always)]
    pub fn push(&mut self, line: &Line) {
        if self.take(line, PAGE_BYTES) {
            self.trim();
        }
    }

    /// Takes a row that may soon be popped again: drops no old line, and seldom compresses.
    pub fn append(&mut self, line: &Line) {
        self.take(line, 4 * PAGE_BYTES);
    }

    /// Says whether the row filled the newest page to `page_bytes`, which is then sealed.
    #[inline(always)]
    fn take(&mut self, line: &Line, page_bytes: usize) -> bool {
        self.shared = None;
        if line.has_attachments() {
            self.take_attachments(line);
        }
        self.newest.push(line);
        if line.wrap_at() != 0 {
            self.open_cols += line.wrap_at() as u32;
            if self.open_cols < MAX_KEPT_COLS && self.newest.bytes() < MAX_PAGE_BYTES {
                return false;
            }
        }
        self.open_cols = 0;
        self.newest.finish_line();
        let full = self.newest.bytes() >= page_bytes;
        if full {
            self.seal();
        }
        full
    }

    #[cold]
    fn take_attachments(&mut self, line: &Line) {
        self.newest.push_attachments(line, self.open_cols);
        for strip in line.strips() {
            self.note_placement(strip.placement);
        }
    }

    pub fn note_placement(&mut self, serial: u32) {
        self.placements.insert(serial);
        if self.placements.len() > MAX_PLACEMENTS {
            self.placements.pop_first();
        }
    }

    /// Ends the unfinished line, if there is one, because its continuation has left the top row.
    pub fn break_line(&mut self) {
        if self.open_cols > 0 {
            (self.shared, self.open_cols) = (None, 0);
            self.newest.finish_line();
        }
    }

    #[cold]
    fn seal(&mut self) {
        let page = self.newest.seal(self.compress);
        self.sealed_bytes += page.bytes();
        Arc::make_mut(&mut self.sealed).push_back(Arc::new(page));
    }

    /// Drops the pages that are past the limits.
    pub fn trim(&mut self) {
        let end = self.end().line;
        let budget = self.limit.saturating_mul(BYTES_PER_LINE).max(MAX_PAGE_BYTES);
        while let Some(page) = self.sealed.front()
            && let newer = end - page.range.end
            && newer >= RECALL_LINES
            && (newer >= self.limit as u64 || self.sealed_bytes > budget)
        {
            self.sealed_bytes -= page.bytes();
            Arc::make_mut(&mut self.sealed).pop_front();
        }
    }

    /// Hides every line from readers and resizes.
    pub fn clear(&mut self) {
        self.break_line();
        self.cleared = self.end().line;
        self.recall_floor = self.cleared;
        self.placements.clear();
    }

    /// The oldest line that is within the limit.
    fn oldest_kept(&self) -> u64 {
        self.oldest().max(self.end().line.saturating_sub(self.limit as u64))
    }

    /// The oldest line that readers see.
    pub fn oldest_shown(&self) -> u64 {
        self.oldest_kept().max(self.cleared)
    }

    /// Forgets every line, and numbers the next one `next`.
    pub fn restart(&mut self, next: u64) {
        let Self { limit, compress, .. } = *self;
        *self = Self { newest: Page::starting_at(next), limit, compress, ..Self::default() };
    }

    /// The oldest line that a resize may pull back onto the screen.
    pub fn recallable(&self) -> u64 {
        let mut first = self.end().line;
        let floor = self.recall_floor.max(self.oldest()).max(first.saturating_sub(RECALL_LINES));
        let mut bytes = 0;
        for (leaf, part) in leaves(&self.sealed, &self.newest, floor..first).rev() {
            for (_, line) in part.zip(leaf.text().rsplit_terminator('\n')) {
                bytes += line.trim_end_matches(' ').len();
                if bytes > RECALL_BYTES {
                    return first;
                }
                first -= 1;
            }
        }
        first
    }

    /// Keeps resizes from pulling back the lines before `number`.
    pub fn limit_recall(&mut self, number: u64) {
        self.recall_floor = number;
    }

    /// Visits the lines from `first` on, then the unfinished line, if any, with its width.
    pub fn each_from(&self, first: u64, mut visit: impl FnMut(PackedLine<'_>, Option<usize>)) {
        let end = self.end().line;
        for (leaf, part) in leaves(&self.sealed, &self.newest, first..end) {
            let page = leaf.open();
            part.for_each(|number| visit(page.line(number), None));
        }
        if self.open_cols > 0 {
            visit(self.newest.line(end), Some(self.open_cols as usize));
        }
    }

    /// Reads and removes the newest line. There must be one, and it must be finished.
    pub fn pop<T>(&mut self, read: impl FnOnce(PackedLine<'_>) -> T) -> T {
        self.shared = None;
        if self.newest.range().is_empty()
            && let Some(page) = Arc::make_mut(&mut self.sealed).pop_back()
        {
            self.sealed_bytes -= page.bytes();
            self.newest = page.open().into_owned();
        }
        let number = self.end().line - 1;
        let result = read(self.newest.line(number));
        self.newest.truncate(number);
        result
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.sealed_bytes + self.newest.bytes()
    }
}
