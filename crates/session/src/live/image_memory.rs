//! The bound on the images of all the sessions in this process.
//!
//! Each session counts what it holds. One that is given images while the others hold nearly all that
//! is allowed forgets its own older ones, so that no session can take away another's. It always keeps
//! its newest, so the total can pass the bound by that much for each session.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::backup::Step;
use super::state::State;
use crate::model::FULL_IMAGE_ALLOWANCE;

const MAX_BYTES: usize = 1 << 30;
/// An allowance is a multiple of this, and never less.
const STEP_BYTES: usize = 8 << 20;
/// How long decoded pixels wait for a viewer to take them.
const PIXELS_WAIT: Duration = Duration::from_secs(1);

static HELD_BY_ALL: AtomicUsize = AtomicUsize::new(0);

/// What one session has added to the count.
#[derive(Default)]
pub(super) struct ImageShare(usize);

impl ImageShare {
    /// Counts `bytes` from now on, and gives what the others hold.
    fn set(&mut self, bytes: usize) -> usize {
        let before = std::mem::replace(&mut self.0, bytes);
        HELD_BY_ALL.fetch_add(bytes.wrapping_sub(before), Ordering::Relaxed) - before
    }
}

impl Drop for ImageShare {
    fn drop(&mut self) {
        self.set(0);
    }
}

fn allowance(held_by_others: usize) -> usize {
    let left = MAX_BYTES.saturating_sub(held_by_others);
    (left - left % STEP_BYTES).clamp(STEP_BYTES, FULL_IMAGE_ALLOWANCE)
}

impl State {
    /// Frees decoded pixels that no viewer has come for. Gives the time to look again.
    pub fn drop_unclaimed_pixels(&mut self, now: Duration) -> Option<Duration> {
        let spare = self.model.terminal().spare_pixels();
        if self.pixels_due.is_some_and(|due| due <= now) {
            spare.clear();
        }
        let due = self.pixels_due.unwrap_or(self.now() + PIXELS_WAIT);
        self.pixels_due = (!spare.is_empty()).then_some(due);
        self.pixels_due
    }

    /// Counts this session's images, and tells the model how much it may keep.
    pub fn count_images(&mut self) {
        let bytes = self.model.image_bytes();
        if (bytes, self.image_share.0) == (0, 0) {
            return;
        }
        let allowance = allowance(self.image_share.set(bytes));
        if allowance != self.model.options().image_allowance {
            self.back_up(Step::ImageAllowance(allowance));
            self.model.allow_images(allowance);
        }
    }
}
