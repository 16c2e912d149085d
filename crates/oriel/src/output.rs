//! Printing that does not panic when the reader has gone, as `println!` does.

use std::fmt::Display;
use std::io::{self, Write};

use crate::failure::Failure;

/// Writes a line to stdout.
pub fn line(text: impl Display) -> Result<(), Failure> {
    io::stdout().write_all(format!("{text}\n").as_bytes()).map_err(Failure::writing)
}

/// Writes a line to stderr.
pub fn note(text: impl Display) {
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Writes each warning to stderr, under our name.
pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        note(format!("oriel: {warning}"));
    }
}
