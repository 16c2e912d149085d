//! Asking the kernel about the foreground job, and giving the model what it says.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Status;
use oriel_pty::Blocked;

use super::backup::Step;
use super::departures::Departures;
use super::schedule::Schedule;
use super::state::State;
use crate::model::{Note, Observation, Phase};
use crate::programs::is_shell;

pub(super) struct Probing {
    pub schedule: Schedule,
    /// Each [`Watch`](super::watch::Watch) holds a clone, so its count says whether anyone waits.
    pub watchers: Arc<()>,
    /// Someone waits to hear that all output so far has been read.
    pub catching_up: bool,
    /// The last probe found the job waiting, with output still to read.
    waited_behind_output: bool,
    pub departures: Departures,
    /// The directory that the kernel last gave.
    cwd: Option<PathBuf>,
    /// That has changed since the shell last marked an end or a prompt.
    has_moved: bool,
    /// The program that the session's process ran when our integration was first heard from.
    pub shell_image: Option<Vec<u8>>,
}

impl Probing {
    pub fn new(cwd: &Path) -> Self {
        Self {
            schedule: Schedule::default(),
            watchers: Arc::default(),
            catching_up: false,
            waited_behind_output: false,
            departures: Departures::default(),
            cwd: cwd.canonicalize().ok(),
            has_moved: false,
            shell_image: None,
        }
    }
}

impl State {
    pub fn next_probe(&self, now: Duration) -> Option<Duration> {
        let verdict = self.model.status();
        let is_watched = Arc::strong_count(&self.probing.watchers) > 1;
        let is_at_prompt = verdict.status == Status::Idle && !self.model.may_run_unmarked_line();
        let is_told = verdict.is_precise()
            && (is_at_prompt || self.model.reports())
            && !self.expects_departure();
        let drain_matters = is_watched || self.replies_held_since.is_some();
        let is_settled = is_told && !(drain_matters && self.model.awaits_drain());
        let quiet_at = self.model.evidence().quiet_at(now, self.model.phase()).filter(|_| !is_told);
        quiet_at.into_iter().chain(self.probing.schedule.next(is_settled, drain_matters)).min()
    }

    /// Wakes the session's thread if a probe is now due before it would wake anyway.
    pub fn reschedule(&mut self) {
        let due = self.next_probe(self.now());
        if due.is_some_and(|due| self.wakes_at.is_none_or(|wakes| due < wakes)) {
            self.wakes_at = due;
            self.pty.wake();
        }
    }

    /// A mark has taken the shell to its next step.
    pub fn shell_moved_on(&mut self, now: Duration) {
        // What waited then was another job, or the shell before it had read what that job has left.
        self.probing.waited_behind_output = false;
        self.probing.schedule.stimulate(now);
        self.probing.departures = Departures::default();
        self.check_resume();
        if std::mem::take(&mut self.probing.has_moved) {
            // The shell may have named another directory than its job was in.
            self.probing.cwd = self.model.summary().cwd.canonicalize().ok();
        }
        if self.model.lacks_directory()
            && let Some(cwd) = self.pty.cwd()
        {
            self.observe(Observation::Directory(cwd));
        }
        if self.probing.shell_image.is_none() && self.model.is_integrated() {
            self.probing.shell_image = self.pty.image();
            if self.probing.shell_image.is_some() {
                self.back_up(Step::ShellImage(self.probing.shell_image.clone()));
            }
        }
    }

    /// The session's own process has been given our integration while it ran.
    pub fn shell_was_adopted(&mut self) {
        self.probing.shell_image = self.pty.image();
        self.back_up(Step::ShellImage(self.probing.shell_image.clone()));
    }

    /// Anything may have happened while no host was looking.
    pub fn look_afresh(&mut self) {
        self.probing.cwd = None;
        self.probing.schedule.stimulate(self.now());
    }

    /// Only the session's thread may call this: no other knows that no output is on its way in.
    pub fn probe_if_due(&mut self, now: Duration) {
        if self.probing.catching_up && self.pty.output_is_read() {
            self.probing.catching_up = false;
            self.changes.send_replace(());
        }
        if self.next_probe(now).is_none_or(|due| due > now) {
            return;
        }
        // In this order, a job that is waiting has written all that it had to say of its input.
        let input_is_read = self.pty.input_is_read();
        self.probe();
        let is_waiting =
            input_is_read && self.model.evidence().probe().facts.blocked != Blocked::Elsewhere;
        // Beside a background job's flood the output never runs dry, but by now we are past the answer.
        let is_past_answer =
            self.pty.output_is_read() || self.probing.waited_behind_output && is_waiting;
        self.probing.waited_behind_output = is_waiting && !is_past_answer;
        if input_is_read && is_past_answer {
            self.observe(Observation::Drained);
        }
        self.probing.schedule.probed(now);
    }

    /// Input has been written, so what was seen of the job no longer holds.
    pub fn input_written(&mut self) {
        self.probing.waited_behind_output = false;
        self.probing.schedule.stimulate(self.now());
        self.reschedule();
    }

    /// A job that was reading may have waited for nothing but the reply that it has now been given.
    pub fn reader_was_answered(&mut self) {
        self.probing.waited_behind_output = false;
        let mut probe = self.model.evidence().probe().clone();
        if probe.facts.blocked == Blocked::Reading {
            probe.facts.blocked = Blocked::Elsewhere;
            self.observe(Observation::Note(Note::Probe(probe)));
            self.probing.schedule.stimulate(self.now());
        }
    }

    /// Looks at the kernel now, and brings the status up to date. This blocks.
    pub fn probe(&mut self) {
        if self.model.summary().ended().is_some() || self.is_adopting() {
            return;
        }
        let facts = self.pty.facts();
        let is_waiting = facts.blocked != Blocked::Elsewhere;
        let may_be_new_shell =
            is_waiting && facts.leader_in_foreground && is_shell(&facts.foreground);
        if may_be_new_shell && self.shell_was_replaced() {
            self.observe(Observation::Note(Note::Shell { key: None }));
        }
        if let Some(probe) = self.model.changed_probe(facts.clone()) {
            self.observe(Observation::Note(Note::Probe(probe)));
        }
        self.follow_departures(&facts);
        if let Some(cwd) = self.pty.cwd().filter(|cwd| Some(cwd) != self.probing.cwd.as_ref()) {
            self.probing.cwd = Some(cwd.clone());
            self.probing.has_moved = true;
            self.observe(Observation::Directory(cwd));
        }
        self.model.advance(self.now());
        self.check_resume();
    }

    /// Whether the running command has been an `exec`, after which no end will be marked.
    fn shell_was_replaced(&self) -> bool {
        let Some(first) = &self.probing.shell_image else { return false };
        self.model.is_integrated()
            && self.model.phase() == Phase::Command
            && self.pty.image().is_some_and(|image| image != *first)
    }
}
