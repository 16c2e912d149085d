//! Ending a command: by its shell's mark, or because that shell has gone.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::NoticeKind;
use oriel_replay::{Entry, marker};
use oriel_screen::text::one_line;

use super::commands::exit_code_text;
use super::mark::Mark;
use super::{Command, CommandEnd, Event, Model, Phase, Source, Typist};
use crate::launch::Dialect;
use crate::programs;
use crate::text::command_line;

/// The codes with which shells end a line that they have not run.
const REFUSAL_CODES: [i32; 4] = [1, 2, 123, 130];
/// The codes of a job that Ctrl+Z has stopped, on macOS and on Linux. Neither signal ends a process there.
pub const SUSPENDED_CODES: [i32; 2] = [146, 148];
/// A command that takes this long may deserve a notification.
const NOTICEABLE: Duration = Duration::from_secs(1);

impl Model {
    /// The shells inside the one at `depth` have gone. The command that held them ended with `code`.
    pub(super) fn leave_inner_shells(&mut self, time: Duration, depth: usize, code: Option<i32>) {
        while self.known.shells.depth() > depth {
            let shell = self.known.shells.innermost();
            let typing = &self.known.typing;
            let parting = self.parting_command();
            let is_lost = match parting {
                Some(command) => !programs::ends_shell(&command.text),
                // Ctrl+D ends a shell with no command, but Ctrl+C does not.
                None => typing.last_time < Some(shell.prompt_time) || typing.dropped_line,
            };
            let exit_command = parting.filter(|command| command.is_run).map(|command| command.id);
            let is_replaced = parting.is_some_and(|command| command.text.starts_with("exec"));
            let is_anothers = exit_command.is_some() || typing.last == Some(Typist::Person);
            if is_lost {
                self.known.typing.lose_shell();
            } else if is_anothers && !is_replaced {
                // The other readers have not asked for it.
                self.known.typing.shells_lost += 1;
                self.known.typing.exit_command = exit_command;
            }
            // That code may be a relay's own, so it counts only if the command has named it too.
            let exit_code =
                self.open().and_then(Command::own_exit_code).filter(|own| Some(*own) == code);
            self.close_last_command(time, exit_code);
            self.known.shells.leave();
        }
    }

    /// The command with which the innermost shell would end now. Fish marks the end of its `exit`
    /// before it goes.
    fn parting_command(&self) -> Option<&Command> {
        let just_ended = self.latest_command().filter(|_| self.phase() == Phase::Prompting);
        self.open().or(just_ended)
    }

    /// Ends the innermost shell's command, with which that shell has ended too.
    pub(super) fn close_last_command(&mut self, time: Duration, exit_code: Option<i32>) {
        let id = self.known.shells.innermost().command;
        self.close_command(time, exit_code);
        if let Some(end) = id.and_then(|id| self.known.commands.get_mut(id)?.end.as_mut()) {
            end.shell_ended = true;
        }
    }

    pub(super) fn command_ended(&mut self, time: Duration, mark: &Mark) {
        let ran = self.phase() == Phase::Command;
        let only_confirms =
            !mark.is_tentative && self.known.shells.innermost().tentative_end.is_some();
        if ran && mark.is_tentative {
            let place = self.here();
            self.known.shells.innermost_mut().tentative_end = Some((place, mark.exit_code));
        } else {
            if self.known.typing.leave_guessed_prompt() {
                self.known.typing.lose_shell();
            }
            if self.open().is_none() && self.may_run_unmarked_line() {
                let end = self.known.commands.last_ended_mut().and_then(|last| last.end.as_mut());
                if let Some(end) = end {
                    end.precedes_unmarked_line = true;
                }
            }
            self.line_dealt_with(time, mark.exit_code);
            self.take_end_facts(mark);
        }
        if ran && !only_confirms && self.is_integrated() {
            self.replies.clear();
            if self.options.source == Source::Live {
                let repair = self.terminal.repair();
                self.feed(time, &repair);
            }
        }
    }

    /// Tells of a program that fails while it reports that it is at work, since it cannot do so itself.
    pub(super) fn notice_failure_at_work(&mut self, time: Duration, exit_code: Option<i32>) {
        let has_failed = |code: &i32| *code != 0 && !SUSPENDED_CODES.contains(code);
        let Some(code) = exit_code.filter(has_failed) else { return };
        if self.reports() && self.status().status != Status::Idle {
            let title = one_line(&format!("{} failed", self.reporting_program()), 200);
            let body = format!("It ended with exit code {code} in the middle of its work");
            self.emit(time, Event::Notice { kind: NoticeKind::Finished, title, body });
        }
    }

