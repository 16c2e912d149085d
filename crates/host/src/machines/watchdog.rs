//! Noticing a link that has gone silent, as one does when a laptop sleeps or changes networks.
//!
//! Time is counted in ticks, so that a pause of this process is not taken for the other side's.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use oriel_link::Link;
use oriel_link::message::ToRemote;

use crate::state::{Host, LinkState, Machine, Retry};

const TICK: Duration = Duration::from_millis(500);
/// The ticks between two pings, unless input or a request has gone unanswered.
const PING_TICKS: u32 = 10;
/// After this many ticks with a ping unanswered, the link counts as down. It may yet recover, which
/// spares a login that only the person could make.
const DOWN_TICKS: u32 = 8;
/// After this many, it is given up.
const DEAD_TICKS: u32 = 30;

#[derive(Default)]
pub(super) struct Watchdog {
    has_heard: AtomicBool,
}

impl Watchdog {
    /// Some bytes have come.
    pub fn heard(&self) {
        self.has_heard.store(true, Ordering::Relaxed);
    }

    /// Keeps the machine's state true, and returns when the link is dead.
    pub async fn until_dead(&self, host: &Arc<Host>, machine: &Machine, link: &Link) {
        let mut since_ping = 0;
        let mut unanswered = None;
        let mut state_before_silence = None;
        while unanswered < Some(DEAD_TICKS) {
            tokio::time::sleep(TICK).await;
            since_ping += 1;
            let has_heard = self.has_heard.swap(false, Ordering::Relaxed);
            unanswered = unanswered.filter(|_| !has_heard).map(|ticks| ticks + 1);
            if let Some(state) = state_before_silence.take_if(|_| has_heard) {
                host.set_link(machine, state);
            }
            let is_awaited = link.take_was_used() && !has_heard;
            if unanswered.is_none() && (is_awaited || since_ping >= PING_TICKS) {
                link.tell(&ToRemote::Ping);
                since_ping = 0;
                unanswered = Some(0);
            }
            if unanswered == Some(DOWN_TICKS) && machine.route.down().is_none() {
                state_before_silence = Some(machine.route.state.borrow().clone());
                let reason = "it does not answer".into();
                host.set_link(machine, LinkState::Down { reason, retry: Retry::Soon });
            }
        }
    }
}
