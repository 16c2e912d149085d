//! Turns timed entries into screens.

use std::time::Duration;

use oriel_screen::{Size, Snapshot};
use oriel_vt::{Options, Terminal};

use crate::Entry;

/// How long a synchronized update may stay open before it is shown anyway, live or replayed.
pub const FRAME_DEADLINE: Duration = Duration::from_millis(250);

/// A terminal on a recording's clock.
pub struct Player {
    terminal: Terminal,
    /// The open synchronized frame's number, and when it is shown at the latest.
    frame: Option<(u64, Duration)>,
}

impl Player {
    /// A blank screen that keeps no history.
    pub fn new(size: Size) -> Self {
        Self::with_history(size, 0)
    }

    /// A blank screen that keeps this many lines of history.
    pub fn with_history(size: Size, history_lines: usize) -> Self {
        let options = Options { history_lines, ..Options::default() };
        Self { terminal: Terminal::new(size, options), frame: None }
    }

    /// Plays one entry.
    pub fn apply(&mut self, time: Duration, entry: Entry) {
        self.advance(time);
        entry.apply(&mut self.terminal);
        self.frame = self.terminal.open_frame().map(|open| match self.frame {
            Some((number, deadline)) if number == open.number => (number, deadline),
            _ => (open.number, time.saturating_add(FRAME_DEADLINE)),
        });
    }

    /// When the screen will change without another entry, because a frame was left open.
    pub fn deadline(&self) -> Option<Duration> {
        self.frame.map(|(_, deadline)| deadline)
    }

    /// Lets time pass.
    pub fn advance(&mut self, time: Duration) {
        if self.frame.take_if(|(_, deadline)| *deadline <= time).is_some() {
            self.terminal.publish();
        }
    }

    /// Ends the recording, which shows a frame that was left open.
    pub fn finish(&mut self) {
        self.advance(Duration::MAX);
    }

    /// The screen.
    pub fn snapshot(&mut self) -> Snapshot {
        self.terminal.snapshot()
    }

    /// The emulator, for its history and events.
    pub fn terminal(&mut self) -> &mut Terminal {
        &mut self.terminal
    }
}
