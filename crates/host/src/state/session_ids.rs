//! Session ids. They go on counting from one host to the next, so that a stale one never names a
//! new session.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use oriel_protocol::{Home, SessionId};

use crate::lock;

pub(crate) struct SessionIds {
    path: PathBuf,
    /// The last id. It stays locked while it is stored, so the async thread must not ask for one.
    last: Mutex<u64>,
}

impl SessionIds {
    /// New ids also come after `in_use`, in case the stored one has been lost.
    pub fn new(home: &Home, in_use: Option<SessionId>) -> Self {
        let path = home.state().join("last-session");
        let stored = fs::read_to_string(&path).unwrap_or_default();
        let last = in_use.map_or(0, |id| id.number).max(stored.trim().parse().unwrap_or(0));
        Self { path, last: Mutex::new(last) }
    }

    pub fn next(&self) -> SessionId {
        let mut last = lock(&self.last);
        *last = last.wrapping_add(1);
        // A full disk must not keep the person from the shell that could empty it.
        if let Err(error) = self.store(*last) {
            tracing::warn!("cannot store the last session id: {error}");
        }
        SessionId::local(*last)
    }

    /// A session that an earlier host started has this id.
    pub fn note_in_use(&self, id: SessionId) {
        let mut last = lock(&self.last);
        *last = id.number.max(*last);
    }

    /// If the file cannot be written now, the next id tries again.
    pub fn store_if_deleted(&self) {
        if !self.path.exists() {
            let _ = self.store(*lock(&self.last));
        }
    }

    /// Writes in place, which needs no new room. A number is never shorter than the one before.
    fn store(&self, id: u64) -> io::Result<()> {
        let mut file =
            fs::OpenOptions::new().write(true).create(true).truncate(false).open(&self.path)?;
        file.write_all(id.to_string().as_bytes())
    }
}
