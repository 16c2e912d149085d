//! A model on a real pseudoterminal.
//!
//! The session's thread (`pump`) reads the terminal and feeds the model, which lies in the `state`
//! behind one private lock. Each other module adds the methods for one thing that a caller can do.
//! They hold the lock for microseconds, and leave whatever can block to a pool of threads.

mod adopting;
mod agent_answer;
mod agent_turn;
mod backup;
mod bystanders;
mod closing;
mod command_line;
mod departures;
mod image_files;
mod image_memory;
#[cfg(unix)]
mod image_offers;
mod mirroring;
mod mouse;
mod origin;
mod plumbing;
mod probing;
mod pump;
mod readers;
mod refusal;
mod replies;
mod resume;
mod run;
mod schedule;
mod send;
mod settling;
mod starting;
mod state;
mod tall_screen;
mod waiting;
mod watch;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use agent_answer::{AgentTurn, Answer};
pub use backup::Loss;
pub use mirroring::Dump;
pub use mouse::mouse_gesture;
use oriel_protocol::tools::Ended;
use oriel_pty::{Pty, SpawnError};
use oriel_replay::Entry;
use oriel_screen::{Size, Snapshot};
pub use origin::{Origin, Process};
pub use readers::Screen;
pub use resume::Resuming;
pub use run::CommandResult;
pub use send::{Sent, exited, key_stroke};
pub use starting::Startup;
use tokio::sync::{Mutex, watch as channel};
pub use waiting::Waited;

use self::state::State;
use crate::launch::{RemoteLogin, Shell};
use crate::model::{Event, ModelOptions, Observation, Summary};
use crate::text::Sieve;

/// How long a caller waits for a process that has been killed. One that is stuck in the kernel
/// cannot end.
const LONGEST_DYING: Duration = Duration::from_secs(3);

/// Takes each entry of a session's recording as it happens.
pub type Tap = Box<dyn FnMut(Duration, Entry) + Send>;
/// Takes a session's events. It is called with the session locked, so it must be quick.
pub type Listener = Box<dyn FnMut(Duration, Event) + Send>;

/// How a session is run.
pub struct Options {
    /// The model's options. The session fills in the machine's name and the owner.
    pub model: ModelOptions,
    /// Whether to answer the program's queries. Not if its output also reaches another terminal.
    pub answer_queries: bool,
    /// The login that the program is to make on another machine.
    pub remote_login: Option<RemoteLogin>,
    /// Who gets the recording's entries.
    pub tap: Option<Tap>,
    /// Who gets the events.
    pub listener: Option<Listener>,
    /// Output of our own, to show above the program's.
    pub preamble: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            model: ModelOptions::default(),
            answer_queries: true,
            remote_login: None,
            tap: None,
            listener: None,
            preamble: String::new(),
        }
    }
}

/// Why a session did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The program could not be run.
    #[error(transparent)]
    Spawn(#[from] SpawnError),
    /// Its shell integration could not be set up.
    #[error("cannot write the shell integration: {0}")]
    Integration(#[from] std::io::Error),
}

/// A running or exited session.
pub struct Session {
    pty: Arc<Pty>,
    began: Instant,
    shell: Option<Shell>,
    loss: Option<Loss>,
    state: Mutex<State>,
    /// Held while one agent's input is written, so that it is never mixed with another's. It is
    /// taken before `state`.
    agent_input: Mutex<()>,
    /// It is taken before `state` too.
    sieve: Arc<Mutex<Sieve>>,
    summary: channel::Receiver<Summary>,
    changes: channel::Receiver<()>,
}

impl Session {
    /// Runs quick work on the state.
    async fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock().await;
        let value = work(&mut state);
        state.publish();
        value
    }

    /// Runs work on the state that can take long, on another thread.
    async fn with_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut State) -> T + Send + 'static,
    ) -> T {
        let session = self.clone();
        blocking(move || {
            let mut state = session.state.blocking_lock();
            let value = work(&mut state);
            state.publish();
            value
        })
        .await
    }

    /// The latest summary. This never waits for the session.
    pub fn summary(&self) -> Summary {
        self.summary.borrow().clone()
    }

    /// The time since the session began, which is the time of its recording.
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// The child and its terminal.
    pub fn pty(&self) -> &Arc<Pty> {
        &self.pty
    }

    /// Whether the session's own process was started as an interactive shell.
    pub fn is_shell(&self) -> bool {
        self.shell.is_some()
    }

    /// Whether that shell was given our integration.
    pub fn has_integration(&self) -> bool {
        self.shell.as_ref().is_some_and(|shell| shell.key.is_some())
    }

    /// A receiver that is told whenever the screen or the status may have changed.
    pub fn changes(&self) -> channel::Receiver<()> {
        self.changes.clone()
    }

    /// Resizes the terminal.
    pub async fn resize(self: &Arc<Self>, size: Size) {
        if self.summary.borrow().size == size {
            return;
        }
        self.with_blocking(move |state| {
            if state.model.terminal().size() != size {
                state.observe(Observation::Resize(size));
            }
        })
        .await;
    }

    /// Changes the emulator's options.
    pub async fn configure(&self, change: impl FnOnce(&mut oriel_vt::Options)) {
        self.with(|state| {
            let before = state.model.terminal().options().clone();
            state.model.configure(change);
            if *state.model.terminal().options() != before {
                state.back_up(state.appearance_step());
            }
        })
        .await;
    }

    /// Sets how long a running job may be silent before it counts as stalled.
    pub async fn set_stall(&self, stall: Duration) {
        self.with(|state| state.model.set_stall(stall)).await;
        self.pty.wake();
    }

    /// Forgets the history, the commands' output and the recording.
    pub async fn clear_history(self: &Arc<Self>) {
        self.with_blocking(|state| {
            state.model.clear_history(state.now());
            state.restart_backup();
        })
        .await;
    }

    /// About how much memory its history and its recording take.
    pub async fn memory_bytes(&self) -> usize {
        self.with(|state| state.model.memory_bytes()).await
    }

    /// Adds a marker to the recording.
    pub async fn add_marker(&self, label: &str) {
        self.with(|state| state.observe(Observation::Marker(label))).await;
    }

    /// Calls `read` with the time, the screen and the terminal that the tap's entries so far lead
    /// to, before the tap is given another. It must be quick.
    pub async fn between_entries(
        &self,
        read: impl FnOnce(Duration, &Snapshot, &oriel_vt::Terminal),
    ) {
        self.with(|state| {
            state.model.publish_update();
            read(state.now(), &state.model.snapshot(), state.model.terminal());
        })
        .await;
    }

    /// Gives the tap no more entries. Returns the screen that those it was given lead to.
    pub async fn close_tap(&self) -> Arc<Snapshot> {
        self.with(|state| {
            state.tap = None;
            state.model.publish_update();
            state.model.snapshot()
        })
        .await
    }

    /// Waits until the process has ended and its last output has been read.
    pub async fn ended(&self) -> Ended {
        let mut summary = self.summary.clone();
        let ended = summary.wait_for(|summary| summary.ended().is_some()).await;
        ended.ok().and_then(|summary| summary.ended()).unwrap_or_default()
    }

    /// Ends the process and every job in its terminal.
    pub async fn terminate(&self) -> Ended {
        let pty = self.pty.clone();
        blocking(move || pty.terminate()).await;
        tokio::time::timeout(LONGEST_DYING, self.ended()).await.unwrap_or_default()
    }
}

/// Runs slow work off the async thread, so that no other caller waits for it. Once begun, the work
/// runs to its end even if the future is dropped.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}
