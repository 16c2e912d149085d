//! `--at`: the moment that was asked for, and finding it while playing.

use std::str::FromStr;
use std::time::Duration;

use oriel_replay::{Entry, UPDATE_DEADLINE};

use crate::Error;

/// How many markers a refusal names.
const MAX_NAMED: usize = 12;

/// A moment in a recording.
#[derive(Clone, Debug)]
pub enum Moment {
    /// This long after its start.
    FromStart(Duration),
    /// This long before its end.
    FromEnd(Duration),
    /// The first marker with this label.
    Marker(String),
}

impl Moment {
    /// Whether finding it takes the length of the recording.
    pub fn is_from_end(&self) -> bool {
        matches!(self, Self::FromEnd(_))
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some(seconds) = text.trim().parse::<f64>().ok().filter(|number| number.is_finite())
        else {
            return Ok(Self::Marker(text.into()));
        };
        let time = Duration::from_micros((seconds.abs() * 1e6).round() as u64);
        Ok(if seconds < 0.0 { Self::FromEnd(time) } else { Self::FromStart(time) })
    }
}

/// Where playing stops.
pub enum Stop {
    /// At this time.
    Time(Duration),
    /// At a marker that has not come yet.
    Marker {
        /// Its label.
        wanted: String,
        /// The first labels that did come, quoted.
        seen: Vec<String>,
    },
}

impl Stop {
    /// `end` is needed only for a moment that counts from it.
    pub fn new(moment: Option<&Moment>, end: Option<Duration>) -> Self {
        match moment {
            None => Self::Time(Duration::MAX),
            Some(&Moment::FromStart(time)) => Self::Time(time),
            Some(&Moment::FromEnd(back)) => {
                Self::Time(end.unwrap_or_default().saturating_sub(back))
            }
            Some(Moment::Marker(label)) => Self::Marker { wanted: label.clone(), seen: Vec::new() },
        }
    }

    /// No screen from before this time can be the one shown at the stop, not even one that an
    /// unfinished synchronized update holds.
    pub(crate) fn hidden_before(&self) -> Duration {
        match self {
            Self::Time(time) => time.saturating_sub(UPDATE_DEADLINE),
            Self::Marker { .. } => Duration::ZERO,
        }
    }

    pub(crate) fn is_before(&self, time: Duration) -> bool {
        matches!(*self, Self::Time(stop) if stop < time)
    }

    /// Whether `entry` is the marker. If so, the stop becomes that time.
    pub fn is_at(&mut self, time: Duration, entry: Entry) -> bool {
        let (Self::Marker { wanted, seen }, Entry::Marker(label)) = (&mut *self, entry) else {
            return false;
        };
        if label == wanted {
            *self = Self::Time(time);
            return true;
        }
        let quoted = format!("{:?}", label.chars().take(60).collect::<String>());
        if seen.len() < MAX_NAMED && !seen.contains(&quoted) {
            seen.push(quoted);
        }
        false
    }

    /// The time, unless the marker never came.
    pub fn time(&self) -> Result<Duration, Error> {
        let (wanted, seen) = match self {
            Self::Time(time) => return Ok(*time),
            Self::Marker { wanted, seen } => (wanted, seen),
        };
        let others = match seen.len() {
            0 => "the recording has none, so give --at a time in seconds".into(),
            MAX_NAMED => format!("--timeline lists them all, starting with {}", seen.join(", ")),
            _ => format!("the recording has {}", seen.join(", ")),
        };
        Err(Error::invalid(format!("there is no marker {wanted:?}; {others}")))
    }
}
