//! The ring of recent events.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use oriel_protocol::tools::{Event, EventKind, Events};
use oriel_protocol::{Level, SessionId};
use tokio::sync::watch;

use crate::gate::Exposure;
use crate::lock;

const CAPACITY: usize = 8192;

struct Kept {
    event: Event,
    time: Duration,
    exposure: Arc<Exposure>,
}

pub(crate) struct Ring {
    kept: Mutex<VecDeque<Kept>>,
    /// The cursor before this host's first event.
    origin: u64,
    /// The newest event's number.
    newest: watch::Sender<u64>,
}

impl Ring {
    /// Numbers start from the clock's microseconds, so an earlier host's cursors lie before them.
    pub fn new() -> Self {
        let origin = SystemTime::UNIX_EPOCH.elapsed().map_or(1, |since| since.as_micros() as u64);
        Self { kept: Mutex::default(), origin, newest: watch::Sender::new(origin) }
    }

    pub fn push(
        &self,
        session: SessionId,
        exposure: &Arc<Exposure>,
        time: Duration,
        what: EventKind,
    ) {
        let mut kept = lock(&self.kept);
        if kept.len() == CAPACITY {
            kept.pop_front();
        }
        let seq = self.cursor() + 1;
        let event = Event { seq, session, time: time.as_micros() as f64 / 1e6, what };
        kept.push_back(Kept { event, time, exposure: exposure.clone() });
        self.newest.send_replace(seq);
    }

    /// The cursor that lies after every event so far.
    pub fn cursor(&self) -> u64 {
        *self.newest.borrow()
    }

    pub fn subscribe(&self) -> watch::Receiver<u64> {
        self.newest.subscribe()
    }

    /// The events after `cursor` that `level` reaches, for as long as `fits` says so. No cursor
    /// means every retained event, and 0 means every event of this host.
    pub fn read(
        &self,
        cursor: Option<u64>,
        session: Option<SessionId>,
        level: Level,
        mut fits: impl FnMut(&Event) -> bool,
    ) -> Events {
        let kept = lock(&self.kept);
        let newest = self.cursor();
        let before_oldest = newest - kept.len() as u64;
        let cursor =
            cursor.map_or(before_oldest, |cursor| if cursor == 0 { self.origin } else { cursor });
        let gap = !(before_oldest..=newest).contains(&cursor);
        let skipped = if gap { 0 } else { (cursor - before_oldest) as usize };
        let mut events = Vec::new();
        for Kept { event, time, exposure } in kept.range(skipped..) {
            let reached = exposure.reached_from(level).is_some_and(|from| from <= *time);
            if reached && session.is_none_or(|session| session == event.session) {
                if !fits(event) && !events.is_empty() {
                    return Events { events, cursor: event.seq - 1, gap, more: true };
                }
                events.push(event.clone());
            }
        }
        Events { events, cursor: newest, gap, more: false }
    }
}

#[cfg(test)]
mod tests {
    use oriel_protocol::Owner;

    use super::*;

    #[test]
    fn a_reader_gets_every_event_once_or_is_told_of_a_gap() {
        let mut random = fastrand::Rng::with_seed(4);
        let (ring, exposure) = (Ring::new(), Arc::new(Exposure::new(Owner::Agent)));
        let (mut cursor, mut gaps) = (ring.cursor(), 0);
        for _ in 0..60 {
            for _ in 0..random.usize(..6000) {
                ring.push(SessionId(1), &exposure, Duration::ZERO, EventKind::Bell);
            }
            let mut room = 0..random.usize(..6000);
            let read = ring.read(Some(cursor), None, Level::Shared, |_| room.next().is_some());
            let numbers: Vec<_> = read.events.iter().map(|event| event.seq).collect();
            assert_eq!(read.gap, numbers[0] != cursor + 1);
            assert_eq!(numbers, Vec::from_iter(numbers[0]..=read.cursor));
            (cursor, gaps) = (read.cursor, gaps + usize::from(read.gap));
        }
        assert!(gaps > 0);
    }

    #[test]
    fn a_pane_has_no_events_from_before_it_was_shared() {
        let (ring, exposure) = (Ring::new(), Arc::new(Exposure::new(Owner::Person)));
        let count = |level| ring.read(None, None, level, |_| true).events.len();
        for second in [1, 3] {
            ring.push(SessionId(1), &exposure, Duration::from_secs(second), EventKind::Bell);
        }
        assert_eq!((count(Level::Shared), count(Level::All)), (0, 2));
        exposure.share(true, Duration::from_secs(2));
        assert_eq!(count(Level::Shared), 1);
    }
}
