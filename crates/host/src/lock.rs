//! Sharing plain data between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks plain data. A panic in one connection's task must not take the others with it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
