//! The buffer that a terminal is read into.
//!
//! A host can be killed after the kernel has handed over some bytes and before it has learnt how
//! many. So the kernel writes them straight into shared memory, over zeros, and the next host takes
//! what is not zero. Only NULs at the very end can be missed, and a terminal ignores those.

use serde::{Serialize, Serializer};

use super::log::{Full, Log};
use super::region::Region;

/// What fits in the page that the logs' heads are in.
const FIRST_ROOM: usize = 4096 - super::LANDING;

/// Holds output from its reading until it is in a [`Log`].
pub struct Landing {
    region: Region,
    /// How much of it is used. It grows when a read fills it, so an idle session has one page.
    room: usize,
}

/// Serializes with one copy, rather than byte by byte.
struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl Landing {
    pub(super) fn new(region: Region, log: &mut Log) -> Self {
        let mut landing = Self { region, room: FIRST_ROOM };
        if log.has_wide_landing() {
            landing.widen(log);
        }
        if log.holds_landing() {
            landing.buffer().fill(0);
        }
        log.landing_cleared();
        landing
    }

    fn widen(&mut self, log: &mut Log) {
        log.landing_widened();
        self.room = self.region.bytes().len();
        // The kernel drops what it cannot copy, and it pages nothing in for a process that is being
        // killed. So each page is written once beforehand.
        for page in self.buffer().chunks_mut(FIRST_ROOM) {
            let last = page.len() - 1;
            page[last] = std::hint::black_box(page[last]);
        }
    }

    /// How many bytes an earlier host has read and not logged. Commit them before the first read.
    pub fn unlogged(&self) -> usize {
        let bytes = &self.region.bytes()[..self.room];
        bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
    }

    /// Where to read to. After a commit it is all zeros.
    pub fn buffer(&mut self) -> &mut [u8] {
        &mut self.region.bytes_mut()[..self.room]
    }

    /// Appends `heading` and the `length` bytes that have been read as one record, and clears them
    /// even if that does not fit.
    pub fn commit(
        &mut self,
        length: usize,
        heading: &impl Serialize,
        log: &mut Log,
    ) -> Result<(), Full> {
        let appended = log.append_landing(&(heading, Bytes(&self.buffer()[..length])));
        self.buffer()[..length].fill(0);
        log.landing_cleared();
        if length == FIRST_ROOM && self.room == FIRST_ROOM {
            self.widen(log);
        }
        appended
    }
}
