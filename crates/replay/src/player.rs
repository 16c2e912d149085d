//! Turns timed entries into screens.

use std::time::Duration;

use oriel_screen::{Size, Snapshot};
use oriel_vt::{ImageData, Options, Terminal};

use crate::{Entry, UpdateTimer};

/// Abandons any unfinished sequence, then resets the terminal.
const RESET: &str = "\x18\x1bc";

/// A terminal on a recording's clock.
pub struct Player {
    terminal: Terminal,
    timer: UpdateTimer,
}

impl Player {
    /// A blank screen that keeps no history.
    pub fn new(size: Size) -> Self {
        let options = Options { history_lines: 0, ..Options::default() };
        Self { terminal: Terminal::new(size, options), timer: UpdateTimer::default() }
    }

    /// The terminal that a keyframe rebuilds.
    pub(crate) fn from_keyframe(size: Size, dump: &str, image_data: &ImageData) -> Self {
        let mut player = Self::new(size);
        player.terminal.feed_dump(dump, image_data);
        player
    }

    /// Plays one entry.
    pub fn apply(&mut self, time: Duration, entry: Entry) {
        self.advance(time);
        entry.apply(&mut self.terminal);
        self.timer.follow(time, &self.terminal);
    }

    /// When the screen will change without another entry, because a synchronized update is open.
    pub fn deadline(&self) -> Option<Duration> {
        self.timer.deadline()
    }

    /// Lets time pass.
    pub fn advance(&mut self, time: Duration) {
        self.timer.expire(time, &mut self.terminal);
    }

    /// Ends the recording, which shows a synchronized update that was left open.
    pub fn finish(&mut self) {
        self.advance(Duration::MAX);
    }

    /// The screen.
    pub fn snapshot(&mut self) -> Snapshot {
        self.terminal.snapshot()
    }

    /// Output that makes this screen show what `other` shows, and tells nothing that is out of view
    /// there. There is none if they agree, nor while `other` is inside a synchronized update.
    pub fn correction_to(&mut self, other: &mut Self) -> Option<String> {
        if other.deadline().is_some() {
            return None;
        }
        let ours = self.snapshot();
        let theirs = other.snapshot();
        let agree = ours.rows == theirs.rows
            && ours.cursor == theirs.cursor
            && ours.images == theirs.images;
        (!agree).then(|| format!("{RESET}{}", other.terminal.dump_shown()))
    }

    /// The emulator, for its history and events.
    pub fn terminal(&mut self) -> &mut Terminal {
        &mut self.terminal
    }
}
