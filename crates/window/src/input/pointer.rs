//! Counts clicks, and turns the wheel's and the touchpad's fractions into whole steps.

use std::time::{Duration, Instant};

use oriel_render::Point;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

/// Tells single, double and triple clicks apart.
#[derive(Debug, Default)]
pub struct Clicks {
    last: Option<(Instant, Point)>,
    count: u8,
}

impl Clicks {
    /// Returns 1, 2 or 3 for a single, double or triple click. Quick clicks count as one gesture
    /// while they are at most `reach` pixels apart.
    pub fn press(&mut self, now: Instant, at: Point, reach: u32) -> u8 {
        let again = self.last.is_some_and(|(time, last)| {
            now - time <= DOUBLE_CLICK && last.x.abs_diff(at.x).max(last.y.abs_diff(at.y)) <= reach
        });
        self.last = Some((now, at));
        self.count = if again { self.count % 3 + 1 } else { 1 };
        self.count
    }
}

/// How far the wheel or the touchpad has moved. Negative amounts are right and down.
#[derive(Clone, Copy, Debug)]
pub struct Notches {
    pub left: f32,
    pub up: f32,
}

/// Scrolling along one axis that has not yet added up to a step.
#[derive(Debug, Default)]
pub struct Wheel {
    remainder: f32,
}

impl Wheel {
    /// Adds some steps, and returns the whole ones that are now due.
    pub fn turn(&mut self, steps: f32) -> i32 {
        // What was left over from the other direction would make a reversal feel late.
        self.remainder = if self.remainder * steps < 0.0 { steps } else { self.remainder + steps };
        let whole = self.remainder.trunc();
        self.remainder -= whole;
        whole as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clicks_count_up_only_when_quick_and_close() {
        let mut clicks = Clicks::default();
        let start = Instant::now();
        let presses = [(0, 0), (100, 1), (200, 2), (300, 2), (400, 50), (2000, 50)];
        let counts = presses
            .map(|(ms, x)| clicks.press(start + Duration::from_millis(ms), Point::new(x, 0), 4));
        assert_eq!(counts, [1, 2, 3, 1, 1, 1]);
    }

    #[test]
    fn a_touchpads_fractions_add_up() {
        let mut wheel = Wheel::default();
        assert_eq!([0.4, 0.4, 0.4, 2.5, -1.0].map(|steps| wheel.turn(steps)), [0, 0, 1, 2, -1]);
    }
}
