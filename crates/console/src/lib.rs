//! What runs inside another terminal, which this crate calls the *outer* one.
//!
//! - [`attach`] shows one of the host's sessions there.
//! - [`step`] plays a recording there, back and forth.
//! - [`record`] runs a program and writes its recording, with or without an outer terminal.
//!
//! The first two take the whole screen through a `FullScreen`, which draws snapshots and puts the
//! outer terminal back as it was. [`tty`] is the only code that depends on the platform.

pub mod attach;
mod full_screen;
mod outer_modes;
mod paint;
pub mod record;
pub mod step;
pub mod tty;

use std::time::Duration;

/// Parses a positive number of seconds, such as `2` or `0.5`.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    match text.trim().parse() {
        Ok(seconds) if seconds > 0.0 && seconds <= A_YEAR => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!("{text:?} is not a time; give seconds, like 2 or 0.5")),
    }
}
