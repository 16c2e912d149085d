//! The writing end of the ring. It is on the path of every byte that a session prints.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use oriel_screen::Size;
use oriel_vt::{Chunk, DataId, Dump, Terminal};
use serde::{Deserialize, Serialize};

use super::block::{Block, Record, Usage};
use super::{Bookmark, Clip, Tape};
use crate::Entry;

/// A block is sealed at this size, which is the reach of LZ4.
const BLOCK_BYTES: usize = 64 << 10;
/// The most that is recorded between keyframes, which bounds the work of a seek.
const KEYFRAME_BYTES: usize = 1 << 20;
/// How far a synchronized update that never ends may put off a keyframe.
const OVERDUE_BYTES: usize = 16 << 20;
/// A ring that turns over within this time is in a flood: compressing would cost as much as
/// emulating, to keep a few more milliseconds.
const FLOOD: Duration = Duration::from_secs(1);
const UPDATE_END: &str = "\x1b[?2026l";
/// Images may take this many times the bound for text, up to `MAX_IMAGE_BYTES`.
const IMAGES_PER_TEXT: usize = 20;
const MAX_IMAGE_BYTES: usize = 80 << 20;
/// Seeking passes over images about this much faster than over text.
const IMAGE_SPEED: usize = 8;

/// The bytes of an image that keyframes name. They are shared with the terminal while that has them.
#[derive(Clone, Serialize, Deserialize)]
struct NamedImage {
    bytes: Chunk,
    /// The number of the last block that names it.
    block: u64,
}

/// Records a session as it drives the session's terminal.
///
/// It holds at most `max_bytes`, and more for images, except that it always keeps the latest keyframe
/// and what follows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorder {
    /// The most that a tape holds.
    max_bytes: usize,
    /// The most that the ring holds, which is never less.
    ring_bytes: usize,
    /// Oldest first.
    sealed: VecDeque<Block>,
    sealed_usage: Usage,
    open: Block,
    /// The bytes of output so far.
    offset: u64,
    /// The bytes recorded since the last keyframe, before compression.
    since_keyframe: usize,
    /// How many of those make the next one due.
    keyframe_every: usize,
    /// Whether a block has been dropped for room.
    wrapped: bool,
    images: BTreeMap<DataId, NamedImage>,
    /// The most that images may take while memory is short.
    image_allowance: usize,
}

impl Recorder {
    /// A recorder for a new terminal of `size`.
    pub fn new(size: Size, max_bytes: usize) -> Self {
        let mut recorder = Self {
            max_bytes,
            ring_bytes: max_bytes,
            sealed: VecDeque::new(),
            sealed_usage: Usage::default(),
            open: Block::new(0, Duration::ZERO, 0),
            offset: 0,
            since_keyframe: 0,
            keyframe_every: 0,
            wrapped: false,
            images: BTreeMap::new(),
            image_allowance: usize::MAX,
        };
        recorder.open_keyframe(Duration::ZERO, size, Dump::default());
        recorder
    }

    /// Keeps at least this much for clips, however little a tape may hold.
    pub fn keeping_at_least(self, bytes: usize) -> Self {
        Self { ring_bytes: self.max_bytes.max(bytes), ..self }
    }

    /// Keeps at most about this much for images from now on.
    pub fn allow_images(&mut self, bytes: usize) {
        self.image_allowance = bytes;
    }

    /// Records `entry`, and feeds or resizes `terminal` as it says.
    pub fn apply(&mut self, time: Duration, entry: Entry, terminal: &mut Terminal) {
        let Entry::Output(mut text) = entry else {
            entry.apply(terminal);
            return self.record(time, entry, 0, terminal);
        };
        while !text.is_empty() {
            text = &text[self.feed_some(time, text, terminal)..];
        }
    }

    /// Feeds and records the start of `text`, at most up to the end of its first shell mark or
    /// image. Gives the bytes taken.
    pub fn feed_some(&mut self, time: Duration, mut text: &str, terminal: &mut Terminal) -> usize {
        // A keyframe is due, but cannot be taken inside a synchronized update. Updates often come
        // back to back, so that no read ends between two; this stops at the end of one.
        if self.since_keyframe + text.len() >= self.keyframe_every
            && let Some(at) = memchr::memmem::rfind(text.as_bytes(), UPDATE_END.as_bytes())
        {
            text = &text[..at + UPDATE_END.len()];
        }
        let images_before = terminal.image_output_bytes();
        let taken = terminal.feed_to_mark(text);
        let image_bytes = taken.min((terminal.image_output_bytes() - images_before) as usize);
        // It is said each time, so that a clip can start anywhere.
        if let Some(pixels) = terminal.take_used_cell_pixels() {
            self.open.push(time, Record::Entry(Entry::CellPixels(pixels)));
        }
        self.offset += taken as u64;
        self.record(time, Entry::Output(&text[..taken]), image_bytes, terminal);
        taken
    }

    /// The place after the latest entry.
    pub fn bookmark(&self) -> Bookmark {
        Bookmark { block: self.open.number, place: self.open.end_place(), offset: self.offset }
    }

    /// The entries from one bookmark to a later one, unless the first of them have been dropped.
    pub fn clip(&self, from: Bookmark, to: Bookmark) -> Option<Clip> {
        let wanted = |block: &&Block| (from.block..=to.block).contains(&block.number);
        let blocks: Vec<_> = self.blocks().filter(wanted).cloned().collect();
        (from <= to && blocks.first()?.number == from.block).then_some(Clip { blocks, from, to })
    }

