//! Taking control strings (OSC, DCS, APC, PM, SOS and `ESC k`) out of output.
//!
//! A binary file often opens such a string by chance and never closes it. A terminal then swallows
//! everything up to the next escape sequence, true output included. Here a string goes only if it
//! is properly closed, and is otherwise text after all. But an image's data is never text.

use crate::parser::{ImageTail, StringKind};

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const ESC: u8 = 0x1b;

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
    /// Its last byte so far is CAN.
    is_cancelled: bool,
}

#[derive(Clone, Debug)]
enum Content {
    /// This is text after all, if the string is never closed.
    Unknown(String),
    Image(ImageTail),
}

impl OpenString {
    fn new(kind: StringKind, content: Content) -> Self {
        Self { kind, content, is_cancelled: false }
    }

    /// Whether it is a command that names a file, if ESC and `next` follow. The session abandons
    /// that with CAN, wherever a read has ended, and gives it again with the data.
    fn is_abandoned(&self, next: u8) -> bool {
        let may_name_file = match &self.content {
            Content::Image(_) => true,
            Content::Unknown(text) => {
                self.kind == StringKind::Apc && (text.len() <= 3 || self.kind.is_image(text))
            }
        };
        may_name_file && (next == CAN || next == b'_' && self.is_cancelled)
    }

    /// Reads on. If that shows the string to be an image that was cut off, gives the text behind it.
    fn push(&mut self, text: &str) -> Option<String> {
        self.is_cancelled = text.bytes().next_back().map_or(self.is_cancelled, |last| last == CAN);
        match &mut self.content {
            Content::Image(tail) => {
                let end = tail.read(text)?;
                Some([tail.lines(), &text[end..]].concat())
            }
            Content::Unknown(body) => {
                body.push_str(text);
                let data = body.split_off(image_data_start(self.kind, body)?);
                self.content = Content::Image(ImageTail::default());
                self.push(&data)
            }
        }
    }
}

fn image_data_start(kind: StringKind, body: &str) -> Option<usize> {
    // The start of a sixel image is so short that binary files have it too. Real ones go on alike.
    let mut start = body.as_bytes().windows(2).take(32);
    let is_plausible = kind != StringKind::Dcs || start.any(|pair| matches!(pair, b"q\"" | b"q#"));
    kind.image_data_start(body).filter(|_| is_plausible)
}

impl StringFilter {
    /// A filter for output that starts in the middle of an image.
    pub fn inside_image() -> Self {
        let image = OpenString::new(StringKind::Osc, Content::Image(ImageTail::default()));
        Self { open: Some(image), ..Self::default() }
    }

    /// Gives `emit` the pieces of `text` that are no part of a string.
    pub fn filter(&mut self, mut text: &str, mut emit: impl FnMut(&str)) {
        while !text.is_empty() {
            let taken = if self.after_escape {
                self.read_after_escape(text, &mut emit)
            } else if self.open.is_some() {
                self.read_string(text, &mut emit)
            } else {
                self.read_outside(text, &mut emit)
            };
            text = &text[taken..];
        }
    }

    /// Gives up on a string that is still open.
    pub fn finish(&mut self, mut emit: impl FnMut(&str)) {
        match self.open.take().map(|string| string.content) {
            Some(Content::Unknown(text)) => emit(&text),
            Some(Content::Image(tail)) => {
                self.has_cut_image = true;
                emit(tail.whole_lines());
            }
            None => {}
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

    fn read_string(&mut self, text: &str, emit: &mut impl FnMut(&str)) -> usize {
        let Some(string) = &mut self.open else { return 0 };
        let closer = if string.kind == StringKind::Osc { BEL } else { ESC };
        let end = memchr::memchr2(ESC, closer, text.as_bytes()).unwrap_or(text.len());
        if let Some(behind) = string.push(&text[..end]) {
            self.open = None;
            self.has_cut_image = true;
            emit(&behind);
            return end;
        }
        match text.as_bytes().get(end) {
            None => return end,
            Some(&ESC) => self.after_escape = true,
            Some(_) => self.open = None,
        }
        end + 1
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
        self.open = Some(OpenString::new(kind, Content::Unknown(String::new())));
        1
    }
}

/// Whether ESC and `byte` begin a sequence that is no string. After a control or a character outside
/// ASCII a parser goes on waiting, and could take any later letter for the start of a string.
fn is_plain_sequence(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && StringKind::opened_by(byte).is_none()
}
