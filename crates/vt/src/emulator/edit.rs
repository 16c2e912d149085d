//! Scrolling, inserting, deleting and erasing.

use std::ops::Range;

use oriel_screen::MarkKind;

use super::Emulator;
use crate::pen::{Flags, Protection};

/// Whether an erase spares the cells that DECSCA protects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Erase {
    All,
    /// It spares them, as DECSED and DECSEL do.
    Selective,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shift {
    Left,
    Right,
}

/// What becomes of the rows that scroll off the top of a region.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScrolledOff {
    IntoHistory,
    Discarded,
}

impl Emulator {
    /// Scrolls the region. Rows that leave the top of the primary screen go into the history.
    #[inline(always)]
    pub(super) fn scroll_up(&mut self, count: usize) {
        let keep = self.region.start == 0 && !self.on_alternate();
        let scrolled_off = if keep { ScrolledOff::IntoHistory } else { ScrolledOff::Discarded };
        self.move_rows_up(self.region.clone(), count, scrolled_off);
    }

    #[inline(always)]
    fn move_rows_up(&mut self, rows: Range<usize>, count: usize, scrolled_off: ScrolledOff) {
        let count = count.min(rows.len());
        let eraser = self.cursor.pen.eraser();
        if self.margins.len() != self.cols {
            return self.move_within_margins(rows, count);
        }
        if scrolled_off == ScrolledOff::IntoHistory {
            for row in 0..count {
                self.history.push(self.screen.grid.at(row).pack());
            }
        } else {
            self.break_above(rows.start);
        }
        self.screen.grid.scroll_up(rows, count, &eraser);
    }

    pub(super) fn move_rows_down(&mut self, rows: Range<usize>, count: usize) {
        let count = count.min(rows.len());
        let eraser = self.cursor.pen.eraser();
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
        let cols = self.margins.clone();
        let eraser = self.cursor.pen.eraser();
        self.screen.grid.scroll_columns(rows, cols, count, &eraser);
    }

    /// Ends the logical line that runs into `row`, which is about to hold something else.
    fn break_above(&mut self, row: usize) {
        match row.checked_sub(1) {
            Some(above) => self.screen.grid.at(above).set_wrap(0),
            None if self.on_alternate() => {}
            None => self.history.break_line(),
        }
    }

    /// At the left edge, makes the cursor's row the start of a logical line. Shells reach a new
    /// row after unfinished output by wrapping, and their prompts must not rewrap with it.
    pub(super) fn start_logical_line(&mut self) {
        if self.cursor.col == 0 {
            self.break_above(self.cursor.row);
        }
    }

    pub(super) fn cursor_within_margins(&self) -> bool {
        self.region.contains(&self.cursor.row) && self.margins.contains(&self.cursor.col)
    }

    /// IL.
    pub(super) fn insert_lines(&mut self, count: usize) {
        if self.cursor_within_margins() {
            self.move_rows_down(self.cursor.row..self.region.end, count);
            self.set_col(self.margins.start);
        }
    }

    /// DL.
    pub(super) fn delete_lines(&mut self, count: usize) {
        if self.cursor_within_margins() {
            self.move_rows_up(self.cursor.row..self.region.end, count, ScrolledOff::Discarded);
            self.set_col(self.margins.start);
        }
    }

    /// ICH.
    pub(super) fn insert_chars(&mut self, count: usize) {
        self.shift_chars(count, Shift::Right);
    }

    /// DCH.
    pub(super) fn delete_chars(&mut self, count: usize) {
        self.shift_chars(count, Shift::Left);
    }

    fn shift_chars(&mut self, count: usize, shift: Shift) {
        if self.margins.contains(&self.cursor.col) {
            let cols = self.cursor.col..self.margins.end;
            let eraser = self.cursor.pen.eraser();
            self.line().edit(cols.end).shift(cols, count, shift == Shift::Right, &eraser);
            self.cursor.pending_wrap = false;
        }
    }

