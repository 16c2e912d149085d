//! Shells that are given our integration while they run: when one may be asked, and what it changes.

use std::time::Duration;

use oriel_protocol::{Status, WaitKind};
use oriel_pty::{Blocked, Facts};
use serde::{Deserialize, Serialize};

use super::shells::Shell;
use super::{Model, Phase};
use crate::launch::Dialect;
use crate::programs;
use crate::status::{CursorLine, ends_as_question};

/// How long the screen must have been still before a prompt on it is believed.
const STILL: Duration = Duration::from_millis(15);
/// How long after the latest input or output a prompt may still be on its way.
const PROMPT_MAY_COME: Duration = Duration::from_secs(1);

/// A shell that has been sent our script through the terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adoption {
    /// What it signs its marks with. A shell that is adopted again keeps its key.
    pub key: String,
    /// Which script it has.
    pub dialect: Dialect,
    /// Where it runs.
    pub place: ShellPlace,
    /// How long it took to answer, in milliseconds.
    pub round_trip_ms: u64,
    /// The process on this machine that it ends with: its own, or its relay's.
    #[serde(default)]
    pub process: Option<u32>,
}

/// Where an adopted shell runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShellPlace {
    /// It is the session's own process.
    OwnProcess,
    /// It is another process on the session's terminal.
    Nested,
    /// It has a terminal of its own, behind a relay such as `ssh`.
    Relayed,
    /// The same, but it has yet to read its start-up files.
    LoggingIn,
}

/// Whether what has the terminal may be asked if it is a shell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// A shell seems to be at an empty prompt.
    Prompt,
    /// It is too early to tell until this time, or until something changes.
    Unclear(Duration),
    /// It may not.
    None,
}

impl Adoption {
    pub(crate) fn is_relayed(&self) -> bool {
        matches!(self.place, ShellPlace::Relayed | ShellPlace::LoggingIn)
    }
}

impl Model {
    pub(super) fn adopt(&mut self, time: Duration, adoption: Adoption) {
        let place = adoption.place;
        let mut shell = Shell::new(Some(adoption.key.clone()));
        if place != ShellPlace::LoggingIn {
            shell.phase = Phase::Prompting;
            shell.signed = true;
        }
        let known_depth = self.known.shells.depth_of(&adoption.key);
        shell.adoption = Some(adoption);
        match known_depth.or((place == ShellPlace::OwnProcess).then_some(0)) {
            Some(depth) => self.replace_shell(time, depth, shell),
            None => {
                // A shell at its prompt has started no other, so it has gone, as in `ssh far || bash`.
                if self.phase() == Phase::Prompt && !self.may_run_unmarked_line() {
                    self.leave_inner_shells(
                        time,
                        self.known.shells.depth().saturating_sub(1),
                        None,
                    );
                }
                self.known.shells.enter(shell);
            }
        }
        self.known.evidence.shell_answered(time);
        self.known.typing.line_is_empty();
        self.changes += 1;
    }

    /// The shell at `depth` has become `shell`, so how its command ended will never be told.
    pub(super) fn replace_shell(&mut self, time: Duration, depth: usize, shell: Shell) {
        self.leave_inner_shells(time, depth, None);
        self.close_last_command(time, None);
        self.known.typing.leave_guessed_prompt();
        *self.known.shells.innermost_mut() = shell;
        let facts = &self.known.evidence.probe().facts;
        if depth == 0 && facts.leader_in_foreground && programs::is_shell(&facts.foreground) {
            self.known.program.clone_from(&facts.foreground);
        }
    }

    /// The innermost shell, if it was adopted.
    pub(crate) fn adoption(&self) -> Option<&Adoption> {
        self.known.shells.innermost().adoption.as_ref()
    }

    /// Which script the innermost shell has, if it has one.
    pub(crate) fn dialect(&self) -> Dialect {
        let own = || Dialect::of_answer(&self.known.program);
        self.adoption().map_or_else(own, |adoption| adoption.dialect)
    }

    /// What the innermost shell signs its marks with.
    pub(crate) fn shell_key(&self) -> Option<&str> {
        self.known.shells.innermost().key.as_deref()
    }

    /// Whether one of the shells signs with `key`.
    pub(crate) fn knows_key(&self, key: &str) -> bool {
        self.known.shells.depth_of(key).is_some()
    }

