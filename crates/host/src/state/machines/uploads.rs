//! The uploads to one remote session that have not ended.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use oriel_protocol::viewer::UploadProgress;
use oriel_screen::Input;
use oriel_session::interrupts;
use tokio::sync::{Notify, watch};

use super::keyboard::plain_bytes;
use crate::lock;

/// One upload. It has ended once this is dropped.
#[derive(Default)]
pub(crate) struct Transfer {
    pub sent: AtomicU64,
    pub total: AtomicU64,
    pub cancelled: Notify,
}

#[derive(Default)]
pub(crate) struct Uploads {
    transfers: Mutex<Vec<Weak<Transfer>>>,
    /// Held while a large file goes, so that their paths come in the order in which they were dropped.
    pub turn: tokio::sync::Mutex<()>,
    /// Told when one has failed that keys may have waited for.
    pub failures: watch::Sender<()>,
}

impl Uploads {
    pub fn begin(&self) -> Arc<Transfer> {
        let transfer = Arc::default();
        let mut transfers = lock(&self.transfers);
        transfers.retain(|earlier| earlier.strong_count() > 0);
        transfers.push(Arc::downgrade(&transfer));
        transfer
    }

    fn under_way(&self) -> Vec<Arc<Transfer>> {
        lock(&self.transfers).iter().filter_map(Weak::upgrade).collect()
    }

    /// Whether `transfer` is under way, and has not been cancelled.
    pub fn has(&self, transfer: &Arc<Transfer>) -> bool {
        self.under_way().iter().any(|other| Arc::ptr_eq(other, transfer))
    }

    pub fn progress(&self) -> Option<UploadProgress> {
        let mut progress = UploadProgress::default();
        for transfer in self.under_way() {
            progress.files += 1;
            progress.sent += transfer.sent.load(Ordering::Relaxed);
            progress.total += transfer.total.load(Ordering::Relaxed);
        }
        (progress.files > 0).then_some(progress)
    }

    /// Cancels them all if there are any and `input` is Ctrl+C, and says whether it did.
    pub fn cancel_by(&self, input: &Input) -> bool {
        let under_way = self.under_way();
        if under_way.is_empty() || !interrupts(&plain_bytes(input)) {
            return false;
        }
        lock(&self.transfers).clear();
        for transfer in under_way {
            transfer.cancelled.notify_one();
        }
        true
    }
}
