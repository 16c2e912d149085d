//! The rules of status, strongest evidence first: the exit, reports, marks, the title, the kernel.

use std::time::Duration;

use oriel_protocol::{Status, WaitKind};
use oriel_pty::Blocked;
use serde::{Deserialize, Serialize};
use termstate_store::Record;

use super::reports::{Conclusion, Reports};
use super::{CursorLine, Verdict};
use crate::model::{Phase, Probe};
use crate::programs;

/// The silence after which a job that polls the terminal counts as waiting for it.
pub const QUIET: Duration = Duration::from_millis(250);
/// The same, just after a line was submitted: a REPL has answered by then.
const QUIET_AFTER_ANSWER: Duration = Duration::from_millis(60);
/// The same for a job that reads the terminal: time enough for its question to reach us.
const QUIET_WHEN_READING: Duration = Duration::from_millis(15);
/// The same behind a relay, while the screen may still be that from before the latest line of input.
const QUIET_BEFORE_ECHO: Duration = Duration::from_secs(2);
/// Output that is over within this is a redraw, as htop's is, and does not end a wait for input.
const REDRAW: Duration = Duration::from_millis(500);

/// What agents that do not report show in their title.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum TitleHint {
    Spinner,
    Attention,
}

/// All that bears on a session's status, except the shell's marks. Times count from its start.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    reports: Reports,
    exited: bool,
    probe: Probe,
    /// The session's process is an interactive shell.
    is_shell: bool,
    /// Whether that shell's first prompt was read in canonical mode.
    canonical_prompt: Option<bool>,
    /// Only the running command's titles count.
    title_hint: Option<TitleHint>,
    /// The latest output or submission, or change in what the job is blocked on.
    last_activity: Duration,
    submitted: Option<Duration>,
    /// There has been no output since then.
    awaits_echo: bool,
    /// When the latest output began, if the job was waiting until then.
    redraw: Option<Duration>,
}

impl Evidence {
    pub fn output(&mut self, time: Duration, phase: Phase) {
        if time >= self.last_activity + QUIET {
            let is_late_echo = self.awaits_echo && self.probe.line.is_some();
            self.redraw = (self.is_asking(phase) && !is_late_echo).then_some(time);
        }
        self.last_activity = time;
        self.awaits_echo = false;
    }

    pub fn report(&mut self, body: &str) {
        self.reports.observe(body);
    }

    pub fn terminal_reset(&mut self) {
        self.reports.clear();
    }

    pub fn title(&mut self, title: &str) {
        self.title_hint = if programs::calls_for_attention(title) {
            Some(TitleHint::Attention)
        } else {
            title.starts_with(programs::is_spinner).then_some(TitleHint::Spinner)
        };
    }

    pub fn shell_started(&mut self) {
        self.is_shell = true;
        self.canonical_prompt = None;
    }

    /// A shell has answered us, so it has read all that was typed before.
    pub fn shell_answered(&mut self, time: Duration) {
        self.probe.unmarked_line = false;
        self.submitted(time);
    }

    pub fn command_started(&mut self) {
        self.job_ended();
        self.forget_probe();
    }

    /// What the job said of itself no longer holds.
    pub fn job_ended(&mut self) {
        self.reports.clear();
        self.title_hint = None;
    }

    /// A line of input has been ended, so what was seen before no longer holds.
    pub fn submitted(&mut self, time: Duration) {
        self.last_activity = time;
        self.submitted = Some(time);
        self.awaits_echo = true;
        self.forget_probe();
    }

    pub fn probed(&mut self, time: Duration, probe: Probe, phase: Phase) {
        if probe.facts.blocked != self.probe.facts.blocked {
            self.last_activity = time;
        }
        let returned = probe.facts.leader_in_foreground && !self.probe.facts.leader_in_foreground;
        self.probe = probe;
        if self.is_shell && phase == Phase::Unmarked {
            if returned {
                self.job_ended();
            }
            if self.shell_waits() {
                self.canonical_prompt.get_or_insert(self.probe.facts.canonical);
            }
        }
    }

    pub fn exited(&mut self) {
        self.exited = true;
        self.job_ended();
    }

    /// The status at `now`, when the innermost shell is in `phase`.
    pub fn verdict(&self, now: Duration, phase: Phase) -> Verdict {
        if self.exited {
            return Verdict::precise(Status::Exited, "the process has ended");
        }
        if let Some(verdict) = self.reports.verdict() {
            return verdict;
        }
        let is_doubted = phase == Phase::Prompt && self.probe.unmarked_line;
        let phase = if is_doubted { Phase::Unmarked } else { phase };
        if matches!(phase, Phase::Prompt | Phase::Prompting) {
            return Verdict::precise(Status::Idle, "the shell marked its prompt");
        }
        match self.title_hint {
            Some(TitleHint::Attention) => {
                return Verdict::awaiting(WaitKind::Permission, "the title asks for attention");
            }
            Some(TitleHint::Spinner) => {
                return Verdict::heuristic(Status::Running, "the title shows a spinner");
            }
            None => {}
        }
        if self.is_asking(phase) && self.is_quiet(now, phase) {
            return self.waiting(phase);
        }
        // Marks prove that a command runs, but not that a program in raw mode is at work.
        let facts = &self.probe.facts;
        if phase == Phase::Command && facts.canonical && facts.blocked == Blocked::Elsewhere {
            return Verdict::precise(Status::Running, "the shell marked a command's start");
        }
        Verdict::heuristic(Status::Running, "the foreground job is not waiting for the terminal")
    }

