//! Telling a link of every session's state and events. The sessions of further machines are left out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use oriel_link::Outlet;
use oriel_link::message::FromRemote;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::ToViewer;
use serde_json::json;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::stream::Stream;
use crate::lock;
use crate::state::{Host, Viewer, listing};

/// How many events are sent at a time.
const EVENT_BATCH: usize = 64;

struct Streaming {
    task: AbortHandle,
    is_shown: watch::Sender<bool>,
}

impl Drop for Streaming {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub(super) struct News {
    host: Arc<Host>,
    viewer: Arc<Viewer>,
    outlet: Arc<Outlet>,
    /// For each session that this link has brought back after a reboot, the one that it replaces.
    replaced: HashMap<SessionId, SessionId>,
    /// The sessions that have been told of. It is `None` once the link has ended.
    streams: Mutex<Option<HashMap<SessionId, Streaming>>>,
}

impl News {
    pub fn new(
        host: Arc<Host>,
        viewer: Arc<Viewer>,
        outlet: Arc<Outlet>,
        replaced: HashMap<SessionId, SessionId>,
    ) -> Self {
        Self { host, viewer, outlet, replaced, streams: Mutex::new(Some(HashMap::new())) }
    }

    /// Never returns.
    pub async fn keep_told<T>(&self, events_after: Option<u64>) -> T {
        let mut new_events = self.host.events.subscribe();
        let mut cursor = events_after.unwrap_or_else(|| self.host.events.cursor());
        for hosted in self.host.sessions() {
            self.viewer.session_changed(hosted.id);
        }
        let mut is_synced = false;
        loop {
            self.outlet.slack().await;
            new_events.mark_unchanged();
            let events = self.host.events.read_own(cursor, EVENT_BATCH);
            // A session is told of before its events are, and its end after them.
            let gone = self.tell_of_living();
            if events.gap {
                self.outlet.send(&FromRemote::EventsLost, &[]);
            }
            for event in events.events {
                let time = std::time::Duration::from_secs_f64(event.time);
                let session = event.session.number;
                let what = json!(event.what);
                self.outlet.send(&FromRemote::Event { session, seq: event.seq, time, what }, &[]);
            }
            cursor = events.cursor;
            if events.more {
                self.tell_later(gone);
                continue;
            }
            self.tell_of_gone(gone);
            if !std::mem::replace(&mut is_synced, true) {
                self.outlet.send(&FromRemote::Synced { events: cursor }, &[]);
            }
            self.pass_on_messages();
            tokio::select! {
                () = self.viewer.wake.notified() => {}
                _ = new_events.changed() => {}
            }
        }
    }

    /// Tells of the sessions that have changed, so that an answer can follow what it rests on.
    pub fn tell_of_sessions(&self) {
        self.tell_later(self.tell_of_living());
    }

    fn tell_later(&self, gone: Vec<SessionId>) {
        for id in gone {
            self.viewer.session_changed(id);
        }
    }

    /// Gives the sessions that have gone.
    fn tell_of_living(&self) -> Vec<SessionId> {
        let mut gone = Vec::new();
        let mut streams = lock(&self.streams);
        let Some(streams) = streams.as_mut() else { return gone };
        let changed = std::mem::take(&mut self.viewer.state().changed_sessions);
        for id in changed.into_iter().filter(|id| id.machine.is_none()) {
            let Some(hosted) = self.host.session(id) else {
                gone.push(id);
                continue;
            };
            let mut state = listing::local_state(&self.host, &hosted);
            state.replaces = self.replaced.get(&id).map(|old| old.number);
            self.outlet.send(&FromRemote::Session(Box::new(state)), &[]);
            streams.entry(id).or_insert_with(|| {
                let (is_shown, shown) = watch::channel(false);
                let stream = Stream::new(hosted, self.outlet.clone(), shown);
                Streaming { task: tokio::spawn(stream.run()).abort_handle(), is_shown }
            });
        }
        for (id, streaming) in streams {
            let is_shown = self.viewer.shows(*id);
            streaming.is_shown.send_if_modified(|was| std::mem::replace(was, is_shown) != is_shown);
        }
        gone
    }

    fn tell_of_gone(&self, gone: Vec<SessionId>) {
        for id in gone {
            if let Some(streams) = lock(&self.streams).as_mut() {
                streams.remove(&id);
            }
            self.outlet.send(&FromRemote::Gone { session: id.number }, &[]);
        }
    }

    /// Of what viewers are sent, the other host needs only this. It makes the rest from the events.
    fn pass_on_messages(&self) {
        for message in self.viewer.take_messages() {
            match message {
                ToViewer::SetClipboard { clipboard, text } => {
                    self.outlet.send(&FromRemote::SetClipboard { clipboard }, text.as_bytes());
                }
                ToViewer::Failed(error) => self.outlet.send(&FromRemote::Failed { error }, &[]),
                _ => {}
            }
        }
    }

    pub fn stop_streams(&self) {
        *lock(&self.streams) = None;
    }
}
