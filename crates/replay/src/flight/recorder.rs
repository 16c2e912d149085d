//! The writing end of the ring. It is on the path of every byte that a session prints.

use std::collections::VecDeque;
use std::time::Duration;

use oriel_screen::Size;
use oriel_vt::{Chunk, Terminal};
use serde::{Deserialize, Serialize};

use super::block::{Block, Record};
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

/// Records a session as it drives the session's terminal.
///
/// It holds at most `max_bytes`, except that it always keeps the latest keyframe and what follows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorder {
    /// The most that a tape holds.
    max_bytes: usize,
    /// The most that the ring holds, which is never less.
    ring_bytes: usize,
    /// Oldest first.
    sealed: VecDeque<Block>,
    sealed_bytes: usize,
    open: Block,
    /// The bytes of output so far.
    offset: u64,
    /// The bytes recorded since the last keyframe, before compression.
    since_keyframe: usize,
    /// How many of those make the next one due.
    keyframe_every: usize,
    /// Whether a block has been dropped for room.
    wrapped: bool,
}

impl Recorder {
    /// A recorder for a new terminal of `size`.
    pub fn new(size: Size, max_bytes: usize) -> Self {
        let mut recorder = Self {
            max_bytes,
            ring_bytes: max_bytes,
            sealed: VecDeque::new(),
            sealed_bytes: 0,
            open: Block::new(0, Duration::ZERO, 0),
            offset: 0,
            since_keyframe: 0,
            keyframe_every: 0,
            wrapped: false,
        };
        recorder.open_keyframe(Duration::ZERO, size, "");
        recorder
    }

    /// Keeps at least this much for clips, however little a tape may hold.
    pub fn keeping_at_least(self, bytes: usize) -> Self {
        Self { ring_bytes: self.max_bytes.max(bytes), ..self }
    }

    /// Records `entry`, and feeds or resizes `terminal` as it says.
    pub fn apply(&mut self, time: Duration, entry: Entry, terminal: &mut Terminal) {
        let Entry::Output(mut text) = entry else {
            entry.apply(terminal);
            return self.record(time, entry, terminal);
        };
        while !text.is_empty() {
            text = &text[self.feed_some(time, text, terminal)..];
        }
    }

    /// Feeds and records the start of `text`, at most up to the end of its first shell mark. Gives
    /// the bytes taken.
    pub fn feed_some(&mut self, time: Duration, mut text: &str, terminal: &mut Terminal) -> usize {
        // A keyframe is due, but cannot be taken inside a synchronized update. Updates often come
        // back to back, so that no read ends between two; this stops at the end of one.
        if self.since_keyframe + text.len() >= self.keyframe_every
            && let Some(at) = memchr::memmem::rfind(text.as_bytes(), UPDATE_END.as_bytes())
        {
            text = &text[..at + UPDATE_END.len()];
        }
        let taken = terminal.feed_to_mark(text);
        self.offset += taken as u64;
        self.record(time, Entry::Output(&text[..taken]), terminal);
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
        self.sealed_bytes = 0;
        self.wrapped = false;
        self.open.number += 1;
        self.open_keyframe(time, terminal.size(), &terminal.dump());
    }

    /// What is retained, up to the screen that `terminal` shows `now`. It shares the blocks.
    pub fn tape(&self, now: Duration, terminal: &Terminal) -> Tape {
        let unpublished = terminal.open_update().map_or(0, |update| update.unpublished_bytes);
        Tape {
            blocks: self.blocks().skip(self.blocks_over(self.max_bytes)).cloned().collect(),
            published: self.offset.saturating_sub(unpublished as u64),
            now: now.max(self.open.end()),
        }
    }

    /// The memory that the recording takes.
    pub fn bytes(&self) -> usize {
        self.sealed_bytes + self.open.memory_bytes()
    }

    /// The bytes that no longer change. Each may be replaced by equal ones.
    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.sealed.iter_mut().filter_map(Block::chunk_mut)
    }

    /// Records an entry that `terminal` has just been given.
    fn record(&mut self, time: Duration, entry: Entry, terminal: &mut Terminal) {
        let before = self.open.memory_bytes();
        self.open.push(time, Record::Entry(entry));
        self.since_keyframe += self.open.memory_bytes() - before;

        if self.since_keyframe >= self.keyframe_every + OVERDUE_BYTES {
            terminal.publish();
        }
        if self.since_keyframe >= self.keyframe_every && terminal.open_update().is_none() {
            self.seal();
            self.open_keyframe(time, terminal.size(), &terminal.dump());
        } else if self.open.memory_bytes() >= BLOCK_BYTES {
            self.seal();
        }
        self.make_room();
    }

    fn open_keyframe(&mut self, time: Duration, size: Size, dump: &str) {
        let time = time.max(self.open.end());
        self.open = Block::with_keyframe(self.open.number, time, self.offset, size, dump);
        self.since_keyframe = 0;
        // However small the ring, dumping must not cost more than recording.
        self.keyframe_every = (self.max_bytes / 4).min(KEYFRAME_BYTES).max(dump.len());
    }

    fn seal(&mut self) {
        let now = self.open.end();
        let next = Block::new(self.open.number + 1, now, self.offset);
        let mut block = std::mem::replace(&mut self.open, next);
        block.seal();
        self.sealed_bytes += block.memory_bytes();
        self.sealed.push_back(block);
        if self.wrapped && now - self.sealed[0].start() < FLOOD {
            return;
        }
        // Two blocks are compressed for each one sealed, so that those left by a flood are caught
        // up with gradually.
        for block in self.sealed.iter_mut().rev().filter(|block| !block.is_compressed()).take(2) {
            self.sealed_bytes -= block.memory_bytes();
            block.compress();
            self.sealed_bytes += block.memory_bytes();
        }
    }

    /// How many of the oldest blocks must go, up to a keyframe, for the rest to fit in `limit`.
    fn blocks_over(&self, limit: usize) -> usize {
        let mut bytes = self.bytes();
        let mut last_keyframe = 0;
        for (index, block) in self.blocks().enumerate() {
            if block.keyframe {
                last_keyframe = index;
                if bytes <= limit {
                    break;
                }
            }
            bytes -= block.memory_bytes();
        }
        last_keyframe
    }

    fn make_room(&mut self) {
        for block in self.sealed.drain(..self.blocks_over(self.ring_bytes)) {
            self.sealed_bytes -= block.memory_bytes();
            self.wrapped = true;
        }
    }
}
