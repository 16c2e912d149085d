//! Whether a session ended because someone asked it to, or for a reason outside it.
//!
//! An exit code cannot tell: a shell that is hung up on at shutdown may exit with any. What tells is
//! that the end was the program's answer to input.

use std::time::Duration;

use super::{Model, Phase};
use crate::programs::ends_shell;

/// How long a program may take to end, once it has been told to.
const PROMPT_END: Duration = Duration::from_secs(2);
/// A program that ends this soon after its start, however it does, has failed to start.
const FAILED_START: Duration = Duration::from_secs(10);
/// The codes that a shell gives for SIGHUP, SIGKILL and SIGTERM, which are what a shutdown sends.
const SHUTDOWN_CODES: [i32; 3] = [129, 137, 143];

/// Why a session's process has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndCause {
    /// It was told to by input, such as Ctrl+D or `exit`.
    Input,
    /// It has exited by itself, as a program does when its work is done, or could not start.
    Finished,
    /// Something else has ended it, which may be a shutdown.
    Unknown,
}

impl Model {
    /// Why the process has ended. `is_shell` says whether it was started as an interactive shell.
    pub(crate) fn end_cause(&self, is_shell: bool) -> EndCause {
        let Some(code) = self.known.ended.and_then(|ended| ended.shell_code()) else {
            return EndCause::Unknown;
        };
        let time = self.status_since();
        if self.follows_input(time, Some(code)) && !self.has_dealt_with_input() {
            return EndCause::Input;
        }
        let was_used = !self.prompt_time().is_zero() || self.last_typist().is_some();
        let failed_to_start = time < FAILED_START && !was_used && !SHUTDOWN_CODES.contains(&code);
        let is_done = !is_shell && code <= 128;
        if failed_to_start || is_done { EndCause::Finished } else { EndCause::Unknown }
    }

    /// Whether an end at `time` with `exit_code` could be the answer to the latest input.
    pub(super) fn follows_input(&self, time: Duration, exit_code: Option<i32>) -> bool {
        let is_soon = self.known.typing.last_time.is_some_and(|typed| time < typed + PROMPT_END);
        is_soon && !exit_code.is_some_and(|code| SHUTDOWN_CODES.contains(&code))
    }

    /// Whether the latest input has had another effect than the end.
    fn has_dealt_with_input(&self) -> bool {
        let typing = &self.known.typing;
        match self.latest_command().filter(|_| self.phase() == Phase::Command) {
            Some(command) => !ends_shell(&command.text),
            None => typing.drained.max(Some(self.prompt_time())) > typing.last_time,
        }
    }
}
