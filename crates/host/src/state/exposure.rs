//! How much of a session agents can reach.

use std::sync::Mutex;
use std::time::Duration;

use oriel_protocol::{Level, Owner};

use crate::lock;

/// Whose a session is, and since when agents can reach it. Its events keep this after it has gone.
pub(crate) struct Exposure {
    pub owner: Owner,
    reach: Mutex<Reach>,
}

/// The times are the session's own.
#[derive(Default)]
struct Reach {
    shared_since: Option<Duration>,
    /// Since when `observe` has been on without a break.
    access_on_since: Option<Duration>,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Running,
    Ended,
    /// The person's session has ended, and agents could not see it then or at some time since.
    /// The person no longer has it in view, so no later access reaches it.
    Sealed,
}

impl Reach {
    fn start(&self, level: Level) -> Option<Duration> {
        match level {
            _ if self.stage == Stage::Sealed => None,
            Level::Off => None,
            Level::Shared => self.shared_since,
            Level::All => Some(Duration::ZERO),
        }
    }
}

impl Exposure {
    pub fn new(owner: Owner) -> Self {
        let shared_since = (owner == Owner::Agent).then_some(Duration::ZERO);
        Self { owner, reach: Mutex::new(Reach { shared_since, ..Reach::default() }) }
    }

    /// Shares a person's session from `now` on, or stops. An agent's session is always shared.
    pub fn share(&self, on: bool, now: Duration) {
        if self.owner == Owner::Person {
            let since = &mut lock(&self.reach).shared_since;
            *since = on.then(|| since.unwrap_or(now));
        }
    }

    /// Notes the level that `observe` has at `now`.
    pub fn follow_access(&self, observe: Level, now: Duration) {
        let since = &mut lock(&self.reach).access_on_since;
        *since = (observe != Level::Off).then(|| since.unwrap_or(now));
    }

    /// The session's process has ended.
    pub fn ended(&self, observe: Level) {
        let mut reach = lock(&self.reach);
        if reach.stage == Stage::Running {
            reach.stage = Stage::Ended;
        }
        drop(reach);
        self.seal_if_hidden(observe);
    }

    /// Puts a person's session out of reach for good, if it has ended and `observe` misses it.
    pub fn seal_if_hidden(&self, observe: Level) {
        let mut reach = lock(&self.reach);
        let is_hidden = reach.start(observe).is_none();
        if self.owner == Owner::Person && reach.stage == Stage::Ended && is_hidden {
            reach.stage = Stage::Sealed;
        }
    }

    /// The session's time from which `level` reaches it, if it does at all.
    pub fn reached_from(&self, level: Level) -> Option<Duration> {
        lock(&self.reach).start(level)
    }

    /// The session's time since which access has been on, if it is.
    pub fn access_on_since(&self) -> Option<Duration> {
        lock(&self.reach).access_on_since
    }
}
