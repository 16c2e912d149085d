//! The latest notice of each session, for hosts of other machines that were not linked at the time.

use std::collections::HashMap;
use std::sync::Mutex;

use oriel_link::message::LatestNotice;
use oriel_protocol::SessionId;

use crate::lock;

#[derive(Default)]
pub(crate) struct Notices(Mutex<HashMap<SessionId, LatestNotice>>);

impl Notices {
    pub fn of(&self, session: SessionId) -> Option<LatestNotice> {
        lock(&self.0).get(&session).cloned()
    }

    pub(super) fn set(&self, session: SessionId, notice: LatestNotice) {
        lock(&self.0).insert(session, notice);
    }

    pub(super) fn forget(&self, session: SessionId) {
        lock(&self.0).remove(&session);
    }
}
