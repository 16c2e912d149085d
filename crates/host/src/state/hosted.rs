//! A session as the host holds it.

use std::sync::Arc;

use oriel_keeper::Claim;
use oriel_protocol::SessionId;
use oriel_session::Session;

use super::exposure::Exposure;
use super::notes::Notes;

/// A session with what the host knows about it.
pub(crate) struct Hosted {
    pub id: SessionId,
    pub name: Option<String>,
    pub profile: Option<String>,
    /// The profile's name, if it was an SSH profile when the session started.
    pub ssh_profile: Option<String>,
    pub exposure: Arc<Exposure>,
    pub session: Arc<Session>,
    pub notes: Arc<Notes>,
    /// Its place in a keeper, unless it is a child of the host.
    pub claim: Option<Arc<Claim>>,
}
