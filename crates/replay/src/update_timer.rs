//! The deadline of a synchronized update, which is the same live and in a replay.

use std::time::Duration;

use oriel_vt::Terminal;

/// How long a synchronized update may stay open before it is shown anyway.
pub const UPDATE_DEADLINE: Duration = Duration::from_millis(250);

/// Gives up on a terminal's synchronized update when it has been open too long.
#[derive(Clone, Copy, Debug, Default)]
pub struct UpdateTimer {
    open: Option<TimedUpdate>,
}

#[derive(Clone, Copy, Debug)]
struct TimedUpdate {
    number: u64,
    deadline: Duration,
}

impl UpdateTimer {
    /// Notes whether `terminal`, which was fed at `time`, has an update open.
    pub fn follow(&mut self, time: Duration, terminal: &Terminal) {
        self.open = terminal.open_update().map(|update| match self.open {
            Some(open) if open.number == update.number => open,
            _ => TimedUpdate {
                number: update.number,
                deadline: time.saturating_add(UPDATE_DEADLINE),
            },
        });
    }

    /// When the open update is shown at the latest.
    pub fn deadline(&self) -> Option<Duration> {
        self.open.map(|open| open.deadline)
    }

    /// Shows the open update if its deadline has come by `time`, and says whether it did.
    pub fn expire(&mut self, time: Duration, terminal: &mut Terminal) -> bool {
        let expired = self.open.take_if(|open| open.deadline <= time).is_some();
        if expired {
            terminal.publish();
        }
        expired
    }
}