    /// Whether the innermost shell lies behind a relay, where the kernel cannot see it.
    pub(crate) fn is_relayed(&self) -> bool {
        self.adoption().is_some_and(Adoption::is_relayed)
    }

    /// Whether the innermost shell marks the start only of what it is given by `run`.
    pub(crate) fn is_posix(&self) -> bool {
        self.adoption().is_some_and(|adoption| adoption.dialect == Dialect::Posix)
    }

    /// How long after a write the innermost shell has surely shown what it made of it.
    pub(super) fn echo_time(&self) -> Duration {
        let relayed = self.adoption().filter(|adoption| adoption.is_relayed());
        Duration::from_millis(relayed.map_or(0, |adoption| adoption.round_trip_ms * 3 / 2 + 20))
    }

    /// PowerShell marks its prompt before its editor has asked where the cursor is. Behind a relay, a
    /// reply that a program has left shows in the line only a round trip after that.
    pub(super) fn shows_replies_late(&self) -> bool {
        self.is_relayed() && self.dialect() == Dialect::PowerShell
    }

    /// Where the shell that has the terminal now would run.
    pub(crate) fn place_of_foreground(&self) -> ShellPlace {
        let facts = &self.known.evidence.probe().facts;
        match programs::is_shell(&facts.foreground) {
            true if facts.leader_in_foreground => ShellPlace::OwnProcess,
            true => ShellPlace::Nested,
            false => ShellPlace::Relayed,
        }
    }

    /// What the cursor's line looks like, where the kernel leaves that to be guessed.
    pub(super) fn guess_cursor_line(&mut self, facts: &Facts) -> Option<CursorLine> {
        let name = &facts.foreground;
        let is_relay = programs::is_relay(name) || self.is_relayed();
        let line = match self.cursor_line() {
            CursorLine::LoosePrompt if self.expects_shell() => CursorLine::ShellPrompt,
            CursorLine::LoosePrompt => CursorLine::Question,
            _ if programs::is_cmd(name) && programs::is_cmd_prompt(&self.cursor_text()) => {
                CursorLine::ShellPrompt
            }
            line => line,
        };
        if is_relay && !(facts.canonical && line == CursorLine::ShellPrompt) {
            return Some(line);
        }
        // On macOS and Windows nothing else tells that a job with echo on has asked something.
        let is_only_sign = facts.blocked == Blocked::Unknown && facts.echo && !name.is_empty();
        if is_only_sign && matches!(line, CursorLine::Question | CursorLine::Password) {
            return Some(line);
        }
        // Nor does anything else tell a `read` from the prompt of a shell that has no line editor.
        let reads_all_alike = facts.canonical && programs::is_shell(name) && !self.is_integrated();
        let asks = |text: &str| ends_as_question(text) || text.ends_with([']', ')']);
        if reads_all_alike && line == CursorLine::Question && asks(&self.cursor_text()) {
            return Some(line);
        }
        // A shell that has our script marks its first prompt, so until then its start-up files ask.
        let shell = self.known.shells.innermost();
        let is_starting = shell.key.is_some() && !shell.signed && programs::is_shell(name);
        if is_starting && line == CursorLine::Question && !self.cursor_text().ends_with('>') {
            return Some(line);
        }
        // A shell with a line editor reads whole lines only for a script's `read`.
        let is_in_read =
            facts.canonical && programs::edits_lines(name) && !self.turned_editor_off();
        // Our own shell marks its prompts, so any other is a builtin's.
        let is_own_shell = facts.leader_in_foreground
            && self.known.shells.outermost().signed
            && !self.may_run_unmarked_line()
            && !self.may_prompt_unmarked();
        let may_be_shell = programs::is_shell(name) && !is_in_read && !is_own_shell;
        Some(line).filter(|line| {
            matches!(line, CursorLine::ShellPrompt | CursorLine::OddPrompt)
                && (may_be_shell || facts.raw && !is_own_shell)
                || *line == CursorLine::Password && facts.raw
        })
    }

    /// Whether the running command has asked for a shell without its line editor.
    fn turned_editor_off(&self) -> bool {
        let has_option = |line: &str| line.split_whitespace().any(programs::is_no_editor_option);
        self.open().is_some_and(|command| has_option(&command.text))
    }

