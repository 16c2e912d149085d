//! The flight recorder: a session's newest entries, in a ring of compressed blocks.
//!
//! Some blocks open with a *keyframe*, a dump of the whole terminal, and the ring always starts at
//! one. So any retained moment can be rebuilt, however much of the session has been dropped.

mod block;
mod clip;
mod export;
mod recorder;
mod tape;

pub use clip::{Bookmark, Clip};
pub use export::Exported;
pub use recorder::Recorder;
pub use tape::Tape;
