//! Where on a screen some text of its logical lines is.

use std::ops::Range;

use crate::{Position, Snapshot};

/// Turns stretches of logical text into stretches of screen rows.
pub struct RowMap {
    starts: Vec<Position>,
    cols: u32,
}

impl RowMap {
    /// The map of this screen.
    pub fn new(screen: &Snapshot) -> Self {
        Self { starts: screen.row_positions().collect(), cols: screen.size.cols.into() }
    }

    /// The visible part of `range`, as a row and its columns, top first.
    pub fn cells(&self, range: Range<Position>) -> impl Iterator<Item = (u16, Range<u32>)> {
        let Range { start, end } = range;
        let first = self.starts.partition_point(|&row| row <= start).saturating_sub(1);
        let rows = self.starts.iter().enumerate().skip(first);
        rows.take_while(move |&(_, &row)| row < end).filter_map(move |(index, row)| {
            let from = if start.line < row.line { 0 } else { start.col.saturating_sub(row.col) };
            let to = if end.line > row.line { self.cols } else { self.cols.min(end.col - row.col) };
            (start.line <= row.line && from < to).then_some((index as u16, from..to))
        })
    }
}
