//! What a row has besides its cells: its packed text, its wrap and its marks.

use std::sync::Arc;

use oriel_screen::{Mark, Row};

use super::Kind;
use super::cells::Tables;
use super::packed::Packed;
use super::tabs::TabColumns;
use crate::pen::Pen;

const MAX_MARKS: usize = 64;

/// By itself, a line is a packed row. In a [`Grid`](super::Grid) it may have been unpacked.
#[derive(Debug, Default)]
pub struct Line {
    /// The text is in the grid's cells, `tables` and `tabs`, and `packed` may be stale. Otherwise those
    /// cells are blank.
    pub(super) unpacked: bool,
    pub(super) tables: Tables,
    /// The tabs of an unpacked row.
    pub(super) tabs: TabColumns,
    pub(super) packed: Packed,
    pub(super) packed_width: usize,
    /// What snapshots show, until the line changes.
    pub(super) row: Option<Arc<Row>>,
    /// The columns after which the logical line goes on in the next row, or 0. It is short of the
    /// screen's width where a wide character did not fit.
    wrap_at: usize,
    marks: Vec<Mark>,
}

impl Line {
    /// Removes the text and the wrap.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.packed.clear();
        (self.unpacked, self.packed_width, self.wrap_at, self.row) = (false, 0, 0, None);
    }

    /// Notes a change of the columns before `end`.
    #[inline]
    pub(super) fn touch(&mut self, end: usize) {
        self.row = None;
        if self.wrap_at != 0 {
            self.wrap_at = self.wrap_at.max(end);
        }
    }

    /// Writes a run of `width` columns at `col`, which is not before the packed text's end.
    #[inline(always)]
    pub(super) fn append(&mut self, col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        self.touch(col + width);
        self.pad_to(col);
        self.packed.push(text, kind, pen);
        self.packed_width = col + width;
    }

    #[inline]
    pub(super) fn pad_to(&mut self, col: usize) {
        if col > self.packed_width {
            self.packed.push_blanks(col - self.packed_width);
            self.packed_width = col;
        }
    }

    pub fn wrap_at(&self) -> usize {
        self.wrap_at
    }

    /// Sets where the line wraps, which must be 0 or past its text.
    #[inline]
    pub fn set_wrap(&mut self, at: usize) {
        if std::mem::replace(&mut self.wrap_at, at) != at {
            self.row = None;
        }
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn add_mark(&mut self, mark: Mark) {
        if self.marks.len() < MAX_MARKS {
            self.marks.insert(self.marks.partition_point(|other| other.col <= mark.col), mark);
            self.row = None;
        }
    }

    #[inline]
    pub fn clear_marks(&mut self) {
        if !self.marks.is_empty() {
            self.marks.clear();
            self.row = None;
        }
    }

    /// Adds a mark in place of any of its kind, because shells redraw their prompts.
    pub fn replace_mark(&mut self, mark: Mark) {
        self.marks.retain(|other| other.kind != mark.kind);
        self.add_mark(mark);
    }
}
