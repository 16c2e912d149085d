//! Telling the output that has waited for this host from what is written as it reads.

use std::time::Duration;

use oriel_pty::Read;

use crate::live::state::State;
use crate::model::{Note, Observation};

/// A pause between two hosts that is shorter than this is within the precision of all times.
const NOTICEABLE: Duration = Duration::from_millis(100);
/// More than any kernel holds for a terminal.
const MAX_BYTES: usize = 128 << 10;

/// What may have been left in the terminal since the last host.
pub(in crate::live) struct Backlog {
    /// The last host's last sign of life in this session, until the model has been told of it.
    since: Option<Duration>,
    bytes_read: usize,
}

impl State {
    pub(super) fn backlog_since(&self, since: Duration) -> Option<Backlog> {
        let is_late = self.now() > since + NOTICEABLE || self.model.unattended().is_catching_up();
        is_late.then_some(Backlog { since: Some(since), bytes_read: 0 })
    }

    /// Takes a read before the model does. Gives the backlog back unless it has all been read.
    pub fn follow_backlog(&mut self, mut backlog: Backlog, read: Read) -> Option<Backlog> {
        let is_idle = matches!(read, Read::Idle);
        if is_idle && self.pty.output_is_read() || backlog.bytes_read >= MAX_BYTES {
            self.end_backlog();
            return None;
        }
        // A session that has done nothing meanwhile has nothing to doubt.
        if let Some(since) = backlog.since.take_if(|_| !is_idle) {
            let label = format!("no host was reading since {:.1} s", since.as_secs_f64());
            self.observe(Observation::Marker(&label));
            self.observe(Observation::Note(Note::Unattended { since }));
        }
        if let Read::Data(length) = read {
            backlog.bytes_read += length;
        }
        Some(backlog)
    }

    /// Whatever is seen from now on happens as it is seen.
    pub fn end_backlog(&mut self) {
        if self.model.unattended().is_catching_up() {
            self.observe(Observation::Note(Note::CaughtUp));
        }
    }
}
