//! The recent events of one session.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Level;
use oriel_protocol::tools::EventKind;
use serde::{Deserialize, Serialize};

use crate::state::exposure::Exposure;

#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    pub seq: u64,
    /// The session's time, which never goes back.
    pub time: Duration,
    pub what: EventKind,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SessionLog {
    pub exposure: Arc<Exposure>,
    pub kept: VecDeque<Kept>,
    /// The newest of the events that have been dropped.
    newest_lost: Option<Kept>,
    /// Once the host no longer has the session: the narrowest level that reaches it.
    pub closed: Option<Level>,
}

impl SessionLog {
    pub fn new(exposure: Arc<Exposure>) -> Self {
        Self { exposure, kept: VecDeque::new(), newest_lost: None, closed: None }
    }

    /// Drops the oldest events until at most `count` remain.
    pub fn keep_newest(&mut self, count: usize) {
        while self.kept.len() > count {
            self.newest_lost = self.kept.pop_front();
        }
    }

    /// An event that would have had this number and time has never come.
    pub fn note_loss(&mut self, seq: u64, time: Duration) {
        self.newest_lost = Some(Kept { seq, time, what: EventKind::Bell });
    }

    /// The number of the newest dropped event, unless that is from before `from`.
    pub fn newest_lost(&self, from: Duration) -> Option<u64> {
        let lost = self.newest_lost.as_ref()?;
        (from <= lost.time).then_some(lost.seq)
    }

    /// The events after `cursor` and from the time `from` on, oldest first. Without it there are none.
    pub fn after(&self, cursor: u64, from: Option<Duration>) -> impl Iterator<Item = &Kept> {
        let start = match from {
            Some(from) => self.kept.partition_point(|kept| kept.seq <= cursor || kept.time < from),
            None => self.kept.len(),
        };
        self.kept.range(start..)
    }
}
