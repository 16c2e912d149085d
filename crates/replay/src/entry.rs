//! What a recording holds. There is no entry for input, so none can be stored.

use std::time::Duration;

use oriel_screen::Size;
use oriel_vt::Terminal;
use serde::{Deserialize, Serialize};

/// One thing that happened in a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entry<'a> {
    /// What the program wrote.
    Output(&'a str),
    /// The screen's new size.
    Resize(Size),
    /// A label for this moment.
    Marker(&'a str),
    /// One line of JSON that other players ignore: a status observation.
    Note(&'a str),
    /// The program's exit code.
    Exit(i32),
    /// A cell's width and height in pixels. It comes before any output that places an image.
    CellPixels((u16, u16)),
}

impl Entry<'_> {
    /// Whether it can change the screen.
    pub fn draws(self) -> bool {
        matches!(self, Self::Output(_) | Self::Resize(_))
    }

    pub(crate) fn apply(self, terminal: &mut Terminal) {
        match self {
            Self::Output(text) => terminal.feed(text),
            Self::Resize(size) => terminal.resize(size),
            Self::CellPixels(pixels) => terminal.set_cell_pixels(pixels),
            Self::Marker(_) | Self::Note(_) | Self::Exit(_) => {}
        }
    }
}

/// How the labels of a session's own markers begin.
pub mod marker {
    /// A command began; its text follows.
    pub const COMMAND: &str = "command: ";
    /// A command ended; its exit code follows.
    pub const EXIT: &str = "exit: ";
    /// The status changed; `STATUS` or `STATUS (KIND)` follows.
    pub const STATUS: &str = "status: ";
}

/// A time as it is stored.
pub(crate) fn micros(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(u64::MAX)
}
