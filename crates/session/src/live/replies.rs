//! Delivering the answers to a program's queries, but not to the shell that comes after it.
//!
//! Most binary files hold a query by chance. An answer that nobody reads is echoed into the command's
//! output, and then lands in the next command line. So while a command runs, answers wait until the
//! terminal is in raw mode or the job is reading it. The model drops them if the command ends first.

use std::time::Duration;

use oriel_pty::Blocked;

use super::backup::Step;
use super::state::State;
use crate::launch::Dialect;
use crate::model::{Observation, Phase};
use crate::programs;

/// Answers are dropped while this much input waits: the program is not reading them.
const MAX_UNREAD_INPUT: usize = 2 << 20;
/// In raw mode, how long answers wait for a flood to show whether the command's end is in it.
const LONGEST_BEHIND_OUTPUT: Duration = Duration::from_millis(5);
/// Where the kernel cannot tell, the only sign that a program waits for its answer is that it prints no more.
const SILENCE: Duration = Duration::from_millis(15);
const SHORTEST_PAUSE: Duration = Duration::from_micros(500);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

impl State {
    /// Writes the model's replies if they have a reader. Otherwise gives the time to try again.
    pub fn deliver_replies(&mut self, now: Duration) -> Option<Duration> {
        let held_since = self.replies_held_since.take();
        if !self.model.has_replies() {
            return None;
        }
        let held_for = now.saturating_sub(held_since.unwrap_or(now));
        if self.answer_queries && !self.has_reader(held_for) {
            if held_since.is_none() {
                self.probing.schedule.stimulate(now);
            }
            self.replies_held_since = held_since.or(Some(now));
            return Some(now + (held_for / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        }
        let replies = self.model.take_replies();
        let replies = self.without_stale(&replies);
        self.back_up(Step::RepliesTaken);
        if self.answer_queries && self.pty.unwritten() < MAX_UNREAD_INPUT {
            // A program that has ended needs no answer.
            let _ = self.pty.write(replies);
            self.observe(Observation::Reply);
            self.reader_was_answered();
        }
        None
    }

    /// After each program PowerShell asks where the cursor is, and only then marks the command's end.
    /// So it would read the answers that the program has left, and only the last can be its own.
    fn without_stale<'a>(&self, replies: &'a [u8]) -> &'a [u8] {
        let last = replies.windows(2).rposition(|pair| pair == b"\x1b[").unwrap_or(0);
        let may_be_stale = last > 0 && self.model.dialect() == Dialect::PowerShell;
        if may_be_stale && programs::is_powershell(&self.pty.facts().foreground, "") {
            return &replies[last..];
        }
        replies
    }

    fn has_reader(&self, held_for: Duration) -> bool {
        let is_silent = || {
            self.now().saturating_sub(self.model.last_output()) >= SILENCE
                || held_for >= LONGEST_PAUSE
        };
        // Once nushell has missed an answer, as in a resize, it takes each for the next and waits for none.
        if self.model.phase() == Phase::Submitted && self.model.dialect() == Dialect::Nushell {
            return is_silent();
        }
        if self.model.phase() != Phase::Command || !self.model.is_integrated() {
            return true;
        }
        if self.model.is_relayed() {
            return is_silent();
        }
        let is_raw = self.pty.line_limit().is_none();
        if !is_raw {
            // Between a job's end and the shell's next step nobody has the terminal, and nobody reads.
            let facts = &self.model.evidence().probe().facts;
            let is_vacant = facts.blocked == Blocked::Unknown && facts.foreground.is_empty();
            return self.model.is_drained() && !is_vacant;
        }
        // The shell sets raw mode too, but only after it has written the command's end.
        self.pty.output_is_read() || held_for >= LONGEST_BEHIND_OUTPUT && self.job_has_terminal()
    }

    fn job_has_terminal(&self) -> bool {
        !self.model.evidence().probe().facts.leader_in_foreground
    }
}
