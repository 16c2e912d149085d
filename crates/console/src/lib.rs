//! What runs inside another terminal, which this crate calls the *outer* one.
//!
//! - [`attach`] shows one of the host's sessions there.
//! - [`step`] plays a recording there, back and forth.
//! - [`record`] gives a recorded program its input, with or without an outer terminal.
//! - `apart` runs a program there whose background processes outlive it.
//!
//! The first two take the whole screen through a `FullScreen`, which draws snapshots and puts the
//! outer terminal back as it was. [`tty`] is the only code that depends on the platform.

#[cfg(unix)]
pub mod apart;
pub mod attach;
mod full_screen;
mod images;
mod outer_modes;
mod paint;
pub mod record;
pub mod step;
pub mod tty;
