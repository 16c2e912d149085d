//! The rules of status, strongest evidence first: the exit, reports, marks, then the kernel.

use std::time::Duration;

use oriel_protocol::{Status, WaitKind};
use oriel_pty::Blocked;
use oriel_replay::Entry;
use oriel_screen::MarkKind;
use oriel_vt::Event;
use termstate_store::Record;

use super::marks::{Marks, Phase};
use super::reports::Reports;
use super::{Note, Probe, Verdict};

/// The silence after which a job that polls the terminal counts as waiting for it.
pub const QUIET: Duration = Duration::from_millis(250);
/// The same, just after a line was submitted: a REPL has answered by then.
const QUIET_AFTER_ANSWER: Duration = Duration::from_millis(60);
/// The same for a job that reads the terminal: time enough for its question to reach us.
const QUIET_WHEN_READING: Duration = Duration::from_millis(15);
/// Output that is over within this is a redraw, as htop's is, and does not end a wait for input.
const REDRAW: Duration = Duration::from_millis(500);

/// Judges one session. Times count from the session's start.
#[derive(Debug, Default)]
pub struct Judge {
    marks: Marks,
    reports: Reports,
    exited: bool,
    probe: Probe,
    /// Whether the session's process is an interactive shell.
    shell: bool,
    /// Whether that shell's first prompt was read in canonical mode.
    canonical_prompt: Option<bool>,
    /// What the title suggests. Only the running command's titles count.
    title: Option<Verdict>,
    /// The latest output or submission, or change in what the job is blocked on.
    stirred: Duration,
    submitted: Option<Duration>,
    /// When the latest output began, if the job was waiting until then.
    redraw: Option<Duration>,
}

impl Judge {
    /// Takes a recording's entry, and the events that it caused in a terminal.
    pub fn follow(&mut self, time: Duration, entry: Entry, events: &[Event]) {
        match entry {
            Entry::Output(_) => self.output(time),
            Entry::Exit(_) => self.exit(),
            // A later release may write notes that this one does not know.
            Entry::Note(json) => {
                serde_json::from_str(json).into_iter().for_each(|n| self.note(time, n))
            }
            Entry::Resize(_) | Entry::Marker(_) => {}
        }
        for event in events {
            self.event(event);
        }
    }

    /// The program wrote something.
    pub fn output(&mut self, time: Duration) {
        if self.is_quiet(time) && time >= self.stirred + QUIET {
            self.redraw = self.is_asking().then_some(time);
        }
        self.stirred = time;
    }

    /// Takes one of the emulator's events. For a mark, says whether it is the shell's own.
    pub fn event(&mut self, event: &Event) -> bool {
        match event {
            Event::Report(body) => self.reports.observe(body),
            Event::Reset => self.reports.clear(),
            Event::Title(title) => self.title = title_verdict(title),
            Event::Mark { kind, params, .. } => {
                // Also an unsigned prompt, such as a remote shell's, ends the reports before it.
                if matches!(kind, MarkKind::Prompt | MarkKind::End) {
                    self.job_ended();
                }
                let own = self.marks.observe(*kind, params);
                if own && *kind == MarkKind::Output {
                    self.job_ended();
                    self.forget_probe();
                }
                return own;
            }
            _ => {}
        }
        false
    }

    /// Takes a note.
    pub fn note(&mut self, time: Duration, note: Note) {
        match note {
            Note::Shell { key } => {
                (self.shell, self.marks) = (true, Marks { key, ..Marks::default() });
            }
            Note::Submitted => {
                (self.stirred, self.submitted) = (time, Some(time));
                self.forget_probe();
                if self.marks.phase == Phase::Prompt {
                    self.marks.phase = Phase::Submitted;
                }
            }
            Note::Probe(probe) => {
                if probe.facts.blocked != self.probe.facts.blocked {
                    self.stirred = time;
                }
                let returned =
                    probe.facts.leader_in_foreground && !self.probe.facts.leader_in_foreground;
                self.probe = probe;
                if self.shell && self.marks.phase == Phase::Unmarked {
                    if returned {
                        self.job_ended();
                    }
                    if self.shell_waits() {
                        self.canonical_prompt.get_or_insert(self.probe.facts.canonical);
                    }
                }
            }
        }
    }

    /// The session's process ended.
    pub fn exit(&mut self) {
        self.exited = true;
        self.job_ended();
    }

    /// The status at `now`.
    pub fn verdict(&self, now: Duration) -> Verdict {
        if self.exited {
            return Verdict::precise(Status::Exited, "the process has ended");
        }
        if let Some(verdict) = self.reports.verdict() {
            return verdict;
        }
        if matches!(self.marks.phase, Phase::Prompt | Phase::Prompting) {
            return Verdict::precise(Status::Idle, "the shell marked its prompt");
        }
        if let Some(verdict) = self.title {
            return verdict;
        }
        let facts = &self.probe.facts;
        if self.is_asking() && self.is_quiet(now) {
            return self.waiting();
        }
        // Marks prove that a command runs, but not that a program in raw mode is at work.
        if self.marks.phase == Phase::Command
            && facts.canonical
            && facts.blocked == Blocked::Elsewhere
        {
            return Verdict::precise(Status::Running, "the shell marked a command's start");
        }
        Verdict::heuristic(Status::Running, "the foreground job is not waiting for the terminal")
    }

