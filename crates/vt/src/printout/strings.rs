//! Taking control strings (OSC, DCS, APC, PM, SOS and `ESC k`) out of output.
//!
//! A binary file often opens such a string by chance and never closes it. A terminal then swallows
//! everything up to the next escape sequence, true output included. Here a string goes only if it
//! is properly closed, and is otherwise text after all. But an image is never text.

use crate::parser::StringKind;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const ESC: u8 = 0x1b;

#[derive(Clone, Debug, Default)]
pub struct StringFilter {
    /// The last byte was an ESC, which has been held back.
    after_escape: bool,
    open: Option<OpenString>,
}

#[derive(Clone, Debug)]
struct OpenString {
    kind: StringKind,
    /// `None` once it is known to carry an image.
    body: Option<String>,
}

impl OpenString {
    fn push(&mut self, text: &str) {
        let Some(body) = &mut self.body else { return };
        body.push_str(text);
        // The session abandons a command that names a file, and gives it again with the data.
        let is_abandoned = self.kind == StringKind::Apc
            && matches!(body.as_bytes(), [CAN, ..] | [b'G', CAN, ..] | [b'G', _, CAN, ..]);
        // The start of a sixel image is so short that binary files have it too. Real ones go on alike.
        let is_plausible = || {
            let mut start = body.as_bytes().windows(2).take(32);
            self.kind != StringKind::Dcs || start.any(|pair| matches!(pair, b"q\"" | b"q#"))
        };
        if is_abandoned || self.kind.is_image(body) && is_plausible() {
            self.body = None;
        }
    }
}

impl StringFilter {
    /// A filter for output that starts in the middle of an image.
    pub fn inside_image() -> Self {
        Self { after_escape: false, open: Some(OpenString { kind: StringKind::Osc, body: None }) }
    }

    /// Gives `emit` the pieces of `text` that are no part of a string.
    pub fn filter(&mut self, mut text: &str, mut emit: impl FnMut(&str)) {
        while !text.is_empty() {
            let taken = if self.after_escape {
                self.read_after_escape(text, &mut emit)
            } else if self.open.is_some() {
                self.read_string(text)
            } else {
                self.read_outside(text, &mut emit)
            };
            text = &text[taken..];
        }
    }

    /// Gives up on a string that is still open.
    pub fn finish(&mut self, mut emit: impl FnMut(&str)) {
        if let Some(body) = self.open.take().and_then(|string| string.body) {
            emit(&body);
        }
    }

    fn read_outside(&mut self, text: &str, emit: &mut impl FnMut(&str)) -> usize {
        let bytes = text.as_bytes();
        let may_open = |at: &usize| bytes.get(at + 1).is_none_or(|next| !is_plain_sequence(*next));
        let Some(at) = memchr::memchr_iter(ESC, bytes).find(may_open) else {
            emit(text);
            return text.len();
        };
        emit(&text[..at]);
        self.after_escape = true;
        at + 1
    }

    fn read_string(&mut self, text: &str) -> usize {
        let Some(string) = &mut self.open else { return 0 };
        let closer = if string.kind == StringKind::Osc { BEL } else { ESC };
        let Some(at) = memchr::memchr2(ESC, closer, text.as_bytes()) else {
            string.push(text);
            return text.len();
        };
        if text.as_bytes()[at] == ESC {
            string.push(&text[..at]);
            self.after_escape = true;
        } else {
            self.open = None;
        }
        at + 1
    }

    fn read_after_escape(&mut self, text: &str, emit: &mut impl FnMut(&str)) -> usize {
        let next = text.as_bytes()[0];
        self.after_escape = false;
        if next == b'\\' && self.open.take().is_some() {
            return 1;
        }
        self.finish(&mut *emit);
        if is_plain_sequence(next) {
            emit("\x1b");
            return 0;
        }
        // The ESC would have ended any sequence before it, and CAN does the same.
        emit("\x18");
        let Some(kind) = StringKind::opened_by(next) else { return 0 };
        self.open = Some(OpenString { kind, body: Some(String::new()) });
        1
    }
}

/// Whether ESC and `byte` begin a sequence that is no string. After a control or a character outside
/// ASCII a parser goes on waiting, and could take any later letter for the start of a string.
fn is_plain_sequence(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && StringKind::opened_by(byte).is_none()
}
