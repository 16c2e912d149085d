//! Whether something that should outlast a reboot is not on disk, and why.

use std::io;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Notify;

use crate::lock;

/// The time after which a write that has failed is tried again.
const RETRY: Duration = Duration::from_secs(2);

pub(crate) struct StoreFailure {
    /// What is stored, as the subject of a sentence.
    what: &'static str,
    reason: Mutex<Option<String>>,
}

impl StoreFailure {
    pub fn new(what: &'static str) -> Self {
        Self { what, reason: Mutex::default() }
    }

    /// Notes how a try has ended. Of a run of failures, the log is told once.
    pub fn note(&self, tried: io::Result<()>) {
        let reason = tried.err().map(|error| error.to_string());
        let before = std::mem::replace(&mut *lock(&self.reason), reason);
        match (before, self.warning()) {
            (None, Some(warning)) => tracing::warn!("{warning}"),
            // The log may have had no room for the failure, so this repeats the reason.
            (Some(reason), None) => tracing::warn!("{} is saved again, after: {reason}", self.what),
            _ => {}
        }
    }

    /// What to tell the person, while the last try has failed.
    pub fn warning(&self) -> Option<String> {
        let reason = lock(&self.reason).clone()?;
        Some(format!("{} is not saved, so a reboot would lose its changes: {reason}", self.what))
    }

    /// Waits until `changed` is told, or until it is time to try a failed write again.
    pub async fn next_try(&self, changed: &Notify) {
        let has_failed = lock(&self.reason).is_some();
        tokio::select! {
            () = changed.notified() => {}
            () = tokio::time::sleep(RETRY), if has_failed => {}
        }
    }
}
