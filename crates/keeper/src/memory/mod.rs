//! A session's shared memory: written by one host at a time, and whole whenever that host is killed.
//!
//! It is a file with no name and no disk behind it. Only the pages that have been written exist.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 0 to 64 | The heads of the two logs, and how far the store has been written |
//! | up to 64 KiB | The [`Landing`] |
//! | 3 MiB | The [`Log`] of `notes` |
//! | 240 MiB | That of `steps` |
//! | 270 MiB | The [`Store`] |
//!
//! Hosts of later releases read this layout, so it never changes.

mod landing;
mod log;
mod region;
mod store;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::sync::Arc;

pub use landing::Landing;
pub use log::{Full, Log};
use memmap2::MmapOptions;
pub use store::{Place, Store};

use self::region::Region;

const NOTES_HEAD: usize = 8;
const STORE_HEAD: usize = 16;
const LANDING: usize = 64;
const NOTES: usize = 64 << 10;
const STEPS: usize = NOTES + (3 << 20);
const STORE: usize = STEPS + (240 << 20);
const END: usize = STORE + (270 << 20);

/// The parts of one session's memory. Each has one owner, so they need no common lock.
pub struct Memory {
    /// What the session is rebuilt from.
    pub backup: BackupMemory,
    /// What the host knows about the session.
    pub notes: Log,
}

/// The parts that the session itself writes.
pub struct BackupMemory {
    /// Where the terminal is read into.
    pub landing: Landing,
    /// What has happened in the session.
    pub steps: Log,
    /// Its history and its recording.
    pub store: Store,
}

impl Memory {
    /// The length of its file.
    pub const BYTES: u64 = END as u64;

    /// Maps a file of [`Memory::BYTES`] that no other running process writes or maps again.
    pub fn map(file: &File) -> io::Result<Self> {
        let mapping = Arc::new(MmapOptions::new().len(END).map_raw(file)?);
        let region = |range| Region::new(mapping.clone(), range);
        let mut steps = Log::new(region(0..NOTES_HEAD), region(STEPS..STORE));
        let notes = Log::new(region(NOTES_HEAD..STORE_HEAD), region(NOTES..STEPS));
        let landing = Landing::new(region(LANDING..NOTES), &mut steps);
        let store = Store::new(mapping.clone(), STORE..END, region(STORE_HEAD..LANDING));
        Ok(Self { backup: BackupMemory { landing, steps, store }, notes })
    }
}
