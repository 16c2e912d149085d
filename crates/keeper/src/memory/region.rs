//! One part of a mapping, with one owner.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use memmap2::MmapRaw;

/// The size of the system's pages.
#[cfg(unix)]
pub(super) fn page_bytes() -> usize {
    // SAFETY: takes only an integer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The size of the system's pages.
#[cfg(windows)]
pub(super) fn page_bytes() -> usize {
    4096
}

pub(super) struct Region {
    mapping: Arc<MmapRaw>,
    range: Range<usize>,
}

impl Region {
    /// The regions of one mapping must not overlap.
    pub fn new(mapping: Arc<MmapRaw>, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= mapping.len());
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
        let word = self.start().cast::<u64>();
        assert!(word.is_aligned() && self.range.len() >= size_of::<u64>());
        // SAFETY: as in `bytes`, and the word is aligned.
        unsafe { AtomicU64::from_ptr(word) }
    }

    /// Erases the bytes of `range`, and gives the pages that lie wholly in it back to the system.
    pub fn erase(&mut self, range: Range<usize>) {
        let freed = self.free_pages(range.clone()).unwrap_or(range.end..range.end);
        self.bytes_mut()[range.start..freed.start].fill(0);
        self.bytes_mut()[freed.end..range.end].fill(0);
    }

    /// Gives the part of `range` that has been freed, and so reads as zeros.
    #[cfg(target_os = "linux")]
    fn free_pages(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        assert!(range.end <= self.range.len());
        let page = page_bytes();
        let start = (self.range.start + range.start).next_multiple_of(page);
        let end = (self.range.start + range.end) / page * page;
        let length = end.checked_sub(start).filter(|length| *length > 0)?;
        let advice = memmap2::UncheckedAdvice::Remove;
        // SAFETY: the pages are this region's, and `&mut self` shows that nothing refers to them.
        unsafe { self.mapping.unchecked_advise_range(advice, start, length) }.ok()?;
        Some(start - self.range.start..end - self.range.start)
    }

    /// This system cannot free a part of a shared file.
    #[cfg(not(target_os = "linux"))]
    fn free_pages(&mut self, _: Range<usize>) -> Option<Range<usize>> {
        None
    }
}
