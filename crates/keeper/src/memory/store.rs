//! A heap in shared memory, for chunks of bytes that never change.
//!
//! Nearly all of a session's memory is such chunks. The host keeps its only copy of each here, so a
//! backup names them by their places, and takes neither time nor memory to copy them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use memmap2::MmapRaw;
use range_alloc::RangeAllocator;

use super::log::Full;
use super::region::{Region, page_bytes};
use crate::lock;

/// Where a chunk lies in the session's memory.
pub type Place = Range<usize>;

/// Holds each chunk for as long as a [`Bytes`] refers to it.
pub struct Store {
    mapping: Arc<MmapRaw>,
    range: Range<usize>,
    /// Its word is the end of the furthest chunk that any host has written.
    written: Region,
    space: Arc<Mutex<Space>>,
    /// The chunks that the next host would look for.
    pinned: Vec<Bytes>,
}

struct Space {
    allocator: RangeAllocator<usize>,
    /// Nothing has been added since the free space was erased, so what is freed is erased at once.
    is_resting: bool,
}

/// Owns a chunk's place.
struct Chunk {
    region: Region,
    place: Place,
    space: Arc<Mutex<Space>>,
}

impl AsRef<[u8]> for Chunk {
    fn as_ref(&self) -> &[u8] {
        self.region.bytes()
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        let mut space = lock(&self.space);
        if space.is_resting {
            self.region.erase(0..self.place.len());
        }
        space.allocator.free_range(self.place.clone());
    }
}

impl Store {
    pub(super) fn new(mapping: Arc<MmapRaw>, range: Range<usize>, written: Region) -> Self {
        let space = Space { allocator: RangeAllocator::new(range.clone()), is_resting: false };
        Self { mapping, range, written, space: Arc::new(Mutex::new(space)), pinned: Vec::new() }
    }

    /// The place must have been allocated.
    fn chunk_at(&self, place: Place) -> Chunk {
        let region = Region::new(self.mapping.clone(), place.clone());
        Chunk { region, place, space: self.space.clone() }
    }

    /// Where `chunk` lies, if it is in here.
    pub fn place_of(&self, chunk: &Bytes) -> Option<Place> {
        let start = chunk.as_ptr().addr().checked_sub(self.mapping.as_ptr().addr())?;
        self.range.contains(&start).then(|| start..start + chunk.len())
    }

    /// Moves a chunk in here, unless it is already. It must not be empty.
    pub fn add(&mut self, chunk: &mut Bytes) -> Result<Place, Full> {
        if let Some(place) = self.place_of(chunk) {
            return Ok(place);
        }
        let place = {
            let mut space = lock(&self.space);
            space.is_resting = false;
            space.allocator.allocate_range(chunk.len()).map_err(|_| Full)?
        };
        self.written.word().fetch_max(place.end as u64, Ordering::SeqCst);
        let mut stored = self.chunk_at(place.clone());
        stored.region.bytes_mut().copy_from_slice(chunk);
        *chunk = Bytes::from_owner(stored);
        Ok(place)
    }

    /// Keeps these chunks, in place of the last ones, because a record now names them.
    pub fn pin(&mut self, chunks: Vec<Bytes>) {
        self.pinned = chunks;
    }

    /// Pins and gives the chunks that an earlier host has left at `places`. It is `None` if those
    /// make no sense, or if something has been added already. A place may be named more than once.
    pub fn recover(&mut self, places: &[Place]) -> Option<Vec<Bytes>> {
        let mut sorted = places.to_vec();
        sorted.sort_by_key(|place| place.start);
        sorted.dedup();
        if sorted.iter().any(Range::is_empty) {
            return None;
        }
        let free = gaps(self.range.clone(), sorted)?;
        {
            let allocator = &mut lock(&self.space).allocator;
            allocator.allocate_range(self.range.len()).ok()?;
            for gap in free {
                allocator.free_range(gap);
            }
        }
        let mut made = HashMap::new();
        let chunks = places.iter().map(|place| {
            let new = || Bytes::from_owner(self.chunk_at(place.clone()));
            made.entry(place.start).or_insert_with(new).clone()
        });
        self.pinned = chunks.collect();
        Some(self.pinned.clone())
    }

    /// Erases the chunks that have gone, and frees their memory. Until then it is kept for use again,
    /// which is faster.
    pub fn erase_free(&mut self) {
        let written = self.written.word().load(Ordering::SeqCst) as usize;
        let written = written.next_multiple_of(page_bytes());
        let mut space = lock(&self.space);
        space.is_resting = true;
        let free = gaps(self.range.clone(), space.allocator.allocated_ranges());
        for gap in free.into_iter().flatten().filter(|gap| gap.start < written) {
            let length = gap.end.min(written) - gap.start;
            Region::new(self.mapping.clone(), gap).erase(0..length);
        }
    }
}

impl Drop for Store {
    /// The session may live on with another host, which needs the pinned chunks as they are.
    fn drop(&mut self) {
        lock(&self.space).is_resting = false;
    }
}

/// What `places` leave of `whole`. It is `None` unless they lie in it, in order and apart.
fn gaps(whole: Range<usize>, places: impl IntoIterator<Item = Place>) -> Option<Vec<Place>> {
    let mut gaps = Vec::new();
    let mut start = whole.start;
    for place in places.into_iter().chain(std::iter::once(whole.end..whole.end)) {
        if place.start < start {
            return None;
        }
        if place.start > start {
            gaps.push(start..place.start);
        }
        start = place.end;
    }
    Some(gaps)
}
