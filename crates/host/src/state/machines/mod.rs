//! The machines that the person has connected, and their sessions as this host knows them.
//!
//! These sessions are in no table with the host's own, so nothing that a remote host says can reach
//! a local session. Where both kinds are served alike, an `AnySession` stands for either.

mod keyboard;
mod link_state;
mod machine;
mod remote_session;
mod table;
mod uploads;

pub(crate) use link_state::{LinkState, Retry, not_connected};
pub(crate) use machine::Machine;
pub(crate) use remote_session::{RemoteSession, unknown_status};
pub(crate) use table::Machines;
pub(crate) use uploads::Transfer;
