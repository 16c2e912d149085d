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
/// The least time for a view that is [`Verdict::Unproven`].
const WHEN_UNPROVEN: Duration = Duration::from_millis(500);
/// The pause between two looks, which also bounds what a flood costs.
const LOOK_GAP: Duration = Duration::from_millis(5);

/// What a step thinks of a view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The step waits for another.
    Wrong,
    /// It is what the step waits for.
    Right,
    /// It would do, but so would a screen that is still loading. Only the program's rest tells.
    Unproven,
}

impl From<bool> for Verdict {
    fn from(is_right: bool) -> Self {
        if is_right { Self::Right } else { Self::Wrong }
    }
}

/// How a wait ended.
pub enum Settled<View> {
    /// This view is right, and the program has come to rest or exited.
    Right(View),
    /// This view is wrong, and the time has run out or the program has exited.
    Wrong(View),
    /// This view is unproven, and the program was still at work when the time ran out.
    AtWork(View),
    /// The view kept changing until the time ran out. These are the last two.
    Changing { before: View, after: View },
}

/// Waits until `judge` accepts the `view` of the screen, and that has stopped changing. The rest of the
/// screen may go on changing.
pub async fn settle<View: PartialEq, Judged: Into<Verdict>>(
    session: &Session,
    timeout: Duration,
    mut view: impl FnMut(&Snapshot, &Transcript) -> View,
    mut judge: impl FnMut(&View) -> Judged,
) -> Settled<View> {
    let deadline = Instant::now() + timeout;
    let mut changes = session.changes();
    changes.mark_unchanged();
    let (screen, history) = session.snapshot_and_transcript().await;
    let mut current = view(&screen, &history);
    let mut verdict: Verdict = judge(&current).into();
    let mut stillness = Stillness::new();
    loop {
        // These come before the screen is read, so that they cannot be newer than it.
        let has_exited = session.summary().ended().is_some();
        let is_unproven = verdict == Verdict::Unproven;
        let least = if is_unproven { WHEN_UNPROVEN } else { Duration::ZERO };
        let is_still = verdict != Verdict::Wrong && stillness.is_enough(session.pty(), least);
        let may_go_on = is_unproven && !stillness.is_idle();
        let has_expired = Instant::now() >= deadline;
        if has_exited || changes.has_changed().unwrap_or(true) {
            changes.mark_unchanged();
            let (screen, history) = session.snapshot_and_transcript().await;
            let latest = view(&screen, &history);
            if latest != current {
                if has_expired && verdict != Verdict::Wrong && !has_exited {
                    return Settled::Changing { before: current, after: latest };
                }
                current = latest;
                verdict = judge(&current).into();
                stillness = Stillness::new();
                if !has_expired {
                    sleep(LOOK_GAP).await;
                    continue;
                }
            }
        }
        // A view that became right just in time may still prove itself.
        let right = verdict != Verdict::Wrong;
        if right && (has_exited || is_still && !may_go_on) {
            return Settled::Right(current);
        }
        if right && is_still && has_expired {
            return Settled::AtWork(current);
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
    settle(session, WHEN_BEHIND, |_, _| (), |()| true).await;
}

/// What the program has been seen to do since the view last changed.
struct Stillness {
    since: Instant,
    looked_at: Instant,
    /// From when it has had no input to read, at every look.
    read_since: Option<Instant>,
    /// From when it has done nothing but wait for the terminal, at every look.
    waiting_since: Option<Instant>,
    /// From when the kernel has not said that it is busy with something else. Unlike a program that is
    /// waiting, an idle one may have other threads at work, as for an animation.
    idle_since: Option<Instant>,
}

impl Stillness {
    fn new() -> Self {
        let now = Instant::now();
        Self { since: now, looked_at: now, read_since: None, waiting_since: None, idle_since: None }
    }

    /// Whether the latest looks have found the program idle.
    fn is_idle(&self) -> bool {
        self.idle_since.is_some_and(|since| self.looked_at >= since + WHEN_WAITING)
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
        let is_idle = facts.blocked != Blocked::Elsewhere && pty.output_is_read();
        self.looked_at = now;
        self.idle_since = is_idle.then(|| self.idle_since.unwrap_or(now));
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
