//! Scrolling, inserting, deleting and erasing.

use std::ops::Range;

use super::Emulator;
use crate::pen::{Pen, Protection};

impl Emulator {
    /// Scrolls the region. Rows that leave the top of the primary screen go into the history.
    #[inline(always)]
    pub(super) fn scroll_up(&mut self, count: usize) {
        let keep = self.region.start == 0 && !self.on_alternate();
        self.move_rows_up(self.region.clone(), count, keep);
    }

    #[inline(always)]
    fn move_rows_up(&mut self, rows: Range<usize>, count: usize, keep: bool) {
        let (count, eraser) = (count.min(rows.len()), self.cursor.pen.eraser());
        if self.margins.len() != self.cols {
            return self.move_within_margins(rows, count);
        }
        if keep {
            (0..count).for_each(|row| self.history.push(self.screen.grid.at(row).pack()));
        } else {
            self.break_above(rows.start);
        }
        self.screen.grid.scroll_up(rows, count, &eraser);
    }

    pub(super) fn move_rows_down(&mut self, rows: Range<usize>, count: usize) {
        let (count, eraser) = (count.min(rows.len()), self.cursor.pen.eraser());
        if self.margins.len() != self.cols {
            return self.move_within_margins(rows.rev(), count);
        }
        self.break_above(rows.start);
        self.screen.grid.scroll_down(rows.clone(), count, &eraser);
        self.screen.grid.at(rows.end - 1).set_wrap(0);
    }

    /// Gives each of `rows` the cells between the margins from `count` rows further on.
    #[cold]
    fn move_within_margins(&mut self, rows: impl Iterator<Item = usize> + Clone, count: usize) {
        let (cols, eraser) = (self.margins.clone(), self.cursor.pen.eraser());
        let mut sources = rows.clone().skip(count);
        for row in rows {
            let source = sources.next().map(|row| self.screen.grid.at(row).cells().copied());
            let mut cells = self.screen.grid.at(row).edit(cols.end);
            match source {
                Some(source) => cells.copy(cols.start, source, cols.clone()),
                None => cells.fill(cols.clone(), ' ', &eraser),
            }
        }
    }

    /// Ends the logical line that runs into `row`, which is about to hold something else.
    fn break_above(&mut self, row: usize) {
        match row.checked_sub(1) {
            Some(above) => self.screen.grid.at(above).set_wrap(0),
            None if self.on_alternate() => {}
            None => self.history.break_line(),
        }
    }

    /// At the left edge, makes the cursor's row the start of a logical line. Shells reach a fresh
    /// row after unfinished output by wrapping, and their prompts must not rewrap with it.
    pub(super) fn start_afresh(&mut self) {
        if self.cursor.col == 0 {
            self.break_above(self.cursor.row);
        }
    }

    pub(super) fn cursor_within_margins(&self) -> bool {
        self.region.contains(&self.cursor.row) && self.margins.contains(&self.cursor.col)
    }

    /// IL and DL.
    pub(super) fn shift_lines(&mut self, count: usize, insert: bool) {
        if self.cursor_within_margins() {
            let rows = self.cursor.row..self.region.end;
            match insert {
                true => self.move_rows_down(rows, count),
                false => self.move_rows_up(rows, count, false),
            }
            self.set_col(self.margins.start);
        }
    }

    /// ICH and DCH.
    pub(super) fn shift_chars(&mut self, count: usize, insert: bool) {
        if self.margins.contains(&self.cursor.col) {
            let (cols, eraser) = (self.cursor.col..self.margins.end, self.cursor.pen.eraser());
            self.line().edit(cols.end).shift(cols, count, insert, &eraser);
            self.cursor.pending_wrap = false;
        }
    }

    /// Moves the region's columns from `col` to the right margin.
    pub(super) fn shift_columns(&mut self, col: usize, count: usize, rightwards: bool) {
        let (end, eraser) = (self.margins.end, self.cursor.pen.eraser());
        for row in self.region.clone() {
            self.screen.grid.at(row).edit(end).shift(col..end, count, rightwards, &eraser);
        }
    }

    /// Blanks cells of a row, except protected ones.
    #[inline]
    fn erase(&mut self, row: usize, cols: Range<usize>, selective: bool) {
        let (grid, eraser) = (&mut self.screen.grid, self.cursor.pen.eraser());
        let kept = |pen: &Pen| {
            self.guarded && pen.has(Protection::Iso) || selective && pen.has(Protection::Dec)
        };
        if (selective || self.guarded) && grid.at(row).cells().any_pen(cols.clone(), kept) {
            grid.at(row).edit(cols.end).erase_unless(cols, &eraser, kept);
        } else {
            grid.at(row).erase(cols, &eraser);
        }
    }

    /// Blanks whole rows. Unlike EL, which shells use after they set a mark, it removes marks.
    pub(super) fn erase_rows(&mut self, rows: Range<usize>, selective: bool) {
        for row in rows {
            self.erase(row, 0..self.cols, selective);
            self.screen.grid.at(row).clear_marks();
        }
    }

    /// ECH.
    pub(super) fn erase_chars(&mut self, count: usize) {
        let cols = self.cursor.col..self.cols.min(self.cursor.col + count);
        self.erase(self.cursor.row, cols, false);
        self.cursor.pending_wrap = false;
    }

    /// EL and DECSEL.
    #[inline]
    pub(super) fn erase_in_line(&mut self, part: usize, selective: bool) {
        let cols = match part {
            0 => self.cursor.col..self.cols,
            1 => 0..self.cursor.col + 1,
            2 => 0..self.cols,
            _ => return,
        };
        self.erase(self.cursor.row, cols, selective);
        self.cursor.pending_wrap = false;
    }

    /// ED and DECSED.
    pub(super) fn erase_in_display(&mut self, part: usize, selective: bool) {
        match part {
            0 => {
                self.start_afresh();
                self.erase_rows(self.cursor.row + 1..self.rows, selective);
            }
            1 => self.erase_rows(0..self.cursor.row, selective),
            2 => return self.erase_screen(selective),
            3 => return self.clear_history(),
            _ => return,
        }
        self.erase_in_line(part, selective);
    }

    /// Blanks the screen. The primary screen's text goes into the history first, so that it can
    /// still be read and its line numbers are not used again.
    pub(super) fn erase_screen(&mut self, selective: bool) {
        if !self.on_alternate() && !selective {
            for row in 0..self.screen.grid.used_rows() {
                self.history.push(self.screen.grid.at(row).pack());
            }
            self.history.break_line();
            self.history.limit_recall(self.history.end().line);
        }
        self.erase_rows(0..self.rows, selective);
        self.cursor.pending_wrap = false;
    }
}
