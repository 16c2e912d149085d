//! Moving the cursor, and the margins and tab stops that steer it.

use std::ops::Range;

use super::{Cursor, Emulator, Mode};

impl Emulator {
    /// The column past the last that text at the cursor can reach.
    #[inline]
    pub(super) fn right_edge(&self) -> usize {
        if self.cursor.col < self.margins.end { self.margins.end } else { self.cols }
    }

    fn left_edge(&self) -> usize {
        if self.cursor.col >= self.margins.start { self.margins.start } else { 0 }
    }

    /// The rows and columns that positions refer to.
    pub(super) fn addressable(&self) -> (Range<usize>, Range<usize>) {
        match self.cursor.origin {
            true => (self.region.clone(), self.margins.clone()),
            false => (0..self.rows, 0..self.cols),
        }
    }

    /// The cursor's row and column as the program counts them, from 0.
    pub(super) fn address(&self) -> (usize, usize) {
        let (rows, cols) = self.addressable();
        (self.cursor.row.saturating_sub(rows.start), self.cursor.col.saturating_sub(cols.start))
    }

    /// The inverse of [`Emulator::address`].
    pub(super) fn go_to(&mut self, row: usize, col: usize) {
        let (rows, cols) = self.addressable();
        self.set_row((rows.start + row).min(rows.end - 1));
        self.set_col((cols.start + col).min(cols.end - 1));
    }

    /// VPR and HPR: so many rows down and columns on, whatever the margins.
    pub(super) fn go_by(&mut self, rows: usize, cols: usize) {
        let (row, col) = self.address();
        self.go_to(row + rows, col + cols);
    }

    fn set_row(&mut self, row: usize) {
        (self.cursor.row, self.cursor.pending_wrap) = (row, false);
    }

    #[inline]
    pub(super) fn set_col(&mut self, col: usize) {
        (self.cursor.col, self.cursor.pending_wrap) = (col, false);
    }

    pub(super) fn up(&mut self, count: usize) {
        let top = if self.cursor.row >= self.region.start { self.region.start } else { 0 };
        self.set_row(self.cursor.row.saturating_sub(count).max(top));
    }

    pub(super) fn down(&mut self, count: usize) {
        let end = if self.cursor.row < self.region.end { self.region.end } else { self.rows };
        self.set_row((self.cursor.row + count).min(end - 1));
    }

    pub(super) fn right(&mut self, count: usize) {
        self.set_col((self.cursor.col + count).min(self.right_edge() - 1));
    }

    pub(super) fn left(&mut self, count: usize) {
        let edge = self.left_edge();
        if !self.modes.contains(Mode::AUTOWRAP) || !self.modes.intersects(Mode::ANY_REVERSE_WRAP) {
            return self.set_col(self.cursor.col.saturating_sub(count).max(edge));
        }
        let count = count - usize::from(self.cursor.pending_wrap);
        let Some(beyond) = count.checked_sub(self.cursor.col - edge + 1) else {
            return self.set_col(self.cursor.col - count);
        };
        // From the top the cursor comes round to the bottom.
        let inside = self.region.contains(&self.cursor.row);
        let rows = if inside { self.region.clone() } else { 0..self.rows };
        let up = (1 + beyond / self.margins.len()) % rows.len();
        self.set_row(rows.start + (self.cursor.row - rows.start + rows.len() - up) % rows.len());
        self.set_col(self.margins.end - 1 - beyond % self.margins.len());
    }

    #[inline]
    pub(super) fn carriage_return(&mut self) {
        self.set_col(if self.cursor.origin { self.margins.start } else { self.left_edge() });
    }

    /// IND: down a row, scrolling at the bottom margin.
    #[inline]
    pub(super) fn index(&mut self) {
        self.cursor.pending_wrap = false;
        if self.cursor.row + 1 != self.region.end {
            self.down(1);
        } else if self.margins.contains(&self.cursor.col) {
            self.scroll_up(1);
        }
    }

    /// OSC 133;L: to the start of the next row, unless the cursor is at the start of this one.
    pub(super) fn fresh_line(&mut self) {
        if self.cursor.col != self.left_edge() || self.cursor.pending_wrap {
            self.index();
            self.carriage_return();
        }
    }

    /// RI: up a row, scrolling at the top margin.
    pub(super) fn reverse_index(&mut self) {
        self.cursor.pending_wrap = false;
        if self.cursor.row != self.region.start {
            self.up(1);
        } else if self.margins.contains(&self.cursor.col) {
            self.move_rows_down(self.region.clone(), 1);
        }
    }

    /// DECFI and DECBI: a column on or back, scrolling sideways at the margin.
    pub(super) fn index_sideways(&mut self, forwards: bool) {
        let margin = if forwards { self.margins.end - 1 } else { self.margins.start };
        match (self.cursor.col == margin, forwards) {
            (true, _) if !self.cursor_within_margins() => {}
            (true, _) => self.shift_columns(self.margins.start, 1, !forwards),
            (false, true) => self.right(1),
            (false, false) => self.set_col(self.cursor.col.saturating_sub(1)),
        }
    }

    /// HT. The row remembers it, so that a copy has the tab.
    pub(super) fn horizontal_tab(&mut self) {
        let skipped = self.tab(1);
        self.line().add_tab(skipped);
    }

    /// CHT, which gives the columns that it has skipped. A pending wrap stays pending.
    pub(super) fn tab(&mut self, count: usize) -> Range<usize> {
        if self.modes.contains(Mode::TAB_WRAPS) {
            self.wrap_if_pending();
        }
        let start = self.cursor.col;
        let last = self.right_edge() - 1;
        let mut stops = (start + 1..last).filter(|&col| self.tabs[col]);
        self.cursor.col = stops.nth(count - 1).unwrap_or(last);
        start..self.cursor.col
    }

    /// CBT. Even here a pending wrap stays pending.
    pub(super) fn tab_back(&mut self, count: usize) {
        let first = self.addressable().1.start;
        let mut stops = (first..self.cursor.col).rev().filter(|&col| self.tabs[col]);
        self.cursor.col = stops.nth(count - 1).unwrap_or(first);
    }

    /// DECSTBM, with rows counted from 1.
    pub(super) fn set_region(&mut self, top: usize, bottom: usize) {
        if top < bottom.min(self.rows) || (top, self.rows) == (1, 1) {
            self.region = top - 1..bottom.min(self.rows);
            self.go_to(0, 0);
        }
    }

    /// DECSLRM, with columns counted from 1.
    pub(super) fn set_margins(&mut self, left: usize, right: usize) {
        if left < right.min(self.cols) {
            self.margins = left - 1..right.min(self.cols);
            self.go_to(0, 0);
        }
    }

    pub(super) fn reset_margins(&mut self) {
        (self.region, self.margins) = (0..self.rows, 0..self.cols);
    }

    /// DECSC. The link is no part of what is saved.
    pub(super) fn save_cursor(&mut self) {
        self.screen.saved = self.cursor.clone();
        self.screen.saved.pen.link = None;
    }

    /// DECRC.
    pub(super) fn restore_cursor(&mut self) {
        let link = self.cursor.pen.link.take();
        self.cursor = self.screen.saved.clone();
        self.cursor.pen.link = link;
        let (rows, cols) = self.addressable();
        let Cursor { row, col, .. } = &mut self.cursor;
        (*row, *col) = ((*row).min(rows.end - 1), (*col).min(cols.end - 1));
    }
}
