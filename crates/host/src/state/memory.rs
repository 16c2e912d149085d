//! Giving the memory of sessions that have gone back to the system.

use std::sync::Arc;
use std::time::Duration;

use super::host::Host;
use crate::blocking;

/// By then the calls and viewers that were using a session have let go of it.
const DELAY: Duration = Duration::from_millis(300);

/// Never returns.
pub(crate) async fn keep_trimmed(host: Arc<Host>) {
    fix_thresholds();
    loop {
        host.freed.notified().await;
        tokio::time::sleep(DELAY).await;
        blocking(trim).await;
    }
}

/// Left to itself, glibc raises its thresholds with each large block that is freed. It then keeps many
/// megabytes at the end of every thread's heap, where [`trim`] does not reach.
fn fix_thresholds() {
    // SAFETY: takes only integers, and only changes when memory is returned.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 512 << 10);
        // A fast bin puts off the merging of small blocks, until too late for that end to be cut.
        libc::mallopt(libc::M_MXFAST, 0);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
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
