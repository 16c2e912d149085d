//! The keeper on Unix: the `process`, the host's `connection` to it, and the `wire` between them.

mod connection;
mod process;
mod sessions;
mod wire;

pub use connection::{Claim, Keeper};
pub use process::run;
