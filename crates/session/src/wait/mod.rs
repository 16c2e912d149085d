//! The one way to wait: what a caller asks for, and how it ends.
//!
//! A `Waiter` decides that from the model alone, and `live` only wakes it.

mod cursor;
mod waiter;

use std::time::Duration;

pub use cursor::Cursor;
pub(crate) use cursor::TurnCursor;
use oriel_protocol::Status;
use regex::Regex;
pub(crate) use waiter::{Progress, Waiter};

use crate::live::Sent;
use crate::model::CommandId;
use crate::text::Match;

/// What to wait for. The first condition that is met ends the wait, and so does the session's exit.
#[derive(Clone, Debug, Default)]
pub struct Wait {
    /// A new line matches, and is not the echo of input.
    pub pattern: Option<Regex>,
    /// One of these holds, even already. Beside a pattern, only a precise status counts.
    pub statuses: Vec<Status>,
    /// There has been no output for this long. After input, it counts from the output that follows.
    pub silence: Option<Duration>,
    /// From when text is new.
    pub start: Start,
    /// What else ends it.
    pub scope: Scope,
}

/// From when text is new to a wait.
#[derive(Clone, Debug, Default)]
pub enum Start {
    /// The reader's last match, or the last input if that is later.
    #[default]
    Cursor,
    /// A revision that the reader was told.
    Revision(u64),
    /// This input.
    Input(Box<Sent>),
}

/// What a wait is about, and so what else ends it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// The output alone.
    #[default]
    Output,
    /// The foreground job: its end, or a prompt that it shows during the wait.
    Job,
    /// The input in [`Start::Input`]: the program has dealt with it and waits again.
    Input,
    /// This command: its end, or its asking for input. Text is new from its start.
    Command(CommandId),
}

/// Why a wait ended.
#[derive(Clone, Debug)]
pub enum Ending {
    /// The pattern matched.
    Matched(Box<Match>),
    /// One of the statuses holds.
    Status,
    /// The silence was long enough.
    Silence,
    /// The program has dealt with the input and waits again.
    InputHandled,
    /// The command has ended.
    Finished,
    /// The job asks for input.
    Prompt,
    /// The session's process has ended.
    Exited,
    /// The time ran out.
    Timeout,
}
