//! The shells in a session, one inside the other, and which of them a mark is from.

use std::time::Duration;

use oriel_replay::Bookmark;
use oriel_screen::{MarkKind, Position};
use serde::{Deserialize, Serialize};

use super::mark::Mark;
use super::{Adoption, CommandId};
use crate::launch::Dialect;

/// Where a shell is, by its marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// It has made no mark.
    #[default]
    Unmarked,
    /// It is between a command and its next prompt, or drawing that prompt.
    Prompting,
    /// It waits for a command line.
    Prompt,
    /// An agent has ended a line at the prompt, and no command has started yet.
    Submitted,
    /// A command runs.
    Command,
}

/// One place in a session, both on the primary screen and in the recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub position: Position,
    pub bookmark: Bookmark,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shell {
    pub key: Option<String>,
    /// Our integration has been heard from. From then on, unsigned marks are only output.
    pub signed: bool,
    /// How it got our integration, unless it was started with it on this machine.
    pub adoption: Option<Adoption>,
    /// The number of its latest prompt.
    pub serial: Option<u64>,
    pub phase: Phase,
    /// Where its prompt starts, until a command does.
    pub prompt_start: Option<Position>,
    /// Where its command line starts, until a command does.
    pub line_start: Option<Place>,
    /// Its command that has not ended.
    pub command: Option<CommandId>,
    /// Where it began to print between two lines of that command.
    pub paused_at: Option<Bookmark>,
    /// Where that command has ended and with which code, unless it only printed such a mark itself.
    pub tentative_end: Option<(Place, Option<i32>)>,
    /// Its directory, if its marks tell that.
    pub directory: Option<String>,
    /// The process id of the job that it last put in the background.
    pub last_job: Option<u32>,
    /// When it last marked the end of a prompt.
    pub prompt_time: Duration,
    /// The last line that it was given went as a bracketed paste.
    pub has_pasted: bool,
    /// It would take each line of a paste for a command of its own.
    pub splits_pastes: bool,
    /// Its options, if it is bash, with colons between them.
    pub options: Option<String>,
    /// It has lost our hooks, and must be adopted again.
    pub lacks_hooks: bool,
}

impl Shell {
    pub fn new(key: Option<String>) -> Self {
        Self { key, ..Self::default() }
    }

    /// Whether it has signed `mark` since its latest prompt.
    pub fn has_just_made(&self, mark: &Mark) -> bool {
        self.signed && mark.key == self.key.as_deref() && mark.serial >= self.serial
    }

    /// Whether a mark that bears this shell's key can be its own, and is not something printed.
    fn may_have_made(&self, mark: &Mark) -> bool {
        let is_stale = mark.serial.is_some() && mark.serial < self.serial;
        // A running command may print the prompt's variables, or be a shell that has inherited them.
        let is_inside_command = self.phase == Phase::Command
            && mark.kind != MarkKind::End
            && self.tentative_end.is_none();
        !is_stale && !is_inside_command
    }

    pub fn is_nushell(&self) -> bool {
        self.adoption.as_ref().is_some_and(|adoption| adoption.dialect == Dialect::Nushell)
    }
}

/// The outermost comes first. There is always one, even if the program is no shell.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shells(Vec<Shell>);

impl Default for Shells {
    fn default() -> Self {
        Self(vec![Shell::default()])
    }
}

impl Shells {
    pub fn innermost(&self) -> &Shell {
        self.0.last().expect("there is always one")
    }

    pub fn innermost_mut(&mut self) -> &mut Shell {
        self.0.last_mut().expect("there is always one")
    }

    /// How many shells lie outside the innermost.
    pub fn depth(&self) -> usize {
        self.0.len() - 1
    }

    pub fn enter(&mut self, shell: Shell) {
        self.0.push(shell);
    }

    pub fn leave(&mut self) {
        if self.depth() > 0 {
            self.0.pop();
        }
    }

    pub fn outermost(&self) -> &Shell {
        &self.0[0]
    }

    /// All but the outermost.
    pub fn inner(&self) -> &[Shell] {
        &self.0[1..]
    }

    /// The commands that have led to the innermost.
    pub fn outer_commands(&self) -> impl Iterator<Item = CommandId> {
        self.0[..self.depth()].iter().filter_map(|shell| shell.command)
    }

    pub fn depth_of(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|shell| shell.key.as_deref() == Some(key))
    }

    /// The depth of the shell that made `mark`, if any did.
    pub fn author_of(&mut self, mark: &Mark) -> Option<usize> {
        let is_prompt = matches!(mark.kind, MarkKind::Prompt | MarkKind::Input);
        let nushell = (is_prompt && self.innermost().is_nushell()).then_some(self.depth());
        let signer = mark.key.and_then(|key| self.depth_of(key));
        let Some(depth) = signer.or(nushell) else {
            return (!self.0.iter().any(|shell| shell.signed)).then_some(self.depth());
        };
        let shell = &mut self.0[depth];
        if shell.signed && !shell.may_have_made(mark) {
            return None;
        }
        shell.signed = true;
        shell.splits_pastes |= mark.splits_pastes;
        shell.lacks_hooks |= mark.lacks_hooks;
        // A prompt may repeat those that the shell had at its start.
        if let Some(options) = mark.options
            && (mark.kind == MarkKind::End || shell.options.is_none())
        {
            shell.options = Some(options.into());
        }
        Some(depth)
    }
}
