//! The background process that owns every session.
//!
//! [`run`] is the whole of it. It is built in layers, and each uses only those before it:
//!
//! 1. `state` is what all connections share: the sessions, settings, events, journal and viewers.
//! 2. `gate` alone decides what an agent may reach.
//! 3. `tools` serves an agent's connection, and `viewers` a window's or `oriel attach`'s.
//! 4. `server` is elected, listens, and hands each connection to one of those.
//!
//! A [`Session`] needs no host, which is how `oriel record` uses it. Its own thread reads the PTY
//! and feeds the recorder, the emulator and the [`status::Judge`]. All connections share one async
//! thread, which never waits for a file or a process: the journal and the log each have a thread,
//! and other slow work goes to a pool through `threads::blocking`.

mod gate;
pub mod launch;
mod log;
mod pattern;
mod server;
pub mod session;
mod state;
pub mod status;
mod threads;
mod tools;
mod viewers;

use oriel_screen::text::one_line;
pub use server::run;
pub use session::Session;
use threads::{blocking, lock};
