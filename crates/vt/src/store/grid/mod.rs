//! The rows of one screen: Alacritty's grid of cells, and a [`Line`] beside each of its rows.

mod cell_rows;
mod line_mut;
mod strips;

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::Arc;

use oriel_screen::Row;

use self::cell_rows::CellRows;
pub use self::line_mut::LineMut;
use super::cells::{Cells, Tables};
use super::{Kind, Line};
use crate::pen::Pen;

#[derive(Debug)]
pub struct Grid {
    cells: CellRows,
    /// Boxed, so that scrolling moves only pointers.
    lines: VecDeque<Box<Line>>,
}

impl Grid {
    /// A grid that starts with `lines`, which are packed and fit.
    pub fn new(mut lines: VecDeque<Box<Line>>, cols: usize, rows: usize) -> Self {
        lines.resize_with(rows, Box::default);
        lines.shrink_to_fit();
        let mut grid = Self { cells: CellRows::new(cols, rows), lines };
        for row in 0..rows {
            if !grid.lines[row].strips().is_empty() {
                grid.at(row).unpack();
            }
        }
        grid
    }

    pub fn blank(cols: usize, rows: usize) -> Self {
        Self::new(VecDeque::new(), cols, rows)
    }

    /// Takes out the lines, packed. The grid must then be replaced.
    pub fn take_lines(&mut self) -> VecDeque<Box<Line>> {
        for row in 0..self.rows() {
            self.at(row).pack();
            self.lines[row].unpacked = false;
        }
        std::mem::take(&mut self.lines)
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn get(&self, row: usize) -> LineRef<'_> {
        let line = &self.lines[row];
        LineRef { line, cells: line.unpacked.then(|| self.cells.get(row)) }
    }

    pub(super) fn tables(&self) -> &Tables {
        &self.cells.tables
    }

    #[inline(always)]
    pub fn at(&mut self, row: usize) -> LineMut<'_> {
        LineMut { line: &mut self.lines[row], cells: &mut self.cells, row }
    }

    /// The first `rows` rows, as snapshots show them.
    pub fn snapshot(&mut self, rows: usize) -> Vec<Arc<Row>> {
        (0..rows).map(|row| self.at(row).row()).collect()
    }

    /// Like [`Grid::snapshot`], but a row that has not been edited keeps the blanks that were printed at
    /// its end, as it will in the history.
    pub fn printed_rows(&mut self, rows: usize) -> Vec<Arc<Row>> {
        let mut printed = self.snapshot(rows);
        for (row, line) in printed.iter_mut().zip(&self.lines) {
            let blanks = line.packed.text.len().saturating_sub(row.text().len());
            if !line.unpacked && blanks > 0 {
                Kind::Plain.push(&" ".repeat(blanks), &Pen::DEFAULT, Arc::make_mut(row));
            }
        }
        printed
    }

    /// The rows down to the last that holds text or continues a line.
    pub fn used_rows(&self) -> usize {
        let last = (0..self.rows()).rfind(|&row| !self.get(row).is_blank());
        let used = last.map_or(0, |row| row + 1 + usize::from(self.lines[row].wrap_at() != 0));
        used.min(self.rows())
    }

    /// Moves `rows` up by `count`, which is at most their number. New rows are blanks in `pen`.
    #[inline(always)]
    pub fn scroll_up(&mut self, rows: Range<usize>, count: usize, pen: &Pen) {
        self.cells.scroll_up(&rows, count);
        match (rows.len() == self.rows(), count) {
            (true, 1) => {
                if let Some(top) = self.lines.pop_front() {
                    self.lines.push_back(top);
                }
            }
            _ => self.lines.make_contiguous()[rows.clone()].rotate_left(count),
        }
        self.renew(rows.end - count..rows.end, pen, (count < rows.len()).then_some(rows.start));
    }

    pub fn scroll_down(&mut self, rows: Range<usize>, count: usize, pen: &Pen) {
        self.cells.scroll_down(&rows, count);
        self.lines.make_contiguous()[rows.clone()].rotate_right(count);
        self.renew(rows.start..rows.start + count, pen, None);
    }

    /// Takes out the grid, as good as new. What is left has no rows.
    pub fn take_cleared(&mut self) -> Self {
        self.scroll_up(0..self.rows(), self.rows(), &Pen::DEFAULT);
        std::mem::replace(self, Self::blank(0, 0))
    }

    /// Copies `cols` of the row `from` to the row `to`, from column `col` on.
    pub fn copy(&mut self, from: usize, cols: Range<usize>, to: usize, col: usize) {
        let mut target = self.at(to).edit(col + cols.len());
        if from == to {
            return target.copy_within(cols, col);
        }
        self.at(from).unpack();
        self.cells.copy(from, cols, to, col);
    }

    /// Gives each of `rows` the cells of `cols` from `count` rows further on, or else blanks in `pen`.
    pub fn scroll_columns(
        &mut self,
        rows: impl Iterator<Item = usize> + Clone,
        cols: Range<usize>,
        count: usize,
        pen: &Pen,
    ) {
        for row in rows.clone() {
            self.at(row).edit(cols.end).open(cols.clone());
        }
        let mut sources = rows.clone().skip(count);
        for row in rows {
            match sources.next() {
                Some(source) => self.cells.move_columns(source, row, &cols),
                None => self.cells.get_mut(row).fill(cols.clone(), ' ', pen),
            }
        }
    }

    /// Makes new lines of `rows`. If they have scrolled off, `next` is where the row that followed
    /// them is now.
    #[inline(always)]
    fn renew(&mut self, rows: Range<usize>, pen: &Pen, next: Option<usize>) {
        let end = rows.end;
        for row in rows {
            let mut line = self.at(row);
            line.clear();
            let has_attachments = line.has_attachments();
            if !pen.is_default() {
                let cols = line.cols();
                line.append_blanks(0..cols, pen);
            }
            if has_attachments {
                self.detach(row, next, end - row);
            }
        }
    }
}

/// A row, to read.
#[derive(Clone, Copy)]
pub struct LineRef<'a> {
    line: &'a Line,
    /// The cells, if it is unpacked.
    cells: Option<Cells<'a>>,
}

/// A line that is in no grid.
impl<'a> From<&'a Line> for LineRef<'a> {
    fn from(line: &'a Line) -> Self {
        Self { line, cells: None }
    }
}

impl Deref for LineRef<'_> {
    type Target = Line;

    fn deref(&self) -> &Line {
        self.line
    }
}

impl LineRef<'_> {
    pub fn each_run(self, visit: impl FnMut(&str, Kind, &Pen)) {
        if let Some(cells) = self.cells {
            cells.each_run(visit);
        } else {
            self.packed.view().each_run(visit);
        }
    }

    /// Its text and its strips.
    pub fn row(self) -> Arc<Row> {
        self.line.row.clone().unwrap_or_else(|| {
            let mut row = Row::default();
            self.each_run(|text, kind, pen| kind.push(text, pen, &mut row));
            row.strips.extend(self.strips());
            Arc::new(row)
        })
    }

    /// Whether the line is as good as a new one.
    pub fn is_blank(self) -> bool {
        self.marks().is_empty() && self.is_blank_but_for_marks()
    }

    /// Whether the line would be as good as a new one without its marks.
    pub fn is_blank_but_for_marks(self) -> bool {
        let mut blank = self.wrap_at() == 0 && self.strips().is_empty();
        if self.unpacked || self.packed_width > 0 {
            self.each_run(|text, _, pen| {
                blank &= pen.is_default() && text.bytes().all(|b| b == b' ')
            });
        }
        blank
    }
}
