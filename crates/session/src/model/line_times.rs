//! When each line of the primary screen was printed.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Output within this of a burst's start counts as printed at that start.
const RESOLUTION: Duration = Duration::from_millis(50);
/// Past this many bursts, the older half are merged in pairs.
const MAX_BURSTS: usize = 4096;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Burst {
    time: Duration,
    /// The cursor's line just before it.
    first_line: u64,
}

/// Clones share their data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LineTimes {
    bursts: Arc<Vec<Burst>>,
    /// Output before this time belongs to the last burst.
    open_until: Duration,
}

impl LineTimes {
    /// Output is about to be fed, with the cursor on the line that `cursor_line` gives.
    pub fn output(&mut self, time: Duration, cursor_line: impl FnOnce() -> u64) {
        if time < self.open_until {
            return;
        }
        self.open_until = time + RESOLUTION;
        let first_line = cursor_line();
        let bursts = Arc::make_mut(&mut self.bursts);
        while bursts.pop_if(|burst| burst.first_line >= first_line).is_some() {}
        if bursts.len() == MAX_BURSTS {
            let mut index = 0;
            bursts.retain(|_| {
                index += 1;
                index > MAX_BURSTS / 2 || index % 2 == 1
            });
        }
        bursts.push(Burst { time, first_line });
    }

    /// The next output starts a burst, so that it is known to be later than now.
    pub fn cut(&mut self) {
        self.open_until = Duration::ZERO;
    }

    /// When the cursor last wrote to `line` on its way down.
    pub fn time_of(&self, line: u64) -> Duration {
        let after = self.bursts.partition_point(|burst| burst.first_line <= line);
        after.checked_sub(1).map_or(Duration::ZERO, |index| self.bursts[index].time)
    }
}
