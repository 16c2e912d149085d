//! Fetching the history that the panes on screen lack, newest first.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use oriel_link::message::Request;
use oriel_link::{Answer, Link, inflate};
use oriel_vt::OlderLines;
use tokio::time::Instant;

use crate::state::{Host, Machine, RemoteSession};
use crate::{blocking, lock};

/// How much one request asks for, before it is deflated.
const BATCH_BYTES: usize = 1 << 20;
/// With this many batches under way, the link and both machines work at the same time.
const AT_ONCE: usize = 4;
/// How long one pane's history is asked for, before the next pane's is.
const TURN: Duration = Duration::from_secs(1);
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

/// Fetches for one turn. Says whether there was anything to fetch.
///
/// The newest batch comes alone, so that on a narrow link no other delays it. It also tells how many
/// lines make a batch, and so where those after it will end.
async fn fetch(session: &Arc<RemoteSession>, link: &Arc<Link>) -> bool {
    let began = Instant::now();
    let lacking = session.lacking().await;
    if lacking.is_empty() {
        return false;
    }
    let Some(newest) = Batch::ask(session, link, lacking).await else { return false };
    let brought = newest.lines.range();
    newest.add_to(session).await;

    // Older lines may be longer.
    let count = brought.count() / 4 * 3 + 1;
    let ranges = newest_first(session.lacking().await, count);
    let ranges = stream::iter(ranges.take_while(|_| began.elapsed() < TURN));
    let mut batches = ranges.map(|lines| Batch::ask(session, link, lines)).buffered(AT_ONCE);
    while let Some(Some(batch)) = batches.next().await {
        // After a dump, or a batch that was cut short, the others do not join on.
        if batch.asked.end != session.lacking().await.end {
            break;
        }
        batch.add_to(session).await;
    }
    true
}

/// Cuts `lines` into ranges of `count`.
fn newest_first(lines: Range<u64>, count: usize) -> impl Iterator<Item = Range<u64>> {
    let first = lines.start;
    let ends = lines.rev().step_by(count).map(|last| last + 1);
    ends.map(move |end| end.saturating_sub(count as u64).max(first)..end)
}

/// The answer to one request.
struct Batch {
    asked: Range<u64>,
    /// The newest of those, as many as had room.
    lines: OlderLines,
}

impl Batch {
    async fn ask(session: &RemoteSession, link: &Arc<Link>, asked: Range<u64>) -> Option<Self> {
        let session = session.id.number;
        let request = Request::History { session, lines: asked.clone(), max_bytes: BATCH_BYTES };
        let Answer { value, payload } = link.ask(request, &[]).ok()?.answer().await?.ok()?;
        let cols = serde_json::from_value(value).ok()?;
        let read = move || Some(OlderLines::from_dump(&inflate(&payload)?, cols));
        Some(Self { asked, lines: blocking(read).await? })
    }

    async fn add_to(self, session: &Arc<RemoteSession>) {
        session.change_mirror(move |mirror, _| mirror.add_history(self.asked, self.lines)).await;
    }
}
