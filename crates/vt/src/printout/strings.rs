//! Taking control strings (OSC, DCS, APC, PM, SOS and `ESC k`) out of output.
//!
//! A binary file often opens such a string by chance and never closes it. A terminal then swallows
//! everything up to the next escape sequence, true output included. Here a string goes only if it
//! is properly closed, and is otherwise text after all.

const BEL: u8 = 0x07;
const ESC: u8 = 0x1b;

#[derive(Clone, Debug, Default)]
pub struct StringFilter {
    /// The last byte was an ESC, which has been held back.
    after_escape: bool,
    open: Option<OpenString>,
}

#[derive(Clone, Debug)]
struct OpenString {
    /// It is an OSC, which BEL closes too.
    is_command: bool,
    body: String,
}

impl StringFilter {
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
        if let Some(string) = self.open.take() {
            emit(&string.body);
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
        let closer = if string.is_command { BEL } else { ESC };
        let Some(at) = memchr::memchr2(ESC, closer, text.as_bytes()) else {
            string.body.push_str(text);
            return text.len();
        };
        if text.as_bytes()[at] == ESC {
            string.body.push_str(&text[..at]);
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
        if !opens_string(next) {
            return 0;
        }
        self.open = Some(OpenString { is_command: next == b']', body: String::new() });
        1
    }
}

fn opens_string(byte: u8) -> bool {
    matches!(byte, b']' | b'P' | b'X' | b'^' | b'_' | b'k')
}

/// Whether ESC and `byte` begin a sequence that is no string. After a control or a character outside
/// ASCII a parser goes on waiting, and could take any later letter for the start of a string.
fn is_plain_sequence(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && !opens_string(byte)
}
