//! What a session is doing, as a pure function of the [`Evidence`] and the time.

mod cursor_line;
mod evidence;
mod reports;

pub use cursor_line::CursorLine;
pub(crate) use cursor_line::{ends_as_question, ends_with_choices};
pub(crate) use evidence::{Evidence, QUIET};
use oriel_protocol::{Confidence, Status, WaitKind};
pub(crate) use reports::{Conclusion, ReportedState};

/// A status and why it is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// The status.
    pub status: Status,
    /// What is asked for, when awaiting input.
    pub kind: Option<WaitKind>,
    /// How firm it is.
    pub confidence: Confidence,
    /// The evidence, in words.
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

    pub(crate) fn is_precise(&self) -> bool {
        self.confidence == Confidence::Precise
    }

    /// The marker that a recording gets for it.
    pub fn label(&self) -> String {
        let kind = self.kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
        format!("{}{}{kind}", oriel_replay::marker::STATUS, self.status)
    }
}
