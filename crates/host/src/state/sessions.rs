//! The table of sessions, and the names and places that are reserved for those still starting.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use oriel_protocol::{Error, ErrorCode, Owner, SessionId, Status};
use tokio::sync::{oneshot, watch};

use super::hosted::Hosted;
use crate::lock;

/// How many exited sessions stay readable.
const MAX_EXITED: usize = 256;
/// The memory that they may take together. The one that exited last stays whatever it takes.
const MAX_EXITED_BYTES: usize = 64 << 20;

/// A session that is starting. Its name is taken, and it counts, until this is dropped.
pub(super) struct Reservation {
    owner: Owner,
    name: Option<String>,
    /// Dropping it tells those who wait for the start.
    ended: watch::Sender<()>,
}

/// What becomes of the pane of a session that has exited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PaneFate {
    Closes,
    /// It stays until the person closes it, to show what went wrong.
    Stays,
}

#[derive(Clone, Copy)]
struct Exited {
    time: Instant,
    memory_bytes: usize,
    pane: PaneFate,
}

struct Entry {
    hosted: Arc<Hosted>,
    exited: Option<Exited>,
    /// Dropping it tells whoever added the session that it has been removed.
    _listed: oneshot::Sender<()>,
}

#[derive(Default)]
struct Table {
    entries: BTreeMap<SessionId, Entry>,
    reservations: Vec<Weak<Reservation>>,
}

#[derive(Default)]
pub(super) struct Sessions(Mutex<Table>);

impl Sessions {
    pub fn all(&self) -> Vec<Arc<Hosted>> {
        lock(&self.0).entries.values().map(|entry| entry.hosted.clone()).collect()
    }

    /// Whether no session exists or is starting.
    pub fn is_empty(&self) -> bool {
        let table = lock(&self.0);
        table.entries.is_empty() && table.starting().next().is_none()
    }

    /// Waits until each session that is starting now is in the table, or has failed to start.
    pub async fn starts_ended(&self) {
        let starts: Vec<_> =
            lock(&self.0).starting().map(|start| start.ended.subscribe()).collect();
        for mut start in starts {
            let _ = start.changed().await;
        }
    }

    pub fn get(&self, id: SessionId) -> Option<Arc<Hosted>> {
        lock(&self.0).entries.get(&id).map(|entry| entry.hosted.clone())
    }

    /// The newest session with this name.
    pub fn named(&self, name: &str) -> Option<Arc<Hosted>> {
        lock(&self.0).named(name).cloned()
    }

    /// Checks, and takes in the same step, a name and a place among the agents' `limit` of sessions.
    pub fn reserve(
        &self,
        owner: Owner,
        name: Option<String>,
        limit: usize,
    ) -> Result<Arc<Reservation>, Error> {
        let mut table = lock(&self.0);
        table.reservations.retain(|reservation| reservation.strong_count() > 0);
        if let Some(name) = &name {
            table.check_name(name)?;
        }
        if owner == Owner::Agent {
            table.check_count(limit)?;
        }
        let reservation = Arc::new(Reservation { owner, name, ended: watch::Sender::new(()) });
        table.reservations.push(Arc::downgrade(&reservation));
        Ok(reservation)
    }

    /// Puts a session in place of its reservation. The receiver resolves when it is removed.
    pub fn add(
        &self,
        hosted: Arc<Hosted>,
        reservation: Option<Arc<Reservation>>,
    ) -> oneshot::Receiver<()> {
        let (listed, removed) = oneshot::channel();
        let mut table = lock(&self.0);
        table.entries.insert(hosted.id, Entry { hosted, exited: None, _listed: listed });
        // Under the lock, so that nobody counts the session twice.
        drop(reservation);
        removed
    }

    /// Notes a session's exit, and gives the earlier ones that there is no longer room for.
    pub fn mark_exited(
        &self,
        id: SessionId,
        memory_bytes: usize,
        pane: PaneFate,
    ) -> Vec<SessionId> {
        let entries = &mut lock(&self.0).entries;
        if let Some(entry) = entries.get_mut(&id) {
            entry.exited = Some(Exited { time: Instant::now(), memory_bytes, pane });
        }
        let mut exited: Vec<_> =
            entries.iter().filter_map(|(id, entry)| Some((*id, entry.exited?))).collect();
        exited.sort_by_key(|(_, exited)| Reverse(exited.time));
        let mut bytes = 0;
        let fitting = exited.iter().take(MAX_EXITED).take_while(|(_, exited)| {
            bytes += exited.memory_bytes;
            bytes <= MAX_EXITED_BYTES
        });
        let kept = fitting.count().max(1);
        exited.into_iter().skip(kept).map(|(id, _)| id).collect()
    }

    /// Whether the session is in the table, and its exit has not been noted.
    pub fn is_live(&self, id: SessionId) -> bool {
        lock(&self.0).entries.get(&id).is_some_and(|entry| entry.exited.is_none())
    }

    pub fn keeps_pane(&self, id: SessionId) -> bool {
        let exited = lock(&self.0).entries.get(&id).and_then(|entry| entry.exited);
        exited.is_some_and(|exited| exited.pane == PaneFate::Stays)
    }

    pub fn remove(&self, id: SessionId) -> Option<Arc<Hosted>> {
        lock(&self.0).entries.remove(&id).map(|entry| entry.hosted)
    }
}

/// The refusal of a name that `holder` has.
pub(crate) fn name_is_taken(holder: &str, name: &str) -> Error {
    ErrorCode::InvalidRequest.with(format!(
        "{holder} is named {name:?} already. Use it, close it, or pick another name."
    ))
}

impl Table {
    fn starting(&self) -> impl Iterator<Item = Arc<Reservation>> {
        self.reservations.iter().filter_map(Weak::upgrade)
    }

    fn named(&self, name: &str) -> Option<&Arc<Hosted>> {
        let mut sessions = self.entries.values().map(|entry| &entry.hosted);
        sessions.rfind(|hosted| hosted.name.as_deref() == Some(name))
    }

    fn check_name(&self, name: &str) -> Result<(), Error> {
        let running = self.named(name).filter(|hosted| hosted.session.summary().ended().is_none());
        let holder = if let Some(hosted) = running {
            hosted.id.to_string()
        } else if self.starting().any(|starting| starting.name.as_deref() == Some(name)) {
            "a session that is just starting".to_owned()
        } else {
            return Ok(());
        };
        Err(name_is_taken(&holder, name))
    }

    fn check_count(&self, limit: usize) -> Result<(), Error> {
        let mut held = self.starting().filter(|starting| starting.owner == Owner::Agent).count();
        let mut idle = Vec::new();
        for Entry { hosted, .. } in self.entries.values() {
            let status = hosted.session.summary().status.status;
            if hosted.exposure.owner == Owner::Agent && status != Status::Exited {
                held += 1;
                if status != Status::Running && idle.len() < 5 {
                    idle.push(hosted.id.to_string());
                }
            }
        }
        if held < limit {
            return Ok(());
        }
        let advice = if idle.is_empty() {
            "None is idle".into()
        } else {
            format!("The oldest idle ones are {}", idle.join(", "))
        };
        Err(ErrorCode::LimitExceeded.with(format!(
            "agents hold {held} sessions, and max_agent_sessions is {limit}. Close one first. {advice}."
        )))
    }
}
