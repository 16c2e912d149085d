//! Counts clicks, and turns the wheel's and the touchpad's fractions into whole steps.

use std::time::{Duration, Instant};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

/// Tells single, double and triple clicks apart.
#[derive(Debug, Default)]
pub struct Clicks {
    last: Option<(Instant, (i32, i32))>,
    count: u8,
}

impl Clicks {
    /// 1, 2 or 3. Clicks count as one gesture while they are at most `reach` pixels apart.
    pub fn press(&mut self, now: Instant, at: (i32, i32), reach: u32) -> u8 {
        let again = self.last.replace((now, at)).is_some_and(|(time, (x, y))| {
            now - time <= DOUBLE_CLICK && x.abs_diff(at.0).max(y.abs_diff(at.1)) <= reach
        });
        self.count = if again { self.count % 3 + 1 } else { 1 };
        self.count
    }
}

/// Scrolling along one axis that has not yet added up to a step.
#[derive(Debug, Default)]
pub struct Wheel(f32);

impl Wheel {
    /// The whole steps that are now due.
    pub fn turn(&mut self, steps: f32) -> i32 {
        // What was left over from the other direction would make a reversal feel late.
        self.0 = if self.0 * steps < 0.0 { steps } else { self.0 + steps };
        let whole = self.0.trunc();
        self.0 -= whole;
        whole as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clicks_count_up_only_when_quick_and_close() {
        let (mut clicks, start) = (Clicks::default(), Instant::now());
        let presses = [(0, 0), (100, 1), (200, 2), (300, 2), (400, 50), (2000, 50)];
        let counts =
            presses.map(|(ms, x)| clicks.press(start + Duration::from_millis(ms), (x, 0), 4));
        assert_eq!(counts, [1, 2, 3, 1, 1, 1]);
    }

    #[test]
    fn a_touchpads_fractions_add_up() {
        let mut wheel = Wheel::default();
        assert_eq!([0.4, 0.4, 0.4, 2.5, -1.0].map(|steps| wheel.turn(steps)), [0, 0, 1, 2, -1]);
    }
}
