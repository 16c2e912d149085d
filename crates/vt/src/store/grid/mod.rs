//! The rows of one screen: Alacritty's grid of cells, and a [`Line`] beside each of its rows.

mod strips;

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use alacritty_terminal::{grid, index};
use oriel_screen::{ImageStrip, Row};

use super::cells::{Cell, Cells, CellsMut};
use super::tabs::TabColumns;
use super::{Kind, Line};
use crate::pen::Pen;

#[derive(Debug)]
pub struct Grid {
    cells: CellRows,
    /// Boxed, so that scrolling moves only pointers.
    lines: VecDeque<Box<Line>>,
}

/// The cells of all rows.
#[derive(Debug)]
struct CellRows {
    /// It is made when the first line is unpacked, which on many screens none ever is. It has no
    /// history of its own: that would cost a full row of cells for each line.
    grid: Option<grid::Grid<Cell>>,
    cols: usize,
    rows: usize,
    /// How many lines are unpacked. While none is, every cell is blank and need not be scrolled.
    unpacked: usize,
}

impl CellRows {
    /// The cells of an unpacked line.
    #[inline]
    fn get(&self, row: usize) -> &[Cell] {
        self.grid.as_ref().map_or(&[], |grid| &grid[index::Line::from(row)][..])
    }

    #[inline]
    fn get_mut(&mut self, row: usize) -> &mut grid::Row<Cell> {
        let grid = self.grid.get_or_insert_with(|| grid::Grid::new(self.rows, self.cols, 0));
        &mut grid[index::Line::from(row)]
    }

    /// The grid, unless all its cells are blank.
    #[inline]
    fn in_use(&mut self) -> Option<&mut grid::Grid<Cell>> {
        self.grid.as_mut().filter(|_| self.unpacked > 0)
    }
}

fn region(rows: &Range<usize>) -> Range<index::Line> {
    rows.start.into()..rows.end.into()
}

impl Grid {
    /// A grid that starts with `lines`, which are packed and fit.
    pub fn new(mut lines: VecDeque<Box<Line>>, cols: usize, rows: usize) -> Self {
        lines.resize_with(rows, Box::default);
        lines.shrink_to_fit();
        let mut grid = Self { cells: CellRows { grid: None, cols, rows, unpacked: 0 }, lines };
        for row in 0..rows {
            if !grid.lines[row].strips().is_empty() {
                grid.at(row).unpack();
            }
        }
        grid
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
        LineRef { line: &self.lines[row], cells: self.cells.get(row) }
    }

    #[inline(always)]
    pub fn at(&mut self, row: usize) -> LineMut<'_> {
        LineMut { line: &mut self.lines[row], cells: &mut self.cells, row }
    }

    /// The first `rows` rows, as snapshots show them.
    pub fn snapshot(&mut self, rows: usize) -> Vec<Arc<Row>> {
        (0..rows).map(|row| self.at(row).row()).collect()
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
        if let Some(grid) = self.cells.in_use() {
            grid.scroll_up::<Cell>(&region(&rows), count);
        }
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
        if let Some(grid) = self.cells.in_use() {
            grid.scroll_down::<Cell>(&region(&rows), count);
        }
        self.lines.make_contiguous()[rows.clone()].rotate_right(count);
        self.renew(rows.start..rows.start + count, pen, None);
    }

    /// Makes new lines of `rows`, whose cells the grid has just blanked. If they have scrolled off,
    /// `next` is where the row that followed them is now.
    #[inline(always)]
    fn renew(&mut self, rows: Range<usize>, pen: &Pen, next: Option<usize>) {
        let end = rows.end;
        for row in rows {
            let mut line = self.at(row);
            line.clear();
            let has_attachments = line.has_attachments();
            if !pen.is_default() {
                let cols = line.cols();
                line.edit(cols).fill(0..cols, ' ', pen);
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
    cells: &'a [Cell],
}

/// A line that is in no grid.
impl<'a> From<&'a Line> for LineRef<'a> {
    fn from(line: &'a Line) -> Self {
        Self { line, cells: &[] }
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
        if self.unpacked {
            Cells { cells: self.cells, tables: &self.tables }.each_run(visit);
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
        let mut blank = self.wrap_at() == 0 && self.marks().is_empty() && self.strips().is_empty();
        self.each_run(|text, _, pen| blank &= pen.is_default() && text.bytes().all(|b| b == b' '));
        blank
    }
}

/// A row, to change. It looks its cells up only when it needs them.
pub struct LineMut<'a> {
    line: &'a mut Line,
    cells: &'a mut CellRows,
    row: usize,
}

impl Deref for LineMut<'_> {
    type Target = Line;

    fn deref(&self) -> &Line {
        self.line
    }
}

impl DerefMut for LineMut<'_> {
    fn deref_mut(&mut self) -> &mut Line {
        self.line
    }
}

impl<'a> LineMut<'a> {
    fn cols(&self) -> usize {
        self.cells.cols
    }

