//! The last line that was entered, and so which lines of the screen are no answer to it.

use std::collections::HashMap;
use std::ops::ControlFlow;

use oriel_screen::{Input, Key, KeyAction, Mods, Snapshot};
use oriel_vt::Transcript;

/// A line that was ended on the primary screen.
pub struct Submitted {
    /// What the input that ended it held of it.
    text: String,
    /// The number of the cursor's line before that input.
    line: u64,
    /// The screen's lines then, by their numbers.
    old_lines: HashMap<u64, String>,
}

impl Submitted {
    /// The last line that `inputs` end, if they are typed at `screen`.
    pub fn by(inputs: &[Input], screen: &Snapshot) -> Option<Self> {
        if screen.modes.alternate_screen {
            return None;
        }
        let typed: String = inputs.iter().filter_map(text_of).collect();
        let (ended, _) = typed.rsplit_once(['\r', '\n'])?;
        let text = ended.trim_end().rsplit(['\r', '\n']).next()?.trim().into();
        let lines = screen.logical_lines().into_iter();
        let old_lines = lines.map(|(start, line)| (start.line, line.trimmed().into())).collect();
        Some(Self { text, line: cursor_line(screen), old_lines })
    }

    /// The lines of the primary `screen`, less the echo and what was printed before it.
    pub fn later_lines(&self, screen: &Snapshot, history: &Transcript) -> Vec<String> {
        let cursor = cursor_line(screen);
        // A program whose cursor has not gone down draws in place, and leaves rows that are right.
        let has_moved_on = cursor > self.line;
        let mut after_echo = self.line + u64::from(has_moved_on);
        if !self.text.is_empty() {
            // Lines that are typed together, or ahead of the prompt, are echoed further down.
            history.each_text(self.line..cursor.max(self.line + 1), |number, text| {
                if text.trim_end().ends_with(&self.text) {
                    after_echo = number + 1;
                }
                ControlFlow::Continue(())
            });
        }
        let mut lines = Vec::new();
        for (start, line) in screen.logical_lines() {
            let text = line.trimmed();
            // The start of the top line may have scrolled off since.
            let is_old = self.old_lines.get(&start.line).is_some_and(|old| old.ends_with(text));
            let is_current = start.line < self.line && !(has_moved_on && is_old);
            if is_current || start.line >= after_echo {
                lines.push(text.into());
            }
        }
        lines
    }
}

fn cursor_line(screen: &Snapshot) -> u64 {
    screen.position(screen.cursor.row, screen.cursor.col).line
}

fn text_of(input: &Input) -> Option<&str> {
    match input {
        Input::Text(text) | Input::Paste(text) => Some(text),
        Input::Key(key) if key.action != KeyAction::Release => match key.key {
            Key::Enter => Some("\n"),
            Key::Char('j' | 'm') if key.mods == Mods::CTRL => Some("\n"),
            _ => key.text.as_deref().filter(|_| (key.mods - Mods::SHIFT).is_empty()),
        },
        _ => None,
    }
}
