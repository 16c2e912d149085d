//! A sequence of records in shared memory.
//!
//! Its memory has three equal areas. The first record lies in one of two, so that it can be replaced
//! while the old one still counts, and all later records lie in the third. A record counts only once
//! the log's head has been stored. The head is one word, so a process that is killed leaves the log
//! either as it was or as it was meant to become.

use std::sync::atomic::{Ordering, compiler_fence};

use serde::Serialize;

use super::region::{Region, page_bytes};

const SECOND_AREA: u64 = 1 << 63;
const HOLDS_LANDING: u64 = 1 << 62;
const WIDE_LANDING: u64 = 1 << 61;
/// How many bits of the head each of its two lengths takes.
const LENGTH_BITS: u32 = 30;
/// The area of the records that follow the first.
const APPENDED: usize = 2;

/// Something did not fit, and nothing has changed.
#[derive(Debug, PartialEq, Eq)]
pub struct Full;

#[derive(Clone, Copy)]
struct Head {
    /// The area of the first record.
    first_area: usize,
    first_bytes: usize,
    appended_bytes: usize,
    /// The last record holds what is in the landing, which has not been cleared yet.
    holds_landing: bool,
    /// More of the landing is in use than its first page.
    wide_landing: bool,
}

impl Head {
    /// How much of each area counts.
    fn used(self) -> [usize; 3] {
        let mut used = [0, 0, self.appended_bytes];
        used[self.first_area] = self.first_bytes;
        used
    }
}

/// Records in postcard, one after the other.
pub struct Log {
    head: Region,
    areas: Region,
    /// How much of each area may have been written.
    written: [usize; 3],
}

impl Log {
    pub(super) fn new(head: Region, areas: Region) -> Self {
        let mut log = Self { head, areas, written: [0; 3] };
        log.written = log.head().used();
        if cfg!(target_os = "linux") && log.written != [0; 3] {
            // An earlier host may have written anywhere, and erasing what does not exist is free.
            log.written = [log.area_bytes(); 3];
        }
        log
    }

    fn area_bytes(&self) -> usize {
        self.areas.bytes().len() / 3
    }

    fn head(&self) -> Head {
        let word = self.head.word().load(Ordering::Acquire);
        let length = |bits: u64| ((bits % (1 << LENGTH_BITS)) as usize).min(self.area_bytes());
        Head {
            first_area: usize::from(word & SECOND_AREA != 0),
            first_bytes: length(word >> LENGTH_BITS),
            appended_bytes: length(word),
            holds_landing: word & HOLDS_LANDING != 0,
            wide_landing: word & WIDE_LANDING != 0,
        }
    }

    fn set_head(&mut self, head: Head) {
        let area = if head.first_area == 1 { SECOND_AREA } else { 0 };
        let landing = if head.holds_landing { HOLDS_LANDING } else { 0 };
        let wide = if head.wide_landing { WIDE_LANDING } else { 0 };
        let lengths = (head.first_bytes as u64) << LENGTH_BITS | head.appended_bytes as u64;
        self.head.word().store(area | landing | wide | lengths, Ordering::Release);
        // What the head has made free must not be overwritten before it is stored.
        compiler_fence(Ordering::SeqCst);
    }

    /// The record of the last [`Log::replace`]. Before any, it is empty.
    pub fn first(&self) -> &[u8] {
        let Head { first_area, first_bytes, .. } = self.head();
        &self.areas.bytes()[first_area * self.area_bytes()..][..first_bytes]
    }

    /// The records that have been appended since.
    pub fn appended(&self) -> &[u8] {
        &self.areas.bytes()[APPENDED * self.area_bytes()..][..self.head().appended_bytes]
    }

    /// Adds a record.
    pub fn append(&mut self, record: &impl Serialize) -> Result<(), Full> {
        self.append_to(self.head(), record)
    }

    fn append_to(&mut self, head: Head, record: &impl Serialize) -> Result<(), Full> {
        let appended_bytes = self.write(APPENDED, head.appended_bytes, record)?;
        self.set_head(Head { appended_bytes, ..head });
        Ok(())
    }

    /// Replaces all records with one.
    pub fn replace(&mut self, record: &impl Serialize) -> Result<(), Full> {
        let head = self.head();
        let first_area = 1 - head.first_area;
        let first_bytes = self.write(first_area, 0, record)?;
        self.set_head(Head { first_area, first_bytes, appended_bytes: 0, ..head });
        Ok(())
    }

    /// Writes a record at `start` in an area, and gives its end.
    fn write(&mut self, area: usize, start: usize, record: &impl Serialize) -> Result<usize, Full> {
        let area_bytes = self.area_bytes();
        let room = &mut self.areas.bytes_mut()[area * area_bytes..][start..area_bytes];
        let end = postcard::to_slice(record, room).map(|bytes| start + bytes.len()).ok();
        self.written[area] = self.written[area].max(end.unwrap_or(area_bytes));
        end.ok_or(Full)
    }

    /// Erases the records that have been replaced, and frees their memory. Until then it is kept for
    /// use again, which is faster.
    pub fn erase_replaced(&mut self) {
        for (area, used) in self.head().used().into_iter().enumerate() {
            let written = std::mem::replace(&mut self.written[area], used);
            if written > used {
                let start = area * self.area_bytes();
                self.areas.erase(start + used..start + written.next_multiple_of(page_bytes()));
            }
        }
    }

    pub(super) fn append_landing(&mut self, record: &impl Serialize) -> Result<(), Full> {
        self.append_to(Head { holds_landing: true, ..self.head() }, record)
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
