//! Checking who reports a command to resume with, and typing one at a new shell's prompt.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use oriel_protocol::Status;
use oriel_screen::Input;
use tokio::time::Instant;

use super::Session;
use super::send::enter;
use super::state::State;
use super::watch::{Check, Watch};
use crate::model::{Readiness, Reporter};
use crate::resume::ResumeCommand;

/// How far a report's time may be from ours. An older one is a recording that is being printed.
const MAX_REPORT_AGE_SECONDS: u64 = 60;
/// How long a shell may take to show its first prompt. Its start-up files may ask the person first.
const PROMPT_PATIENCE: Duration = Duration::from_secs(600);

/// How far to go with a command from before a reboot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resuming {
    /// Type it, and leave Enter to the person.
    Offer,
    /// Run it.
    Run,
}

impl Session {
    /// Takes the command that resumes process `pid`, if that runs in this session.
    pub async fn report_resume(self: &Arc<Self>, pid: u32, command: Option<ResumeCommand>) {
        self.with_blocking(move |state| state.resume_reported(pid, unix_time(), command)).await;
    }

    /// Whether the session's agent has just begun a turn, shows `prompt`, and has not been told to
    /// have a conversation since.
    pub async fn has_just_taken(&self, prompt: &str) -> bool {
        self.with(|state| state.model.has_just_taken(state.now(), prompt)).await
    }

    /// Makes `command` this new session's own, and gives the future that types it for the person at
    /// the shell's first prompt. Nothing is typed unless exactly its words would run.
    pub async fn resume(
        self: &Arc<Self>,
        command: Arc<ResumeCommand>,
        how: Resuming,
    ) -> impl Future<Output = ()> + use<> {
        let shell = self.with(|state| {
            state.model.resume_offered(state.now(), command.clone());
            state.back_up_resume();
            state.model.program().to_owned()
        });
        let line = command.line_for(&shell.await).filter(|_| self.is_shell());
        let session = self.clone();
        async move {
            let Some(line) = line else { return };
            let type_line = |state: &mut State| {
                let Some(can_offer) = state.can_offer() else { return Check::Again(None) };
                if can_offer {
                    state.offer(&command, &line, how);
                }
                Check::Done(())
            };
            Watch::new(&session).until(Instant::now() + PROMPT_PATIENCE, type_line).await;
        }
    }
}

impl State {
    /// Takes the reports that the model has found signed.
    pub fn take_resume_reports(&mut self) {
        while let Some(report) = self.model.take_resume_report() {
            if report.time.abs_diff(unix_time()) <= MAX_REPORT_AGE_SECONDS {
                self.resume_reported(report.pid, report.time, report.command);
            }
        }
    }

    /// Looks for programs that had a command and have ended.
    pub fn check_resume(&mut self) {
        let session = self.pty.pid();
        self.model.check_resume(self.now(), |pid| oriel_pty::lineage(pid).contains(&session));
        self.back_up_resume();
    }

    fn resume_reported(&mut self, pid: u32, time: u64, command: Option<ResumeCommand>) {
        let lineage = oriel_pty::lineage(pid);
        if lineage.contains(&self.pty.pid()) {
            let reporter = Reporter { pid, depth: lineage.len(), time };
            self.model.resume_reported(self.now(), reporter, command);
            self.back_up_resume();
        }
    }

    /// Whether the shell is at its first prompt, with nothing typed; `None` while it may yet be.
    fn can_offer(&mut self) -> Option<bool> {
        let status = self.model.status().status;
        if status == Status::Exited || self.model.latest_command().is_some() {
            return Some(false);
        }
        match self.model.readiness() {
            Readiness::Ready => Some(true),
            Readiness::Draft | Readiness::StrayInput => Some(false),
            // A shell without integration shows its prompt only by waiting.
            Readiness::NoPrompt if status == Status::Idle && !self.model.reports() => {
                Some(self.model.last_typist().is_none())
            }
            _ => None,
        }
    }

    /// If the shell has just ended, there is nobody to tell.
    fn offer(&mut self, command: &Arc<ResumeCommand>, line: &str, how: Resuming) {
        if self.write_for_person(Input::Paste(line.into())).is_err() {
            return;
        }
        // That typing has counted as an answer to the offer.
        self.model.resume_offered(self.now(), command.clone());
        self.back_up_resume();
        if how == Resuming::Run {
            let _ = self.write_for_person(enter());
        }
    }
}

fn unix_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
