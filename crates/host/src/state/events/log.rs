//! The events of all sessions, read as one sequence.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound::{self, Included, Unbounded};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use itertools::Itertools;
use oriel_protocol::tools::{Event, EventKind, Events};
use oriel_protocol::{Level, SessionId};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::numbering::Numbering;
use super::session_log::{Kept, SessionLog};
use crate::lock;
use crate::state::exposure::Exposure;

/// The events that each session keeps.
const PER_SESSION: usize = 8192;
/// The events that closed sessions keep together. Shared and unshared ones are counted apart.
const CLOSED_TOTAL: usize = 16_384;
/// Past that total, the longest logs are cut first. Once none is longer than this, the oldest go.
const SHORT_LOG: usize = 256;

#[derive(Default)]
struct Logs {
    numbering: Numbering,
    sessions: BTreeMap<SessionId, SessionLog>,
    /// For each level, the newest event that it reached in the logs that have been removed.
    newest_removed: BTreeMap<Level, u64>,
}

/// What a host that makes way leaves of its events.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedEvents {
    origin: u64,
    latest: u64,
    sessions: BTreeMap<SessionId, SessionLog>,
    newest_removed: BTreeMap<Level, u64>,
}

#[derive(Default)]
pub(crate) struct EventLog {
    logs: Mutex<Logs>,
    added: watch::Sender<()>,
}

impl EventLog {
    /// Takes out the newest events of each session, for the next host.
    pub fn take_saved(&self) -> SavedEvents {
        let Logs { numbering, mut sessions, newest_removed } =
            std::mem::take(&mut *lock(&self.logs));
        for log in sessions.values_mut() {
            log.keep_newest(SHORT_LOG);
        }
        SavedEvents { origin: numbering.origin, latest: numbering.latest, sessions, newest_removed }
    }

    /// Goes on from the last host's events, so that its cursors hold. Call it before any other.
    pub fn restore(&self, saved: SavedEvents) {
        let mut logs = lock(&self.logs);
        logs.numbering.origin = saved.origin;
        logs.numbering.latest = logs.numbering.latest.max(saved.latest);
        logs.sessions = saved.sessions;
        logs.newest_removed = saved.newest_removed;
    }

    /// Starts a session's log, or goes on with the one that has been restored.
    pub fn open(&self, session: SessionId, exposure: Arc<Exposure>) {
        let sessions = &mut lock(&self.logs).sessions;
        let log = sessions.entry(session).or_insert_with(|| SessionLog::new(exposure.clone()));
        log.exposure = exposure;
        log.closed = None;
    }

    pub fn push(&self, session: SessionId, time: Duration, what: EventKind) {
        let mut logs = lock(&self.logs);
        let seq = logs.numbering.next();
        if let Some(log) = logs.sessions.get_mut(&session) {
            log.keep_newest(PER_SESSION - 1);
            log.kept.push_back(Kept { seq, time, what });
        }
        drop(logs);
        self.added.send_replace(());
    }

    /// The host no longer has the session. Its events stay for as long as there is room.
    pub fn close(&self, session: SessionId) {
        let mut logs = lock(&self.logs);
        let Some(log) = logs.sessions.get_mut(&session) else { return };
        if log.kept.is_empty() {
            return logs.remove(session);
        }
        let is_shared = log.exposure.reached_from(Level::Shared).is_some();
        let level = if is_shared { Level::Shared } else { Level::All };
        log.closed = Some(level);
        log.kept.shrink_to_fit();
        logs.limit_closed(level);
    }

    /// Drops a session's events, because its id has come to mean another.
    pub fn remove(&self, session: SessionId) {
        lock(&self.logs).remove(session);
    }

    /// Calls [`Exposure::seal_if_hidden`] for every session, also those that only have events left.
    pub fn seal_hidden(&self, observe: Level) {
        for log in lock(&self.logs).sessions.values() {
            log.exposure.seal_if_hidden(observe);
        }
    }

    /// A cursor that lies after every event so far.
    pub fn cursor(&self) -> u64 {
        lock(&self.logs).numbering.next()
    }

