//! The agent endpoint: each call is parsed, put to the gate, carried out and journaled here.
//!
//! Each tool is one async function of a [`Context`] and its arguments. It returns its result both as
//! data and as text for a model, and the caller's format picks one.

mod acted;
mod cancellable;
mod capture;
mod command;
mod connection;
mod context;
mod decoration;
mod dispatch;
mod events;
mod excerpt;
mod filter;
mod forward;
mod input;
mod journaling;
mod lifecycle;
mod linked;
mod linked_call;
mod new_output;
mod prompt;
mod reach;
mod read;
mod remote;
mod scrollback;
mod spawn;
mod text;
mod wait;

pub(crate) use connection::serve;
use context::{Context, Outcome};
pub(crate) use linked::Told;
pub(crate) use linked_call::call_for_link;
