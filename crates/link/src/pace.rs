//! How many bytes may be on their way at once.
//!
//! `ssh` would take megabytes, and whatever is sent next would wait behind them. So the window
//! grows only while packets arrive about as quickly as on an empty link.

use std::collections::VecDeque;
use std::time::Duration;

/// It is more than [`RECEIVED_EVERY`](crate::message::RECEIVED_EVERY), so a full window is answered.
const MIN_WINDOW: u64 = 4 << 10;
const FIRST_WINDOW: u64 = 32 << 10;
const MAX_WINDOW: u64 = 1 << 20;
/// How long a packet may wait behind others.
const MAX_QUEUEING: Duration = Duration::from_millis(25);
/// The quickest round trip is measured anew this often, because a laptop's route changes.
const REMEASURE: Duration = Duration::from_secs(30);

struct Sent {
    /// The bytes sent up to its end.
    end: u64,
    time: Duration,
}

pub struct Pace {
    window: u64,
    sent: u64,
    received: u64,
    on_their_way: VecDeque<Sent>,
    quickest: Duration,
    quickest_since: Duration,
    /// The window shrinks once for the packets up to here, however many of them are late.
    shrunk_for: u64,
}

impl Default for Pace {
    fn default() -> Self {
        Self::with_window(FIRST_WINDOW)
    }
}

impl Pace {
    pub fn with_window(window: u64) -> Self {
        Self {
            window,
            sent: 0,
            received: 0,
            on_their_way: VecDeque::new(),
            quickest: Duration::MAX,
            quickest_since: Duration::ZERO,
            shrunk_for: 0,
        }
    }

    /// The bytes that the window has room for. It is negative if more than that are on their way.
    pub fn room(&self) -> i64 {
        self.window as i64 - (self.sent - self.received) as i64
    }

    pub fn sent(&mut self, time: Duration, bytes: usize) {
        self.sent += bytes as u64;
        self.on_their_way.push_back(Sent { end: self.sent, time });
    }

    /// The other side has received `total` bytes so far.
    pub fn received(&mut self, time: Duration, total: u64) {
        let total = total.clamp(self.received, self.sent);
        let was_needed = (self.sent - self.received) * 2 >= self.window;
        let newly_received = total - self.received;
        self.received = total;
        let count = self.on_their_way.partition_point(|sent| sent.end <= total);
        let Some(newest) = self.on_their_way.drain(..count).next_back() else { return };
        let round_trip = time.saturating_sub(newest.time);
        // With little else on its way, a packet has not waited behind ours.
        let is_fresh = !was_needed || self.window == MIN_WINDOW;
        if round_trip <= self.quickest || is_fresh && time >= self.quickest_since + REMEASURE {
            self.quickest = round_trip;
            self.quickest_since = time;
        }
        if round_trip <= self.quickest + MAX_QUEUEING {
            if was_needed {
                self.window = (self.window + newly_received / 4).min(MAX_WINDOW);
            }
        } else if total > self.shrunk_for {
            self.window = (self.window * 2 / 3).max(MIN_WINDOW);
            self.shrunk_for = self.sent;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Floods a link for 20 s. Gives the share of its rate that was used, and the longest that a
    /// packet of the second half waited behind others.
    fn flood(bytes_per_second: f64, round_trip: Duration) -> (f64, Duration) {
        const PACKET: usize = 2048;
        let length = Duration::from_secs(20);
        let mut pace = Pace::default();
        let mut arriving = VecDeque::new();
        let mut now = Duration::ZERO;
        let mut free_at = Duration::ZERO;
        let mut longest_wait = Duration::ZERO;
        while now < length {
            while pace.room() > 0 {
                pace.sent(now, PACKET);
                if now > length / 2 {
                    longest_wait = longest_wait.max(free_at.saturating_sub(now));
                }
                free_at =
                    free_at.max(now) + Duration::from_secs_f64(PACKET as f64 / bytes_per_second);
                arriving.push_back(Sent { end: pace.sent, time: free_at + round_trip });
            }
            let answer = arriving.pop_front().unwrap();
            now = answer.time;
            pace.received(now, answer.end);
        }
        (pace.received as f64 / length.as_secs_f64() / bytes_per_second, longest_wait)
    }

    #[test]
    fn a_flood_uses_most_of_any_link_and_leaves_little_waiting_in_it() {
        for rate in [100e3, 1e6, 5e6] {
            for round_trip in [1, 20, 100].map(Duration::from_millis) {
                let (used, wait) = flood(rate, round_trip);
                let case = format!("{rate} B/s, {round_trip:?}: {used}, {wait:?}");
                assert!(used > 0.7 && wait < Duration::from_millis(100), "{case}");
            }
        }
    }
}
