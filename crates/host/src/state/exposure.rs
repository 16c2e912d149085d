//! Whether a session is shared with agents.

use std::sync::Mutex;
use std::time::Duration;

use oriel_protocol::{Level, Owner};

use crate::lock;

/// Whose a session is, and since when it has been shared. Its events keep this after it has gone.
pub(crate) struct Exposure {
    pub owner: Owner,
    shared_since: Mutex<Option<Duration>>,
}

impl Exposure {
    pub fn new(owner: Owner) -> Self {
        Self { owner, shared_since: Mutex::new((owner == Owner::Agent).then_some(Duration::ZERO)) }
    }

    /// Shares a person's session from `now` on, or stops. An agent's session is always shared.
    pub fn share(&self, on: bool, now: Duration) {
        if self.owner == Owner::Person {
            let mut since = lock(&self.shared_since);
            *since = on.then(|| since.unwrap_or(now));
        }
    }

    /// The session's time from which `level` reaches it, if it does at all.
    pub fn reached_from(&self, level: Level) -> Option<Duration> {
        match level {
            Level::Off => None,
            Level::Shared => *lock(&self.shared_since),
            Level::All => Some(Duration::ZERO),
        }
    }
}
