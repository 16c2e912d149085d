//! What all connections share.
//!
//! The [`Host`] holds it all: the `sessions`, the `settings`, the `events`, the `journal`, and the
//! `viewers` with their `windows`. Nothing here knows of tools or of a connection's messages.
//!
//! Locks on plain data are never held across an `await` or a file operation. Where several are
//! held, the order is: a session's, then the `Viewers`', then one `Viewer`'s.

mod any_session;
pub(crate) mod attention;
mod checkouts;
mod client;
pub(crate) mod conversations;
pub(crate) mod custody;
mod events;
mod exposure;
mod finding;
mod git_files;
mod host;
mod hosted;
mod journal;
mod journal_file;
mod keepers;
mod layout_file;
pub(crate) mod layouts;
pub(crate) mod listing;
mod lost_pane;
pub(crate) mod machine_file;
mod machines;
pub(crate) mod memory;
mod notes;
mod notices;
mod outbox;
pub(crate) mod outputs;
mod pages;
pub(crate) mod pane_text;
mod parted_tabs;
mod remote_changes;
#[cfg(all(test, unix))]
mod saved_form;
mod session_ids;
mod session_life;
mod sessions;
mod settings;
mod settings_changes;
mod spawn;
mod store_failure;
pub(crate) mod succession;
mod unseen;
mod viewer;
mod viewer_calls;
mod viewers;
mod windowless;
mod windows;

pub(crate) use any_session::AnySession;
pub(crate) use client::Client;
pub(crate) use exposure::Visibility;
pub(crate) use host::Host;
pub(crate) use hosted::Hosted;
pub(crate) use journal_file::JournaledCommand;
pub(crate) use keepers::Keepers;
pub(crate) use lost_pane::LostPane;
pub(crate) use machines::{
    LinkState, Machine, RemoteSession, Retry, Transfer, not_connected, unknown_status,
};
pub(crate) use notes::Reader;
pub(crate) use pages::{CopyMode, Pages};
pub(crate) use sessions::name_is_taken;
pub(crate) use settings::Current;
pub(crate) use spawn::{Restored, Spawn, spawn};
pub(crate) use viewer::Viewer;