    /// When silence alone will change the verdict, if it will.
    pub(crate) fn ripens(&self, now: Duration) -> Option<Duration> {
        (self.is_asking() && !self.is_quiet(now)).then(|| self.stirred + self.quiet_needed())
    }

    /// What our integration signs its marks with.
    pub(crate) fn key(&self) -> Option<String> {
        self.marks.key.clone()
    }

    pub(crate) fn phase(&self) -> Phase {
        self.marks.phase
    }

    /// Whether our shell integration is at work.
    pub(crate) fn is_integrated(&self) -> bool {
        self.marks.signed
    }

    /// The report that decides the status.
    pub(crate) fn report(&self) -> Option<&Record> {
        self.reports.deciding()
    }

    /// Grows with each report that shows the program to be doing something.
    pub(crate) fn stirrings(&self) -> u64 {
        self.reports.stirrings
    }

    /// Whether the title shows a spinner.
    pub(crate) fn title_spins(&self) -> bool {
        self.title.is_some_and(|verdict| verdict.status == Status::Running)
    }

    pub(crate) fn probe(&self) -> &Probe {
        &self.probe
    }

    /// The line that an agent submitted has been dealt with, and no command ran.
    pub(crate) fn prompt_returned(&mut self) {
        self.marks.phase = Phase::Prompt;
    }

    fn job_ended(&mut self) {
        self.reports.clear();
        self.title = None;
    }

    fn forget_probe(&mut self) {
        self.probe.facts.blocked = Blocked::Elsewhere;
        self.redraw = None;
    }

    /// Whether the job would count as waiting for the person, given enough silence.
    fn is_asking(&self) -> bool {
        let Probe { facts, alternate, after_text } = &self.probe;
        let prompting = *alternate || *after_text || self.marks.phase == Phase::Submitted;
        match facts.blocked {
            Blocked::Reading => true,
            Blocked::Polling => prompting,
            // The kernel keeps quiet about other users' programs, sudo among them.
            Blocked::Unknown => prompting && !facts.echo && !facts.foreground.is_empty(),
            // The client of tmux lends the terminal to its server, which is no job of ours.
            Blocked::Elsewhere => *alternate && facts.foreground == "tmux",
        }
    }

    fn is_quiet(&self, now: Duration) -> bool {
        now >= self.stirred + self.quiet_needed()
            || self.redraw.is_some_and(|began| self.stirred < began + REDRAW)
    }

    fn quiet_needed(&self) -> Duration {
        let answered = self.submitted.is_some_and(|time| self.stirred < time + REDRAW);
        match self.probe.facts.blocked {
            _ if self.marks.phase == Phase::Submitted => QUIET,
            Blocked::Reading => QUIET_WHEN_READING,
            _ if answered => QUIET_AFTER_ANSWER,
            _ => QUIET,
        }
    }

    fn shell_waits(&self) -> bool {
        let facts = &self.probe.facts;
        facts.leader_in_foreground && facts.blocked >= Blocked::Polling && self.probe.after_text
    }

    fn waiting(&self) -> Verdict {
        let facts = &self.probe.facts;
        if facts.canonical && !facts.echo {
            Verdict::awaiting(
                WaitKind::Password,
                "the job reads a line with echo off, which is for the person to type",
            )
        } else if self.marks.phase == Phase::Submitted {
            Verdict::awaiting(WaitKind::Input, "the shell waits for the rest of the command line")
        } else if self.marks.phase == Phase::Unmarked
            && self.shell_waits()
            && self.canonical_prompt == Some(facts.canonical)
            && crate::launch::is_shell(&facts.foreground)
        {
            Verdict::heuristic(Status::Idle, "the shell has the terminal and waits for it")
        } else if facts.blocked == Blocked::Reading {
            Verdict::awaiting(WaitKind::Input, "the job is reading the terminal")
        } else {
            Verdict::awaiting(WaitKind::Input, "the job is quiet and watches the terminal")
        }
    }
}

/// Agents that do not report show a spinner, or a call for attention, in their title.
fn title_verdict(title: &str) -> Option<Verdict> {
    if title.contains("] Action Required") {
        return Some(Verdict::awaiting(WaitKind::Permission, "the title asks for attention"));
    }
    let spins = title.starts_with(is_spinner);
    spins.then_some(Verdict::heuristic(Status::Running, "the title shows a spinner"))
}

/// Whether a character is a frame of the spinners that agents put in their titles.
pub(crate) fn is_spinner(character: char) -> bool {
    matches!(character, '◐'..='◓' | '\u{2801}'..='\u{28ff}')
}
