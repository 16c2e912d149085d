//! Waiting until something about the screen is true, and stays so.
//!
//! A screen that is right for an instant proves little: the program may not have read the last key
//! yet, or may be half way through a redraw. The kernel tells how likely that is, and so how long
//! to keep looking.

use std::time::Duration;

use oriel_pty::{Blocked, Pty};
use oriel_screen::Snapshot;
use oriel_session::Session;
use oriel_vt::Transcript;
use tokio::time::{Instant, sleep, timeout_at};

/// The program waits for the terminal, and none of its threads is at work.
const WHEN_WAITING: Duration = Duration::from_millis(20);
/// The same for a program with several threads. Those often draw on a timer, at 30 frames a second
/// or more.
const WHEN_THREADED: Duration = Duration::from_millis(40);
/// The program has read its input.
const WHEN_AT_WORK: Duration = Duration::from_millis(250);
/// It has not, and perhaps never will.
const WHEN_BEHIND: Duration = Duration::from_secs(1);
/// The pause between two looks, which also bounds what a flood costs.
const LOOK_GAP: Duration = Duration::from_millis(5);

/// How long to wait.
#[derive(Clone, Copy)]
pub struct Patience {
    /// For the view to become right.
    pub timeout: Duration,
    /// The least that it must then stay the same.
    pub least_still: Duration,
}

/// How a wait ended.
pub enum Settled<View> {
    /// This view is right, and the program has come to rest or exited.
    Right(View),
    /// This view is wrong, and the time has run out or the program has exited.
    Wrong(View),
    /// The view kept changing until the time ran out. These are the last two.
    Changing { before: View, after: View },
}

/// Waits until the `view` of the screen `is_right`, and has stopped changing. The rest of the screen
/// may go on changing.
pub async fn settle<View: PartialEq>(
    session: &Session,
    patience: Patience,
    mut view: impl FnMut(&Snapshot, &Transcript) -> View,
    mut is_right: impl FnMut(&View) -> bool,
) -> Settled<View> {
    let deadline = Instant::now() + patience.timeout;
    let mut changes = session.changes();
    changes.mark_unchanged();
    let (screen, history) = session.snapshot_and_transcript().await;
    let mut current = view(&screen, &history);
    let mut right = is_right(&current);
    let mut stillness = Stillness::new();
    loop {
        // These come before the screen is read, so that they cannot be newer than it.
        let has_exited = session.summary().ended().is_some();
        let is_still = right && stillness.is_enough(session.pty(), patience.least_still);
        let has_expired = Instant::now() >= deadline;
        if has_exited || changes.has_changed().unwrap_or(true) {
            changes.mark_unchanged();
            let (screen, history) = session.snapshot_and_transcript().await;
            let latest = view(&screen, &history);
            if latest != current {
                if has_expired && right && !has_exited {
                    return Settled::Changing { before: current, after: latest };
                }
                current = latest;
                right = is_right(&current);
                stillness = Stillness::new();
                if !has_expired {
                    sleep(LOOK_GAP).await;
                    continue;
                }
            }
        }
        // A view that became right just in time may still prove itself.
        if right && (has_exited || is_still) {
            return Settled::Right(current);
        }
        if !right && (has_exited || has_expired) {
            return Settled::Wrong(current);
        }
        if !right {
            _ = timeout_at(deadline, changes.clone().changed()).await;
        }
        sleep(LOOK_GAP).await;
    }
}

/// Waits until the program has dealt with its input, whatever its screen does.
pub async fn come_to_rest(session: &Session) {
    let patience = Patience { timeout: WHEN_BEHIND, least_still: Duration::ZERO };
    settle(session, patience, |_, _| (), |()| true).await;
}

/// What the program has been seen to do since the view last changed.
struct Stillness {
    since: Instant,
    /// From when it has had no input to read, at every look.
    read_since: Option<Instant>,
    /// From when it has done nothing but wait for the terminal, at every look.
    waiting_since: Option<Instant>,
}

impl Stillness {
    fn new() -> Self {
        Self { since: Instant::now(), read_since: None, waiting_since: None }
    }

    /// Looks at the program, and says whether the view has stayed long enough, and at least `least`.
    fn is_enough(&mut self, pty: &Pty, least: Duration) -> bool {
        let now = Instant::now();
        // In this order, a program that is waiting has written all that it had to say of its input.
        let has_read = pty.input_is_read();
        let facts = pty.facts();
        let is_waiting = has_read
            && facts.blocked >= Blocked::Polling
            && !pty.job_is_working()
            && pty.output_is_read();
        self.read_since = has_read.then(|| self.read_since.unwrap_or(now));
        self.waiting_since = is_waiting.then(|| self.waiting_since.unwrap_or(now));
        let when_waiting = if facts.threaded { WHEN_THREADED } else { WHEN_WAITING };
        let has_lasted = |since: Option<Instant>, length: Duration| {
            since.is_some_and(|since| now >= since + length.max(least))
        };
        has_lasted(self.waiting_since, when_waiting)
            || has_lasted(self.read_since, WHEN_AT_WORK)
            || has_lasted(Some(self.since), WHEN_BEHIND)
    }
}
