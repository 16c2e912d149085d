//! A session as the host holds it.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use oriel_keeper::Claim;
use oriel_protocol::{Level, MachineName, SessionId};
use oriel_session::Session;

use super::exposure::Exposure;
use super::notes::Notes;

/// A session with what the host knows about it.
#[derive(Clone)]
pub(crate) struct Hosted {
    pub id: SessionId,
    /// A random number, which tells it from a session with the same id under another state directory.
    pub nonce: u64,
    pub name: Option<String>,
    pub profile: Option<String>,
    /// The profile's name, if it was an SSH profile when the session started.
    pub ssh_profile: Option<String>,
    /// Where its notifications go until a window has opened: the desktop of the client that asked for it.
    pub desktop: Vec<(OsString, OsString)>,
    pub exposure: Arc<Exposure>,
    pub session: Arc<Session>,
    pub notes: Arc<Notes>,
    /// Its place in a keeper, unless it is a child of the host.
    pub claim: Option<Arc<Claim>>,
}

impl Hosted {
    /// The same session for a host that calls this machine `machine`. That host decides who may reach it.
    pub fn seen_from(&self, machine: MachineName) -> Arc<Self> {
        let id = SessionId { machine: Some(machine), ..self.id };
        let exposure = Exposure::new(self.exposure.owner);
        exposure.follow_access(Level::All, Duration::ZERO);
        Arc::new(Self { id, exposure: Arc::new(exposure), ..self.clone() })
    }

    /// Its id in this host, also if it is [`Hosted::seen_from`] another.
    pub fn local_id(&self) -> SessionId {
        SessionId::local(self.id.number)
    }
}