    /// A receiver that is told of each new event.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.added.subscribe()
    }

    /// The events after `cursor` that `level` reaches, for as long as `fits` says so. No cursor
    /// means every retained event, and 0 means every event of this host.
    pub fn read(
        &self,
        cursor: Option<u64>,
        session: Option<SessionId>,
        level: Level,
        fits: impl FnMut(&Event) -> bool,
    ) -> Events {
        let ids = session.map_or((Unbounded, Unbounded), |id| (Included(id), Included(id)));
        let asks_for_all = session.is_none().then_some(level);
        self.read_from(cursor, ids, asks_for_all, |log| log.exposure.reached_from(level), fits)
    }

    /// At most `count` events after `cursor` of this machine's own sessions, whoever may reach them.
    pub fn read_own(&self, cursor: u64, count: usize) -> Events {
        let ids = (Unbounded, Included(SessionId::local(u64::MAX)));
        let mut taken = 0;
        let fits = |_: &Event| {
            taken += 1;
            taken <= count
        };
        self.read_from(Some(cursor), ids, None, |_| Some(Duration::ZERO), fits)
    }

    /// Some events of a session, from about `time`, have never come.
    pub fn note_loss(&self, session: SessionId, time: Duration) {
        let mut logs = lock(&self.logs);
        let seq = logs.numbering.next();
        if let Some(log) = logs.sessions.get_mut(&session) {
            log.note_loss(seq, time);
        }
        drop(logs);
        self.added.send_replace(());
    }

    /// `reach` gives the time from which a session's events are read. Sessions that have been removed
    /// make a gap if the level `of_removed` reached them.
    fn read_from(
        &self,
        cursor: Option<u64>,
        ids: (Bound<SessionId>, Bound<SessionId>),
        of_removed: Option<Level>,
        reach: impl Fn(&SessionLog) -> Option<Duration>,
        mut fits: impl FnMut(&Event) -> bool,
    ) -> Events {
        let mut logs = lock(&self.logs);
        let Numbering { origin, latest, .. } = logs.numbering;
        let now = logs.numbering.next();
        let asked = cursor.filter(|cursor| *cursor != 0).unwrap_or(origin);
        let is_ours = (origin..=latest).contains(&asked);
        let start = if is_ours { asked } else { origin };

        let wanted = logs.sessions.range(ids);
        let lost = wanted.clone().filter_map(|(_, log)| log.newest_lost(reach(log)?));
        let removed = of_removed.and_then(|level| logs.newest_removed.get(&level).copied());
        let gap = cursor.is_some() && (!is_ours || lost.chain(removed).any(|seq| seq > start));

        let each = wanted.map(|(id, log)| log.after(start, reach(log)).map(|kept| (*id, kept)));
        let mut events: Vec<Event> = Vec::new();
        for (session, kept) in each.kmerge_by(|(_, a), (_, b)| a.seq < b.seq) {
            let time = kept.time.as_micros() as f64 / 1e6;
            let event = Event { seq: kept.seq, session, time, what: kept.what.clone() };
            if !fits(&event)
                && let Some(last) = events.last()
            {
                return Events { cursor: last.seq, events, gap, more: true };
            }
            events.push(event);
        }
        let nothing_new = cursor.is_some() && events.is_empty() && !gap;
        Events { events, cursor: if nothing_new { start } else { now }, gap, more: false }
    }
}

impl Logs {
    /// Brings the closed sessions of one level within their total.
    fn limit_closed(&mut self, level: Level) {
        let closed = self.sessions.iter().filter(|(_, log)| log.closed == Some(level));
        let mut lengths: HashMap<_, _> = closed.map(|(id, log)| (*id, log.kept.len())).collect();
        while lengths.values().sum::<usize>() > CLOSED_TOTAL {
            let long = lengths.iter_mut().filter(|(_, length)| **length > SHORT_LOG);
            if let Some((id, length)) = long.max_by_key(|(id, length)| (**length, **id)) {
                *length -= SHORT_LOG.min(*length - SHORT_LOG);
                if let Some(log) = self.sessions.get_mut(id) {
                    log.keep_newest(*length);
                    log.kept.shrink_to_fit();
                }
            } else if let Some(&oldest) = lengths.keys().min() {
                lengths.remove(&oldest);
                self.remove(oldest);
            }
        }
    }

