//! A session as the host holds it.

use std::sync::Arc;

use oriel_protocol::SessionId;

use super::exposure::Exposure;
use crate::Session;

/// A session with what the host knows about it.
pub(crate) struct Hosted {
    pub id: SessionId,
    pub name: Option<String>,
    pub profile: Option<String>,
    /// The profile's name, if it was an SSH profile when the session started.
    pub ssh_profile: Option<String>,
    /// Whether its process is an interactive shell, and whether that was given our integration.
    pub shell: Option<crate::launch::Shell>,
    pub exposure: Arc<Exposure>,
    pub session: Arc<Session>,
}
