//! Which blanks a program skipped with a tab, so that a copy can give the tab back.
//!
//! A packed row has a record for each [`Tab`], which counts bytes of text. A row of cells has a
//! [`TabColumns`] instead, from which a tab is dropped when any of its cells is changed.

use std::ops::Range;

use oriel_screen::Tab;

use super::cells::Cells;
use super::packed::Packed;

/// The tabs of a row of cells, from left to right. Here they count columns rather than bytes.
#[derive(Clone, Debug, Default)]
pub struct TabColumns(Vec<Tab>);

impl TabColumns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The column past the last tab.
    #[inline]
    pub fn end(&self) -> usize {
        self.0.last().map_or(0, |tab| tab.range().end)
    }

    /// Adds a tab in place of any that it overlaps.
    pub fn insert(&mut self, cols: Range<usize>) {
        self.remove(cols.clone());
        let index = self.0.partition_point(|tab| tab.range().start < cols.start);
        self.0.insert(index, Tab::new(cols));
    }

    /// Drops the tabs that overlap `cols`.
    #[inline]
    pub fn remove(&mut self, cols: Range<usize>) {
        if cols.start < self.end() {
            self.0.retain(|tab| tab.range().end <= cols.start || cols.end <= tab.range().start);
        }
    }

    /// Takes the tabs of a packed row in place of these.
    pub fn load(&mut self, packed: &Packed) {
        self.0.clear();
        if !packed.has_tabs {
            return;
        }
        let row = packed.view();
        let mut tabs = row.tabs().peekable();
        let mut offset = 0;
        let mut col = 0;
        row.each_run(|mut text, kind, _| {
            while let Some(tab) = tabs.next_if(|tab| tab.range().start < offset + text.len()) {
                let (before, rest) = text.split_at(tab.range().start - offset);
                if !before.is_empty() {
                    offset += before.len();
                    col += kind.width(before);
                    text = rest;
                }
                self.0.push(tab.moved_to(col));
            }
            offset += text.len();
            col += kind.width(text);
        });
    }

    /// These tabs, counted in bytes of the text of `cells`.
    pub fn in_bytes(&self, cells: Cells<'_>) -> Vec<Tab> {
        let mut converted = Vec::with_capacity(self.0.len());
        let mut tabs = self.0.iter().peekable();
        let mut offset = 0;
        let mut col = 0;
        cells.each_run(|text, kind, _| {
            let end = col + kind.width(text);
            while let Some(tab) = tabs.next_if(|tab| tab.range().start < end) {
                let (bytes_before, _) = kind.fit(text, tab.range().start - col);
                converted.push(tab.moved_to(offset + bytes_before));
            }
            offset += text.len();
            col = end;
        });
        // Past the last run, each column is one blank.
        converted.extend(tabs.map(|tab| tab.moved_to(offset + tab.range().start - col)));
        converted
    }
}

/// The parts of `tabs` that lie in the bytes `row` of their line, counted from the start of those.
pub fn parts_in(tabs: &[Tab], row: Range<usize>) -> impl Iterator<Item = Tab> {
    let first = tabs.partition_point(|tab| tab.range().end <= row.start);
    let inside = tabs[first..].iter().take_while(move |tab| tab.range().start < row.end);
    inside.map(move |tab| {
        let Range { start, end } = tab.range();
        let part = start.max(row.start) - row.start..end.min(row.end) - row.start;
        Tab { continues: tab.continues || start < row.start, ..Tab::new(part) }
    })
}
