//! Changing one row of a grid, which stays packed for as long as it can.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use oriel_screen::{ImageStrip, Row};

use super::CellRows;
use crate::pen::Pen;
use crate::store::cells::{Cell, Cells, CellsMut};
use crate::store::tabs::TabColumns;
use crate::store::{Kind, Line};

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

    /// Removes the text and the wrap, once the cells are blank.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.cells.unpacked -= usize::from(self.unpacked);
        self.line.clear();
    }

    #[inline(always)]
    pub(super) fn unpack(mut self) -> (CellsMut<'a>, &'a mut TabColumns) {
        if !self.unpacked {
            self.move_text_into_cells();
        }
        let Line { tables, tabs, .. } = self.line;
        (CellsMut { cells: &mut self.cells.get_mut(self.row)[..], tables }, tabs)
    }

    #[inline(never)]
    fn move_text_into_cells(&mut self) {
        let Line { unpacked, tables, tabs, packed, .. } = &mut *self.line;
        *unpacked = true;
        self.cells.unpacked += 1;
        tables.clear();
        let mut cells = CellsMut { cells: &mut self.cells.get_mut(self.row)[..], tables };
        let mut col = 0;
        packed.view().each_run(|text, kind, pen| {
            let width = kind.width(text);
            cells.write(col, text, width, kind, pen);
            col += width;
        });
        tabs.load(packed);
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
            if self.unpacked {
                self.cells.get_mut(self.row).reset::<Cell>(&Cell::BLANK);
            }
            self.clear();
        }
        if self.may_reach(cols.start) {
            self.edit_only(cols.clone()).fill(cols, ' ', pen);
        } else if !pen.is_default() {
            self.line.append_blanks(cols, pen);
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

    pub(in crate::store) fn row(self) -> Arc<Row> {
        if let Some(row) = &self.line.row {
            return row.clone();
        }
        let line = self.line;
        let mut row = if line.unpacked {
            let cells = Cells { cells: self.cells.get(self.row), tables: &line.tables };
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
