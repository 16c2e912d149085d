//! A screen's rows as they were at one moment, for readers that may never come.

use std::ops::Range;
use std::sync::Arc;

use oriel_screen::Row;

use super::Grid;
use super::cells::{Cell, Cells, Tables};
use super::page::Page;

/// Larger tables are not worth copying for the few rows that may have changed.
const MAX_TABLE_BYTES: usize = 64 << 10;

/// A copy of a grid's rows. Those that have just changed are copied as they are stored, into shared
/// buffers, which costs a fraction of what making a [`Row`] of each does.
#[derive(Debug, Default)]
pub struct FrozenRows {
    rows: Vec<FrozenRow>,
    page: Page,
    cells: Vec<Cell>,
    tables: Tables,
}

#[derive(Debug)]
enum FrozenRow {
    Made(Arc<Row>),
    /// The line of this number in the page.
    Packed(u64),
    /// These of the cells.
    Unpacked(Range<usize>),
}

impl FrozenRows {
    pub fn new(grid: &mut Grid) -> Self {
        let mut frozen = Self { rows: Vec::with_capacity(grid.rows()), ..Self::default() };
        for index in 0..grid.rows() {
            let row =
                frozen.copy(grid, index).unwrap_or_else(|| FrozenRow::Made(grid.at(index).row()));
            frozen.rows.push(row);
        }
        if !frozen.cells.is_empty() {
            frozen.tables = grid.tables().clone();
        }
        frozen
    }

    /// Copies a row that has just changed and is nothing but text. One that stays as it is is worth
    /// making, because the line then keeps it.
    #[inline]
    fn copy(&mut self, grid: &mut Grid, index: usize) -> Option<FrozenRow> {
        let rows_left = grid.rows() - index;
        let mut line = grid.at(index);
        let is_unchanged = line.row.is_some() || std::mem::replace(&mut line.was_frozen, true);
        if is_unchanged
            || line.wrap_at() != 0
            || !line.marks().is_empty()
            || !line.strips().is_empty()
        {
            return None;
        }
        if !line.unpacked {
            self.page.push(&line);
            self.page.finish_line();
            return Some(FrozenRow::Packed(self.page.range().end - 1));
        }
        if !line.tabs.is_empty() {
            return None;
        }
        let width = line.blank_from;
        let Cells { cells, tables } = line.cells();
        if tables.bytes() > MAX_TABLE_BYTES {
            return None;
        }
        if self.cells.is_empty() {
            self.cells.reserve(cells.len() * rows_left);
        }
        let start = self.cells.len();
        self.cells.extend_from_slice(&cells[..width]);
        Some(FrozenRow::Unpacked(start..self.cells.len()))
    }

    /// The rows, as snapshots show them.
    pub fn rows(&mut self) -> Vec<Arc<Row>> {
        let make = |frozen: &mut FrozenRow| {
            let row = Arc::new(match frozen {
                FrozenRow::Made(row) => return row.clone(),
                FrozenRow::Packed(number) => self.page.line(*number).row(false),
                FrozenRow::Unpacked(range) => {
                    let cells = Cells { cells: &self.cells[range.clone()], tables: &self.tables };
                    let (mut row, _) = cells.row();
                    row.trim_end();
                    row
                }
            });
            *frozen = FrozenRow::Made(row.clone());
            row
        };
        self.rows.iter_mut().map(make).collect()
    }
}
