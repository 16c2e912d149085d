//! The background process that owns every session.
//!
//! [`run`] is the whole of it. `server` accepts connections and hands each to `tools` (an agent) or
//! `viewers` (the person). Both work on the `Host`, which holds the sessions, the settings, the
//! event ring and the journal; `gate` alone decides what an agent may reach.
//!
//! A [`Session`] needs no host, which is how `oriel record` uses it. Its own thread reads the PTY
//! and feeds the recorder, the emulator and the [`status::Judge`]. Everything else runs on one async
//! thread, takes the session's lock briefly, and leaves long work to a blocking pool.

mod control;
mod events;
mod files;
mod gate;
mod host;
mod journal;
pub mod launch;
mod server;
pub mod session;
mod settings;
pub mod status;
mod tools;
mod viewers;

pub use server::run;
pub use session::Session;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks plain data. A panic in one connection's task must not take the others with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs long work off the async thread, so that no other client waits for it.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

/// The start of a program's or an agent's text, on one line and at most `max` bytes long.
fn one_line(text: &str, max: usize) -> String {
    let start = &text[..text.floor_char_boundary(max)];
    start.replace(char::is_control, " ") + if start.len() < text.len() { "…" } else { "" }
}
