//! Becoming the one host of an instance.
//!
//! The host holds a lock on `host.lock`. It holds another on the directory around the state
//! directory, so that deleting the state does not let a second host in. A host that is to replace the
//! running one first takes `next.lock`, which keeps all others out while the post is vacant.

use std::fs::{File, TryLockError};
use std::io;

use crate::{Home, platform};

/// The post of host, until this is dropped.
pub struct Election {
    lock: File,
    _around: Option<File>,
}

fn lock_file(home: &Home, name: &str) -> io::Result<File> {
    home.prepare()?;
    platform::private_file().write(true).create(true).open(home.state().join(name))
}

/// Not every system can lock a directory.
fn around(home: &Home) -> Option<File> {
    File::open(home.state().parent()?).ok()
}

/// Says whether the lock was free.
fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Election {
    /// Becomes the host; `None` if there is one, or if one is about to follow the last.
    pub fn try_win(home: &Home) -> io::Result<Option<Self>> {
        let next = lock_file(home, "next.lock")?;
        if try_lock(&next)? { Self::try_take(home) } else { Ok(None) }
    }

    /// Waits until no other host is about to follow, and keeps all others out until the file is closed.
    pub(crate) fn claim_succession(home: &Home) -> io::Result<File> {
        let next = lock_file(home, "next.lock")?;
        next.lock().map(|()| next)
    }

    /// Takes the post if it is vacant. The caller holds `next.lock`.
    pub(crate) fn try_take(home: &Home) -> io::Result<Option<Self>> {
        let lock = lock_file(home, "host.lock")?;
        let around = around(home);
        let has_won = around.as_ref().is_none_or(|around| try_lock(around).unwrap_or(true))
            && try_lock(&lock)?;
        Ok(has_won.then_some(Self { lock, _around: around }))
    }

    /// Whether some host has the post, even if it does not listen.
    pub(crate) fn is_held(home: &Home) -> bool {
        let next = File::open(home.state().join("next.lock")).ok();
        let is_locked =
            |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        next.into_iter().chain(around(home)).any(is_locked)
    }

    /// Locks `host.lock` again if it has been deleted, and says whether it had.
    pub fn renew(&mut self, home: &Home) -> io::Result<bool> {
        let lock = lock_file(home, "host.lock")?;
        let is_new = try_lock(&lock)?;
        if is_new {
            self.lock = lock;
        }
        Ok(is_new)
    }
}
