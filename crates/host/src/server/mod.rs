//! The host's process: `run` is elected and accepts connections, `connection` greets each and hands
//! it on, and `control` answers the person's one-shot requests.

mod connection;
mod control;
mod run;
mod shared;

pub use run::run;
