//! The line that the person is typing, and the lines that they sent before.

use std::collections::VecDeque;

use oriel_input::{Edit, LineEditor, Motion};

const MAX_HISTORY: usize = 100;

#[derive(Default)]
pub struct Editor {
    pub line: LineEditor,
    /// Newest first. It is kept in memory only.
    history: VecDeque<String>,
    browsing: Option<Browsing>,
}

/// The state of the editor while it shows a line from the history.
struct Browsing {
    index: usize,
    /// What was being typed before, which comes back below the newest line.
    unsent: String,
}

impl Editor {
    pub fn text(&self) -> &str {
        self.line.text()
    }

    /// Goes to the line above, or from the first line to what was sent before.
    pub fn up(&mut self) {
        if self.line.before_cursor().contains('\n') {
            self.line.apply(Edit::Move(Motion::LineStart));
            self.line.apply(Edit::Move(Motion::Left));
            return;
        }
        let index = self.browsing.as_ref().map_or(0, |browsing| browsing.index + 1);
        let Some(older) = self.history.get(index) else { return };
        let replaced = self.line.replace(older.clone());
        match &mut self.browsing {
            Some(browsing) => browsing.index = index,
            None => self.browsing = Some(Browsing { index, unsent: replaced }),
        }
    }

    /// Goes to the line below, or from the last line back towards the unsent text.
    pub fn down(&mut self) {
        if self.line.after_cursor().contains('\n') {
            self.line.apply(Edit::Move(Motion::LineEnd));
            self.line.apply(Edit::Move(Motion::Right));
            return;
        }
        let Some(Browsing { index, unsent }) = self.browsing.take() else { return };
        if let Some(newer) = index.checked_sub(1) {
            self.line.replace(self.history[newer].clone());
            self.browsing = Some(Browsing { index: newer, unsent });
        } else {
            self.line.replace(unsent);
        }
    }

    /// Empties the line, and gives what it held.
    pub fn take(&mut self) -> String {
        self.browsing = None;
        self.line.replace(String::new())
    }

    /// Makes a line that has been taken reachable with the Up key.
    pub fn remember(&mut self, line: &str) {
        if !line.trim().is_empty() && self.history.front().is_none_or(|last| last != line) {
            self.history.push_front(line.to_owned());
            self.history.truncate(MAX_HISTORY);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::keys::{KeyReader, PromptKey};

    #[test]
    fn browsing_the_history_keeps_the_unsent_text() {
        let mut editor = Editor::default();
        editor.remember("one");
        editor.remember("two");
        editor.line.insert("unsent");
        for _ in 0..3 {
            editor.up();
        }
        assert_eq!(editor.text(), "one");
        for _ in 0..3 {
            editor.down();
        }
        assert_eq!(editor.text(), "unsent");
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
        let mut keys = KeyReader::default();
        let mut editor = Editor::default();
        for _ in 0..20_000 {
            let piece = random.choice(pieces).unwrap().as_bytes();
            for key in keys.push(&piece[random.usize(..20) / 19..]) {
                match key {
                    PromptKey::Text(text) => editor.line.insert(&text),
                    PromptKey::Edit(edit) => editor.line.apply(edit),
                    PromptKey::Up => editor.up(),
                    PromptKey::Down => editor.down(),
                    _ => {
                        let line = editor.take();
                        editor.remember(&line);
                    }
                }
                assert!(editor.text().is_char_boundary(editor.line.before_cursor().len()));
            }
        }
    }
}
