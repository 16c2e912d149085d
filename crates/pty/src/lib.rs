//! A child process on a pseudoterminal, and what the kernel knows about it.
//!
//! [`Pty::spawn`] starts a [`Launch`]. One thread then calls [`Pty::read`] until it returns
//! [`Read::Exited`], while any thread may write, resize, ask for [`Facts`] or terminate.
//!
//! This file holds the types. `unix` and `windows` each provide `Pty` with the same methods, and
//! no platform detail leaves them. On Unix a `Pty` can also adopt the child of another process.
//! `batch` and `process_tree` are what `windows` decides, kept apart so that every system tests them.

#[cfg(any(windows, test))]
mod batch;
mod input;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod platform;
#[cfg(any(windows, test))]
mod process_tree;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

pub use input::MAX_UNWRITTEN;
#[cfg(unix)]
pub use platform::{Ends, Parent, prepare_process, reap, start_child};
pub use platform::{
    Epoch, Pty, host_name, lineage, login_shell, names_in, program, programs_in, signal_name,
};

/// What to start.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The program and its arguments.
    pub argv: Vec<OsString>,
    /// The directory to start in, which must exist.
    pub cwd: PathBuf,
    /// The whole environment. The program is looked up in its `PATH`.
    pub env: Vec<(OsString, OsString)>,
    /// The first size.
    pub size: WindowSize,
}

impl Launch {
    /// The program's name, once the launch is known to be complete.
    fn checked_program(&self) -> Result<&OsString, SpawnError> {
        let program =
            self.argv.first().filter(|program| !program.is_empty()).ok_or(SpawnError::NoProgram)?;
        // Going through "." also proves that it is a directory and that we may enter it.
        let entered = self.cwd.join(".").metadata();
        entered.map_err(|source| SpawnError::Directory { path: self.cwd.clone(), source })?;
        Ok(program)
    }
}

/// A terminal's size as programs see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSize {
    /// Columns.
    pub cols: u16,
    /// Rows.
    pub rows: u16,
    /// One cell's width and height, or zeros when unknown.
    pub cell_pixels: (u16, u16),
}

impl From<WindowSize> for portable_pty::PtySize {
    fn from(WindowSize { cols, rows, cell_pixels: (width, height) }: WindowSize) -> Self {
        Self {
            cols,
            rows,
            pixel_width: cols.saturating_mul(width),
            pixel_height: rows.saturating_mul(height),
        }
    }
}

/// Why nothing was started.
#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// The command was empty.
    #[error("the command is empty; name a program to run")]
    NoProgram,
    /// The directory is missing or closed to us.
    #[error(
        "cannot start in {path:?}: {source}; name a directory that exists and that you may enter"
    )]
    Directory {
        /// The directory.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// No such program.
    #[error(
        "program {0:?} (or its interpreter) was not found; install it or give its full path, and give each \
         argument separately"
    )]
    NotFound(OsString),
    /// The program exists and could not be run.
    #[error("cannot run {program:?}: {source}")]
    Program {
        /// The program.
        program: OsString,
        /// What the system said.
        source: io::Error,
    },
    /// The system has no terminal, descriptor or process to spare.
    #[error(
        "out of pseudoterminals, file descriptors or processes ({0}); close some sessions or raise the system's limit"
    )]
    Exhausted(io::Error),
}

/// What [`Pty::read`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    /// This many bytes of output are in the buffer.
    Data(usize),
    /// The timeout passed, or [`Pty::wake`] was called.
    Idle,
    /// The child has ended and all its output has been read. Every later read says the same.
    Exited(Exit),
}

/// How the child ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exit {
    /// Its exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// The signal that ended it.
    pub signal: Option<i32>,
}

/// Why none of the input was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    /// More than [`MAX_UNWRITTEN`] bytes would be waiting.
    #[error(
        "the program is not reading its input, and at most {MAX_UNWRITTEN} bytes may wait for it"
    )]
    Full,
    /// The child has ended.
    #[error("the program has ended")]
    Closed,
}

/// What the kernel says about the foreground job.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    /// Its name: for a script or a wrapper, that of the program which matters. Empty when unknown.
    pub foreground: String,
    /// The child itself, usually a shell, belongs to the foreground job.
    pub leader_in_foreground: bool,
    /// The terminal hands over whole lines.
    pub canonical: bool,
    /// The terminal echoes input.
    pub echo: bool,
    /// The terminal changes nothing in either direction, as a relay such as `ssh` needs it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub raw: bool,
    /// What the job waits for.
    pub blocked: Blocked,
    /// The process that waits for the terminal has other threads, which may be at work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub threaded: bool,
}

/// A running process, and how it was started.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// Its id.
    pub pid: u32,
    /// Its parent's.
    pub parent: u32,
    /// Its session's. For one that has a [`Pty`] as its terminal, that is [`Pty::pid`].
    pub session: u32,
    /// Its command line.
    pub argv: Vec<String>,
    /// Its directory.
    pub cwd: PathBuf,
}

/// What has been left running behind the foreground job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Background {
    /// Nothing.
    #[default]
    Nothing,
    /// Processes whose parent has ended.
    Orphans,
    /// A job of the foreground shell's own, as `&` starts it.
    Job,
}

/// What a job waits for. Among its processes and threads, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocked {
    /// It is at work, or waits for something other than this terminal.
    Elsewhere,
    /// The system does not say.
    #[default]
    Unknown,
    /// It waits in `select`, `poll` or `epoll` for several things, this terminal among them.
    Polling,
    /// It waits in a `read` of this terminal.
    Reading,
}

/// Locks a mutex. Ours guard plain data that is whole at every step, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
