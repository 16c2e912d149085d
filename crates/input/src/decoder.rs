//! Cuts a terminal's input into tokens.

use crate::meaning::{self, Meaning};

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
/// No key or mouse report has more bytes of parameters.
const MAX_PARAMETER_BYTES: usize = 64;

/// Some bytes of input that belong together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// What they mean.
    pub meaning: Meaning,
    /// The bytes as they came, so that they can be passed on untouched.
    pub bytes: Vec<u8>,
}

/// Holds what has arrived of an unfinished token. Every byte comes out again in some token, in order.
#[derive(Debug, Default)]
pub struct Decoder {
    pending: Vec<u8>,
    in_paste: bool,
}

impl Decoder {
    /// The tokens that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Token> {
        self.pending.extend_from_slice(bytes);
        let mut tokens = Vec::new();
        let mut rest = self.pending.as_slice();
        loop {
            let first = if self.in_paste { first_pasted(rest) } else { first_typed(rest) };
            let Some((meaning, length)) = first else { break };
            self.in_paste = matches!(meaning, Meaning::PasteStart | Meaning::Pasted);
            tokens.push(Token { meaning, bytes: rest[..length].to_vec() });
            rest = &rest[length..];
        }
        self.pending = rest.to_vec();
        tokens
    }

    /// Like [`Decoder::push`], but an ESC at the end is the Escape key at once. That spares the key
    /// a delay, at the risk of splitting a sequence that arrives in two reads.
    pub fn push_eagerly(&mut self, bytes: &[u8]) -> Vec<Token> {
        let mut tokens = self.push(bytes);
        if self.holds_escape() {
            tokens.extend(self.flush());
        }
        tokens
    }

    /// Whether bytes are held that may have been a whole key after all, such as Alt+[.
    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty() && !self.in_paste
    }

    /// Whether what is held is the start of a reply, which a slow line may have cut in two.
    pub fn holds_reply(&self) -> bool {
        self.is_waiting() && matches!(self.pending[..], [ESC, b']' | b'_', _, ..])
    }

    /// Whether what is held is a lone ESC: either the Escape key or the start of a sequence.
    pub fn holds_escape(&self) -> bool {
        self.is_waiting() && self.pending == [ESC]
    }

    /// Stops waiting for the rest of the unfinished token, and gives it as it is.
    pub fn flush(&mut self) -> Option<Token> {
        let meaning = match self.pending[..] {
            [] => return None,
            _ if self.in_paste => Meaning::Pasted,
            [ESC] => meaning::of_byte(ESC),
            _ => Meaning::Other,
        };
        Some(Token { meaning, bytes: std::mem::take(&mut self.pending) })
    }
}

/// The meaning and length of the first token inside a paste, unless more bytes are needed to tell.
fn first_pasted(bytes: &[u8]) -> Option<(Meaning, usize)> {
    if bytes.starts_with(PASTE_END) {
        return Some((Meaning::PasteEnd, PASTE_END.len()));
    }
    if PASTE_END.starts_with(bytes) {
        return None;
    }
    let length = 1 + bytes[1..].iter().take_while(|&&byte| byte != ESC).count();
    Some((Meaning::Pasted, length))
}

/// The meaning and length of the first token outside a paste, unless more bytes are needed to tell.
fn first_typed(bytes: &[u8]) -> Option<(Meaning, usize)> {
    match *bytes {
        [] | [ESC] => None,
        _ if bytes.starts_with(PASTE_START) => Some((Meaning::PasteStart, PASTE_START.len())),
        [ESC, b'[' | b'O', ref rest @ ..] => {
            let (meaning, length) = rest_of_sequence(rest)?;
            Some((meaning, 2 + length))
        }
        [ESC, b']' | b'_', ref rest @ ..] if may_be_reply(&bytes[1..]) => {
            let (meaning, length) = rest_of_reply(rest)?;
            Some((meaning, 2 + length))
        }
        [ESC, byte @ (b'\r' | 0x20..=0x7f), ..] => Some((meaning::of_byte_with_alt(byte), 2)),
        [ESC, 0x80..=0xff, ..] => {
            let length = character_length(&bytes[1..])?;
            Some((Meaning::Other, 1 + length))
        }
        [0x80..=0xff, ..] => Some((Meaning::Text, character_length(bytes)?)),
        [byte, ..] => Some((meaning::of_byte(byte), 1)),
    }
}

/// Whether what follows an ESC may be an answer about a colour, or about kitty's graphics.
fn may_be_reply(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 4] = [b"]4;", b"]10;", b"]11;", b"_Gi="];
    starts.iter().any(|start| bytes.starts_with(start) || start.starts_with(bytes))
}

/// Reads a control string up to its BEL or ST.
fn rest_of_reply(bytes: &[u8]) -> Option<(Meaning, usize)> {
    let Some(end) = bytes.iter().take(MAX_PARAMETER_BYTES).position(|&byte| byte < 0x20) else {
        return (bytes.len() >= MAX_PARAMETER_BYTES)
            .then_some((Meaning::Other, MAX_PARAMETER_BYTES));
    };
    match bytes[end..] {
        [0x07, ..] => Some((Meaning::Reply, end + 1)),
        [ESC, b'\\', ..] => Some((Meaning::Reply, end + 2)),
        [ESC] => None,
        _ => Some((Meaning::Other, end)),
    }
}

/// Reads the parameters and the final byte that follow CSI or SS3.
fn rest_of_sequence(bytes: &[u8]) -> Option<(Meaning, usize)> {
    match bytes.iter().position(|byte| !(0x20..0x40).contains(byte)) {
        // A control character ends the sequence early, and is a token of its own.
        Some(end) if bytes[end] < 0x20 => Some((Meaning::Other, end)),
        Some(end) => Some((meaning::of_sequence(&bytes[..end], bytes[end]), end + 1)),
        None if bytes.len() < MAX_PARAMETER_BYTES => None,
        None => Some((Meaning::Other, bytes.len())),
    }
}

/// The length of the first character, or of the invalid bytes in its place. `None` if it is cut off.
fn character_length(bytes: &[u8]) -> Option<usize> {
    let start = &bytes[..bytes.len().min(4)];
    match start.utf8_chunks().next()?.valid().chars().next() {
        Some(character) => Some(character.len_utf8()),
        None => str::from_utf8(start).err()?.error_len(),
    }
}
