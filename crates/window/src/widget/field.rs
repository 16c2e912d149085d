//! One line of editable text.

use oriel_screen::{Key, KeyEvent, Mods};
use unicode_segmentation::UnicodeSegmentation;

const MAX_BYTES: usize = 1024;

/// Text with a caret.
#[derive(Debug, Default)]
pub struct Field {
    text: String,
    caret: usize,
}

impl Field {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_caret(&self) -> &str {
        &self.text[..self.caret]
    }

    /// Inserts as much of the first line of `text` as there is room for.
    pub fn insert(&mut self, text: &str) {
        let line = text.lines().next().unwrap_or_default();
        let line = &line[..line.floor_char_boundary(MAX_BYTES - self.text.len())];
        self.text.insert_str(self.caret, line);
        self.caret += line.len();
    }

    /// Types, or edits with the usual keys and those of readline.
    pub fn key(&mut self, event: &KeyEvent) {
        let (before, after) = self.text.split_at(self.caret);
        let previous = self.caret - before.graphemes(true).next_back().map_or(0, str::len);
        let next = self.caret + after.graphemes(true).next().map_or(0, str::len);
        let word = before.trim_end().trim_end_matches(|letter: char| !letter.is_whitespace()).len();
        let next_word =
            after.trim_start().trim_start_matches(|letter: char| !letter.is_whitespace());
        let next_word = self.text.len() - next_word.len();
        let chord = event.mods.intersects(Mods::CTRL | Mods::ALT | Mods::SUPER);
        match (event.key, chord) {
            (Key::Left, false) => self.caret = previous,
            (Key::Right, false) => self.caret = next,
            (Key::Left, true) => self.caret = word,
            (Key::Right, true) => self.caret = next_word,
            (Key::Home, _) | (Key::Char('a'), true) => self.caret = 0,
            (Key::End, _) | (Key::Char('e'), true) => self.caret = self.text.len(),
            (Key::Backspace, false) => self.remove(previous, self.caret),
            (Key::Backspace | Key::Char('w'), true) => self.remove(word, self.caret),
            (Key::Char('u'), true) => self.remove(0, self.caret),
            (Key::Char('k'), true) => self.remove(self.caret, self.text.len()),
            (Key::Delete, _) => self.remove(self.caret, next),
            (_, false) => self.insert(event.text.as_deref().unwrap_or_default()),
            (_, true) => {}
        }
    }

    fn remove(&mut self, from: usize, to: usize) {
        self.text.replace_range(from..to, "");
        self.caret = from;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(text: &str, keys: &str) -> String {
        let mut field = Field::default();
        field.insert(text);
        keys.split_whitespace().for_each(|key| field.key(&key.parse().unwrap()));
        format!("{}|{}", field.before_caret(), &field.text()[field.caret..])
    }

    #[test]
    fn editing_works_on_whole_characters_and_words() {
        assert_eq!(after("ae\u{301}b", "left backspace X"), "aX|b");
        assert_eq!(after("one two ", "ctrl+w"), "one |");
        assert_eq!(after("one two", "home ctrl+right delete ctrl+x"), "one|two");
    }

    #[test]
    fn a_paste_is_cut_to_one_bounded_line() {
        assert_eq!(after("first\r\nsecond", ""), "first|");
        assert_eq!(after(&"日".repeat(2000), "").len(), MAX_BYTES);
    }
}
