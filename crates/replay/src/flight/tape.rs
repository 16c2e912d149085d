//! The reading end of the ring: seeking to any retained moment.

use std::convert::Infallible;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use oriel_screen::{Size, Snapshot};
use oriel_vt::ImageData;

use super::block::{Block, Record};
use crate::{Entry, Player};

/// What a [`Recorder`](crate::Recorder) held at one moment. The session goes on without it.
#[derive(Clone)]
pub struct Tape {
    /// At least one; the first has a keyframe.
    pub(super) blocks: Vec<Block>,
    /// The bytes of output that had reached the screen. The rest is an unfinished update.
    pub(super) published: u64,
    pub(super) now: Duration,
    /// The images that the keyframes name.
    pub(super) image_data: ImageData,
}

/// The terminal as it was at some moment.
pub(super) struct Rebuilt {
    pub player: Player,
    /// How many bytes of output its screen shows.
    pub published: u64,
}

impl Tape {
    /// The times that can be rebuilt.
    pub fn retained(&self) -> RangeInclusive<Duration> {
        self.blocks[0].start()..=self.now
    }

    /// The screen as it was at `time`, unless that has been dropped. A later time gives the last.
    pub fn snapshot_at(&self, time: Duration) -> Option<Snapshot> {
        (time >= *self.retained().start())
            .then(|| self.seek(time, self.published).player.snapshot())
    }

    /// The first time after `time` at which something was drawn.
    pub fn next_drawn(&self, time: Duration) -> Option<Duration> {
        let first = self.blocks.partition_point(|block| block.end() <= time);
        self.blocks[first..]
            .iter()
            .find_map(|block| drawing_times(block).into_iter().find(|&t| t > time))
    }

    /// The last time before `time` at which something was drawn.
    pub fn previous_drawn(&self, time: Duration) -> Option<Duration> {
        let end = self.blocks.partition_point(|block| block.start() < time);
        self.blocks[..end]
            .iter()
            .rev()
            .find_map(|b| drawing_times(b).into_iter().rfind(|&t| t < time))
    }

    /// Plays up to `time`, and at most `limit` bytes of output.
    pub(super) fn seek(&self, time: Duration, limit: u64) -> Rebuilt {
        let mut player = Player::new(Size::MIN);
        let mut offset = self.blocks[self.keyframe_before(time)].offset;
        let Ok(()) = self.walk(time..=time, 0..limit, |when, record| {
            if let Record::Entry(Entry::Output(text)) = record {
                offset += text.len() as u64;
            }
            self.play(&mut player, when, record);
            Ok::<_, Infallible>(())
        });
        player.advance(if time >= self.now { Duration::MAX } else { time });
        let open = player.terminal().open_update();
        let unpublished = open.map_or(0, |update| update.unpublished_bytes as u64);
        Rebuilt { player, published: offset.saturating_sub(unpublished) }
    }

    /// Visits the records from the last keyframe before `times` to their end, with only the output
    /// that lies within `bytes`.
    pub(super) fn walk<E>(
        &self,
        times: RangeInclusive<Duration>,
        bytes: Range<u64>,
        mut visit: impl FnMut(Duration, Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let blocks = &self.blocks[self.keyframe_before(*times.start())..];
        for block in blocks.iter().take_while(|block| block.start() <= *times.end()) {
            let mut offset = block.offset;
            block.try_for_each(|time, record| match record {
                _ if time > *times.end() => Ok(()),
                Record::Entry(Entry::Output(text)) => {
                    let index = |at: u64| {
                        let within = at.saturating_sub(offset).min(text.len() as u64);
                        text.floor_char_boundary(within as usize)
                    };
                    let part = text.get(index(bytes.start)..index(bytes.end)).unwrap_or_default();
                    offset += text.len() as u64;
                    if part.is_empty() {
                        Ok(())
                    } else {
                        visit(time, Record::Entry(Entry::Output(part)))
                    }
                }
                _ => visit(time, record),
            })?;
        }
        Ok(())
    }

    fn keyframe_before(&self, time: Duration) -> usize {
        let end = self.blocks.partition_point(|block| block.start() <= time);
        self.blocks[..end].iter().rposition(|block| block.keyframe).unwrap_or(0)
    }

    pub(super) fn play(&self, player: &mut Player, time: Duration, record: Record) {
        match record {
            Record::Entry(entry) => player.apply(time, entry),
            Record::Keyframe { size, dump } => {
                *player = Player::from_keyframe(size, dump, &self.image_data);
                player.terminal().publish();
            }
        }
    }
}

fn drawing_times(block: &Block) -> Vec<Duration> {
    let mut times = Vec::new();
    let Ok(()) = block.try_for_each(|time, record| {
        if matches!(record, Record::Entry(entry) if entry.draws()) {
            times.push(time);
        }
        Ok::<_, Infallible>(())
    });
    times
}
