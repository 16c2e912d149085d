//! Shells and agents that have gone, or may have, with no mark to say so.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_screen::Position;

use super::{Adoption, CommandId, Model};
use crate::programs;
use crate::status::{CursorLine, ends_as_question};
use crate::text::BoxShape;

/// Tells one prompt of one shell from the next.
pub(crate) struct PromptId {
    pub key: String,
    serial: Option<u64>,
    time: Duration,
}

impl Model {
    /// The innermost shell's latest prompt, if that shell is ours.
    pub(crate) fn prompt_id(&self) -> Option<PromptId> {
        let shell = self.known.shells.innermost();
        Some(PromptId { key: shell.key.clone()?, serial: shell.serial, time: shell.prompt_time })
    }

    /// Whether a new prompt has come. Only nushell's cannot be told from the old one drawn again.
    pub(crate) fn has_prompted_since(&self, before: &PromptId) -> bool {
        self.prompt_id().is_none_or(|now| {
            let is_later =
                now.serial > before.serial || now.serial.is_none() && now.time > before.time;
            now.key != before.key || is_later
        })
    }

    pub(super) fn inner_shell_ended(&mut self, time: Duration, key: &str) {
        if let Some(outer) = self.known.shells.depth_of(key).and_then(|depth| depth.checked_sub(1))
        {
            self.known.evidence.job_ended();
            self.leave_inner_shells(time, outer, None);
            self.changes += 1;
        }
    }

    /// The adopted shells inside the session's own process, from the outside in.
    pub(crate) fn inner_adoptions(&self) -> impl Iterator<Item = &Adoption> {
        self.known.shells.inner().iter().filter_map(|shell| shell.adoption.as_ref())
    }

    /// Whether the cursor is at what looks like a shell's prompt, and not in the input box of an agent.
    pub(crate) fn shows_unmarked_prompt(&mut self) -> bool {
        let name = &self.known.evidence.probe().facts.foreground;
        let may_be_shell = programs::is_relay(name) || programs::is_shell(name);
        if !may_be_shell
            || self.has_typed_on_line()
            || self.cursor_line() != CursorLine::ShellPrompt
        {
            return false;
        }
        let prompt = self.cursor_text();
        prompt.ends_with(['$', '#', '%']) && self.known.typing.agent_prompt != Some(prompt)
    }

    /// Whether the innermost shell's marked prompt may no longer be what reads the terminal.
    pub(super) fn doubts_prompt(&mut self) -> bool {
        if self.known.shells.innermost().lacks_hooks {
            return true;
        }
        if self.adoption().is_none() {
            return false;
        }
        if self.may_run_unmarked_line() {
            return true;
        }
        // It may have gone, and left us with a shell that makes no marks.
        let cursor = self.terminal.cursor_position();
        let is_untyped = !self.known.typing.may_have_draft;
        let has_moved_on =
            |start: Position| cursor.line > start.line || cursor > start && is_untyped;
        let has_moved_on = self.line_start().is_some_and(has_moved_on);
        has_moved_on && self.cursor_line() == CursorLine::ShellPrompt
            || self.may_have_gone_unseen() && ends_as_question(&self.cursor_text())
    }

    /// Whether lines have followed the prompt of an inner shell behind a relay. They may be a job's, or
    /// the last words of a second `ssh`, whose end the kernel here does not see.
    pub(super) fn may_have_gone_unseen(&mut self) -> bool {
        let cursor = self.terminal.cursor_position();
        let is_unseen = self.is_relayed() && self.known.shells.depth() > 0;
        let start = self.line_start().filter(|start| is_unseen && cursor.line > start.line);
        start.is_some_and(|start| !self.cursor_is_at(start))
    }

    /// How many inner shells have ended, other than by an agent's keys.
    pub(crate) fn shells_lost(&self) -> u64 {
        self.known.typing.shells_lost
    }

    /// Whether a reader may believe itself in a shell that has ended, if it knows of so many losses.
    /// One that has run no command knows of none, and minds only one that nobody has gone on from.
    /// Nor does one mind an end that its `own` last command has asked for.
    pub(crate) fn has_lost_shell(&self, known_losses: Option<u64>, own: Option<CommandId>) -> bool {
        let typing = &self.known.typing;
        let asked_for = u64::from(own.is_some() && own == typing.exit_command);
        known_losses.map_or(typing.lost_shell, |known| known + asked_for < typing.shells_lost)
    }

    /// A shell draws a new prompt only for a new line. So one that comes further down, with nothing typed,
    /// is another shell's.
    pub(super) fn follow_guessed_prompt(&mut self) {
        let verdict = self.status();
        let line = self.terminal.cursor_position().line;
        let typing = &self.known.typing;
        let is_guessed = verdict.status == Status::Idle && !verdict.is_precise();
        let is_answered = Some(self.last_output()) >= typing.last_time;
        let earlier = typing.guessed_prompt_line;
        if !is_guessed && earlier.is_none() || !is_answered || earlier >= Some(line) {
            return;
        }
        if self.cursor_line() == CursorLine::ShellPrompt {
            self.known.typing.guessed_prompt_line = Some(line);
            if earlier.is_some() {
                self.known.typing.lose_shell();
            }
        }
    }

    /// Whether a relay shows something else than the input box of the agent that has reported there.
    pub(crate) fn has_left_agents_box(&mut self) -> bool {
        let is_relay = programs::is_relay(&self.known.evidence.probe().facts.foreground);
        let known = self.known.typing.agent_box.filter(|_| is_relay && self.reports());
        known.is_some_and(|shape| Some(shape) != BoxShape::of(&self.snapshot()))
    }
}
