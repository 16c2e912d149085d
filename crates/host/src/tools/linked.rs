//! What sets apart a call that the host of another machine has passed on to this one.
//!
//! That host has judged and journaled it. It knows our sessions as `MACHINE:s3`, so the tool is given
//! each under that id, and words its result as the caller is to read it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_link::message::CommandNews;
use oriel_protocol::{MachineName, SessionId};
use oriel_session::Cursor;

use crate::lock;
use crate::state::{Host, Hosted, Reader};

pub(super) struct Linked {
    /// What the other host calls this machine.
    pub machine: MachineName,
    /// The session's time from which the caller may know what happened.
    pub access_from: Duration,
    pub command: Mutex<Option<CommandNews>>,
    pub told: Mutex<Told>,
}

impl Linked {
    /// The session that the other host has named.
    pub fn find(&self, host: &Host, name: &str) -> Option<Arc<Hosted>> {
        let id: SessionId = name.parse().ok()?;
        Some(host.session(SessionId::local(id.number))?.seen_from(self.machine))
    }

    pub fn note_command(&self, news: CommandNews) {
        *lock(&self.command) = Some(news);
    }
}

/// What a result tells its caller. It counts only once the result is known to have got there, so a
/// result that is lost with its link uses nothing up.
#[derive(Default)]
pub(crate) struct Told(pub(super) Vec<(Arc<Hosted>, Reader, Cursor)>);

impl Told {
    /// The result has got there.
    pub fn confirm(self) {
        for (hosted, reader, cursor) in self.0 {
            hosted.notes.advance(reader, &cursor);
        }
    }
}
