//! Giving the memory of sessions that have gone back to the system.

use std::sync::Arc;
use std::time::Duration;

use super::host::Host;
use crate::blocking;

/// By then the calls and viewers that were using a session have let go of it.
const DELAY: Duration = Duration::from_millis(300);

/// Never returns.
pub(crate) async fn keep_trimmed(host: Arc<Host>) {
    loop {
        host.freed.notified().await;
        tokio::time::sleep(DELAY).await;
        blocking(trim).await;
    }
}

/// glibc keeps what is freed in the middle of its heaps, unless it is asked.
fn trim() {
    // SAFETY: takes only an integer, and touches only memory that is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
