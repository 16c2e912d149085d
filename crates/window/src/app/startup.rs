//! What a new window puts off, so that its first prompt shows as soon as it can.
//!
//! The sidebar's text takes milliseconds to draw, so it follows the prompt. And on Wayland no frame comes
//! before the prompt, since the next would then have to wait for the display's refresh.

use std::time::{Duration, Instant};

/// How long a program may take over its first output before the window stops waiting for that.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// How far a window's start has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Startup {
    /// No pane has any output, and this is when to go on without.
    Waiting(Instant),
    /// The next frame is the one that has been waited for.
    FirstOutput,
    Over,
}

impl Startup {
    pub fn begin(now: Instant) -> Self {
        Self::Waiting(now + LONGEST_WAIT)
    }

    /// When the wait ends by itself, if it is still on.
    pub fn deadline(self) -> Option<Instant> {
        match self {
            Self::Waiting(deadline) => Some(deadline),
            Self::FirstOutput | Self::Over => None,
        }
    }
}
