//! Playing `ESC k` by the [first rules](super::Rules::First), under which it opened no string.
//!
//! The output is changed as it is read, so that every emulator that is given it agrees.

const ESC: char = '\x1b';
/// The last character of an escape sequence that does nothing.
const IGNORED: &str = "i";

/// Turns each `ESC k` into a sequence that does nothing, so that the name after it is text.
#[derive(Default)]
pub(super) struct WindowNames {
    /// The output so far ends inside an escape sequence that has only its ESC.
    after_escape: bool,
}

impl WindowNames {
    pub fn reveal(&mut self, output: &mut String) {
        let mut from = 0;
        while let Some(offset) = output[from..].find('k') {
            let at = from + offset;
            if self.ends_in_escape(&output[..at]) {
                output.replace_range(at..=at, IGNORED);
            }
            from = at + 1;
        }
        self.after_escape = self.ends_in_escape(output);
    }

    fn ends_in_escape(&self, output: &str) -> bool {
        // An escape sequence goes on past anything but printable ASCII, ESC, CAN and SUB.
        let last = output.chars().rfind(|c| matches!(*c, ' '..='~' | ESC | '\x18' | '\x1a'));
        last.map_or(self.after_escape, |last| last == ESC)
    }
}