    /// Takes what an end mark says beside the code.
    fn take_end_facts(&mut self, mark: &Mark) {
        let is_relayed = self.is_relayed();
        let shell = self.known.shells.innermost_mut();
        let has_new_job = mark.last_job.is_some() && mark.last_job != shell.last_job;
        shell.last_job = mark.last_job.or(shell.last_job);
        let Some(command) = self.known.commands.last_ended_mut() else { return };
        command.is_redirected |= mark.is_redirected;
        if let Some(end) = &mut command.end {
            end.left_unseen_job |= has_new_job && is_relayed;
        }
    }

    /// The shell has run its line, refused it or found it empty, and is about to prompt again.
    pub(super) fn line_dealt_with(&mut self, time: Duration, exit_code: Option<i32>) {
        let refused = self.open().is_some_and(|command| !command.has_started());
        // A line that is dropped takes the line editor's state with it.
        self.known.typing.odd_key &= !matches!(self.phase(), Phase::Prompt | Phase::Submitted);
        self.close_command(time, exit_code);
        if refused {
            self.known.typing.line_refused();
        } else {
            self.known.typing.line_taken();
        }
        let shell = self.known.shells.innermost_mut();
        shell.phase = Phase::Prompting;
        shell.prompt_start = None;
        shell.line_start = None;
    }

    /// The session's own shell has ended, as `exit 3` makes it. Its code is its command's.
    pub(super) fn shell_exited(&mut self, time: Duration, ended: Ended) {
        self.leave_inner_shells(time, 0, ended.shell_code());
        // Fish exits with 0 when it is hung up on, whatever becomes of its command.
        let was_cut_off = self.dialect() == Dialect::Fish
            && self.open().is_some_and(|command| !programs::ends_shell(&command.text));
        self.end_command(ended.shell_code().filter(|code| *code != 0 || !was_cut_off));
        self.known.shells.innermost_mut().line_start = None;
    }

    /// Ends the innermost shell's command, if it has one, and tells of it.
    pub(super) fn close_command(&mut self, time: Duration, exit_code: Option<i32>) {
        let Some(command) = self.end_command(exit_code) else { return };
        let exit_code = command.exit_code();
        let code = exit_code_text(exit_code);
        self.record(time, Entry::Marker(&format!("{}{code}", marker::EXIT)));
        let is_suspended = exit_code.is_some_and(|code| SUSPENDED_CODES.contains(&code));
        if command.has_started() || exit_code.is_some() {
            self.known.assessment.command_failed =
                exit_code.is_some_and(|code| code != 0) && !is_suspended;
        }
        if exit_code.is_some_and(|code| code != 0) {
            self.known.assessment.question_line = None;
            let end = if is_suspended { "suspended".into() } else { format!("exit code {code}") };
            self.set_caption(time, &format!("{end}: {}", command.text));
        }
        let took = time.saturating_sub(command.began);
        let seconds = took.as_millis() as f64 / 1e3;
        let is_timed = !self.unattended().covers(command.began) && !self.unattended().covers(time);
        let finished = EventKind::CommandFinished {
            command_id: command.id.0,
            exit_code,
            seconds: is_timed.then_some(seconds),
        };
        self.emit(time, Event::ForAgents(finished));
        if took >= NOTICEABLE && !is_suspended {
            let kind = NoticeKind::Command(seconds);
            let title = match exit_code {
                Some(0) | None => "Command finished".to_owned(),
                Some(code) => format!("Command failed with exit code {code}"),
            };
            self.emit(time, Event::Notice { kind, title, body: one_line(&command.text, 200) });
        }
    }

    fn end_command(&mut self, exit_code: Option<i32>) -> Option<Command> {
        let tentative_end = self.known.shells.innermost_mut().tentative_end.take();
        let (place, tentative_code) = tentative_end.unwrap_or((self.here(), None));
        let mut exit_code = exit_code.or(tentative_code);
        let id = self.known.shells.innermost_mut().command.take()?;
        let order = self.known.commands.count_end();
        let command = self.known.commands.get_mut(id)?;
        let mut complaint = Vec::new();
        if !command.has_started() {
            if let Some(clip) = self.recorder.clip(command.typed.bookmark, place.bookmark) {
                complaint = command_line::complaint(&clip, command);
            }
            // With no complaint the line was a comment, and the code is an earlier command's.
            exit_code = exit_code.filter(|code| !complaint.is_empty() && *code != 0);
            // Zsh keeps an earlier command's code after a syntax error too.
            exit_code = exit_code.map(|code| if REFUSAL_CODES.contains(&code) { code } else { 1 });
        }
        command.end = Some(CommandEnd {
            exit_code,
            place,
            complaint,
            order,
            came_to_rest: false,
            left_unseen_job: false,
            shell_ended: false,
            precedes_unmarked_line: false,
            held_lost_shell: self.known.typing.lost_shell,
        });
        Some(command.clone())
    }
}
