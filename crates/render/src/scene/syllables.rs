//! Finds the syllables and emoji that take more than one cell, so that each can be shaped as a whole.

use std::ops::RangeInclusive;

use oriel_screen::unicode::{self, Class};
use oriel_screen::{Attrs, Row, Style};
use swash::text::Codepoint;

use super::row::RowView;

/// Neighbouring cells that hold one syllable or emoji.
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
        let end = first.offset + syllable_length(&row.text()[first.offset..]);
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

/// The bytes of the syllable that `text` starts with.
fn syllable_length(text: &str) -> usize {
    let mut length = 0;
    for (cluster, _) in unicode::clusters(text) {
        length += cluster.len();
        if !makes_conjunct(cluster, &text[length..]) {
            break;
        }
    }
    length
}

/// Whether `cluster` is written as one with the consonant that starts `rest`. Unicode's clusters hold
/// such conjuncts whole only for some scripts, and these are the others.
fn makes_conjunct(cluster: &str, rest: &str) -> bool {
    let is_followed_by =
        |consonants: RangeInclusive<char>| rest.starts_with(|c| consonants.contains(&c));
    let kannada = cluster.ends_with('\u{ccd}') && is_followed_by('ಕ'..='ಹ');
    let gurmukhi = cluster.ends_with('\u{a4d}') && is_followed_by('ਕ'..='ਹ');
    let sinhala = cluster.ends_with("\u{dca}\u{200d}") && is_followed_by('ක'..='ෆ');
    let tamil = cluster == "க்" && rest.starts_with('ஷ')
        || matches!(cluster, "ஸ்" | "ஶ்") && rest.starts_with("ரீ");
    kannada || gurmukhi || sinhala || tamil
}

fn is_letter_or_emoji(c: char) -> bool {
    c.is_alphabetic() || !c.is_ascii() && c.is_emoji()
}

fn is_hidden(style: Style) -> bool {
    style.attrs.contains(Attrs::HIDDEN)
}

#[cfg(test)]
mod tests {
    use super::syllable_length;

    #[test]
    fn a_conjunct_is_one_syllable_in_every_script_that_joins_it() {
        let words = [
            ("क्षि", "त"),
            ("ಕ್ಷ್ಮಿ", "ಕ"),
            ("ਪ੍ਰੇ", "ਮ"),
            ("ශ්\u{200d}රී", "ල"),
            ("ශ්", "ර"),
            ("ஸ்ரீ", "ல"),
            ("க்", "க"),
            ("ನ್", " ನ"),
        ];
        for (syllable, rest) in words {
            assert_eq!(syllable_length(&format!("{syllable}{rest}")), syllable.len(), "{syllable}");
        }
    }
}
