//! The keeper: the process that sessions belong to, so that they outlive any one host.
//!
//! It is each session's parent, and holds its terminal and its [`Memory`] open. It reads neither. The
//! host gets copies of the descriptors, reads the terminal itself, and writes into the memory what
//! the next host will need. So the keeper costs a flood nothing, has nothing to do while the host
//! runs, and has little reason to change: one keeper serves hosts of many releases in turn.
//!
//! If it is killed, the host gives what it held to another, which is then no parent to those sessions.
//!
//! [`run`] is the process, and a [`Keeper`] is the host's connection to one. Windows has no keeper.

mod memory;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use memory::{BackupMemory, Full, Landing, Log, Memory, Place, Store};
use oriel_pty::Pty;
pub use platform::{Claim, Keeper, run};

/// A session that a keeper holds.
pub struct Kept {
    /// Its process and terminal.
    pub pty: Pty,
    /// Its memory, unless the system has refused that.
    pub memory: Option<Memory>,
    /// What the host that started it said of it.
    pub label: String,
    /// The time since it was started.
    pub age: Duration,
    /// Its place in the keeper.
    pub claim: Arc<Claim>,
}

/// A keeper that has just been connected to, and what earlier hosts have left with it.
pub struct Found {
    /// The connection.
    pub keeper: Arc<Keeper>,
    /// Its sessions, oldest first.
    pub sessions: Vec<Kept>,
    /// The last [`Keeper::set_note`].
    pub note: String,
}

/// What a look for keepers has come to.
#[derive(Default)]
pub struct Search {
    /// The keepers that run.
    pub found: Vec<Found>,
    /// One has ended without being told to, and has left its socket behind in this boot.
    pub met_killed: bool,
}

/// Why a keeper started nothing.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The program could not be run. The text says why, and what to do.
    #[error("{0}")]
    Refused(String),
    /// The keeper has gone.
    #[error("the process that keeps the sessions has ended ({0}). Try again")]
    Gone(std::io::Error),
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
