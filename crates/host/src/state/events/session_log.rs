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
    /// The session's time. It goes back where a link has come up again and brought what was missed.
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
        while self.kept.len() > count
            && let Some(Kept { seq, time, .. }) = self.kept.pop_front()
        {
            self.note_loss(seq, time);
        }
    }

    /// The event with this number and time has been dropped, or has never come.
    pub fn note_loss(&mut self, seq: u64, time: Duration) {
        let (seq, time) = match &self.newest_lost {
            Some(lost) => (seq.max(lost.seq), time.max(lost.time)),
            None => (seq, time),
        };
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
            Some(_) => self.kept.partition_point(|kept| kept.seq <= cursor),
            None => self.kept.len(),
        };
        self.kept.range(start..).filter(move |kept| Some(kept.time) >= from)
    }
}
