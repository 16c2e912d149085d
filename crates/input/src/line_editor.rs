//! Text with a cursor, edited with the usual keys and those of readline.

use oriel_screen::{Key, Mods};
use unicode_segmentation::UnicodeSegmentation;

/// A way from the cursor to another place in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// Back over one grapheme cluster.
    Left,
    /// On over one grapheme cluster.
    Right,
    /// To the start of a word. Only white space separates words.
    WordLeft,
    /// To the end of a word.
    WordRight,
    /// To the start of the cursor's line.
    LineStart,
    /// To the end of the cursor's line.
    LineEnd,
}

/// A change that inserts nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Moves the cursor.
    Move(Motion),
    /// Deletes what the cursor would move over.
    Delete(Motion),
}

impl Edit {
    /// What a key does, if it is an editing key. Super counts as Ctrl.
    pub fn for_key(key: Key, mods: Mods) -> Option<Self> {
        let ctrl = mods.intersects(Mods::CTRL | Mods::SUPER);
        let alt = mods.contains(Mods::ALT);
        Some(match key {
            Key::Left if ctrl || alt => Self::Move(Motion::WordLeft),
            Key::Left => Self::Move(Motion::Left),
            Key::Right if ctrl || alt => Self::Move(Motion::WordRight),
            Key::Right => Self::Move(Motion::Right),
            Key::Home => Self::Move(Motion::LineStart),
            Key::End => Self::Move(Motion::LineEnd),
            Key::Backspace if ctrl || alt => Self::Delete(Motion::WordLeft),
            Key::Backspace => Self::Delete(Motion::Left),
            Key::Delete => Self::Delete(Motion::Right),
            Key::Char('b') if alt => Self::Move(Motion::WordLeft),
            Key::Char('f') if alt => Self::Move(Motion::WordRight),
            Key::Char('d') if alt => Self::Delete(Motion::WordRight),
            Key::Char('a') if ctrl => Self::Move(Motion::LineStart),
            Key::Char('e') if ctrl => Self::Move(Motion::LineEnd),
            Key::Char('b') if ctrl => Self::Move(Motion::Left),
            Key::Char('f') if ctrl => Self::Move(Motion::Right),
            Key::Char('h') if ctrl => Self::Delete(Motion::Left),
            Key::Char('w') if ctrl => Self::Delete(Motion::WordLeft),
            Key::Char('u') if ctrl => Self::Delete(Motion::LineStart),
            Key::Char('k') if ctrl => Self::Delete(Motion::LineEnd),
            _ => return None,
        })
    }
}

/// Text with a cursor. The text may hold line feeds; its owner bounds its length.
#[derive(Debug, Default)]
pub struct LineEditor {
    text: String,
    /// A byte offset into `text`.
    cursor: usize,
}

impl LineEditor {
    /// All of the text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text up to the cursor.
    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// The text from the cursor on.
    pub fn after_cursor(&self) -> &str {
        &self.text[self.cursor..]
    }

    /// Inserts `text` before the cursor.
    pub fn insert(&mut self, text: &str) {
        self.text.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    /// Puts `text` in place of all there is, with the cursor at its end, and gives the old text.
    pub fn replace(&mut self, text: String) -> String {
        self.cursor = text.len();
        std::mem::replace(&mut self.text, text)
    }

    /// Moves the cursor, or deletes.
    pub fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Move(motion) => self.cursor = self.destination(motion),
            Edit::Delete(motion) => {
                let destination = self.destination(motion);
                let range = self.cursor.min(destination)..self.cursor.max(destination);
                self.cursor = range.start;
                self.text.drain(range);
            }
        }
    }

    fn destination(&self, motion: Motion) -> usize {
        let (before, after) = self.text.split_at(self.cursor);
        let in_word = |character: char| !character.is_whitespace();
        match motion {
            Motion::Left => self.cursor - before.graphemes(true).next_back().map_or(0, str::len),
            Motion::Right => self.cursor + after.graphemes(true).next().map_or(0, str::len),
            Motion::WordLeft => before.trim_end().trim_end_matches(in_word).len(),
            Motion::WordRight => {
                self.text.len() - after.trim_start().trim_start_matches(in_word).len()
            }
            Motion::LineStart => before.rfind('\n').map_or(0, |line_feed| line_feed + 1),
            Motion::LineEnd => self.cursor + after.find('\n').unwrap_or(after.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use oriel_screen::KeyEvent;

    use super::*;

    fn after(text: &str, keys: &str) -> String {
        let mut editor = LineEditor::default();
        editor.insert(text);
        for name in keys.split_whitespace() {
            let event: KeyEvent = name.parse().unwrap();
            editor.apply(Edit::for_key(event.key, event.mods).unwrap());
        }
        format!("{}|{}", editor.before_cursor(), editor.after_cursor())
    }

    #[test]
    fn edits_work_on_whole_clusters_words_and_lines() {
        assert_eq!(after("a👩‍🚀b", "left backspace"), "a|b");
        assert_eq!(after("one two three", "alt+b ctrl+left alt+d"), "one | three");
        assert_eq!(after("one\ntwo three", "alt+left ctrl+u"), "one\n|three");
        assert_eq!(after("one\ntwo", "ctrl+a ctrl+b ctrl+b ctrl+k"), "on|\ntwo");
        assert_eq!(after("", "backspace delete ctrl+w right"), "|");
    }
}
