//! The links to other machines, from the side where the person sits.
//!
//! Each connected machine has one task, which `keep_linked` runs. For each `attempt` it starts `ssh`,
//! and then `receive`s the remote host's messages, fetches the `history` that panes lack, and has a
//! `watchdog` notice silence.

mod attempt;
mod connecting;
mod history;
mod keep_linked;
mod receive;
mod untrusted;
mod watchdog;

pub(crate) use connecting::{connect, disconnect, reconnect_all};
