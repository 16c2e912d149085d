//! Why playing or checking went wrong.

use std::fmt::Display;
use std::io;

/// A message for a person, sorted by whose fault it is.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A check failed, or a file could not be written.
    #[error("{0}")]
    Failed(String),
    /// The request or its input makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// The writer that was given for a listing failed.
    #[error("cannot write the output: {0}")]
    Listing(io::Error),
}

impl Error {
    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::Invalid(message.to_string())
    }
}
