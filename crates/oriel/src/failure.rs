//! How a command ends badly: one message on stderr, and the exit code for its kind.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use oriel_protocol::ErrorCode;

use crate::output;

/// What every subcommand returns.
pub type Outcome = Result<ExitCode, Failure>;

/// A message for the person, and an exit code for scripts.
pub struct Failure {
    message: Option<String>,
    code: u8,
}

impl Failure {
    /// Refused, failed or different: exit code 1.
    pub fn failed(message: impl Display) -> Self {
        Self { message: Some(format!("oriel: {message}")), code: 1 }
    }

    /// Wrong usage or unreadable input: exit code 2.
    pub fn usage(message: impl Display) -> Self {
        Self { code: 2, ..Self::failed(message) }
    }

    /// A failed write to stdout. A reader that has had enough, such as `head`, ends us quietly.
    pub fn writing(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { message: None, code: 0 },
            _ => Self::failed(format!("cannot write the output: {error}")),
        }
    }

    /// Prints the message and gives the exit code.
    pub fn report(self) -> ExitCode {
        if let Some(message) = self.message {
            output::note(message);
        }
        ExitCode::from(self.code)
    }
}

impl From<oriel_playback::Error> for Failure {
    fn from(error: oriel_playback::Error) -> Self {
        match error {
            oriel_playback::Error::Failed(message) => Self::failed(message),
            oriel_playback::Error::Invalid(message) => Self::usage(message),
            oriel_playback::Error::Listing(error) => Self::writing(error),
        }
    }
}

/// The host's refusals read the same here as over MCP, code first.
impl From<oriel_protocol::Error> for Failure {
    fn from(error: oriel_protocol::Error) -> Self {
        Self {
            message: Some(error.to_string()),
            code: if error.code == ErrorCode::InvalidRequest { 2 } else { 1 },
        }
    }
}
