//! The tabs that a program wrote. On the screen they are blanks, but a copy gives them back.

use std::hash::{Hash, Hasher};
use std::ops::Range;

/// Blanks that a program skipped with a tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tab {
    /// Where the blanks start in [`Row::text`](crate::Row::text).
    pub start: u32,
    /// How many there are.
    pub len: u16,
    /// They are the rest of the tab before them, which a resize has cut at the end of a row.
    pub continues: bool,
}

impl Tab {
    /// A whole tab over these blanks.
    #[inline]
    pub fn new(blanks: Range<usize>) -> Self {
        Self { start: blanks.start as u32, len: blanks.len() as u16, continues: false }
    }

    /// Its blanks.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.len)
    }

    /// The same tab at another place.
    #[inline]
    pub fn moved_to(self, start: usize) -> Self {
        Self { start: start as u32, ..self }
    }
}

/// A row's tabs, in order. They change no cell, so they take no part in comparing or hashing rows:
/// a program that only moves its cursor with tabs has not changed the screen.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tabs(pub Vec<Tab>);

impl Tabs {
    /// `text[part]`, with one tab in place of the blanks that it has of each tab.
    pub fn restore(&self, text: &str, part: Range<usize>) -> String {
        let mut copy = String::with_capacity(part.len());
        let mut copied = part.start;
        let mut previous_end = None;
        for tab in &self.0 {
            let start = tab.range().start.max(copied);
            let end = tab.range().end.min(part.end);
            let is_blank = |blanks: &str| blanks.bytes().all(|byte| byte == b' ');
            if start >= end || !text.get(start..end).is_some_and(is_blank) {
                continue;
            }
            copy.push_str(&text[copied..start]);
            if !(tab.continues && previous_end == Some(start)) {
                copy.push('\t');
            }
            copied = end;
            previous_end = Some(end);
        }
        copy + &text[copied..part.end]
    }
}

impl PartialEq for Tabs {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Tabs {}

impl Hash for Tabs {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
