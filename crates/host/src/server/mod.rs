//! The host's process: `run` is elected, `accept` takes connections, `connection` greets each and
//! hands it on, and `control` answers the person's one-shot requests. `handover` makes way for another
//! host, and `healing` puts deleted sockets back.

mod accept;
mod connection;
mod control;
mod handover;
mod healing;
mod run;
mod shared;

pub use run::{Start, run};
