//! How much of a session agents can reach.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use oriel_protocol::{Level, Owner};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::notes::Notes;
use crate::lock;

/// Whose a session is, and since when agents can reach it. Its events keep this after it has gone.
#[derive(Serialize, Deserialize)]
pub(crate) struct Exposure {
    pub owner: Owner,
    reach: Mutex<Reach>,
    /// Where each change is kept for the next host, while the session is there.
    #[serde(skip)]
    notes: Weak<Notes>,
}

/// Whether access and sharing decide who can reach a new session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visibility {
    ByAccess,
    /// It shows the person a copy of another session's text, which may be withheld or cleared. So no
    /// agent reaches it, and nothing is kept of it once it has ended.
    Private,
}

/// The times are the session's own.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Reach {
    shared_since: Option<Duration>,
    /// Since when `observe` has been on without a break.
    access_on_since: Option<Duration>,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Running,
    Ended,
    /// The person's session has ended, and agents could not see it then or at some time since.
    /// The person no longer has it in view, so no later access reaches it.
    Sealed,
    /// It is [`Visibility::Private`], from its start to its end.
    Private,
}

impl Reach {
    fn start(&self, level: Level) -> Option<Duration> {
        match level {
            _ if matches!(self.stage, Stage::Sealed | Stage::Private) => None,
            Level::Off => None,
            Level::Shared => self.shared_since,
            Level::All => Some(Duration::ZERO),
        }
    }
}

impl Exposure {
    pub fn new(owner: Owner) -> Self {
        let shared_since = (owner == Owner::Agent).then_some(Duration::ZERO);
        let reach = Mutex::new(Reach { shared_since, ..Reach::default() });
        Self { owner, reach, notes: Weak::new() }
    }

    /// One that is kept in `notes`, and that goes on from what an earlier host has left there.
    pub fn kept_in(notes: &Arc<Notes>, owner: Owner) -> Self {
        let new = Self::new(owner);
        let reach = serde_json::from_value(notes.reach()).map_or(new.reach, Mutex::new);
        Self { owner, reach, notes: Arc::downgrade(notes) }
    }

    /// A copy of it as it is now.
    pub fn detached(&self) -> Self {
        Self { owner: self.owner, reach: Mutex::new(*lock(&self.reach)), notes: Weak::new() }
    }

    fn change(&self, change: impl FnOnce(&mut Reach)) {
        let mut reach = lock(&self.reach);
        let before = *reach;
        change(&mut reach);
        if *reach != before
            && let Some(notes) = self.notes.upgrade()
        {
            notes.set_reach(json!(*reach));
        }
    }

    /// Makes it [`Visibility::Private`].
    pub fn make_private(&self) {
        self.change(|reach| reach.stage = Stage::Private);
    }

    pub fn is_private(&self) -> bool {
        lock(&self.reach).stage == Stage::Private
    }

    /// Shares a person's session from `now` on, or stops. An agent's session is always shared.
    pub fn share(&self, on: bool, now: Duration) {
        if self.owner == Owner::Person {
            self.change(|reach| reach.shared_since = on.then(|| reach.shared_since.unwrap_or(now)));
        }
    }

    /// Notes the level that `observe` has at `now`.
    pub fn follow_access(&self, observe: Level, now: Duration) {
        self.change(|reach| {
            let since = &mut reach.access_on_since;
            *since = (observe != Level::Off).then(|| since.unwrap_or(now));
        });
    }

    /// The session's process has ended.
    pub fn ended(&self, observe: Level) {
        self.change(|reach| {
            if reach.stage == Stage::Running {
                reach.stage = Stage::Ended;
            }
        });
        self.seal_if_hidden(observe);
    }

    /// Puts a person's session out of reach for good, if it has ended and `observe` misses it.
    pub fn seal_if_hidden(&self, observe: Level) {
        self.change(|reach| {
            let is_hidden = reach.start(observe).is_none();
            if self.owner == Owner::Person && reach.stage == Stage::Ended && is_hidden {
                reach.stage = Stage::Sealed;
            }
        });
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
