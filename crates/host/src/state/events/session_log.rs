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

    /// The number of the newest dropped event, if `level` reaches that event.
    pub fn newest_lost(&self, level: Level) -> Option<u64> {
        let lost = self.newest_lost.as_ref()?;
        (self.exposure.reached_from(level)? <= lost.time).then_some(lost.seq)
    }

    /// The events after `cursor` that `level` reaches, oldest first.
    pub fn after(&self, cursor: u64, level: Level) -> impl Iterator<Item = &Kept> {
        let start = match self.exposure.reached_from(level) {
            Some(from) => self.kept.partition_point(|kept| kept.seq <= cursor || kept.time < from),
            None => self.kept.len(),
        };
        self.kept.range(start..)
    }
}
