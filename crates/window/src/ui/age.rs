//! How long a session has had its status, in words that change at most once a minute.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
/// Changes are gathered on a grid of so many seconds, so that a hundred sessions cost no more frames
/// than four.
const GRID: u64 = 15;

/// The seconds of the unit in which an age is told, and its letter.
fn unit(seconds: u64) -> (u64, char) {
    match seconds {
        ..HOUR => (MINUTE, 'm'),
        HOUR..DAY => (HOUR, 'h'),
        DAY.. => (DAY, 'd'),
    }
}

fn seconds_between(earlier: SystemTime, later: SystemTime) -> u64 {
    later.duration_since(earlier).unwrap_or_default().as_secs()
}

pub fn text(since: SystemTime, now: SystemTime) -> String {
    let seconds = seconds_between(since, now);
    let (length, letter) = unit(seconds);
    if seconds < MINUTE { "<1m".into() } else { format!("{}{letter}", seconds / length) }
}

/// The same for an age that is only a lower bound.
pub fn at_least(since: SystemTime, now: SystemTime) -> String {
    let seconds = seconds_between(since, now);
    let (length, letter) = unit(seconds);
    format!("≥{}{letter}", seconds / length)
}

/// How long after `now` to draw again, because [`text`] has changed.
pub fn next_change(since: SystemTime, now: SystemTime) -> Duration {
    let seconds = seconds_between(since, now);
    let (length, _) = unit(seconds);
    let change = seconds_between(UNIX_EPOCH, since) + (seconds / length + 1) * length;
    let on_grid = UNIX_EPOCH + Duration::from_secs((change / GRID + 1) * GRID);
    on_grid.duration_since(now).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lower_bound_never_claims_an_upper_one() {
        let after = |seconds| at_least(UNIX_EPOCH, UNIX_EPOCH + Duration::from_secs(seconds));
        assert_eq!([5, 200, 7300].map(after), ["≥0m", "≥3m", "≥2h"]);
    }

    #[test]
    fn each_redraw_finds_a_new_text_and_none_is_missed() {
        let since = UNIX_EPOCH + Duration::from_millis(1_700_000_007_300);
        let mut now = since;
        let mut texts = vec![text(since, now)];
        for _ in 0..84 {
            now += next_change(since, now);
            texts.push(text(since, now));
        }
        let counted = |last, letter| (1..=last).map(move |count| format!("{count}{letter}"));
        let all = counted(59, 'm').chain(counted(23, 'h')).chain(counted(2, 'd'));
        assert_eq!(texts, Vec::from_iter(["<1m".into()].into_iter().chain(all)));
    }
}
