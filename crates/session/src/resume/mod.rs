//! The command that brings a program back after a reboot, and the ways to learn it.
//!
//! A program tells it in a signed `report`, or a coding agent's own hook names its conversation and
//! `clients` adds the flags that it was started with. Nothing is ever guessed.

mod clients;
mod report;

use std::path::{Path, PathBuf};

pub use clients::ClientProcess;
use oriel_screen::text::{is_bidi_control, shell_quoted};
pub(crate) use report::Report;
pub use report::Token;
use serde::{Deserialize, Serialize};

use crate::programs::takes_posix_quotes;

/// The most bytes in a command. It is typed, and a terminal's line holds little more.
const MAX_BYTES: usize = 3000;

/// A command that resumes a program. Its words are text that a person can read and check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResumeCommand {
    /// The program and its arguments.
    pub argv: Vec<String>,
    /// The directory to run it in, if the program named one.
    pub cwd: Option<PathBuf>,
    /// It never runs unless the person presses Enter.
    #[serde(default)]
    pub needs_consent: bool,
}

impl ResumeCommand {
    fn new(argv: Vec<String>, cwd: Option<PathBuf>) -> Self {
        Self { argv, cwd, needs_consent: false }
    }

    /// Whether it names a program without depending on a directory, and hides nothing from a reader.
    pub fn is_valid(&self) -> bool {
        let Some(program) = self.argv.first() else { return false };
        let is_name = !program.is_empty() && !program.starts_with('-') && !program.contains('/');
        let is_hidden = |c: char| c.is_control() || is_bidi_control(c);
        (is_name || Path::new(program).is_absolute())
            && !self.argv.iter().any(|word| word.contains(is_hidden))
            && self.argv.iter().map(String::len).sum::<usize>() <= MAX_BYTES
            && self.cwd.as_deref().is_none_or(Path::is_absolute)
    }

    /// The id of the coding agent's conversation that it resumes, if it is known to resume one.
    pub fn conversation(&self) -> Option<&str> {
        clients::conversation_in(&self.argv)
    }

    /// Whether running both would resume one thing twice, even if their flags differ.
    pub fn resumes_the_same_as(&self, other: &Self) -> bool {
        match self.conversation() {
            Some(id) => other.conversation() == Some(id),
            None => self.argv == other.argv && self.cwd == other.cwd,
        }
    }

    /// The line with which `shell` runs exactly these words, if we know how to write it.
    pub(crate) fn line_for(&self, shell: &str) -> Option<String> {
        if !self.is_valid() {
            return None;
        }
        let mut words = Vec::new();
        for word in &self.argv {
            // A word such as `A=b` sets a variable, and zsh expands one that starts with `=`.
            let is_plain = |c: char| {
                c.is_ascii_alphanumeric()
                    || "-_./:".contains(c)
                    || c == '=' && word.starts_with('-')
            };
            if !word.is_empty() && word.chars().all(is_plain) {
                words.push(word.clone());
            } else if takes_posix_quotes(shell) {
                words.push(shell_quoted(word));
            } else {
                return None;
            }
        }
        Some(words.join(" "))
    }
}
