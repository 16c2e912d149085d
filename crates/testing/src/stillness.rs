//! Waiting until something about the screen is true, and stays so.
//!
//! A screen that is right for an instant proves little: the program may not have read the last key
//! yet, or may be half way through a redraw. The kernel tells how likely that is, and so how long
//! to keep looking.

use std::time::Duration;

use oriel_pty::Blocked;
use oriel_screen::Snapshot;
use oriel_session::Session;
use tokio::time::{Instant, sleep, timeout_at};

/// The program has one thread, and that waits for the terminal.
const WHEN_WAITING: Duration = Duration::from_millis(20);
/// One thread waits for the terminal, and others may be at work.
const WHEN_THREADED: Duration = Duration::from_millis(100);
const WHEN_AT_WORK: Duration = Duration::from_millis(250);
/// The program has not read its input, and perhaps never will.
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
    mut view: impl FnMut(&Snapshot) -> View,
    mut is_right: impl FnMut(&View) -> bool,
) -> Settled<View> {
    let deadline = Instant::now() + patience.timeout;
    let mut changes = session.changes();
    changes.mark_unchanged();
    let mut current = view(&*session.snapshot().await);
    let mut right = is_right(&current);
    let mut same_since = Instant::now();
    loop {
        // These come before the screen is read, so that they cannot be newer than it.
        let has_exited = session.summary().ended().is_some();
        let is_still =
            right && same_since.elapsed() >= stillness(session).max(patience.least_still);
        let has_expired = Instant::now() >= deadline;
        if has_exited || changes.has_changed().unwrap_or(true) {
            changes.mark_unchanged();
            let latest = view(&*session.snapshot().await);
            if latest != current {
                if has_expired && right && !has_exited {
                    return Settled::Changing { before: current, after: latest };
                }
                current = latest;
                right = is_right(&current);
                same_since = Instant::now();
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

/// How long a view must have stayed the same, going by what the program does now.
fn stillness(session: &Session) -> Duration {
    let pty = session.pty();
    // In this order, a program that is waiting has written all that it had to say of its input.
    if !pty.input_is_read() {
        return WHEN_BEHIND;
    }
    let facts = pty.facts();
    if facts.blocked < Blocked::Polling || !pty.output_is_read() {
        WHEN_AT_WORK
    } else if facts.threaded {
        WHEN_THREADED
    } else {
        WHEN_WAITING
    }
}
