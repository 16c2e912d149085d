//! Why a test failed.

use std::{fmt, io};

use oriel_session::StartError;

/// Why a program did not start, or a step failed.
#[derive(thiserror::Error)]
pub enum Error {
    /// The program did not start.
    #[error(transparent)]
    Start(#[from] StartError),
    /// The terminal, a thread or a temporary file failed.
    #[error("cannot start recording: {0}")]
    Setup(#[from] io::Error),
    /// The recording could not be written.
    #[error("cannot write the recording: {0}")]
    Write(io::Error),
    /// A step or an option makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A step failed.
    #[error("{problem}\nThe screen was:\n{}", screen.trim_end())]
    Step {
        /// What went wrong.
        problem: String,
        /// The screen at that moment.
        screen: String,
    },
}

/// The same as `Display`: a test that returns an error prints it this way, and a diff must keep
/// its lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
