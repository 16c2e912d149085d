//! The links from other machines: serving a host at which the person sits, through `oriel host link`.
//!
//! Whoever has logged in here is the person, so a link is a viewer, and its panes and keys go the way
//! of any other's. Its `connection` tells the `news` of every session, `stream`s each one's output,
//! and answers `requests`, among them the calls of that machine's agents.

mod connection;
mod image_sender;
mod news;
mod peers;
mod requests;
mod stream;
mod uploads;

pub(crate) use connection::serve;
pub(crate) use peers::Peers;
