//! What goes into the model.

use std::path::PathBuf;
use std::time::Duration;

use oriel_protocol::tools::Ended;
use oriel_pty::Facts;
use oriel_screen::{Input, Key, KeyAction, Size};
use serde::{Deserialize, Serialize};

use super::Adoption;
use crate::status::CursorLine;

/// One thing that was seen to happen in a session.
#[derive(Clone, Debug)]
pub enum Observation<'a> {
    /// The program wrote this.
    Output(&'a str),
    /// The terminal has this size now.
    Resize(Size),
    /// Something that the output cannot show.
    Note(Note),
    /// Someone put a label on this moment.
    Marker(&'a str),
    /// The process has ended, and its last output has been read.
    Exit(Ended),
    /// Typing has been written to the program. It is never recorded.
    Typing {
        /// Who typed.
        typist: Typist,
        /// What they typed.
        inputs: &'a [Input],
        /// The bytes that it was encoded as.
        bytes: &'a [u8],
        /// It is a later piece of one call's input.
        continues: bool,
    },
    /// A whole command line and its Enter have been written at an empty prompt.
    CommandLine(&'a str),
    /// Something that nobody typed has been written, such as an answer to a query.
    Reply,
    /// At the latest probe, the job had read all its input and we had read all its output.
    Drained,
    /// The kernel says that the foreground job has moved to this directory.
    Directory(PathBuf),
}

/// An observation that a recording stores beside the output. It holds no input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// The session's process is an interactive shell that is starting, or has become one by `exec`.
    Shell {
        /// What our integration signs its marks with, if the shell has it.
        key: Option<String>,
    },
    /// A running shell has been given our integration.
    Adopted(Adoption),
    /// The process of an inner shell, or of the relay that leads to it, has ended.
    ShellEnded {
        /// What that shell signed its marks with.
        key: String,
    },
    /// The program whose reports stand no longer has the terminal.
    JobEnded,
    /// A look at the kernel and the screen.
    Probe(Probe),
    /// An agent ended a line of input, so what was seen before no longer holds.
    Submitted,
    /// The same, for a whole command line, which has its id from now on.
    Command,
    /// No host has read the terminal for some time, so what follows may be as old as that.
    Unattended {
        /// The latest time at which one is known to have.
        since: Duration,
    },
    /// All from that time has been read.
    CaughtUp,
}

/// What the kernel and the shape of the screen say at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    /// The kernel's facts.
    #[serde(flatten)]
    pub facts: Facts,
    /// The alternate screen is shown.
    pub alternate: bool,
    /// The cursor stands after text on an unfinished line.
    pub after_text: bool,
    /// What that line looks like, where the kernel cannot tell who waits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<CursorLine>,
    /// The shell may be running a line that was typed ahead, though its last mark is a prompt's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unmarked_line: bool,
}

impl Probe {
    pub(crate) fn asks_for_password(&self) -> bool {
        self.facts.canonical && !self.facts.echo || self.line == Some(CursorLine::Password)
    }
}

/// Who types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Typist {
    /// The person. Nothing of what they type is kept, even in memory.
    Person,
    /// An agent or a script.
    Agent,
}

/// Whether `input` is typing, rather than pointing, a change of focus or the release of a key.
pub fn is_typing(input: &Input) -> bool {
    match input {
        Input::Key(key) => !is_release(input) && !matches!(key.key, Key::Modifier(_)),
        Input::Text(_) | Input::Paste(_) => true,
        Input::Mouse(_) | Input::Focus(_) => false,
    }
}

pub fn is_release(input: &Input) -> bool {
    matches!(input, Input::Key(key) if key.action == KeyAction::Release)
}
