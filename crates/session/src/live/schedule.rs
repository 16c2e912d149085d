//! When to ask the kernel what the job is doing.
//!
//! Nothing announces that a process has begun to wait, so we have to look. Looks come quickly after
//! something has happened and ever more seldom after that, which keeps idle sessions free.

use std::time::Duration;

use crate::status::QUIET;

const FIRST_GAP: Duration = Duration::from_millis(4);
const LONGEST_GAP_WHEN_WATCHED: Duration = Duration::from_millis(100);
const LONGEST_GAP_WHEN_BUSY: Duration = Duration::from_secs(1);
const LONGEST_GAP: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Schedule {
    /// The latest input, mark, or output after a silence.
    stimulus: Duration,
    output: Duration,
    probed: Duration,
}

impl Schedule {
    pub fn stimulate(&mut self, now: Duration) {
        self.stimulus = now;
    }

    pub fn output(&mut self, now: Duration) {
        if now >= self.output + QUIET {
            self.stimulus = now;
        }
        self.output = now;
    }

    pub fn probed(&mut self, now: Duration) {
        self.probed = now;
    }

    /// The next look. A `settled` status is one that cannot change without output or input.
    pub fn next(&self, settled: bool, watched: bool) -> Option<Duration> {
        if self.stimulus > self.probed {
            return Some(self.stimulus + if settled { QUIET } else { FIRST_GAP });
        }
        let unseen_output = self.output > self.probed;
        let longest = match (settled, unseen_output) {
            (true, false) => return None,
            (true, true) => return Some((self.output + QUIET).min(self.probed + LONGEST_GAP)),
            _ if watched => LONGEST_GAP_WHEN_WATCHED,
            (false, true) => LONGEST_GAP_WHEN_BUSY,
            (false, false) => LONGEST_GAP,
        };
        let backed_off = self.probed + (self.probed - self.stimulus).clamp(FIRST_GAP, longest);
        Some(if unseen_output { backed_off.min(self.output + QUIET) } else { backed_off })
    }
}
