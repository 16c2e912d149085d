//! Reading a session as it is now.

use std::sync::Arc;

use oriel_protocol::{Status, StatusReport};
use oriel_replay::Tape;
use oriel_screen::{Palette, Snapshot};
use oriel_vt::Transcript;

use super::Session;
use super::backup::Step;
use super::state::State;
use crate::model::{Command, CommandId, EndCause, Typist};

/// The screen at one instant.
pub struct Screen {
    /// Its revision, which can be passed back to later calls.
    pub revision: u64,
    /// Its cells.
    pub snapshot: Arc<Snapshot>,
    /// The status.
    pub status: StatusReport,
    /// The rows that have changed since the revision that was asked about.
    pub changed_rows: Option<Vec<u16>>,
}

impl State {
    fn withhold_before(&mut self, line: u64) {
        self.back_up(Step::WithheldBefore(line));
        self.model.withhold_before(line);
    }
}

impl Session {
    /// The screen, for an agent. With `since`, it also tells which rows have changed.
    pub async fn screen(&self, since: Option<u64>) -> Screen {
        self.with(|state| Screen {
            revision: state.model.revision(state.now()),
            snapshot: state.model.snapshot(),
            status: state.model.summary().status.clone(),
            changed_rows: since.map(|since| state.model.rows_changed_after(since)),
        })
        .await
    }

    /// The screen's revision, for an agent.
    pub async fn revision(&self) -> u64 {
        self.with(|state| state.model.revision(state.now())).await
    }

    /// The screen's cells.
    pub async fn snapshot(&self) -> Arc<Snapshot> {
        self.with(|state| state.model.snapshot()).await
    }

    /// The screen, and the history and primary screen of the same instant.
    pub async fn snapshot_and_transcript(&self) -> (Arc<Snapshot>, Transcript) {
        self.with(|state| (state.model.snapshot(), state.model.transcript())).await
    }

    /// The history and the primary screen, as far as agents may read them.
    pub async fn transcript_for_agents(&self) -> Transcript {
        self.with(|state| {
            state.model.transcript().without_history_before(state.model.withheld_before())
        })
        .await
    }

    /// Keeps all that has scrolled off the screen so far from agents.
    pub async fn withhold_history(&self) {
        self.with(|state| {
            let first = state.model.transcript().first_on_screen();
            state.withhold_before(first);
        })
        .await;
    }

    /// Undoes [`Session::withhold_history`].
    pub async fn release_history(&self) {
        self.with(|state| state.withhold_before(0)).await;
    }

    /// The line before which agents get no history.
    pub async fn withheld_before(&self) -> u64 {
        self.with(|state| state.model.withheld_before()).await
    }

    /// The recording up to now.
    pub async fn tape(&self) -> Tape {
        self.with(|state| state.model.tape(state.now())).await
    }

    /// The colours that the program is told of.
    pub async fn palette(&self) -> Palette {
        self.with(|state| state.model.terminal().options().palette.clone()).await
    }

    /// The id of the command that was given last.
    pub async fn latest_command(&self) -> Option<CommandId> {
        self.with(|state| state.model.latest_command().map(|command| command.id)).await
    }

    /// The command with this id, if it is still kept.
    pub async fn command(&self, id: CommandId) -> Option<Command> {
        self.with(|state| state.model.command(id).cloned()).await
    }

    /// Who typed last.
    pub async fn last_typist(&self) -> Option<Typist> {
        self.with(|state| state.model.last_typist()).await
    }

    /// Why the process has ended, once it has.
    pub async fn end_cause(&self) -> EndCause {
        self.with(|state| state.model.end_cause(self.is_shell())).await
    }

    /// Asks the kernel now, so that the [`summary`](Session::summary) is up to date.
    pub async fn probe(self: &Arc<Self>) {
        self.with_blocking(|state| {
            state.probe();
            state.reschedule();
        })
        .await;
    }

    /// What would be lost by ending the session: the name of its job, if it has one.
    pub async fn job(self: &Arc<Self>) -> Option<String> {
        let is_shell = self.is_shell();
        self.with_blocking(move |state: &mut State| {
            state.probe();
            let model = &state.model;
            let status = &model.summary().status;
            // A shell that is still starting has marked nothing yet, and has nothing to lose.
            let is_starting = model.latest_command().is_none() && model.last_typist().is_none();
            match status.status {
                Status::Exited => None,
                _ if is_shell && is_starting => None,
                Status::Idle if is_shell && !model.reports() => {
                    // What ran before the first line is a helper of the start-up files, not a job.
                    state.pty.job_since(state.first_line_epoch?)
                }
                _ => Some(status.foreground.clone().unwrap_or_else(|| "a job".into())),
            }
        })
        .await
    }
}
