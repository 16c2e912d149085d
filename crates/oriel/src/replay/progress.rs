//! A line on stderr that tells how far long work has come, and is gone when the work ends.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Work that takes less time than this shows no line.
const FIRST_DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Progress {
    total: Option<u64>,
    /// `None` when no line is wanted.
    next: Option<Instant>,
    shown: bool,
}

impl Progress {
    /// Progress towards `total` bytes, if that is known. It shows only on a terminal.
    pub fn new(total: Option<u64>) -> Self {
        let next = io::stderr().is_terminal().then(|| Instant::now() + FIRST_DELAY);
        Self { total, next, shown: false }
    }

    pub fn hidden() -> Self {
        Self { total: None, next: None, shown: false }
    }

    pub fn show(&mut self, bytes: u64) {
        if self.next.is_none_or(|next| Instant::now() < next) {
            return;
        }
        self.next = Some(Instant::now() + INTERVAL);
        self.shown = true;
        let line = match self.total.and_then(|total| (bytes * 100).checked_div(total)) {
            Some(percent) => format!("\rreplaying: {percent}%\x1b[K"),
            None => format!("\rreplaying: {} MB\x1b[K", bytes / 1_000_000),
        };
        _ = io::stderr().write_all(line.as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.shown {
            _ = io::stderr().write_all(b"\r\x1b[K");
        }
    }
}
