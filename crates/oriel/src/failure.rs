//! How a command ends badly: one message on stderr, and the exit code for its kind.

use std::fmt::Display;
use std::process::ExitCode;

/// What every subcommand returns.
pub type Outcome = Result<ExitCode, Failure>;

/// A message for the person, and an exit code for scripts.
pub struct Failure {
    message: String,
    code: u8,
}

impl Failure {
    /// Refused, failed or different: exit code 1.
    pub fn failed(message: impl Display) -> Self {
        Self { message: message.to_string(), code: 1 }
    }

    /// Wrong usage or unreadable input: exit code 2.
    pub fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), code: 2 }
    }

    /// Prints the message and gives the exit code.
    pub fn report(self) -> ExitCode {
        eprintln!("oriel: {}", self.message);
        ExitCode::from(self.code)
    }
}
