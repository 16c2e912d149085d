//! A session as the host holds it.

use std::sync::{Arc, Mutex};

use oriel_protocol::SessionId;
use oriel_session::{Cursor, Session};

use super::exposure::Exposure;

/// A session with what the host knows about it.
pub(crate) struct Hosted {
    pub id: SessionId,
    pub name: Option<String>,
    pub profile: Option<String>,
    /// The profile's name, if it was an SSH profile when the session started.
    pub ssh_profile: Option<String>,
    pub exposure: Arc<Exposure>,
    pub session: Arc<Session>,
    /// What `oriel ctl` has been told. All its calls count as one reader's.
    pub ctl_cursor: Mutex<Cursor>,
}
