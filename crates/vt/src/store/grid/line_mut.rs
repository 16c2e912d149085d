//! Changing one row of a grid, which stays packed for as long as it can.

use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, LazyLock};

use oriel_screen::{ImageStrip, Row};

use super::CellRows;
use crate::pen::Pen;
use crate::store::cells::{Cells, CellsMut};
use crate::store::{Kind, Line};

/// What snapshots show for every line that nothing has been written to.
static EMPTY_ROW: LazyLock<Arc<Row>> = LazyLock::new(Arc::default);

/// A row, to change. It looks its cells up only when it needs them.
pub struct LineMut<'a> {
    pub(super) line: &'a mut Line,
    pub(super) cells: &'a mut CellRows,
    pub(super) row: usize,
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
    pub(super) fn cols(&self) -> usize {
        self.cells.cols
    }

    fn reborrow(&mut self) -> LineMut<'_> {
        LineMut { line: self.line, cells: self.cells, row: self.row }
    }

    /// Removes the text and the wrap.
    #[inline]
    pub(super) fn clear(&mut self) {
        if self.unpacked {
            self.cells.remove(self.row);
        }
        self.line.clear();
    }

    #[inline(always)]
    pub(super) fn unpack(&mut self) {
        if !self.unpacked {
            self.move_text_into_cells();
        }
    }

    #[inline(never)]
    fn move_text_into_cells(&mut self) {
        self.cells.add(self.row);
        let mut cells = self.cells.get_mut(self.row);
        let mut col = 0;
        self.line
            .packed
            .view()
            .each_run(|text, kind, pen| col = cells.append(col, text, kind, pen));
        self.line.tabs.load(&self.line.packed);
        self.line.blank_from = col;
        self.line.was_packed = false;
        self.line.unpacked = true;
    }

    /// The cells, to read.
    pub fn cells(mut self) -> Cells<'a> {
        self.unpack();
        self.cells.get(self.row)
    }

    /// The cells, to change those before column `end`.
    #[inline(always)]
    pub fn edit(self, end: usize) -> CellsMut<'a> {
        self.edit_only(0..end)
    }

    /// The cells, to change only those of `cols`, so that the tabs elsewhere stay.
    #[inline(always)]
    fn edit_only(mut self, cols: Range<usize>) -> CellsMut<'a> {
        self.unpack();
        self.line.touch(cols.end);
        self.line.blank_from = self.line.blank_from.max(cols.end);
        self.line.tabs.remove(cols);
        self.cells.get_mut(self.row)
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
            self.line.was_packed = false;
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

    /// Whether nothing has been written since the line was new.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.may_reach(0) && self.wrap_at() == 0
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

    /// Writes a run of `count` equal cells over `cols`.
    pub fn write_alike(self, cols: Range<usize>, text: &str, count: usize, kind: Kind, pen: &Pen) {
        if !self.may_reach(cols.start) && !matches!(kind, Kind::Cluster(_)) {
            return self.line.append(cols.start, text, cols.len(), kind, pen);
        }
        self.line.cut_strips(&cols);
        let width = cols.len() / count;
        let mut cells = self.edit_only(cols.clone());
        cells.write(cols.start, &text[..text.len() / count], width, kind, pen);
        cells.repeat(cols, width);
    }

    /// Blanks `cols`. An erase that reaches the right edge also ends the logical line.
    #[inline]
    pub fn erase(mut self, cols: Range<usize>, pen: &Pen) {
        let is_to_edge = cols.end == self.cols();
        if is_to_edge {
            self.set_wrap(0);
        }
        self.cut_strips(&(cols.start..if is_to_edge { usize::MAX } else { cols.end }));
        if cols.len() == self.cols() {
            self.clear();
        }
        if self.may_reach(cols.start) {
            self.unpack();
            let blank_from = self.blank_from;
            let mut cells = self.reborrow().edit_only(cols.clone());
            if is_to_edge && pen.is_default() {
                // Programs end each row that they draw like this, so it skips what is blank already.
                cells.fill(cols.start..blank_from.max(cols.start), ' ', pen);
                self.blank_from = blank_from.min(cols.start);
            } else {
                cells.fill(cols, ' ', pen);
            }
        } else if !pen.is_default() {
            self.line.append_blanks(cols, pen);
        }
    }

    /// The line, with its packed form up to date and padded to where it wraps.
    #[inline(always)]
    pub fn pack(self) -> &'a mut Line {
        if self.unpacked && !std::mem::replace(&mut self.line.was_packed, true) {
            let Line { tabs, packed, packed_width, .. } = self.line;
            packed.clear();
            let cells = self.cells.get(self.row);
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

    pub(in crate::store) fn row(self) -> Arc<Row> {
        if let Some(row) = &self.line.row {
            return row.clone();
        }
        if self.is_empty() && !self.has_attachments() {
            return self.line.row.insert(EMPTY_ROW.clone()).clone();
        }
        let line = self.line;
        let mut row = if line.unpacked {
            let cells = self.cells.get(self.row);
            let (mut row, width) = cells.row();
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