    /// Whether the session's own shell may be at its prompt, although no mark has said so.
    fn may_prompt_unmarked(&mut self) -> bool {
        let prompt = self.cursor_text();
        let earlier = self.known.typing.empty_prompt.as_ref().map(|row| row.before.as_str());
        self.open().is_some_and(|command| match self.dialect() {
            Dialect::Bash => programs::may_have_removed_hooks(&command.text, &prompt, earlier),
            Dialect::Nushell => programs::may_have_replaced_nushell_hooks(&command.text),
            _ => false,
        })
    }

    /// Whether a line has been typed ahead of a shell that marks no start for such a line.
    pub(crate) fn may_run_unmarked_line(&self) -> bool {
        self.is_posix() && self.known.typing.entered_ahead
    }

    pub(super) fn cursor_line(&mut self) -> CursorLine {
        CursorLine::of(&self.snapshot(), self.terminal.is_wrap_pending())
    }

    /// Whether the running command, as far as it is known, is one that leads to a shell.
    fn expects_shell(&self) -> bool {
        self.open().is_none_or(|command| programs::may_start_shell(&command.text))
    }

    /// The latest probe must be fresh.
    pub(crate) fn prospect(&mut self, now: Duration) -> Prospect {
        let verdict = self.status();
        let probe = self.known.evidence.probe();
        let name = &probe.facts.foreground;
        let may_hold_shell =
            programs::is_shell(name) || programs::is_relay(name) || probe.facts.raw;
        let is_secret = verdict.kind == Some(WaitKind::Password) || probe.asks_for_password();
        let may_hold_shell = may_hold_shell && !programs::is_cmd(name);
        if !may_hold_shell || probe.alternate || is_secret || self.reports() {
            return Prospect::None;
        }
        // A marked prompt comes here only if it is doubted.
        let may_wait = probe.facts.blocked != Blocked::Elsewhere;
        let is_idle = verdict.status == Status::Idle && may_wait;
        let typing = &self.known.typing;
        let looks_like_prompt = match probe.line {
            Some(CursorLine::ShellPrompt) => true,
            // What was typed ahead would look the same.
            Some(CursorLine::OddPrompt) => !typing.mid_line,
            _ => false,
        };
        let looks_like_prompt = looks_like_prompt && self.known.evidence.is_asking(self.phase());
        let last_input = typing.last_time.unwrap_or_default();
        let is_answered = self.last_output() >= last_input;
        if (is_idle || looks_like_prompt) && is_answered {
            let still_at = self.last_output() + STILL;
            return if still_at <= now { Prospect::Prompt } else { Prospect::Unclear(still_at) };
        }
        let given_up_at = self.last_output().max(last_input) + PROMPT_MAY_COME;
        let is_busy = verdict.status == Status::Running && verdict.is_precise();
        if given_up_at > now && !is_busy { Prospect::Unclear(given_up_at) } else { Prospect::None }
    }

    /// Whether someone has typed on the cursor's line, and has not ended it.
    pub(crate) fn has_typed_on_line(&self) -> bool {
        let typing = &self.known.typing;
        typing.mid_line
            && typing.since.alternate.is_none()
            && typing.since.cursor.line == self.terminal.cursor_position().line
    }

    /// Feeds `text`, and marks the start of a command that was typed at a prompt without hooks.
    pub(super) fn feed_marking_start(&mut self, time: Duration, text: &str) {
        let is_due = self.known.typing.entered_at_prompt
            && self.is_posix()
            && matches!(self.phase(), Phase::Prompt | Phase::Submitted);
        let Some(line_end) = is_due.then(|| text.find('\n')).flatten() else {
            return self.feed(time, text);
        };
        self.known.typing.entered_at_prompt = false;
        let (echo, rest) = text.split_at(line_end);
        self.feed(time, echo.trim_end_matches('\r'));
        let is_empty = self.line_start() == Some(self.terminal.cursor_position());
        self.feed(time, "\r\n");
        if let Some(key) = self.known.shells.innermost().key.clone().filter(|_| !is_empty) {
            self.feed(time, &format!("\x1b]133;C;oriel={key}\x07"));
        }
        self.feed(time, &rest[1..]);
    }
}
