//! Decides when to ask the host for the next frame: at once after a quiet spell or a key, so that
//! echo is never late, and no faster than the display under a flood.

use std::time::{Duration, Instant};

/// Programs often answer one key with a few writes.
const BURST: u32 = 3;

/// A token bucket of frames.
pub struct Pace {
    /// When the frames so far would have been shown, at one per interval.
    caught_up: Instant,
    due: Option<Instant>,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { caught_up: now, due: None }
    }

    /// A frame has come, and the host waits to be asked for the next.
    pub fn frame(&mut self, now: Instant, interval: Duration) {
        self.caught_up = self.caught_up.max(now) + interval;
        self.due = Some(self.caught_up.checked_sub(interval * BURST).unwrap_or(now));
    }

    /// The person did something whose result should show at once.
    pub fn hurry(&mut self, now: Instant) {
        self.caught_up = now;
        self.due = self.due.and(Some(now));
    }

    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Whether to ask now. It says so once for each frame.
    pub fn take(&mut self, now: Instant) -> bool {
        self.due.take_if(|due| *due <= now).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: Duration = Duration::from_millis(10);

    #[test]
    fn a_flood_gets_one_frame_per_interval() {
        let start = Instant::now();
        let (mut pace, mut frames) = (Pace::new(start), 0);
        pace.frame(start, INTERVAL);
        for now in (0..1000).map(|ms| start + Duration::from_millis(ms)) {
            while pace.take(now) {
                pace.frame(now, INTERVAL);
                frames += 1;
            }
        }
        assert_eq!(frames, 99 + BURST);
    }

    #[test]
    fn a_key_does_not_wait_for_the_interval() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        (0..9).for_each(|_| pace.frame(now, INTERVAL));
        assert!(!pace.take(now));
        pace.hurry(now);
        assert!(pace.take(now) && !pace.take(now));
    }
}
