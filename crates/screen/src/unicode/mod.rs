//! How characters fill cells. This file has the fast paths for plain text; `cluster` has the rest.

mod cluster;
mod property;

pub use cluster::{
    Cluster, Fitted, Joining, MAX_CLUSTER, clusters, fit_clusters, joined_cells, text_width, width,
};
pub use property::Class;

/// It has no width, so it joins the cell before it. At a line's start it leads the first cell instead.
pub const RIGHT_TO_LEFT_MARK: char = '\u{200f}';

/// A cell's text from its first character that takes a column.
pub fn without_leading_mark(cell: &str) -> &str {
    cell.strip_prefix(RIGHT_TO_LEFT_MARK).filter(|rest| !rest.is_empty()).unwrap_or(cell)
}

/// The most bytes that [`plain_width`] takes.
pub const MAX_MEASURED: usize = 256;

static CLASSES: &[u8; 0x10000] = include_bytes!(concat!(env!("OUT_DIR"), "/classes"));

/// The [`Class`] of a code point, as its index.
#[inline]
fn class_bits(code: usize) -> usize {
    CLASSES.get(code / 4).map_or(3, |byte| byte >> (code % 4 * 2) & 3).into()
}

/// What `c` does in plain text.
#[inline]
pub fn class(c: char) -> Class {
    match class_bits(c as usize) {
        0 => Class::Narrow,
        1 => Class::Wide,
        2 => Class::Mark,
        _ => Class::Special,
    }
}

/// The width of `text` if it is short, plain, fits in `room` columns, and has no mark that does not
/// directly follow its base.
///
/// Mixed scripts defeat branch prediction, so this visits only the characters that are not ASCII,
/// and decodes them without a branch.
pub fn plain_width(text: &str, room: usize) -> Option<usize> {
    let len = text.len();
    if len > MAX_MEASURED {
        return None;
    }
    let mut bytes = [0; MAX_MEASURED + 8];
    bytes[..len].copy_from_slice(text.as_bytes());
    let mut width = len;
    let mut after_mark = 0;
    for (block, words) in bytes[..len.next_multiple_of(64)].chunks_exact(64).enumerate() {
        // One bit for each byte that starts a character of several bytes.
        let mut leads = words.as_chunks().0.iter().rev().fold(0, |leads, word| {
            let word = u64::from_le_bytes(*word);
            let high = word & (word << 1) & 0x8080_8080_8080_8080;
            (leads << 8) | (high.wrapping_mul(0x0002_0408_1020_4081) >> 56)
        });
        while leads != 0 {
            let at = (block * 64 + leads.trailing_zeros() as usize) % MAX_MEASURED;
            leads &= leads - 1;
            let [a, b, c, d] = [0, 1, 2, 3].map(|index| usize::from(bytes[at + index]));
            let size = 2 + usize::from(a >= 0xe0) + usize::from(a >= 0xf0);
            let bits = (a & (0x7f >> size)) << 18 | (b & 0x3f) << 12 | (c & 0x3f) << 6 | d & 0x3f;
            let class = class_bits(bits >> (24 - 6 * size));
            width = width + [1, 2, 0, 0][class] - size;
            if class + usize::from(at == after_mark) >= 3 {
                return None;
            }
            after_mark = std::hint::select_unpredictable(class == 2, at + size, after_mark);
        }
    }
    (width <= room).then_some(width)
}

/// The cells of plain text, each with its width.
#[inline]
pub fn cells(mut text: &str) -> impl Iterator<Item = (&str, usize)> {
    std::iter::from_fn(move || {
        let mut chars = text.char_indices();
        let (_, first) = chars.next()?;
        let width = if class(first) == Class::Wide { 2 } else { 1 };
        let end = chars.find(|&(_, c)| class(c) != Class::Mark).map_or(text.len(), |(end, _)| end);
        let cell;
        (cell, text) = text.split_at(end);
        Some((cell, width))
    })
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;

    #[test]
    fn plain_characters_keep_the_promises_of_their_class() {
        let clusters = |chars: &[char]| String::from_iter(chars).graphemes(true).count();
        for c in ('\0'..'\u{3400}').chain(('\u{3400}'..=char::MAX).step_by(7)) {
            let expected = match class(c) {
                Class::Narrow => (1, 3),
                Class::Wide => (2, 3),
                Class::Mark => (0, 2),
                Class::Special => continue,
            };
            assert_eq!((width(c), clusters(&['a', c, 'a'])), expected, "{c:?}");
        }
    }

    #[test]
    fn measuring_at_once_equals_measuring_by_character() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut measured = 0;
        for _ in 0..5000 {
            let pool: Vec<_> =
                "a é→日😀𠀀\u{301}\u{200d}\u{9b}\u{e0067}".chars().take(rng.usize(1..12)).collect();
            let text: String =
                (0..rng.usize(..120)).map(|_| pool[rng.usize(..pool.len())]).collect();
            let room = rng.usize(1..200);
            if let Some(width) = plain_width(&text, room) {
                assert_eq!(width, text.chars().map(super::width).sum::<usize>(), "{text:?}");
                assert!(width <= room && text.chars().all(|c| class(c) != Class::Special));
                measured += 1;
            }
        }
        assert!(measured > 1000);
    }
}
