//! Decides when to ask the host for the next screen update: at once after a quiet spell or a key, so
//! that echo is never late, and under a flood no faster than the display can show them.

use std::time::{Duration, Instant};

/// How many updates may follow each other at once. Programs often answer one key with a few writes.
const BURST: u32 = 3;

/// A token bucket of updates.
pub struct UpdateThrottle {
    /// When the updates so far would have been shown, at one per interval.
    caught_up: Instant,
    /// When to ask for the next update, if the host is waiting to be asked.
    due: Option<Instant>,
}

impl UpdateThrottle {
    pub fn new(now: Instant) -> Self {
        Self { caught_up: now, due: None }
    }

    /// An update has come, and the host waits to be asked for the next.
    pub fn update_received(&mut self, now: Instant, interval: Duration) {
        // What was owed at a slower pace must not hold up the updates at this one.
        self.caught_up = self.caught_up.clamp(now, now + interval * BURST) + interval;
        self.due = Some(self.caught_up.checked_sub(interval * BURST).unwrap_or(now));
    }

    /// Refills the bucket, because the person did something whose result should show at once.
    pub fn refill(&mut self, now: Instant) {
        self.caught_up = now;
        if self.due.is_some() {
            self.due = Some(now);
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Whether to ask now. This is true only once for each update.
    pub fn take_due(&mut self, now: Instant) -> bool {
        self.due.take_if(|due| *due <= now).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: Duration = Duration::from_millis(10);

    #[test]
    fn a_flood_gets_one_update_per_interval() {
        let start = Instant::now();
        let mut throttle = UpdateThrottle::new(start);
        let mut updates = 0;
        throttle.update_received(start, INTERVAL);
        for now in (0..1000).map(|ms| start + Duration::from_millis(ms)) {
            while throttle.take_due(now) {
                throttle.update_received(now, INTERVAL);
                updates += 1;
            }
        }
        assert_eq!(updates, 99 + BURST);
    }

    #[test]
    fn the_next_update_is_never_more_than_an_interval_away() {
        let now = Instant::now();
        let mut throttle = UpdateThrottle::new(now);
        for _ in 0..BURST {
            throttle.update_received(now, 10 * INTERVAL);
        }
        throttle.update_received(now, INTERVAL);
        assert_eq!(throttle.due(), Some(now + INTERVAL));
    }

    #[test]
    fn a_key_does_not_wait_for_the_interval() {
        let now = Instant::now();
        let mut throttle = UpdateThrottle::new(now);
        for _ in 0..9 {
            throttle.update_received(now, INTERVAL);
        }
        assert!(!throttle.take_due(now));
        throttle.refill(now);
        assert!(throttle.take_due(now) && !throttle.take_due(now));
    }
}
