//! Recordings: asciicast files, the flight recorder and the player.
//!
//! A session is a series of timed [`Entry`]s, and its screen is a function of them. A [`Decoder`]
//! turns the program's bytes into text once, so that what is recorded is what was emulated.
//!
//! - A [`Reader`] and a [`Writer`] stream entries from and to asciicast files.
//! - A [`Player`] turns entries into screens.
//! - A [`Recorder`] keeps a live session's newest entries in bounded memory. Its [`Tape`] gives the
//!   screen at any retained time, and exports any retained range as a file. A [`Clip`] holds the
//!   entries between two of its [`Bookmark`]s.
//!
//! Every time is a [`Duration`](std::time::Duration) since the start, kept to the microsecond.

mod cast;
mod decoder;
mod entry;
mod flight;
mod player;
mod update_timer;

pub use cast::{Header, ReadError, Reader, Rules, Writer};
pub use decoder::Decoder;
pub use entry::{Entry, marker};
pub use flight::{Bookmark, Clip, Exported, Recorder, Tape};
pub use player::Player;
pub use update_timer::{UPDATE_DEADLINE, UpdateTimer};
