//! The times in which no host read the terminal.
//!
//! What a program did then is found by the next host, all at once. Its order is known and its times
//! are not, so no age or duration that depends on one of them is given.

use std::time::Duration;

use oriel_protocol::tools::EventKind;
use serde::{Deserialize, Serialize};

use super::{Event, Model};

/// Past this many spans, the oldest two become one.
const MAX_SPANS: usize = 64;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span {
    /// The last time before it that is known to be true.
    after: Duration,
    /// When the next host had caught up.
    until: Option<Duration>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Unattended {
    /// Oldest first.
    spans: Vec<Span>,
}

impl Unattended {
    /// Whether it is unknown what had happened by `time`, and when that happened which was seen then.
    pub fn covers(&self, time: Duration) -> bool {
        self.spans.iter().any(|span| span.after < time && span.until.is_none_or(|end| time < end))
    }

    /// Whether what is seen now may still be from such a time.
    pub fn is_catching_up(&self) -> bool {
        self.spans.last().is_some_and(|span| span.until.is_none())
    }
}

impl Model {
    pub(crate) fn unattended(&self) -> &Unattended {
        &self.known.unattended
    }

    pub(super) fn was_unattended(&mut self, time: Duration, since: Duration) {
        let unattended = &mut self.known.unattended;
        if !unattended.is_catching_up() {
            unattended.spans.push(Span { after: since, until: None });
        }
        if unattended.spans.len() > MAX_SPANS {
            let oldest = unattended.spans.remove(0);
            unattended.spans[0].after = oldest.after;
        }
        self.known.line_times.cut();
        let since = since.as_millis() as f64 / 1e3;
        self.emit(time, Event::ForAgents(EventKind::Unattended { since }));
    }

    pub(super) fn caught_up(&mut self, time: Duration) {
        if let Some(span) = self.known.unattended.spans.last_mut() {
            span.until.get_or_insert(time);
        }
        self.known.line_times.cut();
    }

    /// Input was waiting for the program when the last host was killed.
    pub(crate) fn input_was_lost(&mut self, time: Duration) {
        self.emit(time, Event::ForAgents(EventKind::InputLost));
    }
}
