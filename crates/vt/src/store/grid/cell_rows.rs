//! The cells of a screen's unpacked rows, in Alacritty's grid, and the tables that they share.

use std::ops::Range;

use alacritty_terminal::grid::{Grid, Row};
use alacritty_terminal::index;

use crate::store::cells::{Cell, Cells, CellsMut, Tables};

#[derive(Debug)]
pub struct CellRows {
    /// It is made when the first row is unpacked, which on many screens none ever is. It has no
    /// history of its own: that would cost a full row of cells for each line. For a packed row it has
    /// one cell, which is the least that it allows.
    grid: Option<Grid<Cell>>,
    pub tables: Tables,
    /// How many entries of the tables were in use when that was last looked at.
    live_entries: usize,
    pub cols: usize,
    rows: usize,
    /// How many rows are unpacked. While none is, nothing need be scrolled.
    unpacked: usize,
}

fn region(rows: &Range<usize>) -> Range<index::Line> {
    rows.start.into()..rows.end.into()
}

impl CellRows {
    pub fn new(cols: usize, rows: usize) -> Self {
        Self { grid: None, tables: Tables::default(), live_entries: 0, cols, rows, unpacked: 0 }
    }

    /// Gives a packed row blank cells.
    pub fn add(&mut self, row: usize) {
        let grid = self.grid.get_or_insert_with(|| Grid::new(self.rows, 1, 0));
        grid[index::Line::from(row)] = Row::new(self.cols);
        self.unpacked += 1;
    }

    /// Frees the cells of an unpacked row.
    #[inline(never)]
    pub fn remove(&mut self, row: usize) {
        *row_of(&mut self.grid, row) = Row::new(1);
        self.unpacked -= 1;
        if self.unpacked == 0 {
            self.tables = Tables::default();
            self.live_entries = 0;
        }
    }

    /// The cells of an unpacked row.
    #[inline]
    pub fn get(&self, row: usize) -> Cells<'_> {
        let cells = self.grid.as_ref().map_or(&[][..], |grid| &grid[index::Line::from(row)][..]);
        Cells { cells, tables: &self.tables }
    }

    /// The cells of an unpacked row, for one change.
    #[inline(always)]
    pub fn get_mut(&mut self, row: usize) -> CellsMut<'_> {
        if self.tables.entries() > 2 * self.live_entries + self.slack() {
            self.collect();
        }
        CellsMut { cells: &mut row_of(&mut self.grid, row)[..], tables: &mut self.tables }
    }

    /// The fewest new entries that are worth a collection, which reads every cell.
    #[inline]
    fn slack(&self) -> usize {
        self.rows * self.cols / 8
    }

    /// Drops the entries that no cell uses.
    #[cold]
    fn collect(&mut self) {
        let mut keep_entries = self.tables.collect((Tables::MAX_ENTRIES - self.slack()) / 2);
        for row in 0..self.rows {
            keep_entries(&mut row_of(&mut self.grid, row)[..]);
        }
        drop(keep_entries);
        self.live_entries = self.tables.entries();
    }

    #[inline]
    pub fn scroll_up(&mut self, rows: &Range<usize>, count: usize) {
        if let Some(grid) = self.grid.as_mut().filter(|_| self.unpacked > 0) {
            grid.scroll_up::<Cell>(&region(rows), count);
        }
    }

    pub fn scroll_down(&mut self, rows: &Range<usize>, count: usize) {
        if let Some(grid) = self.grid.as_mut().filter(|_| self.unpacked > 0) {
            grid.scroll_down::<Cell>(&region(rows), count);
        }
    }

    /// Copies `cols` of the unpacked row `from` to another, from column `col` on.
    pub fn copy(&mut self, from: usize, cols: Range<usize>, to: usize, col: usize) {
        // The grid lends one row at a time, so the source is taken out of it meanwhile.
        let source = std::mem::take(row_of(&mut self.grid, from));
        let cells = &mut row_of(&mut self.grid, to)[..];
        CellsMut { cells, tables: &mut self.tables }.copy(&source[..], cols, col);
        *row_of(&mut self.grid, from) = source;
    }

    /// Moves `cols` of one unpacked row to another. The caller must then overwrite them in the first.
    /// No wide cell of either row may straddle their edges.
    #[inline]
    pub fn move_columns(&mut self, from: usize, to: usize, cols: &Range<usize>) {
        let mut source = std::mem::take(row_of(&mut self.grid, from));
        let target = row_of(&mut self.grid, to);
        if 3 * cols.len() <= 2 * self.cols {
            target[..][cols.clone()].copy_from_slice(&source[..][cols.clone()]);
        } else {
            // It is less work to swap the rows, and then swap back what must stay.
            std::mem::swap(&mut source, target);
            for outside in [0..cols.start, cols.end..self.cols] {
                target[..][outside.clone()].swap_with_slice(&mut source[..][outside]);
            }
        }
        *row_of(&mut self.grid, from) = source;
    }
}

#[inline(always)]
fn row_of(grid: &mut Option<Grid<Cell>>, row: usize) -> &mut Row<Cell> {
    &mut grid.as_mut().expect("a row is unpacked")[index::Line::from(row)]
}
