//! Turns a terminal's input into the keys that the prompt understands.

use oriel_input::{Decoder, Edit, Meaning, Token};
use oriel_screen::{Key, Mods};

use crate::operation::MAX_LINE;

#[derive(Debug, PartialEq)]
pub enum PromptKey {
    /// Text that was typed or pasted.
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

/// Holds what has arrived of an unfinished key or paste.
#[derive(Default)]
pub struct KeyReader {
    decoder: Decoder,
    /// The paste so far. It stops growing once it is longer than [`MAX_LINE`].
    paste: Vec<u8>,
    /// Whether the last byte was a carriage return, with which a line feed makes a single Enter.
    after_return: bool,
}

impl KeyReader {
    /// The keys that `bytes` complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<PromptKey> {
        let tokens = self.decoder.push(bytes);
        tokens.iter().filter_map(|token| self.interpret(token)).collect()
    }

    /// Whether the last byte is either the Escape key or the start of a sequence.
    pub fn holds_escape(&self) -> bool {
        self.decoder.holds_escape()
    }

    /// Stops waiting for the rest of the unfinished sequence.
    pub fn flush(&mut self) -> Option<PromptKey> {
        let token = self.decoder.flush()?;
        self.interpret(&token)
    }

    fn interpret(&mut self, token: &Token) -> Option<PromptKey> {
        let ends_crlf = self.after_return && token.bytes == b"\n";
        self.after_return = token.bytes.ends_with(b"\r");
        match token.meaning {
            Meaning::Key(key, mods) if !ends_crlf => prompt_key(key, mods),
            Meaning::Text => Some(PromptKey::Text(String::from_utf8_lossy(&token.bytes).into())),
            Meaning::Pasted if self.paste.len() <= MAX_LINE => {
                self.paste.extend_from_slice(&token.bytes);
                None
            }
            Meaning::PasteEnd => Some(self.take_paste()),
            _ => None,
        }
    }

    fn take_paste(&mut self) -> PromptKey {
        let paste = std::mem::take(&mut self.paste);
        if paste.len() > MAX_LINE {
            return PromptKey::TooLong;
        }
        PromptKey::Text(String::from_utf8_lossy(&paste).replace("\r\n", "\n").replace('\r', "\n"))
    }
}

fn prompt_key(key: Key, mods: Mods) -> Option<PromptKey> {
    if let Some(edit) = Edit::for_key(key, mods) {
        return Some(PromptKey::Edit(edit));
    }
    Some(match (key, mods) {
        (Key::Enter, _) if !mods.is_empty() => PromptKey::Text("\n".into()),
        (Key::Enter, _) | (Key::Char('j' | 'm'), Mods::CTRL) => PromptKey::Enter,
        (Key::Escape, _) => PromptKey::Escape,
        (Key::Tab, _) if mods.is_empty() => PromptKey::Tab,
        (Key::Up, _) | (Key::Char('p'), Mods::CTRL) => PromptKey::Up,
        (Key::Down, _) | (Key::Char('n'), Mods::CTRL) => PromptKey::Down,
        (Key::Char(letter), Mods::CTRL) => PromptKey::Control(letter),
        (Key::Char(typed), _) if mods.is_empty() => PromptKey::Text(typed.into()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use oriel_input::Motion;

    use super::*;

    #[test]
    fn keys_mean_the_same_in_both_encodings_however_they_are_cut() {
        let input =
            "é\r\n\x1b[13;2u\x03\x1b[99;5u\x1b[27u\x1b\x1b[1;5D\x1b[200~a\r\x03\x1b[201~\x1b[I";
        let text = |text: &str| PromptKey::Text(text.into());
        let expected = [
            text("é"),
            PromptKey::Enter,
            text("\n"),
            PromptKey::Control('c'),
            PromptKey::Control('c'),
            PromptKey::Escape,
            PromptKey::Escape,
            PromptKey::Edit(Edit::Move(Motion::WordLeft)),
            text("a\n\x03"),
        ];
        for size in 1..=input.len() {
            let mut keys = KeyReader::default();
            let found: Vec<_> = input.as_bytes().chunks(size).flat_map(|c| keys.push(c)).collect();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_paste_over_the_limit_is_dropped_whole() {
        let mut keys = KeyReader::default();
        let mut paste =
            |bytes| keys.push(format!("\x1b[200~{}\x1b[201~", "a".repeat(bytes)).as_bytes());
        assert_eq!(paste(MAX_LINE + 1), [PromptKey::TooLong]);
        assert!(paste(MAX_LINE) == [PromptKey::Text("a".repeat(MAX_LINE))]);
    }
}
