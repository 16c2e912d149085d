//! Linking to a machine again whenever its link has ended.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use oriel_link::AGENT_VARIABLE;
use oriel_session::launch::Environment;
use tokio::time::Instant;

use super::attempt::{Failure, attempt};
use crate::state::{Host, LinkState, Machine, Retry};
use crate::{blocking, lock};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// A link that has lasted this long did not fail for the reason that the one before did.
const STEADY: Duration = Duration::from_secs(1);
/// The pause after a refused login. Servers ban an address that fails more often.
const PAUSE_FOR_PERSON: Duration = Duration::from_secs(300);
/// The same, while the person types in one of the machine's panes.
const HURRIED_LOGIN: Duration = Duration::from_secs(30);
/// How long the window that has started this host may take to connect to it.
const WINDOW_START: Duration = Duration::from_millis(500);

/// Never returns.
pub(super) async fn keep_linked(host: Arc<Host>, machine: Arc<Machine>) {
    let mut pause = FIRST_PAUSE;
    loop {
        replace_lost_agent(&host, &machine).await;
        let began = Instant::now();
        let failure = AssertUnwindSafe(attempt(&host, &machine)).catch_unwind().await;
        let Failure { reason, retry } =
            failure.unwrap_or_else(|_| Failure::passing("Oriel met an internal error"));
        let was_up = machine.route.down().is_none();
        host.set_link(&machine, LinkState::Down { reason, retry });
        pause = match retry {
            Retry::NeedsPerson => PAUSE_FOR_PERSON,
            _ if was_up && began.elapsed() >= STEADY => FIRST_PAUSE,
            _ if was_up => (pause * 2).min(STEADY / 2),
            _ => (pause * 2).min(LONGEST_PAUSE),
        };
        // Each key in a pane asks for haste, and must not be one more login.
        let least = pause.min(if retry == Retry::NeedsPerson { HURRIED_LOGIN } else { STEADY });
        tokio::time::sleep(least).await;
        let _ = tokio::time::timeout(pause - least, machine.route.hurry.notified()).await;
    }
}

/// After a reboot the person's SSH agent may listen elsewhere. Their latest window knows where.
async fn replace_lost_agent(host: &Host, machine: &Machine) {
    let Some(socket) = lock(&machine.ssh).agent_socket() else { return };
    if blocking(move || socket.exists()).await {
        return;
    }
    tokio::time::sleep(WINDOW_START).await;
    let mut environment = Environment::default();
    host.viewers.lend_desktop(&mut environment);
    if let Some(socket) = environment.get(AGENT_VARIABLE) {
        lock(&machine.ssh).set_agent_socket(socket);
    }
}
