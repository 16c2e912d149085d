//! The link between the hosts of two machines.
//!
//! The *local* host, where the person sits, runs [`Ssh`]. On the *remote* machine that starts
//! `oriel host link`, which joins the stream to the host there. Both sides send a [`greeting`], and
//! then [`message`]s in [`packet`]s.
//!
//! - The local host asks through a [`Link`], and keeps a [`Mirror`] of each remote session's terminal.
//!   Its uploads go through a [`FileSender`].
//! - The remote host sends through an [`Outlet`], which never lets much wait in the network.
//!
//! Hosts of different releases meet here, so `tests/wire/golden.txt` pins every message.

mod backlog;
mod deflate;
mod file_sender;
pub mod greeting;
mod link;
pub mod message;
mod mirror;
mod outlet;
mod pace;
pub mod packet;
mod ssh;
mod typing;

pub use deflate::{deflate, inflate};
pub use file_sender::{FileSender, NotSent};
pub use link::{Answer, Asked, Link, Progress};
pub use mirror::{Arrived, Mirror};
pub use outlet::{Outlet, Turn};
pub use ssh::{AGENT_VARIABLE, INSTALL_PATH, Ssh, is_missing};
pub use typing::{MaybeLost, Tally, Unconfirmed};

use std::sync::{Mutex, MutexGuard, PoisonError};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
