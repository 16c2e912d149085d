//! What outlasts a link: the tally of its typing, and the path of a forwarded SSH agent.
//!
//! Each login has an agent socket of its own. Sessions are given a symbolic link instead, which
//! leads to that of the newest link, so that it keeps working in shells that outlive their login.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use oriel_link::{AGENT_VARIABLE, Tally};
use oriel_protocol::Home;
use oriel_protocol::handshake::ClientId;
use tokio::sync::oneshot;

use crate::state::Client;
use crate::{blocking, lock};

struct Peer {
    client: ClientId,
    agent_socket: Option<OsString>,
    /// Dropping it ends the link. It is closed once the link has ended.
    alive: oneshot::Sender<()>,
}

#[derive(Default)]
pub(crate) struct Peers {
    /// The newest comes last.
    open: Mutex<Vec<Peer>>,
    tallies: Mutex<HashMap<ClientId, Arc<Mutex<Tally>>>>,
    /// Locked while the symbolic link is changed.
    pointing: tokio::sync::Mutex<()>,
}

impl Peers {
    /// How much typing has come from the host `id`, over all of its links.
    pub(super) fn tally(&self, id: ClientId) -> Arc<Mutex<Tally>> {
        let new = || Arc::new(Mutex::new(Tally { id: fastrand::u64(..), taken: 0 }));
        lock(&self.tallies).entry(id).or_insert_with(new).clone()
    }

    /// Adds a link of the host `id`, and ends any earlier one of it. The receiver resolves when a later
    /// one does the same. `client` is given the lasting path of its agent.
    pub(super) async fn add(
        &self,
        home: &Home,
        id: ClientId,
        client: &mut Client,
    ) -> oneshot::Receiver<()> {
        let (alive, replaced) = oneshot::channel();
        let agent_socket = client.environment.get(AGENT_VARIABLE).map(OsString::from);
        let has_agent = agent_socket.is_some();
        {
            let mut open = lock(&self.open);
            open.retain(|peer| peer.client != id);
            open.push(Peer { client: id, agent_socket, alive });
        }
        if let Some(path) = self.point_at_newest_agent(home).await.filter(|_| has_agent) {
            client.environment.set(AGENT_VARIABLE, path);
        }
        replaced
    }

    /// Gives the symbolic link's path, if there is an agent.
    pub(super) async fn point_at_newest_agent(&self, home: &Home) -> Option<PathBuf> {
        let _turn = self.pointing.lock().await;
        let target = {
            let mut open = lock(&self.open);
            open.retain(|peer| !peer.alive.is_closed());
            open.iter().rev().find_map(|peer| peer.agent_socket.clone())?
        };
        let home = home.clone();
        let pointed = blocking(move || {
            let path = home.ssh_socket("forwarded agent")?;
            point(&path, Path::new(&target)).map(|()| path)
        });
        pointed
            .await
            .inspect_err(|error| tracing::warn!("cannot link to the SSH agent: {error}"))
            .ok()
    }
}

#[cfg(unix)]
fn point(path: &Path, target: &Path) -> std::io::Result<()> {
    // A link that is made from within one of our own sessions has that very path for its agent.
    if path == target {
        return Ok(());
    }
    let new = path.with_extension("new");
    let _ = std::fs::remove_file(&new);
    std::os::unix::fs::symlink(target, &new)?;
    std::fs::rename(new, path)
}

#[cfg(windows)]
fn point(_: &Path, _: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
