//! A line on stderr that tells how far long work has come, and is gone when the work ends.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use oriel_playback::Progress;

/// Work that takes less time than this shows no line.
const FIRST_DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);

pub struct ProgressLine {
    /// `None` when no line is wanted.
    next: Option<Instant>,
    shown: bool,
}

impl ProgressLine {
    /// It shows only on a terminal.
    pub fn new() -> Self {
        let next = io::stderr().is_terminal().then(|| Instant::now() + FIRST_DELAY);
        Self { next, shown: false }
    }

    pub fn hidden() -> Self {
        Self { next: None, shown: false }
    }

    pub fn show(&mut self, Progress { read, total }: Progress) {
        if self.next.is_none_or(|next| Instant::now() < next) {
            return;
        }
        self.next = Some(Instant::now() + INTERVAL);
        self.shown = true;
        let line = match total.and_then(|total| (read * 100).checked_div(total)) {
            Some(percent) => format!("\rreplaying: {percent}%\x1b[K"),
            None => format!("\rreplaying: {} MB\x1b[K", read / 1_000_000),
        };
        _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.shown {
            _ = io::stderr().write_all(b"\r\x1b[K");
        }
    }
}
