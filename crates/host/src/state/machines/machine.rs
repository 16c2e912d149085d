//! One machine that the person has connected.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use oriel_link::Ssh;
use oriel_link::message::View;
use oriel_protocol::handshake::ClientId;
use oriel_protocol::{MachineName, MachineStatus};
use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::link_state::{LinkState, Route};
use super::remote_session::RemoteSession;
use crate::lock;

pub(crate) struct Machine {
    pub name: MachineName,
    /// Who this host is to the remote one. All calls of `oriel ctl` read there under this id too.
    pub client: ClientId,
    pub route: Arc<Route>,
    pub ssh: Mutex<Ssh>,
    /// The remote host's cursor after the last event that has come.
    pub events_after: Mutex<Option<u64>>,
    /// What the remote host has been told is on screen.
    pub view: Mutex<View>,
    /// Told when a session on screen may lack some of its history.
    pub history_wanted: Notify,
    /// The task that keeps its link up.
    task: Mutex<Option<AbortHandle>>,
    sessions: Mutex<BTreeMap<u64, Arc<RemoteSession>>>,
}

impl Machine {
    pub fn new(name: MachineName, client: ClientId, ssh: Ssh) -> Self {
        Self {
            name,
            client,
            route: Arc::new(Route::new(name)),
            ssh: Mutex::new(ssh),
            events_after: Mutex::default(),
            view: Mutex::default(),
            history_wanted: Notify::new(),
            task: Mutex::default(),
            sessions: Mutex::default(),
        }
    }

    /// Ends the task that keeps its link up, and notes the one that takes its place.
    pub fn replace_task(&self, task: Option<AbortHandle>) {
        if let Some(old) = std::mem::replace(&mut *lock(&self.task), task) {
            old.abort();
        }
    }

    pub fn session(&self, number: u64) -> Option<Arc<RemoteSession>> {
        lock(&self.sessions).get(&number).cloned()
    }

    pub fn sessions(&self) -> Vec<Arc<RemoteSession>> {
        lock(&self.sessions).values().cloned().collect()
    }

    pub fn session_count(&self) -> usize {
        lock(&self.sessions).len()
    }

    pub fn add(&self, session: Arc<RemoteSession>) {
        lock(&self.sessions).insert(session.id.number, session);
    }

    pub fn remove(&self, number: u64) -> Option<Arc<RemoteSession>> {
        lock(&self.sessions).remove(&number)
    }

    pub fn status(&self) -> MachineStatus {
        let version = match &*self.route.state.borrow() {
            LinkState::Up { release, .. } => Some(release.clone()),
            LinkState::Down { .. } => None,
        };
        let sessions = self.sessions().iter().filter(|session| !session.has_exited()).count();
        MachineStatus { name: self.name, version, down: self.route.down(), sessions }
    }
}
