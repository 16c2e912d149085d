//! The line that the person is typing, and the lines that they sent before.

use std::collections::VecDeque;

use unicode_segmentation::UnicodeSegmentation;

use super::keys::{Edit, Motion};

const MAX_HISTORY: usize = 100;

#[derive(Default)]
pub struct Editor {
    text: String,
    /// A byte offset into `text`.
    cursor: usize,
    /// Newest first. It is kept in memory only.
    history: VecDeque<String>,
    /// While browsing the history: the place in it, and the draft that was there before.
    browsing: Option<(usize, String)>,
}

impl Editor {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text before the cursor and the text after it.
    pub fn halves(&self) -> (&str, &str) {
        self.text.split_at(self.cursor)
    }

    pub fn insert(&mut self, text: &str) {
        self.text.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    pub fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::Move(motion) => self.cursor = self.reach(motion),
            Edit::Delete(motion) => {
                let to = self.reach(motion);
                let range = self.cursor.min(to)..self.cursor.max(to);
                self.cursor = range.start;
                self.text.drain(range);
            }
        }
    }

    fn reach(&self, motion: Motion) -> usize {
        let (before, after) = self.halves();
        let in_word = |c: char| !c.is_whitespace();
        match motion {
            Motion::Left => self.cursor - before.graphemes(true).next_back().map_or(0, str::len),
            Motion::Right => self.cursor + after.graphemes(true).next().map_or(0, str::len),
            Motion::WordLeft => before.trim_end().trim_end_matches(in_word).len(),
            Motion::WordRight => {
                self.text.len() - after.trim_start().trim_start_matches(in_word).len()
            }
            Motion::LineStart => before.rfind('\n').map_or(0, |at| at + 1),
            Motion::LineEnd => self.cursor + after.find('\n').unwrap_or(after.len()),
        }
    }

    /// Goes to the line above, or from the first line to what was sent before.
    pub fn up(&mut self) {
        if let Some(above) = self.reach(Motion::LineStart).checked_sub(1) {
            self.cursor = above;
            return;
        }
        let place = self.browsing.as_ref().map_or(0, |(place, _)| place + 1);
        if let Some(older) = self.history.get(place).cloned() {
            let shown = self.replace(older);
            self.browsing.get_or_insert((0, shown)).0 = place;
        }
    }

    /// Goes to the line below, or from the last line back towards the draft.
    pub fn down(&mut self) {
        let end = self.reach(Motion::LineEnd);
        if end < self.text.len() {
            self.cursor = end + 1;
        } else if let Some((place, draft)) = self.browsing.take() {
            let Some(newer) = place.checked_sub(1) else { return drop(self.replace(draft)) };
            self.replace(self.history[newer].clone());
            self.browsing = Some((newer, draft));
        }
    }

    /// Empties the line, and gives what it held.
    pub fn take(&mut self) -> String {
        self.browsing = None;
        self.replace(String::new())
    }

    /// Makes a line that has been taken reachable with the Up key.
    pub fn remember(&mut self, line: &str) {
        if !line.trim().is_empty() && self.history.front().is_none_or(|last| last != line) {
            self.history.push_front(line.to_owned());
            self.history.truncate(MAX_HISTORY);
        }
    }

    fn replace(&mut self, text: String) -> String {
        self.cursor = text.len();
        std::mem::replace(&mut self.text, text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::keys::{Key, Keys};

    #[test]
    fn browsing_the_history_keeps_the_draft() {
        let mut editor = Editor::default();
        ["one", "two"].into_iter().for_each(|line| editor.remember(line));
        editor.insert("draft");
        (0..3).for_each(|_| editor.up());
        assert_eq!(editor.text(), "one");
        (0..3).for_each(|_| editor.down());
        assert_eq!(editor.text(), "draft");
    }

    #[test]
    fn any_input_leaves_the_cursor_between_characters() {
        let pieces = [
            "é",
            "👩‍🚀",
            " ",
            "\x1b",
            "[",
            "D",
            "3~",
            "\x17",
            "\x7f",
            "\x01",
            "\x0b",
            "\r",
            "\x10",
            "\x0e",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        let (mut keys, mut editor) = (Keys::default(), Editor::default());
        for _ in 0..20_000 {
            let piece = random.choice(pieces).unwrap().as_bytes();
            for key in keys.push(&piece[random.usize(..20) / 19..]) {
                match key {
                    Key::Text(text) => editor.insert(&text),
                    Key::Edit(edit) => editor.edit(edit),
                    Key::Up => editor.up(),
                    Key::Down => editor.down(),
                    _ => {
                        let line = editor.take();
                        editor.remember(&line);
                    }
                }
                assert!(editor.text.is_char_boundary(editor.cursor));
            }
        }
    }
}
