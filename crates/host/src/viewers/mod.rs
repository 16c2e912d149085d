//! The viewer endpoint: windows and `oriel attach`.
//!
//! A `connection` has two halves. One reads the viewer's `requests`, does at once what is quick, and
//! gives the rest to a `queue`, in which only related jobs wait for each other. The other half sends
//! `frames` and whatever has gathered in the outbox. A viewer that stops reading holds up nobody
//! else: the outbox is bounded, and frames are made when they can be sent.

mod close;
mod connection;
mod copy_mode;
mod find;
mod frames;
mod open;
mod pager;
mod queue;
mod remote;
mod requests;
mod restart;
mod reveal;
mod select;
mod send;
mod start;
mod upload;

pub(crate) use connection::{Registration, serve};
pub(crate) use pager::{remove_files, remove_old_files};
pub(crate) use remote::start_on;
pub(crate) use requests::Requests;
pub(crate) use restart::restart_windowless;
pub(crate) use start::directory_of;
