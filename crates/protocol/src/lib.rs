//! How clients and the host talk.
//!
//! A [`Home`] says where one instance keeps its settings, state and sockets. The host listens there
//! on two endpoints, and every connection opens with the [`handshake`]:
//!
//! - The *agent* endpoint serves [`tools`]. An [`AgentClient`] sends many [`Call`]s over one
//!   connection, and each gets a [`Reply`] or an [`Error`]. It exists only while `observe` is on.
//! - The *viewer* endpoint serves the person. Windows and `oriel attach` exchange [`viewer`]
//!   messages over it, and [`control`] sets access or stops the host.
//!
//! A client that finds no host starts one. [`packet`] documents the bytes on the wire, and
//! `tests/wire/golden.txt` pins them to [`handshake::VERSION`].

mod access;
mod access_limit;
pub mod agent;
pub mod control;
mod conversation;
pub mod endpoint;
mod error;
mod flatpak;
pub mod handshake;
mod home;
pub mod journal;
pub mod layout;
pub mod packet;
mod platform;
mod resources;
mod session;
mod start_host;
pub mod tools;
mod update;
pub mod viewer;

pub use access::{Access, AccessChange, Level};
pub use access_limit::{AccessLimit, StoredAccess};
pub use agent::{AgentClient, Call, Format, Front, Reply};
pub use conversation::Conversation;
pub use error::{Error, ErrorCode};
pub use home::{Home, SettingsStamp};
pub use session::{Confidence, Owner, SessionId, Status, StatusReport, WaitKind};
pub use start_host::READY;
pub use update::ScreenUpdate;
