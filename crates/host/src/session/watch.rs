//! Waiting on a session. A wait is woken by the session's changes; it never polls the screen.

use std::sync::Arc;
use std::time::Duration;

use regex::Regex;
use tokio::time::Instant;

use super::{Session, Since, State};

/// During a flood a wait pauses this long for each wait on the session, up to a limit.
/// That leaves the processor to the flood.
const PACE: Duration = Duration::from_millis(2);
const SLOWEST_PACE: Duration = Duration::from_millis(16);
/// How many looks in quick succession make a flood.
const BURST: u32 = 32;

/// One wait on one session: call [`Watch::look`], and [`Watch::changed`] before looking again.
pub struct Watch {
    session: Arc<Session>,
    changes: tokio::sync::watch::Receiver<()>,
    watcher: Option<Arc<()>>,
    /// The pattern, and the moment after which it looks.
    pattern: Option<(Regex, Since)>,
    /// Lines before this one have been searched.
    searched: u64,
    /// How many times in a row a change came almost at once.
    burst: u32,
}

/// What one look found.
pub struct Look<T> {
    /// What the caller read from the state.
    pub seen: T,
    /// The new line in which the pattern matched, as of the same instant.
    pub matched: Option<String>,
}

impl Watch {
    /// A wait with no pattern.
    pub fn new(session: &Arc<Session>) -> Self {
        Self {
            session: session.clone(),
            changes: session.changes(),
            watcher: None,
            pattern: None,
            searched: 0,

            burst: 0,
        }
    }

    /// Also looks for `pattern` in what came after `since`, echo aside.
    pub fn search(&mut self, pattern: Option<Regex>, since: &Since) {
        self.pattern = pattern.map(|pattern| (pattern, since.clone()));
    }

    /// Reads the state with `read`, and searches the text.
    pub async fn look<T>(&mut self, read: impl FnOnce(&mut State) -> T) -> Look<T> {
        let mut state = self.session.lock().await;
        self.changes.mark_unchanged();
        if self.watcher.is_none() {
            self.watcher = Some(state.watchers.clone());
            state.reschedule();
        }

        let seen = read(&mut state);
        let Some((pattern, since)) = self.pattern.clone() else {
            return Look { seen, matched: None };
        };
        let text = state.text();
        drop(state);
        let from = self.searched;
        self.searched = text.settled_lines().unwrap_or(from);
        Look { seen, matched: crate::blocking(move || text.find_new(&since, from, &pattern)).await }
    }

    /// Waits until the session may have changed since the last look, or until `wake`.
    pub async fn changed(&mut self, wake: Instant) {
        if self.burst > BURST {
            let waits = self.watcher.as_ref().map_or(1, |watcher| Arc::strong_count(watcher) - 1);
            let pause = (PACE * waits as u32).min(SLOWEST_PACE);
            tokio::time::sleep_until(wake.min(Instant::now() + pause)).await;
        }
        let began = Instant::now();
        let _ = tokio::time::timeout_at(wake, self.changes.changed()).await;
        self.burst = if began.elapsed() < PACE { self.burst.saturating_add(1) } else { 0 };
    }

    /// Waits until `test` gives a value, or `deadline`.
    pub async fn until<T>(
        &mut self,
        deadline: Instant,
        mut test: impl FnMut(&mut State) -> Option<T>,
    ) -> Option<T> {
        loop {
            let seen = self.look(&mut test).await.seen;
            if seen.is_some() || Instant::now() >= deadline {
                return seen;
            }
            self.changed(deadline).await;
        }
    }

    /// Waits until there has been no output for `quiet`, counting from now at the earliest, or until
    /// `deadline`.
    pub async fn silence(&mut self, quiet: Duration, deadline: Instant) {
        let began = self.session.now();
        loop {
            let left = |state: &mut State| {
                (state.last_output().max(began) + quiet).saturating_sub(state.now())
            };
            let left = self.look(left).await.seen;
            if left.is_zero() || Instant::now() >= deadline {
                return;
            }
            tokio::time::sleep_until(deadline.min(Instant::now() + left)).await;
        }
    }
}
