//! Finding a session, on whichever machine it runs.

use oriel_protocol::SessionId;

use super::any_session::AnySession;
use super::host::Host;

impl Host {
    /// The sessions of this machine, and then those of the others.
    pub fn all_sessions(&self) -> Vec<AnySession> {
        let local = self.sessions().into_iter().map(AnySession::Local);
        local.chain(self.machines.sessions().into_iter().map(AnySession::Remote)).collect()
    }

    pub fn any_session(&self, id: SessionId) -> Option<AnySession> {
        match id.machine {
            None => self.session(id).map(AnySession::Local),
            Some(_) => self.machines.session(id).map(AnySession::Remote),
        }
    }

    /// The session with this id, or the newest with this name. One that runs comes first.
    pub fn find(&self, name: &str) -> Option<AnySession> {
        if let Ok(id) = name.parse() {
            return self.any_session(id);
        }
        let local = self.sessions.named(name);
        let is_running = local.as_ref().is_some_and(|hosted| self.is_live(hosted.id));
        let remote = self.machines.named(name).filter(|_| !is_running);
        match remote {
            Some(remote) if local.is_none() || !remote.has_exited() => {
                Some(AnySession::Remote(remote))
            }
            _ => local.map(AnySession::Local),
        }
    }
}
