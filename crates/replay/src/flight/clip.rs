//! The entries between two bookmarks, such as those of one command.

use std::convert::Infallible;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::block::{Block, Place, Record};
use crate::Entry;

/// A place between two entries of a [`Recorder`](crate::Recorder). Nothing that happens on the
/// screen moves it. Later ones compare as greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bookmark {
    pub(super) block: u64,
    pub(super) place: Place,
    pub(super) offset: u64,
}

impl Bookmark {
    /// The bytes of output between `earlier` and this.
    pub fn bytes_since(self, earlier: Self) -> u64 {
        self.offset.saturating_sub(earlier.offset)
    }
}

/// The entries between two bookmarks. It shares the recorder's blocks, and can be read without it.
#[derive(Clone)]
pub struct Clip {
    pub(super) blocks: Vec<Block>,
    pub(super) from: Bookmark,
    pub(super) to: Bookmark,
}

impl Clip {
    /// The bytes of output in it.
    pub fn output_bytes(&self) -> u64 {
        self.to.bytes_since(self.from)
    }

    /// Calls `visit` with each entry and its time.
    pub fn for_each(&self, mut visit: impl FnMut(Duration, Entry)) {
        for block in &self.blocks {
            let place =
                |bookmark: Bookmark| (bookmark.block == block.number).then_some(bookmark.place);
            let Ok(()) =
                block.try_for_each_between(place(self.from), place(self.to), |time, record| {
                    if let Record::Entry(entry) = record {
                        visit(time, entry);
                    }
                    Ok::<_, Infallible>(())
                });
        }
    }
}
