//! Lines with a cursor. Lines are never wrapped, but a program that moves the cursor counts rows, so
//! motion works out where the terminal would have wrapped them.

use std::collections::VecDeque;
use std::ops::Range;

use oriel_screen::Size;

use super::line::{Line, TAB_WIDTH};

/// How many lines back the cursor can go, unless the screen is taller.
const REACH: usize = 256;

#[derive(Clone, Debug)]
pub struct Page {
    pub size: Size,
    /// Never empty.
    lines: VecDeque<Line>,
    /// How many lines have been taken from its start.
    settled: usize,
    /// No edit reaches the lines before this one: they are too old, or from before a clear.
    floor: usize,
    /// The cursor's line.
    line: usize,
    /// Its column in that line; `None` at the line's end.
    col: Option<usize>,
    /// The cursor stands just after what was printed, so at the right edge it has not wrapped yet.
    after_text: bool,
    /// A carriage return has come. It is carried out only if more than a line feed follows.
    returning: bool,
    /// The lines from `floor` on are known to start at the screen's top row, or above it.
    addressed: bool,
    /// The program has shown that it counts rows. Until then a carriage return means the start of
    /// the line, so that a progress line reads the same at any width.
    counts_rows: bool,
    /// How many rows up such a carriage return has already gone.
    rows_returned: usize,
}

