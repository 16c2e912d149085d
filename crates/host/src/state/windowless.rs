//! The sessions that are in no window, as a reboot would bring them back.
//!
//! They are hidden panes, those of `oriel attach`, and agents' own sessions that hold a conversation.
//! As with a [pane](super::windows), one that ends for no known reason stays stored until there is a
//! sign that the machine has gone on.

use std::collections::BTreeMap;

use oriel_protocol::SessionId;
use oriel_session::EndCause;

use super::lost_pane::LostPane;

/// How many are stored. The newest stay.
pub(super) const MAX_STORED: usize = 256;

/// Those that have ended under this host, and stay stored.
#[derive(Default)]
pub struct EndedWindowless(BTreeMap<SessionId, LostPane>);

impl EndedWindowless {
    pub fn add(&mut self, session: SessionId, cause: EndCause, pane: LostPane) {
        if cause == EndCause::Unknown || cause == EndCause::Finished && pane.resume.is_some() {
            self.0.insert(session, pane);
        }
        if self.0.len() > MAX_STORED {
            self.0.pop_first();
        }
    }

    pub fn panes(&self) -> BTreeMap<SessionId, LostPane> {
        self.0.clone()
    }

    pub fn remove(&mut self, session: SessionId) {
        self.0.remove(&session);
    }

    /// Says whether any was stored.
    pub fn clear(&mut self) -> bool {
        !std::mem::take(&mut self.0).is_empty()
    }
}