    /// Moves the region's columns from `col` to the right margin.
    pub(super) fn shift_columns(&mut self, col: usize, count: usize, rightwards: bool) {
        let end = self.margins.end;
        let eraser = self.cursor.pen.eraser();
        for row in self.region.clone() {
            self.screen.grid.at(row).edit(end).shift(col..end, count, rightwards, &eraser);
        }
    }

    /// Blanks cells of a row, except protected ones.
    #[inline]
    fn erase(&mut self, row: usize, cols: Range<usize>, erase: Erase) {
        let grid = &mut self.screen.grid;
        let eraser = self.cursor.pen.eraser();
        let kept = Flags::NONE
            .with(Protection::Iso, self.guarded)
            .with(Protection::Dec, erase == Erase::Selective);
        if kept == Flags::NONE || !grid.at(row).cells().has_any(cols.clone(), kept) {
            grid.at(row).erase(cols, &eraser);
        } else if !grid.at(row).cells().all_share(cols.clone(), kept) {
            grid.at(row).edit(cols.end).erase_unless(cols, &eraser, kept);
        }
    }

    /// Whether no erase changes this row.
    fn is_guarded_whole(&mut self, row: usize) -> bool {
        let guarded = Flags::NONE.with(Protection::Iso, true);
        self.guarded && self.screen.grid.at(row).cells().all_share(0..self.cols, guarded)
    }

    /// Blanks whole rows. Unlike EL, which shells use after they set a mark, it removes marks.
    pub(super) fn erase_rows(&mut self, rows: Range<usize>, erase: Erase) {
        for row in rows {
            self.erase(row, 0..self.cols, erase);
            self.screen.grid.at(row).clear_marks();
        }
    }

    /// ECH.
    pub(super) fn erase_chars(&mut self, count: usize) {
        let cols = self.cursor.col..self.cols.min(self.cursor.col + count);
        self.erase(self.cursor.row, cols, Erase::All);
        self.cursor.pending_wrap = false;
    }

    /// EL and DECSEL.
    #[inline]
    pub(super) fn erase_in_line(&mut self, part: usize, erase: Erase) {
        let cols = match part {
            0 => self.cursor.col..self.cols,
            1 => 0..self.cursor.col + 1,
            2 => 0..self.cols,
            _ => return,
        };
        self.erase(self.cursor.row, cols, erase);
        self.cursor.pending_wrap = false;
    }

    /// ED and DECSED.
    pub(super) fn erase_in_display(&mut self, part: usize, erase: Erase) {
        match part {
            0 => {
                self.start_logical_line();
                self.erase_rows(self.cursor.row + 1..self.rows, erase);
            }
            1 => self.erase_rows(0..self.cursor.row, erase),
            2 => return self.erase_screen(erase),
            3 => return self.clear_history(),
            _ => return,
        }
        self.erase_in_line(part, erase);
    }

    /// Blanks the screen. The primary screen's text goes into the history first, so that it can
    /// still be read and its line numbers are not used again. A row that stays as it is does not.
    pub(super) fn erase_screen(&mut self, erase: Erase) {
        if !self.on_alternate() && erase == Erase::All {
            self.screen.grid.spread_strips();
            for row in 0..self.rows_to_keep() {
                if !self.is_guarded_whole(row) {
                    self.history.push(self.screen.grid.at(row).pack());
                }
            }
            self.history.break_line();
            self.history.limit_recall(self.history.end().line);
        }
        self.erase_rows(0..self.rows, erase);
        self.screen.grid.retain_strips(|_| false);
        self.cursor.pending_wrap = false;
    }

    /// The rows that a clearing puts in the history. A command that clears before it has printed anything
    /// has no line there.
    fn rows_to_keep(&self) -> usize {
        let used = self.screen.grid.used_rows();
        let Some(last) = used.checked_sub(1).map(|row| self.screen.grid.get(row)) else { return 0 };
        let starts_output = matches!(last.marks(), [mark] if mark.kind == MarkKind::Output);
        let is_unused = starts_output && last.is_blank_but_for_marks();
        used - usize::from(is_unused && !self.options.is_of_first_release())
    }
}
