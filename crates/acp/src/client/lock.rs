//! Keeps two of the user's clients from attaching the same conversation, whose stored history
//! they would both write to. The operating system releases a lock if its holder dies.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use agent_client_protocol::v1::schema::SessionId;

use crate::Setup;

/// A locked file that stands for one conversation of one provider.
pub struct ConversationLock {
    path: PathBuf,
    _file: File,
}

impl ConversationLock {
    /// `WouldBlock` means that another client has the conversation.
    pub fn take(setup: &Setup, session: &SessionId) -> Result<Self, TryLockError> {
        let mut hasher = DefaultHasher::new();
        (&setup.provider.name, &*session.0).hash(&mut hasher);
        let path = setup.lock_directory.join(format!("{:016x}.lock", hasher.finish()));
        let file = File::create(&path).map_err(TryLockError::Error)?;
        file.try_lock()?;
        Ok(Self { path, _file: file })
    }
}

impl Drop for ConversationLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
