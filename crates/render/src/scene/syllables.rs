//! Finds the syllables and emoji that take more than one cell, so that each can be shaped as a whole.

use oriel_screen::unicode::{self, Class};
use oriel_screen::{Attrs, Row, Style};
use swash::text::Codepoint;

use super::row::RowView;

/// Neighbouring cells that hold one grapheme cluster.
pub(super) struct Syllable {
    pub col: u32,
    pub cols: u32,
    /// The bytes of its text.
    pub len: usize,
    /// One glyph has one style. Of its cells' styles, this is the first that is new at this place in the
    /// row, so that a match which a program has marked in it shows.
    pub style: Style,
}

/// This leaves out a syllable that is partly concealed, or that the cursor or a selection parts.
pub(super) fn long_syllables(row: &Row, view: &RowView) -> Vec<Syllable> {
    let mut syllables = Vec::new();
    if !row.text().contains(|c| unicode::class(c) == Class::Special) {
        return syllables;
    }
    let mut cells = row.cells().peekable();
    let mut latest_style = Style::default();
    while let Some(first) = cells.next() {
        let style_before = std::mem::replace(&mut latest_style, first.span.style);
        if !first.text.starts_with(is_letter_or_emoji) {
            continue;
        }
        let Some((text, _)) = unicode::clusters(&row.text()[first.offset..]).next() else { break };
        let end = first.offset + text.len();
        let mut syllable = Syllable {
            col: first.col,
            cols: first.width,
            len: first.text.len(),
            style: latest_style,
        };
        let mut is_alike = true;
        while let Some(next) = cells.next_if(|next| next.offset + next.text.len() <= end) {
            latest_style = next.span.style;
            is_alike &= is_hidden(latest_style) == is_hidden(first.span.style);
            if syllable.style == style_before {
                syllable.style = latest_style;
            }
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

fn is_hidden(style: Style) -> bool {
    style.attrs.contains(Attrs::HIDDEN)
}
