//! Who is at the other end of a connection.

use std::path::PathBuf;

use oriel_protocol::Inheritance;
use oriel_protocol::handshake::ClientId;
use oriel_pty::Pty;
use oriel_session::launch::Environment;

use crate::blocking;

#[derive(Clone)]
pub(crate) struct Client {
    pub id: ClientId,
    pub pid: Option<u32>,
    /// For a caller on another machine, the client that is its link.
    pub link: Option<ClientId>,
    pub cwd: Option<PathBuf>,
    pub environment: Environment,
    pub inheritance: Option<Inheritance>,
}

impl Client {
    /// The ids of its process and of that one's ancestors, each followed by its session leader's.
    pub async fn lineage(&self) -> Vec<u32> {
        let Some(pid) = self.pid else { return Vec::new() };
        blocking(move || oriel_pty::lineage(pid)).await
    }

    /// Whether its process runs in this terminal, whoever has started it.
    pub fn runs_in(&self, pty: &Pty) -> bool {
        self.pid.is_some_and(|pid| pty.contains(pid))
    }
}