impl Page {
    pub fn new(size: Size) -> Self {
        Self {
            size,
            lines: VecDeque::from([Line::skipped()]),
            settled: 0,
            floor: 0,
            line: 0,
            col: None,
            after_text: false,
            returning: false,
            addressed: false,
            counts_rows: false,
            rows_returned: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn has_text(&self) -> bool {
        self.lines.iter().any(|line| !line.is_empty())
    }

    /// Takes the first line, if no edit can reach it any more.
    pub fn pop_settled(&mut self) -> Option<Line> {
        self.floor = self.floor.checked_sub(1)?;
        self.line -= 1;
        self.settled += 1;
        self.lines.pop_front()
    }

    /// Gives every line that has not been given as it is.
    pub fn give(&mut self, number: &mut u64, visit: &mut impl FnMut(u64, &str)) {
        self.lines.iter_mut().for_each(|line| line.give(number, visit));
        self.lines[self.line].given = false;
    }

    /// Adds a line if the cursor has gone past the last, which may put the first out of reach.
    fn make_line(&mut self) {
        if self.line == self.lines.len() {
            self.lines.push_back(Line::skipped());
            let reach = REACH.max(self.size.rows.into());
            self.floor = self.floor.max(self.lines.len().saturating_sub(reach));
        }
    }

    fn cols(&self) -> usize {
        self.size.cols.into()
    }

    fn height_of(&mut self, line: usize) -> usize {
        self.lines[line].width().div_ceil(self.cols()).max(1)
    }

    /// The cursor's column in its line.
    fn column(&mut self) -> usize {
        self.finish_return();
        self.col.unwrap_or_else(|| self.lines[self.line].width())
    }

    /// The columns of the cursor's row in its line.
    fn row(&mut self) -> Range<usize> {
        let col = self.column().saturating_sub(usize::from(self.after_text));
        let start = col - col % self.cols();
        start..start + self.cols()
    }

    /// The cursor's column on the screen.
    pub fn screen_col(&mut self) -> usize {
        (self.column() - self.row().start).min(self.cols() - 1)
    }

    fn set_column(&mut self, col: usize) {
        self.col = Some(col);
        self.after_text = false;
    }

    pub fn print(&mut self, text: &str) {
        self.finish_return();
        let line = &mut self.lines[self.line];
        match self.col {
            None => line.append(text),
            Some(col) => self.col = line.write(col, text),
        }
        self.after_text = true;
    }

    /// A tab is kept, unless it only moves over text.
    pub fn tab(&mut self) {
        self.finish_return();
        match self.col {
            Some(col) if col < self.lines[self.line].width() => {
                self.set_column(col + TAB_WIDTH - col % TAB_WIDTH);
            }
            _ => self.print("\t"),
        }
    }

    pub fn carriage_return(&mut self) {
        self.returning = true;
    }

    fn finish_return(&mut self) {
        if !std::mem::take(&mut self.returning) {
            return;
        }
        let row_start = self.row().start;
        // Line editors force a wrap by printing one blank past the edge and returning.
        let forces_wrap = row_start > 0
            && self.column() == row_start + 1
            && self.lines[self.line].is_blank_at(row_start);
        self.counts_rows |= forces_wrap;
        if self.counts_rows {
            self.set_column(row_start);
        } else {
            self.rows_returned = self.rows_returned.max(row_start / self.cols());
            self.set_column(0);
        }
    }

    /// It also returns, as it does in a terminal whose line settings are sane.
    pub fn line_feed(&mut self) {
        self.lines[self.line].skipped = false;
        if self.counts_rows {
            self.carriage_return();
            return self.down(1);
        }
        self.line += 1;
        self.make_line();
        self.set_column(0);
        self.returning = false;
        self.rows_returned = 0;
    }

    pub fn down(&mut self, count: usize) {
        self.counts_rows = true;
        let screen_col = self.screen_col();
        let mut row = self.row().start / self.cols() + count.min(self.size.rows.into());
        while let Some(below) = row.checked_sub(self.height_of(self.line)) {
            row = below;
            self.line += 1;
            self.make_line();
        }
        self.set_column(row * self.cols() + screen_col);
    }

    pub fn up(&mut self, count: usize) {
        let screen_col = self.screen_col();
        let mut left = count.saturating_sub(self.rows_returned);
        self.rows_returned = self.rows_returned.saturating_sub(count);
        self.counts_rows = true;
        let mut row = self.row().start / self.cols();
        while left > row && self.line > self.floor {
            left -= row + 1;
            self.line -= 1;
            row = self.height_of(self.line) - 1;
        }
        if left > row && !self.addressed {
            // It goes above its own output, where it draws over what was there before it.
            return self.start_afresh();
        }
        self.set_column(row.saturating_sub(left) * self.cols() + screen_col);
    }

    pub fn left(&mut self, count: usize) {
        let first = if self.counts_rows { self.row().start } else { 0 };
        let col = self.column().saturating_sub(count).max(first);
        self.set_column(col);
    }

    pub fn right(&mut self, count: usize) {
        let screen_col = self.screen_col() + count;
        self.go_to_col(screen_col);
    }

    pub fn go_to_col(&mut self, screen_col: usize) {
        if screen_col == 0 {
            return self.carriage_return();
        }
        let col = self.row().start + screen_col.min(self.cols() - 1);
        self.set_column(col);
    }

    /// Goes to a place on the screen. Where the earlier lines are on the screen is not known, so the
    /// first such move leaves them behind.
    pub fn go_to(&mut self, screen_row: usize, screen_col: usize) {
        if !self.addressed {
            self.start_afresh();
            self.addressed = true;
        }
        let rows = usize::from(self.size.rows);
        let first = self.floor;
        let height: usize = (first..self.lines.len()).map(|line| self.height_of(line)).sum();
        self.line = first;
        self.returning = false;
        self.set_column(0);
        for _ in 0..height.saturating_sub(rows) {
            self.down(1);
        }
        self.down(screen_row.min(rows - 1));
        self.go_to_col(screen_col);
        // Going home takes no counting.
        self.counts_rows &= screen_row > 0 || height > 1;
    }

    /// Keeps all that is written, and goes on below it as on a blank screen.
    pub fn start_afresh(&mut self) {
        let lines = std::mem::take(&mut self.lines);
        *self = Self { lines, settled: self.settled, ..Self::new(self.size) };
        self.lines.push_back(Line::skipped());
        self.floor = self.lines.len() - 1;
        self.line = self.floor;
    }

    /// Keeps all that is written, and goes on with `next` below it.
    pub fn extend(&mut self, mut next: Self) {
        let count = self.lines.len();
        self.lines.append(&mut next.lines);
        let lines = std::mem::take(&mut self.lines);
        let settled = self.settled;
        *self = Self { lines, settled, floor: count + next.floor, line: count + next.line, ..next };
    }

    /// Whether the cursor is at the top left of a screen that the program draws by position.
    pub fn is_home(&mut self) -> bool {
        self.addressed && self.line == self.floor && self.column() == 0
    }

    /// Erases to the end of the row, which also ends the line there.
    pub fn erase_right(&mut self) {
        self.finish_return();
        let Some(col) = self.col else { return };
        let row_end = self.row().end;
        let rest = self.lines[self.line].split_off(row_end);
        self.lines[self.line].split_off(col);
        if self.counts_rows && !rest.is_empty() {
            self.lines.insert(self.line + 1, rest);
        }
    }

    pub fn erase_left(&mut self) {
        let cols = self.row().start..self.column() + 1;
        self.lines[self.line].erase(cols);
    }

    pub fn erase_row(&mut self) {
        let screen_col = self.screen_col();
        self.carriage_return();
        self.erase_right();
        self.go_to_col(screen_col);
    }

    pub fn erase_below(&mut self) {
        self.erase_right();
        self.lines.truncate(self.line + 1);
    }

    pub fn erase_cells(&mut self, count: usize) {
        let col = self.column();
        self.lines[self.line].erase(col..col + count);
    }

    pub fn delete_cells(&mut self, count: usize) {
        let cols = self.column()..self.row().end;
        self.lines[self.line].delete(cols, count);
    }

    pub fn insert_cells(&mut self, count: usize) {
        let cols = self.column()..self.row().end;
        self.lines[self.line].insert(cols, count);
    }

    pub fn insert_lines(&mut self, count: usize) {
        // At most a screenful lies below the cursor, so repeats cannot grow the page without end.
        let room = (self.line + usize::from(self.size.rows)).saturating_sub(self.lines.len());
        for _ in 0..count.min(room) {
            self.lines.insert(self.line, Line::skipped());
        }
        self.returning = false;
        self.set_column(0);
    }

    pub fn delete_lines(&mut self, count: usize) {
        self.lines.drain(self.line..self.lines.len().min(self.line + count));
        self.make_line();
        self.returning = false;
        self.set_column(0);
    }

    /// Where the cursor is, for [`Page::restore`].
    pub fn save(&mut self) -> SavedCursor {
        SavedCursor { line: self.settled + self.line, col: self.column() }
    }

    /// Puts the cursor back, if its line is still within reach.
    pub fn restore(&mut self, saved: SavedCursor) {
        let reach = self.floor..self.lines.len();
        if let Some(line) = saved.line.checked_sub(self.settled).filter(|line| reach.contains(line))
        {
            self.line = line;
            self.returning = false;
            self.set_column(saved.col);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SavedCursor {
    /// Counted from the page's very first line.
    line: usize,
    col: usize,
}
