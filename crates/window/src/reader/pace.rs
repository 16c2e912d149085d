//! When a changed screen is passed on. A reader queues all that it is given and speaks a line or two
//! a second, so it must not be given a flood, nor each turn of a spinner.

use std::time::{Duration, Instant};

/// Output is gathered for this long, so that it is spoken as whole lines.
const GATHERING: Duration = Duration::from_millis(200);
/// A screen that is drawn over without a pause is passed on this often.
const LONGEST_REDRAWING: Duration = Duration::from_secs(5);
/// After this many redraws of one row, it takes a pause of [`REDRAWING_PAUSE`] to pass on the next.
const REDRAWS_OF_A_SPINNER: u32 = 2;
const REDRAWING_PAUSE: Duration = Duration::from_millis(1500);
/// Output is a flood once it has got this many lines ahead of [`LINES_PER_SECOND`].
const FLOOD_LINES: f64 = 100.0;
const LINES_PER_SECOND: f64 = 5.0;
/// A flood is over when no line has come for this long.
const PAUSE: Duration = Duration::from_millis(500);
/// The person is told why nothing is read of a flood that lasts this long.
const LONG_FLOOD: Duration = Duration::from_secs(2);

pub struct Pace {
    /// The first change that has not been passed on.
    first_change: Option<Instant>,
    last_change: Instant,
    /// When the latest of the lines came that have not been passed on.
    last_line: Option<Instant>,
    lines_ahead: f64,
    is_flood: bool,
    /// How many changes in a row have been passed on that brought no line and answered no key.
    redraws: u32,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self {
            first_change: None,
            last_change: now,
            last_line: None,
            lines_ahead: 0.0,
            is_flood: false,
            redraws: 0,
        }
    }

    /// Notes a change of the screen, which has brought so many lines and touched so many rows.
    pub fn changed(&mut self, now: Instant, lines: u64, rows: usize) {
        let caught_up = (now - self.last_change).as_secs_f64() * LINES_PER_SECOND;
        self.lines_ahead = (self.lines_ahead - caught_up).max(0.0) + lines as f64;
        if lines > 0 || rows > 1 || now >= self.last_change + REDRAWING_PAUSE {
            self.redraws = 0;
        }
        self.first_change.get_or_insert(now);
        self.last_change = now;
        if lines > 0 {
            self.last_line = Some(now);
            self.is_flood |= self.lines_ahead > FLOOD_LINES;
        }
    }

    pub fn is_flood(&self) -> bool {
        self.is_flood
    }

    pub fn is_long_flood(&self) -> bool {
        let span = self.first_change.zip(self.last_line);
        self.is_flood && span.is_some_and(|(first, last)| last - first >= LONG_FLOOD)
    }

    /// `None` if nothing has changed.
    pub fn due(&self) -> Option<Instant> {
        let first = self.first_change?;
        let pause = if self.redraws < REDRAWS_OF_A_SPINNER { GATHERING } else { REDRAWING_PAUSE };
        Some(match self.last_line {
            Some(last) if self.is_flood => last + PAUSE,
            Some(_) => first + GATHERING,
            None => (self.last_change + pause).min(first + LONGEST_REDRAWING),
        })
    }

    pub fn passed_on(&mut self, is_answer: bool) {
        let is_redraw = self.last_line.is_none() && !is_answer;
        self.redraws = if is_redraw { self.redraws.saturating_add(1) } else { 0 };
        self.first_change = None;
        self.last_line = None;
        if std::mem::take(&mut self.is_flood) {
            self.lines_ahead = 0.0;
        }
    }
}
