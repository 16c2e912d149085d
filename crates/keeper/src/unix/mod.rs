//! The keeper on Unix: the `process`, the host's `connection` to it, and the `wire` between them.

mod claim;
mod connection;
mod process;
mod sessions;
mod wire;

pub use claim::Claim;
pub use connection::Keeper;
pub use process::run;
