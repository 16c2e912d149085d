//! The table of machines.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use oriel_protocol::{MachineName, SessionId};
use tokio::sync::Notify;

use super::machine::Machine;
use super::remote_session::RemoteSession;
use crate::lock;

#[derive(Default)]
pub(crate) struct Machines {
    table: Mutex<BTreeMap<MachineName, Arc<Machine>>>,
    /// For each, the session whose pane had the person's focus last. This outlasts a disconnection.
    last_focused: Mutex<BTreeMap<MachineName, SessionId>>,
    /// Told when what is stored of them may be out of date.
    pub unsaved: Notify,
    /// Locked while that is written.
    pub file: Arc<tokio::sync::Mutex<()>>,
}

impl Machines {
    pub fn all(&self) -> Vec<Arc<Machine>> {
        lock(&self.table).values().cloned().collect()
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.table).is_empty()
    }

    pub fn get(&self, name: MachineName) -> Option<Arc<Machine>> {
        lock(&self.table).get(&name).cloned()
    }

    pub fn add(&self, machine: Arc<Machine>) {
        lock(&self.table).insert(machine.name, machine);
        self.unsaved.notify_one();
    }

    pub fn remove(&self, name: MachineName) -> Option<Arc<Machine>> {
        self.unsaved.notify_one();
        lock(&self.table).remove(&name)
    }

    pub fn sessions(&self) -> Vec<Arc<RemoteSession>> {
        self.all().iter().flat_map(|machine| machine.sessions()).collect()
    }

    pub fn session(&self, id: SessionId) -> Option<Arc<RemoteSession>> {
        self.get(id.machine?)?.session(id.number)
    }

    /// The person's focus has gone to a session, which may be a remote one.
    pub fn note_focus(&self, id: SessionId) {
        if let Some(machine) = id.machine {
            lock(&self.last_focused).insert(machine, id);
        }
    }

    pub fn last_focused(&self, machine: MachineName) -> Option<Arc<RemoteSession>> {
        let id = *lock(&self.last_focused).get(&machine)?;
        self.session(id)
    }

    /// The newest session with this name, which is `MACHINE:NAME` unless it was given from here. So
    /// no remote host can make a session of its own answer to a name that an agent uses.
    pub fn named(&self, name: &str) -> Option<Arc<RemoteSession>> {
        let (machine, rest) = MachineName::split_off(name);
        let answers = |session: &Arc<RemoteSession>| {
            let Some(own) = session.last_heard().name else { return false };
            session.id.machine == machine && own == rest
                || session.is_named_here.load(Ordering::Relaxed) && own == name
        };
        self.sessions().into_iter().filter(answers).max_by_key(|session| !session.has_exited())
    }
}