    /// When silence alone will change the verdict, if it will.
    pub fn quiet_at(&self, now: Duration, phase: Phase) -> Option<Duration> {
        let pending = self.is_asking(phase) && !self.is_quiet(now, phase);
        pending.then(|| self.last_activity + self.quiet_needed(phase))
    }

    /// The report that decides the status.
    pub fn deciding_report(&self) -> Option<&Record> {
        self.reports.deciding()
    }

    /// Grows with each report that shows the program to be doing something.
    pub fn active_reports(&self) -> u64 {
        self.reports.active_reports()
    }

    /// How the program said that its latest work ended, if it did.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.reports.conclusion()
    }

    /// Whether the program is known to report `done` after work that it has finished.
    pub fn reports_done(&self) -> bool {
        self.reports.reports_done()
    }

    pub fn title_spins(&self) -> bool {
        self.title_hint == Some(TitleHint::Spinner)
    }

    pub fn probe(&self) -> &Probe {
        &self.probe
    }

    /// Whether the job would count as waiting for the person, given enough silence.
    pub fn is_asking(&self, phase: Phase) -> bool {
        let Probe { facts, alternate, after_text, line, .. } = &self.probe;
        // A relay watches the terminal all the time, so there only the look of the line says anything.
        let after_prompt = line.map_or(*after_text, |line| line != CursorLine::Output);
        let prompting = *alternate || after_prompt || phase == Phase::Submitted;
        let expects_a_key = !facts.echo || line.is_some() || *alternate;
        match facts.blocked {
            Blocked::Reading => true,
            Blocked::Polling => prompting,
            // The kernel keeps quiet about other users' programs, sudo among them.
            Blocked::Unknown => prompting && expects_a_key && !facts.foreground.is_empty(),
            Blocked::Elsewhere => *alternate && programs::lends_terminal(&facts.foreground),
        }
    }

    fn forget_probe(&mut self) {
        self.probe.facts.blocked = Blocked::Elsewhere;
        self.redraw = None;
    }

    fn is_quiet(&self, now: Duration, phase: Phase) -> bool {
        now >= self.last_activity + self.quiet_needed(phase)
            || self.redraw.is_some_and(|began| self.last_activity < began + REDRAW)
    }

    fn quiet_needed(&self, phase: Phase) -> Duration {
        let answered = self.submitted.is_some_and(|time| self.last_activity < time + REDRAW);
        match self.probe.facts.blocked {
            _ if self.probe.line.is_some() && self.awaits_echo => QUIET_BEFORE_ECHO,
            _ if phase == Phase::Submitted && self.probe.line == Some(CursorLine::Output) => {
                QUIET_BEFORE_ECHO
            }
            _ if phase == Phase::Submitted => QUIET,
            Blocked::Reading => QUIET_WHEN_READING,
            _ if answered => QUIET_AFTER_ANSWER,
            _ => QUIET,
        }
    }

    fn shell_waits(&self) -> bool {
        let facts = &self.probe.facts;
        // Where the kernel does not say, as on macOS, a line editor shows by turning echo off.
        let is_editing = facts.blocked == Blocked::Unknown && !facts.echo && !facts.canonical;
        let is_waiting = facts.blocked >= Blocked::Polling || is_editing;
        facts.leader_in_foreground && is_waiting && self.probe.after_text
    }

    fn waiting(&self, phase: Phase) -> Verdict {
        let facts = &self.probe.facts;
        if facts.canonical && !facts.echo {
            Verdict::awaiting(
                WaitKind::Password,
                "the job reads a line with echo off, which is for the person to type",
            )
        } else if self.probe.line == Some(CursorLine::Password) {
            Verdict::awaiting(WaitKind::Password, "the last line seems to ask for a password")
        } else if phase == Phase::Submitted {
            Verdict::awaiting(WaitKind::Input, "the shell waits for the rest of the command line")
        } else if phase == Phase::Unmarked
            && self.shell_waits()
            && self.probe.line != Some(CursorLine::Question)
            && self.canonical_prompt == Some(facts.canonical)
            && programs::is_shell(&facts.foreground)
        {
            Verdict::heuristic(Status::Idle, "the shell has the terminal and waits for it")
        } else if self.probe.line == Some(CursorLine::ShellPrompt) {
            Verdict::heuristic(Status::Idle, "the last line looks like a shell's prompt")
        } else if facts.blocked == Blocked::Reading {
            Verdict::awaiting(WaitKind::Input, "the job is reading the terminal")
        } else {
            Verdict::awaiting(WaitKind::Input, "the job is quiet and watches the terminal")
        }
    }
}
