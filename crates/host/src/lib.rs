//! The background process that serves every session. Their processes belong to `oriel_keeper`, so
//! that a host can be killed or replaced while they run on.
//!
//! [`run`] is the whole of it. It is built in layers, and each uses only those before it:
//!
//! 1. `state` is what all connections share: the sessions, settings, events, journal and viewers.
//! 2. `gate` alone decides what an agent may reach.
//! 3. `tools` serves an agent's connection, and `viewers` a window's or `oriel attach`'s.
//!    `machines` keeps up the links to other machines.
//! 4. `links` serves the host of another machine, which is both a viewer and a caller.
//! 5. `server` is elected, listens, and hands each connection to one of those.
//!
//! Each session is an [`oriel_session::Session`], with a thread of its own. All connections share one
//! async thread, which never waits for a file or a process: the journal and the log each have a
//! thread, and other slow work goes to a pool through `blocking`.

mod gate;
mod links;
mod lock;
mod log;
mod machines;
mod pattern;
mod server;
mod state;
mod tools;
mod viewers;

use lock::lock;
use oriel_session::blocking;
pub use server::{Start, run};
