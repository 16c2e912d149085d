//! One line of editable text.

use oriel_input::{Edit, LineEditor};
use oriel_screen::{KeyEvent, Mods};

const MAX_BYTES: usize = 1024;

/// Text with a caret.
#[derive(Debug, Default)]
pub struct Field {
    editor: LineEditor,
}

impl Field {
    pub fn text(&self) -> &str {
        self.editor.text()
    }

    pub fn before_caret(&self) -> &str {
        self.editor.before_cursor()
    }

    /// Inserts as much of the first line of `text` as there is room for.
    pub fn insert(&mut self, text: &str) {
        let line = text.lines().next().unwrap_or_default();
        let room = MAX_BYTES - self.text().len();
        self.editor.insert(&line[..line.floor_char_boundary(room)]);
    }

    /// Types, or edits with the usual keys and those of readline.
    pub fn key(&mut self, event: &KeyEvent) {
        if let Some(edit) = Edit::for_key(event.key, event.mods) {
            self.editor.apply(edit);
        } else if let Some(text) = &event.text
            && !event.mods.intersects(Mods::CTRL | Mods::ALT | Mods::SUPER)
        {
            self.insert(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(text: &str, keys: &str) -> String {
        let mut field = Field::default();
        field.insert(text);
        for key in keys.split_whitespace() {
            field.key(&key.parse().unwrap());
        }
        format!("{}|{}", field.before_caret(), field.editor.after_cursor())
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
