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
//! A client that finds no host starts one, and one that finds an older host has it [`handover`]. [`packet`] documents the bytes on the wire, and
//! `tests/wire/golden.txt` pins them to [`handshake::VERSION`].

mod access;
mod access_limit;
pub mod agent;
pub mod background;
pub mod boot;
pub mod bridge;
mod checkout;
pub mod control;
mod conversation;
mod election;
pub mod endpoint;
mod error;
mod flatpak;
pub mod handover;
pub mod handshake;
mod home;
mod images;
mod inheritance;
pub mod journal;
pub mod layout;
mod link;
mod login;
mod machine;
pub mod packet;
mod platform;
mod release;
mod resources;
mod session;
mod start_host;
pub mod tools;
mod update;
pub mod viewer;

pub use access::{Access, AccessChange, Level};
pub use access_limit::{AccessLimit, StoredAccess};
pub use agent::{AgentClient, Call, Format, Front, Reply};
pub use background::READY;
pub use checkout::{Checkout, Head};
pub use conversation::Conversation;
pub use election::Election;
pub use error::{Error, ErrorCode};
pub use home::{Home, SettingsStamp};
pub use inheritance::Inheritance;
pub use machine::{MachineName, MachineStatus};
#[cfg(unix)]
pub use platform::continue_peer;
pub use release::Release;
pub use session::{Confidence, Owner, SessionId, Status, StatusReport, WaitKind};
pub use update::ScreenUpdate;
