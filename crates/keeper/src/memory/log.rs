//! A sequence of records in shared memory.
//!
//! A record is written behind the last, and counts only once the log's head has been stored. To start
//! over, the first record is written into the other half. The head is one word, so a process that is
//! killed leaves the log either as it was or as it was meant to become.

use std::sync::atomic::{Ordering, compiler_fence};

use serde::Serialize;

use super::region::Region;

const SECOND_HALF: u64 = 1 << 63;
const HOLDS_LANDING: u64 = 1 << 62;
const WIDE_LANDING: u64 = 1 << 61;

/// A record did not fit, and the log is unchanged.
#[derive(Debug, PartialEq, Eq)]
pub struct Full;

#[derive(Clone, Copy)]
struct Head {
    half: usize,
    length: usize,
    /// The last record holds what is in the landing, which has not been cleared yet.
    holds_landing: bool,
    /// More of the landing is in use than its first page.
    wide_landing: bool,
}

/// Records in postcard, one after the other.
pub struct Log {
    head: Region,
    halves: Region,
    /// How much of each half may have been written.
    written: [usize; 2],
}

impl Log {
    pub(super) fn new(head: Region, halves: Region) -> Self {
        let mut log = Self { head, halves, written: [0; 2] };
        log.written[log.head().half] = log.records().len();
        if cfg!(target_os = "linux") && !log.records().is_empty() {
            // An earlier host may have written anywhere, and erasing what does not exist is free.
            log.written = [log.half_bytes(); 2];
        }
        log
    }

    fn half_bytes(&self) -> usize {
        self.halves.bytes().len() / 2
    }

    fn head(&self) -> Head {
        let word = self.head.word().load(Ordering::Acquire);
        Head {
            half: usize::from(word & SECOND_HALF != 0),
            length: (word as u32 as usize).min(self.half_bytes()),
            holds_landing: word & HOLDS_LANDING != 0,
            wide_landing: word & WIDE_LANDING != 0,
        }
    }

    fn set_head(&mut self, head: Head) {
        let half = if head.half == 1 { SECOND_HALF } else { 0 };
        let landing = if head.holds_landing { HOLDS_LANDING } else { 0 };
        let wide = if head.wide_landing { WIDE_LANDING } else { 0 };
        self.head.word().store(half | landing | wide | head.length as u64, Ordering::Release);
        // What the head has made free must not be overwritten before it is stored.
        compiler_fence(Ordering::SeqCst);
    }

    /// The bytes of all records.
    pub fn records(&self) -> &[u8] {
        let Head { half, length, .. } = self.head();
        &self.halves.bytes()[half * self.half_bytes()..][..length]
    }

    /// Adds a record.
    pub fn append(&mut self, record: &impl Serialize) -> Result<(), Full> {
        self.write(self.head(), record)
    }

    /// Replaces all records with one.
    pub fn replace(&mut self, record: &impl Serialize) -> Result<(), Full> {
        let head = self.head();
        self.write(Head { half: 1 - head.half, length: 0, ..head }, record)
    }

    /// Writes a record behind those that `head` counts, and makes that head the log's.
    fn write(&mut self, head: Head, record: &impl Serialize) -> Result<(), Full> {
        let half_bytes = self.half_bytes();
        let half = &mut self.halves.bytes_mut()[head.half * half_bytes..][..half_bytes];
        let Ok(bytes) = postcard::to_slice(record, &mut half[head.length..]) else {
            self.written[head.half] = half_bytes;
            return Err(Full);
        };
        let length = head.length + bytes.len();
        self.written[head.half] = self.written[head.half].max(length);
        self.set_head(Head { length, ..head });
        Ok(())
    }

    /// Erases the records that have been replaced, and frees their memory. Until then it is kept for
    /// use again, which is faster.
    pub fn erase_replaced(&mut self) {
        let head = self.head();
        for half in 0..2 {
            let used = if half == head.half { head.length } else { 0 };
            let start = half * self.half_bytes();
            self.halves.erase(start + used..start + self.written[half].max(used));
            self.written[half] = used;
        }
    }

    pub(super) fn append_landing(&mut self, record: &impl Serialize) -> Result<(), Full> {
        self.write(Head { holds_landing: true, ..self.head() }, record)
    }

    pub(super) fn holds_landing(&self) -> bool {
        self.head().holds_landing
    }

    pub(super) fn has_wide_landing(&self) -> bool {
        self.head().wide_landing
    }

    pub(super) fn landing_widened(&mut self) {
        self.set_head(Head { wide_landing: true, ..self.head() });
    }

    pub(super) fn landing_cleared(&mut self) {
        self.set_head(Head { holds_landing: false, ..self.head() });
    }
}
