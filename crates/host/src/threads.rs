//! Sharing data between threads, and keeping slow work off the async one.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks plain data. A panic in one connection's task must not take the others with it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs slow work off the async thread, so that no other client waits for it. Once begun, the work
/// runs to its end even if the future is dropped.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}
