//! The commands that a session's shells have run.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use oriel_replay::Bookmark;
use oriel_screen::{Position, Size};
use serde::{Deserialize, Serialize};

use super::Typist;
use super::shells::Place;

const REMEMBERED: usize = 256;

/// Counts from 1 in each session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CommandId(pub u64);

impl fmt::Display for CommandId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One command line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// Its id.
    pub id: CommandId,
    /// Its text, on one line. A very long one is cut.
    pub text: String,
    /// How it ended, if it has.
    pub end: Option<CommandEnd>,
    pub(crate) typist: Option<Typist>,
    /// It was given whole, by `run`.
    pub(crate) is_run: bool,
    /// Its shell's standard output or error was not the terminal.
    pub(crate) is_redirected: bool,
    /// A line that had been typed ahead started in its place.
    pub(crate) was_overtaken: bool,
    pub(crate) began: Duration,
    /// The terminal's size then.
    pub(crate) size: Size,
    /// Where its echo starts.
    pub(crate) typed: Place,
    /// Where its output starts; `None` if the shell has not started it.
    pub(crate) start: Option<Place>,
    /// What the shell itself printed between the command's lines.
    pub(crate) pauses: Vec<Range<Bookmark>>,
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandEnd {
    /// Its exit code, if that is known.
    pub exit_code: Option<i32>,
    pub(crate) place: Place,
    /// What the shell said, if it refused the line.
    pub(crate) complaint: Vec<String>,
    /// Counts the session's commands in the order in which they ended, from 1.
    pub(crate) order: u64,
    /// The shell then came to rest at its prompt, rather than going on with input typed ahead.
    pub(crate) came_to_rest: bool,
    /// It put a job in the background, in a shell whose processes the kernel does not show.
    pub(crate) left_unseen_job: bool,
    /// A shell inside it has been lost, so its code is not the one that a waiting reader expects.
    pub(crate) held_lost_shell: bool,
    /// Nor is it if a shell without hooks has since run a line that was typed ahead.
    pub(crate) precedes_unmarked_line: bool,
    /// Its shell ended with it.
    pub shell_ended: bool,
}

impl Command {
    /// Whether the shell has started it. One that ends without that was refused, or held nothing to run.
    pub fn has_started(&self) -> bool {
        self.start.is_some()
    }

    /// The code that it names, if it is nothing but `exit` and a number.
    pub(super) fn own_exit_code(&self) -> Option<i32> {
        let code: u8 = self.text.strip_prefix("exit ")?.trim().parse().ok()?;
        self.has_started().then_some(code.into())
    }

    /// Its exit code, if it has ended and that is known.
    pub fn exit_code(&self) -> Option<i32> {
        self.end.as_ref()?.exit_code
    }
}

/// An exit code in words.
pub fn exit_code_text(code: Option<i32>) -> String {
    code.map_or("unknown".into(), |code| code.to_string())
}

/// The latest commands, oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Commands {
    list: VecDeque<Command>,
    /// How many have ended.
    ended: u64,
}

impl Commands {
    pub fn newest_first(&self) -> impl Iterator<Item = &Command> {
        self.list.iter().rev()
    }

    pub fn get(&self, id: CommandId) -> Option<&Command> {
        self.list.iter().rfind(|command| command.id == id)
    }

    pub(super) fn get_mut(&mut self, id: CommandId) -> Option<&mut Command> {
        self.list.iter_mut().rfind(|command| command.id == id)
    }

    pub fn ended_count(&self) -> u64 {
        self.ended
    }

    /// The ends of the commands that ended after the first `count`, in no particular order.
    pub fn ends_after(&self, count: u64) -> impl Iterator<Item = &CommandEnd> {
        let ends = self.list.iter().rev().filter_map(|command| command.end.as_ref());
        let wanted = self.ended.saturating_sub(count) as usize;
        ends.filter(move |end| end.order > count).take(wanted)
    }

    /// The command lines that have been run, as ranges of the screen's text.
    pub fn echoes(&self) -> impl Iterator<Item = Range<Position>> {
        self.list.iter().filter_map(|command| Some(command.typed.position..command.start?.position))
    }

    pub(super) fn next_id(&self) -> CommandId {
        CommandId(self.list.back().map_or(1, |command| command.id.0 + 1))
    }

    pub(super) fn add(&mut self, command: Command) {
        if self.list.len() == REMEMBERED {
            // One that runs an inner shell outlasts any number of that shell's commands.
            let oldest_ended = self.list.iter().position(|command| command.end.is_some());
            self.list.remove(oldest_ended.unwrap_or(0));
        }
        self.list.push_back(command);
    }

    pub(super) fn count_end(&mut self) -> u64 {
        self.ended += 1;
        self.ended
    }

    pub(super) fn last_ended_mut(&mut self) -> Option<&mut Command> {
        let is_last = |end: &CommandEnd| end.order == self.ended;
        self.list.iter_mut().rfind(|command| command.end.as_ref().is_some_and(is_last))
    }

    /// The shell has come to rest at its prompt. Says whether that is news.
    pub(super) fn shell_at_rest(&mut self) -> bool {
        let last = self.last_ended_mut().and_then(|command| command.end.as_mut());
        last.is_some_and(|end| !std::mem::replace(&mut end.came_to_rest, true))
    }

    pub(super) fn forget_text(&mut self) {
        for command in &mut self.list {
            command.text.clear();
            if let Some(end) = &mut command.end {
                end.complaint.clear();
            }
        }
    }
}
