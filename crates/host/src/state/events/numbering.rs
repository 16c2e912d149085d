//! Numbers for events and cursors.
//!
//! They come from a clock rather than a counter, because the steps of a counter would tell a reader
//! how many events there had been in sessions that are hidden from it.

use std::time::{Instant, SystemTime};

/// A tick is shorter than the handling of an event, so no flood pushes the numbers ahead of time.
const TICK_NANOS: u128 = 64;
/// Numbers start below this, so that for years they stay exact as doubles, which JSON readers use.
const MAX_ORIGIN: u128 = 1 << 52;

pub(super) struct Numbering {
    began: Instant,
    /// The number that the clock stood at then.
    at_start: u64,
    /// The number before the first event. It follows the time of day, so that the cursors of an
    /// earlier host lie outside this one's range, unless that host has left its events.
    pub origin: u64,
    pub latest: u64,
}

impl Default for Numbering {
    fn default() -> Self {
        let ticks = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() / TICK_NANOS;
        let origin = 1 + (ticks % MAX_ORIGIN) as u64;
        Self { began: Instant::now(), at_start: origin, origin, latest: origin }
    }
}

impl Numbering {
    /// A number that is greater than every earlier one.
    pub fn next(&mut self) -> u64 {
        let now = self.at_start + (self.began.elapsed().as_nanos() / TICK_NANOS) as u64;
        self.latest = now.max(self.latest + 1);
        self.latest
    }
}
