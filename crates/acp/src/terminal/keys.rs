//! Turns a terminal's input into the keys that the prompt understands, in the legacy encoding
//! and in the kitty keyboard protocol's.

use crate::operation::MAX_LINE;

const PASTE_END: &[u8] = b"\x1b[201~";
/// No key's sequence is longer.
const MAX_SEQUENCE: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Key {
    Text(String),
    /// A paste that passed the limit, and was dropped.
    TooLong,
    Enter,
    Escape,
    Tab,
    Up,
    Down,
    Edit(Edit),
    /// A letter with Ctrl that is no editing key.
    Control(char),
}

#[derive(Debug, PartialEq)]
pub enum Edit {
    Move(Motion),
    Delete(Motion),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    LineStart,
    LineEnd,
}

/// Holds what has arrived of an unfinished key or paste.
#[derive(Default)]
pub struct Keys {
    unfinished: Vec<u8>,
    /// In a paste, how many of its bytes have arrived.
    pasted: Option<usize>,
    after_return: bool,
}

impl Keys {
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Key> {
        let mut keys = Vec::new();
        for &byte in bytes {
            if self.pasted.is_some() {
                keys.extend(self.paste(byte));
                continue;
            }
            if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
                continue;
            }
            if byte == 0x1b {
                keys.extend(self.flush());
            }
            self.unfinished.push(byte);
            if let Some(key) = self.finished() {
                keys.extend(key);
                self.unfinished.clear();
            }
        }
        keys
    }

    /// Whether the last byte is either the Escape key or the start of a sequence.
    pub fn is_undecided(&self) -> bool {
        self.pasted.is_none() && self.unfinished == b"\x1b"
    }

    /// No more of the unfinished sequence is coming.
    pub fn flush(&mut self) -> Option<Key> {
        let key = self.is_undecided().then_some(Key::Escape);
        self.unfinished.clear();
        key
    }

    fn paste(&mut self, byte: u8) -> Option<Key> {
        let size = self.pasted? + 1;
        let too_long = size > MAX_LINE + PASTE_END.len();
        if too_long {
            self.unfinished.drain(..self.unfinished.len().saturating_sub(PASTE_END.len()));
        }
        self.pasted = Some(size);
        self.unfinished.push(byte);
        let text = String::from_utf8_lossy(self.unfinished.strip_suffix(PASTE_END)?);
        let key = Key::Text(text.replace("\r\n", "\n").replace('\r', "\n"));
        (self.unfinished, self.pasted) = (Vec::new(), None);
        Some(if too_long { Key::TooLong } else { key })
    }

    /// `None` while more must come, `Some(None)` for a whole sequence that means nothing to us.
    fn finished(&mut self) -> Option<Option<Key>> {
        Some(match self.unfinished[..] {
            [0x1b] | [0x1b, b'[' | b'O'] => return None,
            [0x1b, b'[', b'2', b'0', b'0', b'~'] => {
                self.pasted = Some(0);
                None
            }
            [0x1b, b'[' | b'O', ref parameters @ .., last @ 0x40..=0x7e] => {
                sequence(parameters, last)
            }
            [0x1b, b'[' | b'O', ..] if self.unfinished.len() < MAX_SEQUENCE => return None,
            [0x1b, byte] => key(byte.into(), ALT),
            [0x1b, ..] => None,
            [b'\n'] => Some(Key::Enter),
            [byte @ (9 | 13 | 0x7f)] => key(byte.into(), 0),
            [byte @ 0..0x20] => key(u32::from(byte) + 0x60, CTRL),
            ref bytes => match std::str::from_utf8(bytes) {
                Err(error) if error.error_len().is_none() => return None,
                _ => Some(Key::Text(String::from_utf8_lossy(bytes).into_owned())),
            },
        })
    }
}

const SHIFT: u32 = 1;
const ALT: u32 = 2;
const CTRL: u32 = 4;
const KEYPAD_ENTER: u32 = 57414;

fn sequence(parameters: &[u8], last: u8) -> Option<Key> {
    let mut numbers =
        std::str::from_utf8(parameters).ok()?.split(';').map(|n| n.parse::<u32>().ok());
    let code = numbers.next().flatten().unwrap_or(1);
    let held = numbers.next().flatten().unwrap_or(1).saturating_sub(1) & (SHIFT | ALT | CTRL);
    let by_word = held & (ALT | CTRL) != 0;
    let motion = match (last, code) {
        (b'u', _) => return key(code, held),
        (b'A', _) => return Some(Key::Up),
        (b'B', _) => return Some(Key::Down),
        (b'~', 3) => return Some(Key::Edit(Edit::Delete(Motion::Right))),
        (b'C', _) if by_word => Motion::WordRight,
        (b'D', _) if by_word => Motion::WordLeft,
        (b'C', _) => Motion::Right,
        (b'D', _) => Motion::Left,
        (b'H', _) | (b'~', 1 | 7) => Motion::LineStart,
        (b'F', _) | (b'~', 4 | 8) => Motion::LineEnd,
        _ => return None,
    };
    Some(Key::Edit(Edit::Move(motion)))
}

/// The meaning of a key by its code point and the modifiers held, as in readline.
fn key(code: u32, held: u32) -> Option<Key> {
    use Motion::*;
    let code = if code == KEYPAD_ENTER { '\r' } else { char::from_u32(code)? };
    Some(match (held, code) {
        (0, '\r') | (CTRL, 'j' | 'm') => Key::Enter,
        (_, '\r') => Key::Text("\n".to_owned()),
        (_, '\x1b') => Key::Escape,
        (0, '\t') => Key::Tab,
        (CTRL, 'p') => Key::Up,
        (CTRL, 'n') => Key::Down,
        (CTRL, 'a') => Key::Edit(Edit::Move(LineStart)),
        (CTRL, 'e') => Key::Edit(Edit::Move(LineEnd)),
        (CTRL, 'b') => Key::Edit(Edit::Move(Left)),
        (CTRL, 'f') => Key::Edit(Edit::Move(Right)),
        (ALT, 'b') => Key::Edit(Edit::Move(WordLeft)),
        (ALT, 'f') => Key::Edit(Edit::Move(WordRight)),
        (0 | SHIFT, '\x7f') | (CTRL, 'h') => Key::Edit(Edit::Delete(Left)),
        (_, '\x7f') | (CTRL, 'w') => Key::Edit(Edit::Delete(WordLeft)),
        (ALT, 'd') => Key::Edit(Edit::Delete(WordRight)),
        (CTRL, 'u') => Key::Edit(Edit::Delete(LineStart)),
        (CTRL, 'k') => Key::Edit(Edit::Delete(LineEnd)),
        (CTRL, letter) => Key::Control(letter),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_mean_the_same_in_both_encodings_however_they_are_cut() {
        let input =
            "é\r\n\x1b[13;2u\x03\x1b[99;5u\x1b[27u\x1b\x1b[1;5D\x1b[200~a\r\x03\x1b[201~\x1b[I";
        let text = |text: &str| Key::Text(text.into());
        let expected = [
            text("é"),
            Key::Enter,
            text("\n"),
            Key::Control('c'),
            Key::Control('c'),
            Key::Escape,
            Key::Escape,
            Key::Edit(Edit::Move(Motion::WordLeft)),
            text("a\n\x03"),
        ];
        for size in 1..=input.len() {
            let mut keys = Keys::default();
            let found: Vec<_> = input.as_bytes().chunks(size).flat_map(|c| keys.push(c)).collect();
            assert_eq!(found, expected);
        }
    }
}
