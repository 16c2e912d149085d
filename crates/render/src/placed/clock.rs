//! How far each animation of a screen has come.

use std::collections::BTreeMap;
use std::time::Duration;

use oriel_screen::{Bitmap, BitmapId, Image, Placement, Playback, ShownFrame};

/// Keeps the time for the animations of one screen. Times count from any moment that the owner likes.
#[derive(Clone, Debug, Default)]
pub struct ImageClock {
    now: Duration,
    /// By the image's id. One that is missing started at time zero.
    starts: BTreeMap<u32, Start>,
}

/// When an image was first seen to run in this way from this frame.
#[derive(Clone, Copy, Debug)]
struct Start {
    time: Duration,
    frame: BitmapId,
    playback: Playback,
}

impl ImageClock {
    /// A clock by which every animation has run for `elapsed`.
    pub const fn at(elapsed: Duration) -> Self {
        Self { now: elapsed, starts: BTreeMap::new() }
    }

    /// Moves on to `now`. An animation that is new among `placements`, or that its program has
    /// started again, starts now.
    pub fn advance(&mut self, placements: &[Placement], now: Duration) {
        self.now = now;
        let before = std::mem::take(&mut self.starts);
        for Placement { image, .. } in placements {
            let new = Start { time: now, frame: image.bitmap().id(), playback: image.playback };
            let goes_on = |old: &&Start| (old.frame, old.playback) == (new.frame, new.playback);
            self.starts.insert(image.id, *before.get(&image.id).filter(goes_on).unwrap_or(&new));
        }
    }

    /// When one of `placements` next shows another frame, if any ever does.
    pub fn next_change(&self, placements: &[Placement]) -> Option<Duration> {
        let waits = placements.iter().filter_map(|placement| self.frame(&placement.image).next_in);
        Some(self.now + waits.min()?)
    }

    /// What an image shows now.
    pub fn bitmap<'a>(&self, image: &'a Image) -> &'a Bitmap {
        self.frame(image).bitmap
    }

    fn frame<'a>(&self, image: &'a Image) -> ShownFrame<'a> {
        let start = self.starts.get(&image.id).map_or(Duration::ZERO, |start| start.time);
        image.frame_at(self.now.saturating_sub(start))
    }
}
