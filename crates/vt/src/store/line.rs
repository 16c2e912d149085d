//! One row of a screen: packed while it only grows at its end, cells once it is edited.

use std::ops::Range;
use std::sync::Arc;

use oriel_screen::{Mark, Row};

use super::Kind;
use super::cells::Cells;
use super::packed::Packed;
use crate::pen::Pen;

const MAX_MARKS: usize = 64;

#[derive(Debug, Default)]
pub struct Line {
    /// Which of `packed` and `cells` holds the text. Both keep their allocations.
    unpacked: bool,
    packed: Packed,
    packed_width: usize,
    cells: Cells,
    /// The columns after which the logical line goes on in the next row, or 0. It is short of the
    /// screen's width where a wide character did not fit.
    wrap_at: usize,
    marks: Vec<Mark>,
    /// What snapshots show, until the line changes.
    row: Option<Arc<Row>>,
}

impl Line {
    /// Makes the line `cols` blanks in `pen`, with no wrap and no marks.
    #[inline]
    pub fn reset(&mut self, cols: usize, pen: &Pen) {
        self.marks.clear();
        self.clear();
        if !pen.is_default() {
            self.edit(cols).fill(0..cols, ' ', pen);
        }
    }

    #[inline]
    fn clear(&mut self) {
        self.packed.clear();
        (self.unpacked, self.packed_width, self.wrap_at, self.row) = (false, 0, 0, None);
    }

    /// Notes a change of the columns before `end`.
    #[inline]
    fn touch(&mut self, end: usize) {
        self.row = None;
        if self.wrap_at != 0 {
            self.wrap_at = self.wrap_at.max(end);
        }
    }

    /// The cells, to read.
    #[inline]
    pub fn cells(&mut self) -> &Cells {
        if !self.unpacked {
            self.unpack();
        }
        &self.cells
    }

    /// The cells, to change those before column `end`.
    #[inline]
    pub fn edit(&mut self, end: usize) -> &mut Cells {
        self.touch(end);
        self.cells();
        &mut self.cells
    }

    fn unpack(&mut self) {
        self.unpacked = true;
        self.cells.clear();
        let mut col = 0;
        self.packed.view().each_run(|text, kind, pen| {
            let width = kind.width(text);
            self.cells.write(col, text, width, kind, pen);
            col += width;
        });
    }

    /// Writes a run that is `width` columns wide.
    #[inline]
    pub fn write(&mut self, col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        if self.unpacked || col < self.packed_width {
            return self.edit(col + width).write(col, text, width, kind, pen);
        }
        self.touch(col + width);
        if col > self.packed_width {
            self.packed.push_blanks(col - self.packed_width);
        }
        self.packed.push(text, kind, pen);
        self.packed_width = col + width;
    }

    /// Blanks `cols`. An erase that reaches the screen's `width` also ends the logical line.
    #[inline]
    pub fn erase(&mut self, cols: Range<usize>, width: usize, pen: &Pen) {
        if cols.end == width {
            self.set_wrap(0);
        }
        if pen.is_default() && cols == (0..width) {
            self.clear();
        } else if !pen.is_default() || self.unpacked || cols.start < self.packed_width {
            self.edit(cols.end).fill(cols, ' ', pen);
        }
    }

    pub fn wrap_at(&self) -> usize {
        self.wrap_at
    }

    /// Sets where the line wraps, which must be 0 or past its text.
    #[inline]
    pub fn set_wrap(&mut self, at: usize) {
        if std::mem::replace(&mut self.wrap_at, at) != at {
            self.row = None;
        }
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn add_mark(&mut self, mark: Mark) {
        if self.marks.len() < MAX_MARKS {
            self.marks.insert(self.marks.partition_point(|other| other.col <= mark.col), mark);
            self.row = None;
        }
    }

    pub fn clear_marks(&mut self) {
        if !self.marks.is_empty() {
            self.marks.clear();
            self.row = None;
        }
    }

    /// Adds a mark in place of any of its kind, because shells redraw their prompts.
    pub fn replace_mark(&mut self, mark: Mark) {
        self.marks.retain(|other| other.kind != mark.kind);
        self.add_mark(mark);
    }

    /// The columns that the runs take.
    pub fn width(&self) -> usize {
        if self.unpacked { self.cells.width() } else { self.packed_width }
    }

    pub fn each_run(&self, visit: impl FnMut(&str, Kind, &Pen)) {
        if self.unpacked { self.cells.each_run(visit) } else { self.packed.view().each_run(visit) }
    }

    /// Whether the line is as good as a new one.
    pub fn is_blank(&self) -> bool {
        let mut blank = self.wrap_at == 0 && self.marks.is_empty();
        self.each_run(|text, _, pen| blank &= pen.is_default() && text.bytes().all(|b| b == b' '));
        blank
    }

    /// The line, packed. A wrapped line is padded to where it wraps.
    #[inline]
    pub fn pack(&mut self) -> &Packed {
        if self.unpacked {
            self.packed.clear();
            self.cells.each_run(|text, kind, pen| self.packed.push(text, kind, pen));
            self.packed_width = self.cells.width();
        }
        if self.wrap_at > self.packed_width {
            self.packed.push_blanks(self.wrap_at - self.packed_width);
            self.packed_width = self.wrap_at;
        }
        &self.packed
    }

    /// The line as snapshots show it.
    pub fn row(&mut self) -> Arc<Row> {
        if let Some(row) = &self.row {
            return row.clone();
        }
        let wrapped = self.wrap_at != 0;
        let mut row = self.pack().view().row(wrapped);
        row.marks.clone_from(&self.marks);
        self.row.insert(Arc::new(row)).clone()
    }
}
