//! Lengths of time, as people write them in options and scripts.

use std::time::Duration;

const A_YEAR: f64 = 365.0 * 86_400.0;
/// Each unit with its seconds. `ms` comes before `s`, in which it ends.
const UNITS: [(&str, f64); 4] = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("", 1.0)];

/// Parses a positive time, such as `500ms`, `2s` or `1m`. A bare number is seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let seconds = UNITS.iter().find_map(|(unit, seconds)| {
        let count: f64 = text.trim().strip_suffix(unit)?.trim_end().parse().ok()?;
        Some(count * seconds)
    });
    match seconds {
        Some(seconds) if seconds > 0.0 && seconds <= A_YEAR => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!("{text:?} is not a time; write it like 500ms, 2s or 1m")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_a_unit_or_is_seconds() {
        for text in ["1.5", "1.5s", "1500ms", " 1500 ms ", "0.025m"] {
            assert_eq!(parse_time(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "ms", "0ms", "-1s", "NaN", "infs", "1h", "1e99"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }
}
