//! Following a shell from its prompt to a command, by its marks alone.

use std::time::Duration;

use oriel_replay::{Entry, marker};
use oriel_screen::MarkKind;
use oriel_screen::text::one_line;

use super::mark::Mark;
use super::shells::Place;
use super::{Command, CommandId, Model, Phase, Typist};
use crate::launch::Dialect;
use crate::text::command_line;

/// The most of a command's text that is kept.
pub(super) const MAX_COMMAND_TEXT: usize = 2000;
/// The most lines of one command before which the shell's own text is left out of the output.
const MAX_PAUSES: usize = 4096;

impl Model {
    pub(super) fn mark(&mut self, time: Duration, mark: &Mark) {
        if mark.asks_if_interrupted {
            return self.answer_if_interrupted(mark);
        }
        if mark.kind == MarkKind::Output && self.phase() == Phase::Command {
            return self.next_line_started(mark);
        }
        self.notice_failure_at_work(time, mark.exit_code);
        // Any prompt ends the reports before it, even one of a shell that we do not know.
        if matches!(mark.kind, MarkKind::Prompt | MarkKind::End) {
            self.known.evidence.job_ended();
        }
        if let Some(depth) = self.known.shells.author_of(mark) {
            self.leave_inner_shells(time, depth, mark.exit_code);
            self.directory_marked(time, mark);
            match mark.kind {
                MarkKind::Prompt | MarkKind::Input => self.prompt_marked(time, mark),
                MarkKind::Output => self.command_started(time, mark),
                MarkKind::End => self.command_ended(time, mark),
            }
        }
        self.assess(time);
    }

    /// A command that was given as a whole stops as a whole. The person's paste goes on, as bash has it.
    fn answer_if_interrupted(&mut self, mark: &Mark) {
        if self.known.shells.innermost().has_just_made(mark) {
            let stops = self.open().is_some_and(|command| command.typist == Some(Typist::Agent))
                && self.known.typing.interrupted;
            self.replies.push(if stops { b'y' } else { b'n' });
        }
    }

    /// Bash starts each line of a pasted command anew, and prints its `PS0` before each.
    fn next_line_started(&mut self, mark: &Mark) {
        let here = self.recorder.bookmark();
        let shell = self.known.shells.innermost_mut();
        if !shell.has_just_made(mark) {
            return;
        }
        if mark.pauses {
            shell.paused_at = Some(here);
        } else if let Some(start) = shell.paused_at.take()
            && let Some(command) = shell.command.and_then(|id| self.known.commands.get_mut(id))
            && command.pauses.len() < MAX_PAUSES
        {
            command.pauses.push(start..here);
        }
    }

    pub(super) fn here(&self) -> Place {
        Place { position: self.terminal.cursor_position(), bookmark: self.recorder.bookmark() }
    }

    fn prompt_marked(&mut self, time: Duration, mark: &Mark) {
        if self.is_new_prompt(mark) {
            self.line_dealt_with(time, None);
        }
        self.known.typing.may_have_draft |= mark.has_draft;
        self.known.typing.unread_typing |= mark.has_draft;
        let here = self.here();
        let shell = self.known.shells.innermost_mut();
        shell.serial = shell.serial.max(mark.serial);
        if mark.kind == MarkKind::Prompt {
            shell.prompt_start = Some(mark.at);
        } else {
            shell.line_start = Some(here);
            shell.prompt_time = time;
        }
        shell.phase = match (mark.kind, shell.phase) {
            // Line editors redraw their prompt while a line is being typed.
            (_, Phase::Submitted) => Phase::Submitted,
            (MarkKind::Input, _) | (_, Phase::Prompt) => Phase::Prompt,
            _ => Phase::Prompting,
        };
        let is_drawn = mark.kind == MarkKind::Input && shell.phase == Phase::Prompt;
        if is_drawn {
            self.prompt_drawn();
        }
    }

