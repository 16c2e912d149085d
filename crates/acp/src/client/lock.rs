//! Keeps two of the user's clients from attaching the same conversation, whose stored history
//! they would both write to. The operating system releases a lock if its holder dies.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::SessionId;
use same_file::Handle;
use sha2::{Digest, Sha256};

use crate::Setup;

/// How often a lock is tried whose file other clients keep removing.
const ATTEMPTS: usize = 8;

/// A locked file that stands for one conversation of one provider.
pub struct ConversationLock {
    path: PathBuf,
    _file: Handle,
}

impl ConversationLock {
    /// `WouldBlock` means that another client has the conversation.
    pub fn take(setup: &Setup, session: &SessionId) -> Result<Self, TryLockError> {
        let path = setup.lock_directory.join(file_name(&setup.provider.name, &session.0));
        for _ in 0..ATTEMPTS {
            let file = File::options().append(true).read(true).create(true).open(&path);
            if let Some(lock) = Self::of_file(file.map_err(TryLockError::Error)?, &path)? {
                return Ok(lock);
            }
        }
        Err(TryLockError::WouldBlock)
    }

    /// Gives `None` if the last holder has removed the file since it was opened. A lock on that file
    /// would keep nobody out.
    fn of_file(file: File, path: &Path) -> Result<Option<Self>, TryLockError> {
        file.try_lock()?;
        let file = Handle::from_file(file).map_err(TryLockError::Error)?;
        let is_in_place = Handle::from_path(path).is_ok_and(|named| named == file);
        Ok(is_in_place.then(|| Self { path: path.into(), _file: file }))
    }
}

impl Drop for ConversationLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Every release must arrive at the same name, which rules out the standard library's hash.
fn file_name(provider: &str, session: &str) -> String {
    let digest = Sha256::digest(format!("{provider}\0{session}"));
    let digits: String = digest[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{digits}.lock")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_never_changes() {
        assert_eq!(file_name("codex", "s1"), "263d46071863a4a3.lock");
    }

    #[test]
    fn a_file_that_its_holder_has_removed_is_no_lock() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("lock");
        let open = || File::create(&path).unwrap();
        let first = ConversationLock::of_file(open(), &path).unwrap().unwrap();
        let opened_early = open();
        drop(first);
        let second = ConversationLock::of_file(open(), &path).unwrap();
        assert!(second.is_some());
        // Where an open file cannot be removed, this is still the one that `second` has locked.
        let third = ConversationLock::of_file(opened_early, &path);
        assert!(matches!(third, Ok(None) | Err(TryLockError::WouldBlock)));
        assert!(path.exists());
    }
}
