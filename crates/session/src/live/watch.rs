//! The one loop in which anything waits on a session. It is woken by changes, and never polls.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Session;
use super::state::State;

/// During a flood a wait pauses this long for each wait on the session, up to a limit.
/// That leaves the processor to the flood.
const FLOOD_PAUSE: Duration = Duration::from_millis(2);
pub(super) const LONGEST_FLOOD_PAUSE: Duration = Duration::from_millis(16);
/// How many changes in quick succession make a flood.
const FLOOD_CHANGES: u32 = 32;
/// Each wait looks at each of those. So among many waits fewer do: as many as take this many looks.
const FLOOD_LOOKS: u32 = 200;

/// What one look at the state came to.
pub(super) enum Check<T> {
    Done(T),
    /// Look again after a change, or at this time of the session if none comes.
    Again(Option<Duration>),
}

impl<T> From<Option<T>> for Check<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Again(None), Self::Done)
    }
}

pub(super) struct Watch<'a> {
    session: &'a Session,
    changes: tokio::sync::watch::Receiver<()>,
    /// While this is held, the kernel is asked more often.
    watcher: Option<Arc<()>>,
    /// How many times in a row a change came almost at once.
    quick_changes: u32,
}

impl<'a> Watch<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, changes: session.changes(), watcher: None, quick_changes: 0 }
    }

    /// Looks with `check` until it is done. Gives `None` after a last look at `deadline`.
    pub async fn until<T>(
        &mut self,
        deadline: Instant,
        mut check: impl FnMut(&mut State) -> Check<T>,
    ) -> Option<T> {
        loop {
            let expired = Instant::now() >= deadline;
            match self.look(&mut check).await {
                Check::Done(value) => return Some(value),
                Check::Again(_) if expired => return None,
                Check::Again(time) => self.changed(time, deadline).await,
            }
        }
    }

    pub async fn look<T>(&mut self, read: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.session.state.lock().await;
        self.changes.mark_unchanged();
        let value = read(&mut state);
        state.publish();
        value
    }

    pub fn sees_flood(&self) -> bool {
        self.quick_changes > FLOOD_CHANGES.min(FLOOD_LOOKS / self.waits())
    }

    /// How many wait on the session, this one included.
    fn waits(&self) -> u32 {
        self.watcher.as_ref().map_or(1, |watcher| Arc::strong_count(watcher) as u32 - 1).max(1)
    }

    /// Waits for a change since the last look, but not past `deadline` or the session's `time`.
    pub async fn changed(&mut self, time: Option<Duration>, deadline: Instant) {
        let time = time.and_then(|time| Instant::from(self.session.began).checked_add(time));
        let wake = time.map_or(deadline, |time| time.min(deadline));
        if self.watcher.is_none() {
            let mut state = self.session.state.lock().await;
            self.watcher = Some(state.probing.watchers.clone());
            state.reschedule();
        }
        if self.sees_flood() {
            let pause = (FLOOD_PAUSE * self.waits()).min(LONGEST_FLOOD_PAUSE);
            tokio::time::sleep_until(wake.min(Instant::now() + pause)).await;
        }
        let began = Instant::now();
        let _ = tokio::time::timeout_at(wake, self.changes.changed()).await;
        let was_quick = began.elapsed() < FLOOD_PAUSE;
        self.quick_changes = if was_quick { self.quick_changes.saturating_add(1) } else { 0 };
    }
}
