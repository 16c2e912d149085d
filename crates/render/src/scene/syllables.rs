//! Finds the syllables and emoji that take more than one cell, so that each can be shaped as a whole.

use oriel_screen::Row;
use oriel_screen::unicode::{self, Class};
use swash::text::Codepoint;

use super::row::RowView;

/// Neighbouring cells that hold one grapheme cluster.
pub(super) struct Syllable {
    pub col: u32,
    pub cols: u32,
    /// The bytes of its text.
    pub len: usize,
}

/// One glyph has one colour, so this leaves out a syllable whose cells do not all look alike.
pub(super) fn long_syllables(row: &Row, view: &RowView) -> Vec<Syllable> {
    let mut syllables = Vec::new();
    if !row.text().contains(|c| unicode::class(c) == Class::Special) {
        return syllables;
    }
    let mut cells = row.cells().peekable();
    while let Some(first) = cells.next() {
        if !first.text.starts_with(is_letter_or_emoji) {
            continue;
        }
        let Some((text, _)) = unicode::clusters(&row.text()[first.offset..]).next() else { break };
        let end = first.offset + text.len();
        let mut syllable = Syllable { col: first.col, cols: first.width, len: first.text.len() };
        let mut is_alike = true;
        while let Some(next) = cells.next_if(|next| next.offset + next.text.len() <= end) {
            is_alike &= next.span.style == first.span.style;
            syllable.cols += next.width;
            syllable.len += next.text.len();
        }
        is_alike &= view.next_edge(first.col).is_none_or(|edge| edge >= first.col + syllable.cols);
        if is_alike && syllable.cols > first.width {
            syllables.push(syllable);
        }
    }
    syllables
}

fn is_letter_or_emoji(c: char) -> bool {
    c.is_alphabetic() || !c.is_ascii() && c.is_emoji()
}
