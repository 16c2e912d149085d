//! How characters fill cells: their widths, and which of them join into one cluster.

use unicode_segmentation::GraphemeCursor;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The most bytes in one cell. The longest emoji has 35.
pub const MAX_CLUSTER: usize = 64;

static CLASSES: &[u8; 0x10000] = include_bytes!(concat!(env!("OUT_DIR"), "/classes"));

/// What a character does in the common case. Text without a `Special` character is *plain*: it can
/// be measured and cut into cells without any context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Starts a cell of one column.
    Narrow,
    /// Starts a cell of two columns.
    Wide,
    /// Joins the cell before it and leaves its width alone.
    Mark,
    /// Depends on its neighbours, or they on it.
    Special,
}

#[inline]
pub fn class(c: char) -> Class {
    let code = c as usize;
    match CLASSES.get(code / 4).map_or(3, |byte| byte >> (code % 4 * 2) & 3) {
        0 => Class::Narrow,
        1 => Class::Wide,
        2 => Class::Mark,
        _ => Class::Special,
    }
}

/// The columns that `c` takes by itself.
pub fn width(c: char) -> usize {
    match c {
        // Programs count with `wcwidth`, which gives these a column.
        '\u{ad}' | '\u{ff9e}' | '\u{ff9f}' => 1,
        _ => c.width().unwrap_or(0).min(2),
    }
}

/// The width of a cell once `c` has joined it, or `None` if `c` does not join. `text` is the cell's
/// text with `c` appended. Without `clustering`, only characters of no width join.
pub fn join(text: &str, before: usize, c: char, clustering: bool) -> Option<usize> {
    let continues = || {
        let mut cursor = GraphemeCursor::new(text.len() - c.len_utf8(), text.len(), true);
        cursor.is_boundary(text, 0) == Ok(false)
    };
    match c {
        _ if text.len() > MAX_CLUSTER => None,
        '\u{fe0e}' | '\u{fe0f}' if clustering && text.chars().count() == 2 => {
            Some(text.width().clamp(1, 2))
        }
        _ if width(c) == 0 => Some(before),
        _ => (clustering && !c.is_ascii() && continues()).then_some(2),
    }
}

/// The bytes and columns of a plain start of `text` that fits in `room` columns. It ends before a
/// mark that does not directly follow its base, so that no cell grows past [`MAX_CLUSTER`].
pub fn measure(text: &str, room: usize) -> (usize, usize) {
    let (mut cols, mut after_base) = (0, false);
    for (offset, c) in text.char_indices() {
        let width = match class(c) {
            Class::Narrow => 1,
            Class::Wide => 2,
            Class::Mark if after_base => 0,
            _ => return (offset, cols),
        };
        if cols + width > room {
            return (offset, cols);
        }
        cols += width;
        after_base = width > 0;
    }
    (text.len(), cols)
}

/// The cells of plain text, each with its width.
pub fn cells(mut text: &str) -> impl Iterator<Item = (&str, usize)> {
    std::iter::from_fn(move || {
        let mut chars = text.char_indices();
        let width = if class(chars.next()?.1) == Class::Wide { 2 } else { 1 };
        let end = chars.find(|&(_, c)| class(c) != Class::Mark).map_or(text.len(), |(end, _)| end);
        let cell;
        (cell, text) = text.split_at(end);
        Some((cell, width))
    })
}