    /// Oldest first.
    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sealed.iter().chain([&self.open])
    }

    /// Forgets the past: the recording now starts with `terminal` as it is.
    pub fn restart(&mut self, time: Duration, terminal: &mut Terminal) {
        terminal.publish();
        self.sealed = VecDeque::new();
        self.sealed_usage = Usage::default();
        self.images.clear();
        self.wrapped = false;
        self.open.number += 1;
        self.open_keyframe(time, terminal.size(), terminal.dump_apart());
    }

    /// What is retained, up to the screen that `terminal` shows `now`. It shares the blocks.
    pub fn tape(&self, now: Duration, terminal: &Terminal) -> Tape {
        let unpublished = terminal.open_update().map_or(0, |update| update.unpublished_bytes);
        Tape {
            blocks: self.blocks().skip(self.blocks_over(self.max_bytes)).cloned().collect(),
            published: self.offset.saturating_sub(unpublished as u64),
            now: now.max(self.open.end()),
            image_data: self.images.iter().map(|(&id, image)| (id, image.bytes.clone())).collect(),
        }
    }

    fn usage(&self) -> Usage {
        let mut usage = self.sealed_usage;
        usage += self.open.usage();
        usage
    }

    /// The memory that the recording takes.
    pub fn bytes(&self) -> usize {
        self.usage().text + self.image_bytes()
    }

    /// The part of that which is for images.
    pub fn image_bytes(&self) -> usize {
        self.usage().images
    }

    /// The bytes that no longer change. Each may be replaced by equal ones.
    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        let images = self.images.values_mut().map(|image| &mut image.bytes);
        self.sealed.iter_mut().filter_map(Block::chunk_mut).chain(images)
    }

    /// Shares the bytes of images with `terminal` again, after that has moved them.
    pub fn share_images_with(&mut self, terminal: &Terminal) {
        for (id, bytes) in terminal.image_data() {
            self.images.entry(*id).and_modify(|image| image.bytes = bytes.clone());
        }
    }

    /// Records an entry that `terminal` has just been given, of which `image_bytes` carry images.
    fn record(
        &mut self,
        time: Duration,
        entry: Entry,
        image_bytes: usize,
        terminal: &mut Terminal,
    ) {
        let before = self.open.memory_bytes();
        self.open.push(time, Record::Entry(entry));
        self.open.image_bytes += image_bytes;
        let text_bytes = self.open.memory_bytes() - before - image_bytes;
        self.since_keyframe += text_bytes + image_bytes / IMAGE_SPEED;

        let is_overdue = self.since_keyframe >= self.keyframe_every + OVERDUE_BYTES;
        if is_overdue {
            terminal.publish();
        }
        // A keyframe in the middle of an image or a long string would have to copy all that has come of it.
        let is_costly = terminal.is_receiving_image() || terminal.open_string_bytes() > BLOCK_BYTES;
        if self.since_keyframe >= self.keyframe_every
            && terminal.open_update().is_none()
            && (!is_costly || is_overdue)
        {
            self.seal();
            self.open_keyframe(time, terminal.size(), terminal.dump_apart());
        } else if self.open.memory_bytes() >= BLOCK_BYTES {
            self.seal();
        }
        self.make_room();
    }

    fn open_keyframe(&mut self, time: Duration, size: Size, dump: Dump) {
        let time = time.max(self.open.end());
        let block = self.open.number;
        self.open = Block::with_keyframe(block, time, self.offset, size, &dump.output);
        let named = dump.image_data.into_iter();
        self.images.extend(named.map(|(id, bytes)| (id, NamedImage { bytes, block })));
        if let Some(last) = self.sealed.iter_mut().rfind(|block| block.keyframe) {
            let retired = self.images.values().filter(|image| image.block == last.number);
            last.retired_bytes = retired.map(|image| image.bytes.len()).sum();
            self.sealed_usage.images += last.retired_bytes;
        }
        self.since_keyframe = 0;
        // However small the ring, dumping must not cost more than recording.
        self.keyframe_every = (self.max_bytes / 4).min(KEYFRAME_BYTES).max(dump.output.len());
    }

    fn seal(&mut self) {
        let now = self.open.end();
        let next = Block::new(self.open.number + 1, now, self.offset);
        let mut block = std::mem::replace(&mut self.open, next);
        block.seal();
        self.sealed_usage += block.usage();
        self.sealed.push_back(block);
        if self.wrapped && now - self.sealed[0].start() < FLOOD {
            return;
        }
        // Two blocks are compressed for each one sealed, so that those left by a flood are caught
        // up with gradually.
        for block in
            self.sealed.iter_mut().rev().filter(|block| block.is_worth_compressing()).take(2)
        {
            self.sealed_usage -= block.usage();
            block.compress();
            self.sealed_usage += block.usage();
        }
    }

    /// How many of the oldest blocks must go, up to a keyframe, for the rest to fit in `limit`.
    fn blocks_over(&self, limit: usize) -> usize {
        let image_limit = limit.saturating_mul(IMAGES_PER_TEXT).min(MAX_IMAGE_BYTES);
        let image_limit = image_limit.min(self.image_allowance);
        let mut usage = self.usage();
        let mut last_keyframe = 0;
        for (index, block) in self.blocks().enumerate() {
            if block.keyframe {
                last_keyframe = index;
                if usage.text <= limit && usage.images <= image_limit {
                    break;
                }
            }
            usage -= block.usage();
        }
        last_keyframe
    }

    fn make_room(&mut self) {
        for block in self.sealed.drain(..self.blocks_over(self.ring_bytes)) {
            self.sealed_usage -= block.usage();
            self.wrapped = true;
            if block.retired_bytes > 0 {
                self.images.retain(|_, image| image.block != block.number);
            }
        }
    }
}
