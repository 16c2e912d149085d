//! A line on stderr that tells how far long work has come, and is gone when the work ends.

use std::io::{self, Write};
use std::time::{Duration, Instant};

/// Quick work shows nothing.
const FIRST: Duration = Duration::from_millis(400);
const EVERY: Duration = Duration::from_millis(100);

pub struct Progress {
    total: Option<u64>,
    /// `None` when no line is wanted.
    next: Option<Instant>,
    shown: bool,
}

impl Progress {
    pub fn new(total: Option<u64>, wanted: bool) -> Self {
        Self { total, next: wanted.then(|| Instant::now() + FIRST), shown: false }
    }

    pub fn show(&mut self, bytes: u64) {
        if self.next.is_none_or(|next| Instant::now() < next) {
            return;
        }
        (self.next, self.shown) = (Some(Instant::now() + EVERY), true);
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
