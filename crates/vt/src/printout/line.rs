//! One line of a printout. It is plain text until something edits it other than at its end.

use std::borrow::Cow;
use std::ops::Range;

use oriel_screen::text::without_placeholders;

use crate::unicode::{self, Class, Cluster, Joining};

pub const TAB_WIDTH: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cell {
    Char(char),
    /// Several characters.
    Cluster(Box<str>),
    /// A further column of the wide character or the tab before it.
    Covered,
}

const BLANK: Cell = Cell::Char(' ');

#[derive(Clone, Debug, Default)]
pub struct Line {
    cells: Vec<Cell>,
    /// The text that follows `cells`.
    tail: String,
    /// The cursor only passed through it, so while it is empty it is no line of the output.
    pub skipped: bool,
    /// It has been given to the reader and has not changed since.
    pub given: bool,
}

impl Line {
    pub fn skipped() -> Self {
        Self { skipped: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty() && self.tail.is_empty()
    }

    pub fn is_blank_at(&mut self, col: usize) -> bool {
        col < self.width() && self.cells[col] == BLANK
    }

    pub fn append(&mut self, text: &str) {
        self.tail.push_str(text);
        self.given = false;
    }

    /// The columns that it takes.
    pub fn width(&mut self) -> usize {
        let tail = std::mem::take(&mut self.tail);
        let given = self.given;
        for c in tail.chars() {
            self.put(self.cells.len(), c);
        }
        self.given = given;
        self.cells.len()
    }

    /// Writes `text` from column `col` on. Gives the column after it, unless that is the line's end.
    pub fn write(&mut self, mut col: usize, text: &str) -> Option<usize> {
        self.width();
        for (offset, c) in text.char_indices() {
            if col >= self.cells.len() {
                self.cells.resize(col, BLANK);
                self.append(&text[offset..]);
                return None;
            }
            col = self.put(col, c);
        }
        Some(col).filter(|col| *col != self.cells.len())
    }

    /// Writes `c` at `col`, or adds it to the cell before that. Gives the column after it.
    fn put(&mut self, col: usize, c: char) -> usize {
        if !c.is_ascii()
            && let Some(end) = self.join(col, c)
        {
            return end;
        }
        match if c == '\t' {
            TAB_WIDTH - col % TAB_WIDTH
        } else {
            Cluster::new(c, Joining::Clusters).width
        } {
            0 => col,
            width => self.place(col..col + width, Cell::Char(c)),
        }
    }

    /// Adds `c` to the cell before `col` if it belongs there, and gives the column after that cell.
    fn join(&mut self, col: usize, c: char) -> Option<usize> {
        let start = self.cells.get(..col)?.iter().rposition(|cell| *cell != Cell::Covered)?;
        let starts_cell = |c| matches!(unicode::class(c), Class::Narrow | Class::Wide);
        if matches!(self.cells[start], Cell::Char(before) if starts_cell(before) && starts_cell(c))
        {
            return None;
        }
        let mut text = String::new();
        self.cells[start].write_to(&mut text);
        let width = Cluster::of_cell(&text, col - start).with(c, Joining::Clusters)?.width;
        text.push(c);
        if col == self.cells.len() {
            // The cell may have become narrower.
            self.cells.truncate(start);
        }
        Some(self.place(start..start + width, Cell::Cluster(text.into())))
    }

    /// Puts `cell` over `cols`, and gives their end.
    fn place(&mut self, cols: Range<usize>, cell: Cell) -> usize {
        self.blank(cols.clone());
        if self.cells.len() < cols.end {
            self.cells.resize(cols.end, BLANK);
        }
        self.cells[cols.start] = cell;
        self.cells[cols.start + 1..cols.end].fill(Cell::Covered);
        cols.end
    }

    /// Blanks `cols`, and the rest of any wide character or tab that they cut.
    fn blank(&mut self, cols: Range<usize>) {
        self.given = false;
        let is_covered = |col: usize| self.cells.get(col) == Some(&Cell::Covered);
        let mut start = cols.start.min(self.cells.len());
        let mut end = cols.end.min(self.cells.len());
        while start > 0 && is_covered(start) {
            start -= 1;
        }
        while is_covered(end) {
            end += 1;
        }
        self.cells[start..end].fill(BLANK);
    }

    pub fn erase(&mut self, cols: Range<usize>) {
        self.width();
        self.blank(cols);
    }

    /// Cuts the line at `col`, and gives what followed.
    pub fn split_off(&mut self, col: usize) -> Self {
        if col >= self.width() {
            return Self::default();
        }
        self.blank(col..col);
        Self { cells: self.cells.split_off(col), ..Self::default() }
    }

    /// Removes `count` cells at the start of `cols`, and blanks as many at their end.
    pub fn delete(&mut self, cols: Range<usize>, count: usize) {
        let end = cols.end.min(self.width());
        let count = count.min(end.saturating_sub(cols.start));
        if count > 0 {
            self.blank(cols.start..cols.start + count);
            self.cells[cols.start..end].rotate_left(count);
        }
    }

    /// Inserts `count` blanks at the start of `cols`. What is pushed past their end is lost.
    pub fn insert(&mut self, cols: Range<usize>, count: usize) {
        let width = self.width();
        if cols.start >= width {
            return;
        }
        let count = count.min(cols.len());
        let end = cols.end.min(width + count);
        self.cells.resize(width.max(end), BLANK);
        self.blank(end - count..end);
        self.cells[cols.start..end].rotate_right(count);
    }

    /// Gives `visit` the line under the next `number`, unless it has been given already.
    pub fn give(&mut self, number: &mut u64, visit: &mut impl FnMut(u64, &str)) {
        if self.skipped && self.is_empty() {
            return;
        }
        if !std::mem::replace(&mut self.given, true) {
            visit(*number, &without_placeholders(&self.text()));
        }
        *number += 1;
    }

    /// Blanks at its end are text only if it was plainly written and ended. Else they pad it, or erase
    /// what was there.
    fn text(&self) -> Cow<'_, str> {
        if self.cells.is_empty() {
            return if self.skipped { self.tail.trim_end_matches(' ') } else { &self.tail }.into();
        }
        let mut text = String::with_capacity(self.cells.len() + self.tail.len());
        self.cells.iter().for_each(|cell| cell.write_to(&mut text));
        text.push_str(&self.tail);
        text.truncate(text.trim_end_matches(' ').len());
        text.into()
    }
}

impl Cell {
    fn write_to(&self, out: &mut String) {
        match self {
            Self::Char(c) => out.push(*c),
            Self::Cluster(text) => out.push_str(text),
            Self::Covered => {}
        }
    }
}