    fn remove(&mut self, session: SessionId) {
        let Some(mut log) = self.sessions.remove(&session) else { return };
        log.keep_newest(0);
        for level in [Level::Shared, Level::All] {
            if let Some(seq) =
                log.exposure.reached_from(level).and_then(|from| log.newest_lost(from))
            {
                let newest = self.newest_removed.entry(level).or_default();
                *newest = seq.max(*newest);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use oriel_protocol::Owner;

    use super::*;

    fn open(log: &EventLog, session: u64, owner: Owner) -> Arc<Exposure> {
        let exposure = Arc::new(Exposure::new(owner));
        log.open(SessionId::local(session), exposure.clone());
        exposure
    }

    fn ring(log: &EventLog, session: u64, second: u64, count: usize) {
        for _ in 0..count {
            log.push(SessionId::local(session), Duration::from_secs(second), EventKind::Bell);
        }
    }

    #[test]
    fn a_reader_is_told_of_a_gap_exactly_when_it_misses_an_event_that_it_could_have_seen() {
        let mut random = fastrand::Rng::with_seed(4);
        let log = EventLog::default();
        for (session, owner) in [(1, Owner::Agent), (2, Owner::Agent), (3, Owner::Person)] {
            open(&log, session, owner);
        }
        let mut cursor = log.cursor();
        let mut gaps = 0;
        for _ in 0..20 {
            let counts = [(); 3].map(|()| random.usize(..11_000));
            for (session, count) in (1..).zip(counts) {
                ring(&log, session, 0, count);
            }
            let mut events = Vec::new();
            let mut gap = false;
            loop {
                let mut room = 0..random.usize(..6000);
                let page = log.read(Some(cursor), None, Level::Shared, |_| room.next().is_some());
                events.extend(page.events);
                cursor = page.cursor;
                gap |= page.gap;
                if !page.more {
                    break;
                }
            }
            let of =
                |id| events.iter().filter(|event| event.session == SessionId::local(id)).count();
            let expected = [counts[0].min(PER_SESSION), counts[1].min(PER_SESSION), 0];
            assert_eq!([1, 2, 3].map(of), expected);
            assert!(events.is_sorted_by(|a, b| a.seq < b.seq));
            assert_eq!(gap, counts[0].max(counts[1]) > PER_SESSION);
            gaps += usize::from(gap);
        }
        assert!((1..20).contains(&gaps));
    }

    #[test]
    fn what_a_pane_did_or_lost_before_it_was_shared_stays_hidden() {
        let log = EventLog::default();
        let exposure = open(&log, 1, Owner::Person);
        let read = |level| {
            let read = log.read(Some(0), None, level, |_| true);
            (read.events.len(), read.gap)
        };
        ring(&log, 1, 1, 2 * PER_SESSION);
        ring(&log, 1, 3, 1);
        assert_eq!(read(Level::Shared), (0, false));
        assert_eq!(read(Level::All), (PER_SESSION, true));
        exposure.share(true, Duration::from_secs(2));
        assert_eq!(read(Level::Shared), (1, false));
    }

    #[test]
    fn closed_sessions_stay_bounded_and_the_loudest_lose_first() {
        let log = EventLog::default();
        let run = |session, count| {
            open(&log, session, Owner::Agent);
            ring(&log, session, 0, count);
            log.close(SessionId::local(session));
        };
        let read = |session| log.read(Some(0), session, Level::Shared, |_| true);
        run(1, 1000);
        for session in 2..8 {
            run(session, PER_SESSION);
        }
        assert_eq!(read(Some(SessionId::local(1))).events.len(), 1000);
        assert!(read(None).events.len() <= CLOSED_TOTAL);
        for session in 8..200 {
            run(session, SHORT_LOG);
        }
        assert_eq!(lock(&log.logs).sessions.len(), CLOSED_TOTAL / SHORT_LOG);
        assert!(read(None).gap);
    }

    #[test]
    fn a_cursor_of_another_host_gives_a_gap_once() {
        let log = EventLog::default();
        for foreign in [1, u64::MAX] {
            let first = log.read(Some(foreign), None, Level::All, |_| true);
            assert!(first.gap);
            assert!(!log.read(Some(first.cursor), None, Level::All, |_| true).gap);
        }
    }
}
