//! Numbered lines in one buffer.

use std::ops::Range;

/// Lines of text, with numbers that ascend and may skip.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    text: String,
    entries: Vec<LineEntry>,
}

#[derive(Clone, Debug)]
struct LineEntry {
    number: u64,
    bytes: Range<usize>,
}

impl Lines {
    pub(crate) fn push(&mut self, number: u64, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        self.entries.push(LineEntry { number, bytes: start..self.text.len() });
    }

    /// The memory that they take.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(self.entries.as_slice())
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// From the first line's number to just past the last's, if there are any.
    pub fn numbers(&self) -> Option<Range<u64>> {
        Some(self.entries.first()?.number..self.entries.last()?.number + 1)
    }

    /// The lines whose numbers are in `range`, each with its number.
    pub fn within(&self, range: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, &str)> {
        let start = self.entries.partition_point(|entry| entry.number < range.start);
        let end = self.entries.partition_point(|entry| entry.number < range.end).max(start);
        self.entries[start..end].iter().map(|entry| (entry.number, &self.text[entry.bytes.clone()]))
    }

    /// Every line, with its number.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &str)> {
        self.within(0..u64::MAX)
    }

    /// The lines, with a line feed between each two.
    pub fn join(&self) -> String {
        self.iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n")
    }
}
