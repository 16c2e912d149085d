//! Taking control strings (OSC, DCS, APC, PM, SOS and `ESC k`) out of output.
//!
//! A binary file often opens such a string by chance and never closes it. A terminal then swallows
//! everything up to the next escape sequence, true output included. Here a string goes only if it
//! is properly closed, and is otherwise text after all. But an image's data is never text.

use crate::parser::StringKind;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const ESC: u8 = 0x1b;
/// A longer start of a line is taken for more of an image.
const LONGEST_FIRST_WORD: usize = 60;

#[derive(Clone, Debug, Default)]
pub struct StringFilter {
    /// The last byte was an ESC, which has been held back.
    after_escape: bool,
    open: Option<OpenString>,
    /// An image has ended without its terminator.
    pub has_cut_image: bool,
}

#[derive(Clone, Debug)]
struct OpenString {
    kind: StringKind,
    content: Content,
    /// What is text after all, if the string is never closed.
    text: String,
    /// Its last byte so far is CAN.
    is_cancelled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Unknown,
    /// Only its last line is kept, and only while that is short.
    Image,
    /// A blank has come, which no image's data has. So the image may have been cut off.
    TextAfterImage,
}

impl OpenString {
    fn new(kind: StringKind, content: Content) -> Self {
        Self { kind, content, text: String::new(), is_cancelled: false }
    }

    /// Whether it is a command that names a file, if ESC and `next` follow. The session abandons
    /// that with CAN, wherever a read has ended, and gives it again with the data.
    fn is_abandoned(&self, next: u8) -> bool {
        let is_too_short_to_tell = self.kind == StringKind::Apc && self.text.len() <= 3;
        let may_name_file = self.content == Content::Image || is_too_short_to_tell;
        may_name_file && (next == CAN || next == b'_' && self.is_cancelled)
    }

    fn push(&mut self, text: &str) {
        self.is_cancelled = text.bytes().next_back().map_or(self.is_cancelled, |last| last == CAN);
        match self.content {
            Content::Image => self.push_to_image(text),
            Content::TextAfterImage => self.text.push_str(text),
            Content::Unknown => {
                self.text.push_str(text);
                if self.is_image() {
                    self.content = Content::Image;
                    let start = std::mem::take(&mut self.text);
                    self.push_to_image(&start);
                }
            }
        }
    }

    fn is_image(&self) -> bool {
        // The start of a sixel image is so short that binary files have it too. Real ones go on alike.
        let is_plausible = || {
            let mut start = self.text.as_bytes().windows(2).take(32);
            self.kind != StringKind::Dcs || start.any(|pair| matches!(pair, b"q\"" | b"q#"))
        };
        self.kind.is_image(&self.text) && is_plausible()
    }

    fn push_to_image(&mut self, text: &str) {
        let (data, after) = text.split_at(text.find(' ').unwrap_or(text.len()));
        match data.rfind('\n') {
            Some(line_end) => self.text = format!("\r{}", &data[line_end..]),
            None if self.text.is_empty() => {}
            None => self.text.push_str(data),
        }
        if self.text.len() > LONGEST_FIRST_WORD {
            self.text.clear();
        }
        if !after.is_empty() {
            self.text.push_str(after);
            self.content = Content::TextAfterImage;
        }
    }
}

impl StringFilter {
    /// A filter for output that starts in the middle of an image.
    pub fn inside_image() -> Self {
        Self { open: Some(OpenString::new(StringKind::Osc, Content::Image)), ..Self::default() }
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
        let Some(OpenString { content, text, .. }) = self.open.take() else { return };
        self.has_cut_image |= matches!(content, Content::Image | Content::TextAfterImage);
        if matches!(content, Content::Unknown | Content::TextAfterImage) {
            emit(&text);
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
        self.open.take_if(|string| string.is_abandoned(next));
        self.finish(&mut *emit);
        if is_plain_sequence(next) {
            emit("\x1b");
            return 0;
        }
        // The ESC would have ended any sequence before it, and CAN does the same.
        emit("\x18");
        let Some(kind) = StringKind::opened_by(next) else { return 0 };
        self.open = Some(OpenString::new(kind, Content::Unknown));
        1
    }
}

/// Whether ESC and `byte` begin a sequence that is no string. After a control or a character outside
/// ASCII a parser goes on waiting, and could take any later letter for the start of a string.
fn is_plain_sequence(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && StringKind::opened_by(byte).is_none()
}
