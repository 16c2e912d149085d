//! asciicast files: versions 1, 2 and 3 are read, and version 3 is written.
//!
//! Our additions are comment lines, which version 3 tells readers to skip.

mod event;
mod header;
mod reader;
mod source;
mod window_names;
mod writer;

pub use header::{Header, Rules};
pub use reader::Reader;
pub use writer::Writer;

/// Starts `# oriel-note INTERVAL JSON`. The interval counts from the event before it and, unlike
/// an event's, does not move the clock: readers that skip the line keep the same time.
const NOTE: &str = "# oriel-note ";
/// Starts `# oriel-cell WIDTHxHEIGHT`, a cell's size in pixels from here on.
const CELL: &str = "# oriel-cell ";
/// Starts `# oriel-hash HASH`, the hash of the final screen.
const HASH: &str = "# oriel-hash ";

/// Why a recording cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// It does not begin as a recording does.
    #[error("not an asciicast recording: {0}")]
    NotACast(&'static str),
    /// It is a recording, with a fault.
    #[error("line {line}: {problem}")]
    Damaged {
        /// The faulty line, from 1.
        line: u64,
        /// What is wrong there.
        problem: String,
    },
}
