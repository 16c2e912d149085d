//! A session's shared memory: written by one host at a time, and whole whenever that host is killed.
//!
//! It is a file with no name and no disk behind it. Only the pages that have been written exist.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 0 to 64 | The heads of the two logs |
//! | up to 64 KiB | The [`Landing`] |
//! | 2 MiB | The two halves of the `notes` |
//! | the rest | The two halves of the `steps` |
//!
//! Hosts of later releases read this layout, so it never changes.

mod landing;
mod log;
mod region;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::sync::Arc;

pub use landing::Landing;
pub use log::{Full, Log};
use memmap2::MmapOptions;

use self::region::Region;

const NOTES_HEAD: usize = 8;
const LANDING: usize = 64;
const NOTES: usize = 64 << 10;
const STEPS: usize = NOTES + (2 << 20);
const END: usize = STEPS + (512 << 20);

/// The parts of one session's memory. Each has one owner, so they need no common lock.
pub struct Memory {
    /// Where the terminal is read into.
    pub landing: Landing,
    /// What has happened in the session.
    pub steps: Log,
    /// What the host knows about the session.
    pub notes: Log,
}

impl Memory {
    /// The length of its file.
    pub const BYTES: u64 = END as u64;

    /// Maps a file of [`Memory::BYTES`] that no other running process writes or maps again.
    pub fn map(file: &File) -> io::Result<Self> {
        let mapping = Arc::new(MmapOptions::new().len(END).map_raw(file)?);
        let region = |range| Region::new(mapping.clone(), range);
        let mut steps = Log::new(region(0..NOTES_HEAD), region(STEPS..END));
        let notes = Log::new(region(NOTES_HEAD..LANDING), region(NOTES..STEPS));
        let landing = Landing::new(region(LANDING..NOTES), &mut steps);
        Ok(Self { landing, steps, notes })
    }
}
