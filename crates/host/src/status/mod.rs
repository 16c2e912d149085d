//! What a session is doing, as a pure function of timed observations.
//!
//! The [`Judge`] is told of output, of the emulator's events and of [`Note`]s, which hold what the
//! output cannot show. Recordings store the notes, so replaying one gives the same verdicts.

mod judge;
mod marks;
mod narrator;
mod reports;

pub(crate) use judge::is_spinner;
pub use judge::{Judge, QUIET};
pub(crate) use marks::Phase;
pub use narrator::Narrator;
use oriel_protocol::{Confidence, Status, WaitKind};
use oriel_pty::Facts;
pub(crate) use reports::Reported;
use serde::{Deserialize, Serialize};

/// An observation that is not in the output. It holds no input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// The session's process is an interactive shell that is starting.
    Shell {
        /// What our integration signs its marks with, if the shell has it.
        key: Option<String>,
    },
    /// A look at the kernel and the screen.
    Probe(Probe),
    /// An agent ended a line of input, so what was seen before no longer holds.
    Submitted,
}

/// What the kernel and the shape of the screen say at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    /// The kernel's facts.
    #[serde(flatten)]
    pub facts: Facts,
    /// The alternate screen is shown.
    pub alternate: bool,
    /// The cursor stands after text on an unfinished line.
    pub after_text: bool,
}

/// A status and its evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The status.
    pub status: Status,
    /// What is asked for, when awaiting input.
    pub kind: Option<WaitKind>,
    /// How firm it is.
    pub confidence: Confidence,
    /// The evidence.
    pub reason: &'static str,
}

impl Verdict {
    const fn precise(status: Status, reason: &'static str) -> Self {
        Self { status, kind: None, confidence: Confidence::Precise, reason }
    }

    const fn heuristic(status: Status, reason: &'static str) -> Self {
        Self { status, kind: None, confidence: Confidence::Heuristic, reason }
    }

    const fn awaiting(kind: WaitKind, reason: &'static str) -> Self {
        Self { kind: Some(kind), ..Self::heuristic(Status::AwaitingInput, reason) }
    }

    /// The marker that a recording gets for it.
    pub fn label(&self) -> String {
        let kind = self.kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
        format!("{}{}{kind}", oriel_replay::marker::STATUS, self.status)
    }
}
