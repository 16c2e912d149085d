//! Waiting until a program that has just been started can take input.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_pty::Blocked;
use tokio::time::Instant;

use super::Session;
use super::state::State;
use super::watch::{Check, Watch};
use crate::model::Phase;

/// How long a shell may take to show its first prompt, and another program to come to rest.
const SHELL_START: Duration = Duration::from_secs(10);
const PROGRAM_START: Duration = Duration::from_secs(1);
/// The silence after which a program has started.
const SETTLED: Duration = Duration::from_millis(100);

/// What kind of start to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Startup {
    /// A program or a shell on this machine.
    Local,
    /// A login on another machine, which may be silent for long.
    Remote,
}

impl Session {
    /// Waits until the program can take input, or has had time enough.
    pub async fn started(&self, startup: Startup) {
        let is_remote = startup == Startup::Remote;
        let is_shell = self.is_shell();
        let check = |state: &mut State| {
            let model = &state.model;
            let quiet = match model.status().status {
                Status::Exited => Duration::ZERO,
                _ if model.phase() == Phase::Prompting => SHELL_START,
                Status::Idle | Status::AwaitingInput => Duration::ZERO,
                _ if is_shell || is_remote && model.last_output().is_zero() => SHELL_START,
                _ if is_remote => PROGRAM_START,
                // One that polls the terminal has set it up; one that sleeps may never read it.
                _ if model.evidence().probe().facts.blocked == Blocked::Polling => SETTLED / 4,
                _ => SETTLED,
            };
            let ready_at = model.last_output() + quiet;
            if ready_at <= state.now() { Check::Done(()) } else { Check::Again(Some(ready_at)) }
        };
        let patience = if is_shell || is_remote { SHELL_START } else { PROGRAM_START };
        Watch::new(self).until(Instant::now() + patience, check).await;
    }
}
