//! One part of a mapping, with one owner.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use memmap2::MmapRaw;

pub(super) struct Region {
    mapping: Arc<MmapRaw>,
    range: Range<usize>,
}

impl Region {
    /// The regions of one mapping must not overlap.
    pub fn new(mapping: Arc<MmapRaw>, range: Range<usize>) -> Self {
        assert!(range.end <= mapping.len() && range.start.is_multiple_of(size_of::<u64>()));
        Self { mapping, range }
    }

    fn start(&self) -> *mut u8 {
        self.mapping.as_mut_ptr().wrapping_add(self.range.start)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the range lies in the mapping, and only this region reaches it.
        unsafe { std::slice::from_raw_parts(self.start(), self.range.len()) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.range.len()) }
    }

    /// Its first eight bytes. A region that is used so is never used as bytes.
    pub fn word(&self) -> &AtomicU64 {
        // SAFETY: as in `bytes`, and `new` has checked the alignment.
        unsafe { AtomicU64::from_ptr(self.start().cast()) }
    }

    /// Erases the bytes of `range`, and gives their pages back to the system. The rest of its last
    /// page must be out of use too.
    #[cfg(target_os = "linux")]
    pub fn erase(&mut self, mut range: Range<usize>) {
        let page = rustix::param::page_size();
        let whole = range.start.next_multiple_of(page)..range.end.next_multiple_of(page);
        let advice = memmap2::UncheckedAdvice::Remove;
        let offset = self.range.start + whole.start;
        // SAFETY: the pages are this region's, and `&mut self` shows that nothing refers to them.
        let free = || unsafe { self.mapping.unchecked_advise_range(advice, offset, whole.len()) };
        if !whole.is_empty() && free().is_ok() {
            range.end = whole.start;
        }
        self.bytes_mut()[range].fill(0);
    }

    /// Erases the bytes of `range`. This system cannot free a part of a shared file.
    #[cfg(not(target_os = "linux"))]
    pub fn erase(&mut self, range: Range<usize>) {
        self.bytes_mut()[range].fill(0);
    }
}