    fn reborrow(&mut self) -> LineMut<'_> {
        LineMut { line: self.line, cells: self.cells, row: self.row }
    }

    /// Removes the text and the wrap, once the cells are blank.
    #[inline]
    fn clear(&mut self) {
        self.cells.unpacked -= usize::from(self.unpacked);
        self.line.clear();
    }

    #[inline]
    fn unpack(self) -> (CellsMut<'a>, &'a mut TabColumns) {
        let Line { unpacked, tables, tabs, packed, .. } = self.line;
        let is_packed = !std::mem::replace(unpacked, true);
        self.cells.unpacked += usize::from(is_packed);
        let mut cells = CellsMut { cells: &mut self.cells.get_mut(self.row)[..], tables };
        if is_packed {
            cells.tables.clear();
            let mut col = 0;
            packed.view().each_run(|text, kind, pen| {
                let width = kind.width(text);
                cells.write(col, text, width, kind, pen);
                col += width;
            });
            tabs.load(packed);
        }
        (cells, tabs)
    }

    /// The cells, to read.
    pub fn cells(self) -> Cells<'a> {
        let (CellsMut { cells, tables }, _) = self.unpack();
        Cells { cells, tables }
    }

    /// The cells, to change those before column `end`.
    #[inline]
    pub fn edit(self, end: usize) -> CellsMut<'a> {
        self.edit_only(0..end)
    }

    /// The cells, to change only those of `cols`, so that the tabs elsewhere stay.
    #[inline]
    fn edit_only(self, cols: Range<usize>) -> CellsMut<'a> {
        self.line.touch(cols.end);
        let (cells, tabs) = self.unpack();
        tabs.remove(cols);
        cells
    }

    /// Notes that a tab has skipped `cols`, if they are all blank.
    #[inline]
    pub fn add_tab(mut self, cols: Range<usize>) {
        if cols.is_empty() || (1..cols.end).contains(&self.wrap_at()) {
            return;
        }
        if !self.may_reach(cols.start) {
            self.line.pad_to(cols.start);
            self.line.packed.push_tab(cols.len());
            self.line.packed_width = cols.end;
        } else if self.reborrow().cells().are_blank(cols.clone()) {
            self.line.tabs.insert(cols);
        } else {
            return;
        }
        self.line.row = None;
    }

    /// The row is unpacked for this, so that appending to a packed row need not look for strips.
    pub fn add_strip(mut self, strip: ImageStrip) {
        self.push_strip(strip);
        self.unpack();
    }

    /// Whether the line may have text at or after `col`.
    #[inline]
    pub fn may_reach(&self, col: usize) -> bool {
        self.unpacked || col < self.packed_width
    }

    /// Writes a run that is `width` columns wide.
    #[inline(always)]
    pub fn write(self, col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        if self.may_reach(col) {
            self.line.cut_strips(&(col..col + width));
            self.edit_only(col..col + width).write(col, text, width, kind, pen);
        } else {
            self.line.append(col, text, width, kind, pen);
        }
    }

    /// Blanks `cols`. An erase that reaches the right edge also ends the logical line.
    #[inline]
    pub fn erase(mut self, cols: Range<usize>, pen: &Pen) {
        let is_to_edge = cols.end == self.cols();
        if is_to_edge {
            self.set_wrap(0);
        }
        self.cut_strips(&(cols.start..if is_to_edge { usize::MAX } else { cols.end }));
        if pen.is_default() && cols.len() == self.cols() {
            if self.unpacked {
                self.cells.get_mut(self.row).reset::<Cell>(&Cell::BLANK);
            }
            self.clear();
        } else if !pen.is_default() || self.may_reach(cols.start) {
            self.edit_only(cols.clone()).fill(cols, ' ', pen);
        }
    }

    /// The line, with its packed form up to date and padded to where it wraps.
    #[inline(always)]
    pub fn pack(self) -> &'a mut Line {
        if self.unpacked {
            let Line { tables, tabs, packed, packed_width, .. } = self.line;
            packed.clear();
            let cells = Cells { cells: self.cells.get(self.row), tables };
            *packed_width = cells.each_run(|text, kind, pen| packed.push(text, kind, pen));
            if !tabs.is_empty() {
                packed.set_tabs(tabs.in_bytes(cells));
                let end = tabs.end();
                self.line.pad_to(end);
            }
        }
        self.line.pad_to(self.line.wrap_at());
        self.line
    }

    fn row(self) -> Arc<Row> {
        if let Some(row) = &self.line.row {
            return row.clone();
        }
        let line = self.line;
        let mut row = if line.unpacked {
            let cells = Cells { cells: self.cells.get(self.row), tables: &line.tables };
            let mut row = Row::with_capacity(cells.width());
            let width = cells.each_run(|text, kind, pen| kind.push(text, pen, &mut row));
            Kind::Plain.push(
                &" ".repeat(line.wrap_at().saturating_sub(width)),
                &Pen::DEFAULT,
                &mut row,
            );
            if !line.tabs.is_empty() {
                for tab in line.tabs.in_bytes(cells) {
                    row.add_tab(tab);
                }
            }
            row
        } else {
            line.pad_to(line.wrap_at());
            line.packed.view().row(true)
        };
        row.wrapped = line.wrap_at() != 0;
        if !row.wrapped {
            row.trim_end();
        }
        row.marks.extend(line.marks());
        row.strips.extend(line.strips());
        line.row.insert(Arc::new(row)).clone()
    }
}