    /// Whether the shell has dealt with a line since its last prompt, rather than redrawn that one.
    fn is_new_prompt(&self, mark: &Mark) -> bool {
        let shell = self.known.shells.innermost();
        match shell.phase {
            Phase::Prompting => false,
            Phase::Unmarked | Phase::Command => true,
            // Its marks have no numbers, and it may draw one prompt in many places.
            Phase::Prompt | Phase::Submitted if shell.is_nushell() => false,
            Phase::Prompt | Phase::Submitted if mark.serial.is_some() => mark.serial > shell.serial,
            // Marks without numbers leave only the place to go by.
            Phase::Prompt | Phase::Submitted => {
                let moved_on = |start: Place| mark.at.line > start.position.line;
                mark.kind == MarkKind::Input && shell.line_start.is_some_and(moved_on)
            }
        }
    }

    /// Gives the line at the prompt its id, before the shell has started it.
    pub(super) fn open_command(&mut self, time: Duration, typist: Option<Typist>) -> CommandId {
        let id = self.known.commands.next_id();
        let here = self.here();
        let shell = self.known.shells.innermost_mut();
        shell.command = Some(id);
        self.known.commands.add(Command {
            id,
            text: String::new(),
            end: None,
            typist,
            is_run: false,
            is_redirected: false,
            was_overtaken: false,
            began: time,
            size: self.terminal.size(),
            typed: shell.line_start.unwrap_or(here),
            start: None,
            pauses: Vec::new(),
        });
        id
    }

    pub(super) fn line_submitted(&mut self, time: Duration) {
        self.known.evidence.submitted(time);
        let shell = self.known.shells.innermost_mut();
        if shell.phase == Phase::Prompt {
            shell.phase = Phase::Submitted;
        }
    }

    /// The line that the shell has just started, by its own word or else by its echo.
    fn started_line(&self, mark: &Mark) -> String {
        let echo = || {
            let start = self.known.shells.innermost().line_start?;
            let clip = self.recorder.clip(start.bookmark, self.recorder.bookmark())?;
            Some(command_line::echoed(&clip, self.terminal.size(), start.position.col).into())
        };
        one_line(
            mark.command_line.clone().or_else(echo).unwrap_or_default().trim(),
            MAX_COMMAND_TEXT,
        )
    }

    /// The kernel cannot tell when nushell, or a shell behind a relay, has read all that was typed ahead.
    /// So such a line may start in place of the one that `run` has given.
    fn check_started_line(&mut self, mark: &Mark) {
        let is_unseen = self.is_relayed() || self.known.shells.innermost().is_nushell();
        let may_be_other = is_unseen && self.known.typing.entered_ahead && !self.is_posix();
        let is_given = |command: &&Command| command.is_run && !command.has_started();
        let Some(given) = self.open().filter(is_given).filter(|_| may_be_other) else { return };
        let id = given.id;
        if command_line::may_show(&self.started_line(mark), &given.text) {
            self.known.typing.entered_ahead = false;
            return;
        }
        let here = self.here();
        if let Some(command) = self.known.commands.get_mut(id) {
            command.start = Some(here);
            command.was_overtaken = true;
        }
        self.known.typing.unread_typing = true;
    }

    fn command_started(&mut self, time: Duration, mark: &Mark) {
        self.check_started_line(mark);
        if self.open().is_some_and(Command::has_started) {
            self.close_command(time, None);
        }
        let id = match self.open() {
            Some(command) => command.id,
            None => self.open_command(time, self.known.typing.last),
        };
        let is_unnamed = self.open().is_some_and(|command| command.text.is_empty());
        let text = is_unnamed.then(|| self.started_line(mark));
        let here = self.here();
        let shell = self.known.shells.innermost_mut();
        shell.phase = Phase::Command;
        shell.prompt_start = None;
        shell.paused_at = None;
        let line_start = shell.line_start.take().unwrap_or(here);
        if self.dialect() == Dialect::Nushell {
            // Its editor has gone on without these, and they would be echoed as output.
            self.replies.clear();
        }
        self.known.evidence.command_started();
        self.known.typing.interrupted = false;
        self.known.assessment.command_failed = false;

        let Some(command) = self.known.commands.get_mut(id) else { return };
        command.began = time;
        command.size = self.terminal.size();
        command.start = Some(here);
        command.is_redirected = mark.is_redirected;
        // A theme may have redrawn a shorter prompt, with the command line higher up.
        command.typed.position = command.typed.position.min(line_start.position);
        if let Some(text) = text {
            command.text = text;
        }
        let label = format!("{}{}", marker::COMMAND, command.text);
        self.record(time, Entry::Marker(&label));
    }
}
