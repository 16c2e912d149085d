//! One program in one terminal.
//!
//! The session's thread (`pump`) reads the PTY and updates the [`State`]. Others take the state's
//! lock to read the screen or to type (`input`), and use a [`Watch`] to wait for what comes next.

mod assess;
mod commands;
mod echo;
mod fresh;
mod input;
mod pump;
mod revisions;
mod schedule;
mod state;
mod typing;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use commands::{Command, Commands, code_text};
pub use fresh::Since;
pub(crate) use fresh::Text;
pub use input::Typist;
pub(crate) use input::{exited, is_typing};
use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::NoticeKind;
use oriel_protocol::{Status, StatusReport};
use oriel_pty::{Launch, Pty, SpawnError};
use oriel_replay::Entry;
use oriel_screen::{Progress, Size};
pub use state::State;
use tokio::sync::{Mutex, MutexGuard};
pub use watch::{Look, Watch};

use crate::launch::Shell;

/// Takes each entry of a session's recording as it happens.
pub type Tap = Box<dyn FnMut(Duration, Entry) + Send>;
/// Takes a session's news. It is called with the session locked, so it must be quick.
pub type Listener = Box<dyn FnMut(Duration, News) + Send>;

/// How a session is run.
pub struct Options {
    /// The emulator's options.
    pub terminal: oriel_vt::Options,
    /// The flight recorder's bound.
    pub recorder_bytes: usize,
    /// How long a running job may be silent before it counts as stalled.
    pub stall: Duration,
    /// Whether the program is an interactive shell.
    pub shell: Option<Shell>,
    /// Whether to answer the program's queries. Not if its output also reaches another terminal.
    pub answer_queries: bool,
    /// Who gets the recording's entries.
    pub tap: Option<Tap>,
    /// Who gets the news.
    pub listener: Option<Listener>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            terminal: oriel_vt::Options::default(),
            recorder_bytes: 0,
            stall: Duration::from_secs(30),
            shell: None,
            answer_queries: true,
            tap: None,
            listener: None,
        }
    }
}

/// What a session tells its owner.
#[derive(Debug)]
pub enum News {
    /// Something for the event ring.
    Event(EventKind),
    /// Something that the person may want to hear of, with a title and a body.
    Notice(NoticeKind, String, String),
    /// The [`Summary`] has changed.
    Summary,
    /// The session's process has changed its directory.
    Moved,
    /// The program set the clipboard, or the primary selection if true.
    SetClipboard(bool, String),
    /// The program asks for one of them.
    ReadClipboard(bool),
}

/// What lists show of a session. It can be read without waiting for the session.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The status.
    pub status: StatusReport,
    /// Whether that is the program's own report.
    pub reported: bool,
    /// The program's title.
    pub title: String,
    /// The current directory.
    pub cwd: PathBuf,
    /// The size.
    pub size: Size,
    /// The progress that the program reports.
    pub progress: Option<Progress>,
}

impl Summary {
    /// How the process ended, if it has.
    pub fn ended(&self) -> Option<Ended> {
        let StatusReport { status, exit_code, signal, .. } = self.status;
        (status == Status::Exited).then_some(Ended { exit_code, signal })
    }
}

/// A running or exited session.
pub struct Session {
    pty: Arc<Pty>,
    began: Instant,
    state: Mutex<State>,
    /// Held while one caller's input is written, so that it is never mixed with another's.
    typing: Mutex<()>,
    summary: tokio::sync::watch::Receiver<Summary>,
    changes: tokio::sync::watch::Receiver<()>,
}

impl Session {
    /// Starts the program, and the thread that reads it until it ends.
    pub fn spawn(launch: &Launch, options: Options) -> Result<Arc<Self>, SpawnError> {
        let pty = Arc::new(Pty::spawn(launch)?);
        let state = State::new(pty.clone(), launch, options);
        let session = Arc::new(Self {
            pty,
            began: state.began,
            summary: state.summary.subscribe(),
            changes: state.changes.subscribe(),
            state: Mutex::new(state),
            typing: Mutex::default(),
        });
        let pumped = session.clone();
        let thread = std::thread::Builder::new().name("session".into());
        thread.spawn(move || pump::run(&pumped)).map_err(SpawnError::Exhausted)?;
        Ok(session)
    }

    /// The state. Hold it briefly: the program's output waits meanwhile.
    pub async fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().await
    }

    /// The latest summary.
    pub fn summary(&self) -> Summary {
        self.summary.borrow().clone()
    }

    /// The time since the session began, which is the time of its recording.
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// The child and its terminal.
    pub fn pty(&self) -> &Pty {
        &self.pty
    }

    /// A receiver that is told whenever the screen or the status may have changed.
    pub(crate) fn changes(&self) -> tokio::sync::watch::Receiver<()> {
        self.changes.clone()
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
        crate::blocking(move || pty.terminate()).await;
        // A process that is stuck in the kernel cannot be killed, and must not hold up the caller.
        tokio::time::timeout(Duration::from_secs(3), self.ended()).await.unwrap_or_default()
    }
}
