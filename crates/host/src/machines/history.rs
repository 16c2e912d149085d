//! Fetching the history that the panes on screen lack, newest first.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_link::message::Request;
use oriel_link::{Answer, Link, inflate};
use oriel_vt::OlderLines;
use tokio::time::Instant;

use crate::state::{Host, Machine, RemoteSession};
use crate::{blocking, lock};

/// How much is asked for at a time, before it is deflated. Each batch costs a round trip.
const BATCH_BYTES: usize = 1 << 20;
/// In a flood, dumps follow each other more quickly than this, and each would discard what was fetched.
const CALM: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct History {
    /// The sessions that have just had a dump.
    dumped: Mutex<HashMap<u64, Instant>>,
}

impl History {
    /// A session's mirror has started again from a dump.
    pub fn dumped(&self, machine: &Machine, session: u64) {
        let mut dumped = lock(&self.dumped);
        dumped.retain(|_, time| time.elapsed() < CALM);
        dumped.insert(session, Instant::now());
        machine.history_wanted.notify_one();
    }

    /// Never returns.
    pub async fn keep_fetched<T>(&self, host: &Host, machine: &Machine, link: &Arc<Link>) -> T {
        loop {
            let mut has_fetched = false;
            let mut has_left_some = false;
            for session in machine.sessions() {
                let dumped = lock(&self.dumped).get(&session.id.number).copied();
                let is_calm = dumped.is_none_or(|time| time.elapsed() >= CALM);
                if host.viewers.is_visible(session.id) {
                    has_left_some |= !is_calm;
                    has_fetched |= is_calm && fetch(&session, link).await;
                }
            }
            if has_fetched {
                continue;
            }
            if has_left_some {
                tokio::time::sleep(CALM).await;
            } else {
                machine.history_wanted.notified().await;
            }
        }
    }
}

/// Says whether there was anything to fetch.
async fn fetch(session: &Arc<RemoteSession>, link: &Arc<Link>) -> bool {
    let lines = session.lacking().await;
    if lines.is_empty() {
        return false;
    }
    let number = session.id.number;
    let request =
        Request::History { session: number, lines: lines.clone(), max_bytes: BATCH_BYTES };
    let Ok(asked) = link.ask(request, &[]) else { return false };
    let Some(Ok(Answer { value, payload })) = asked.answer().await else { return false };
    let Ok(cols) = serde_json::from_value(value) else { return false };
    let read = move || Some(OlderLines::from_dump(&inflate(&payload)?, cols));
    let Some(older) = blocking(read).await else { return false };
    session.change_mirror(move |mirror, _| mirror.add_history(lines, older)).await;
    true
}
