//! Phrases that several tools' text results share.

use oriel_protocol::tools::{Ended, MatchDetails};
use oriel_protocol::{Confidence, Status, StatusReport, WaitKind};
use oriel_session::Waited;

use crate::state::Hosted;

const LEAVE_PASSWORD: &str = "Leave the password to the person. They can type it in Oriel's \
    window, which notifies them, or with `oriel attach`.";

/// A session's id and its name, such as `s3 "dev"`.
pub(super) fn session(hosted: &Hosted) -> String {
    match &hosted.name {
        Some(name) => format!("{} {name:?}", hosted.id),
        None => hosted.id.to_string(),
    }
}

/// The same with a revision, as every result about one session ends its heading.
pub(super) fn session_at(hosted: &Hosted, revision: u64) -> String {
    format!("{}, revision {revision}", session(hosted))
}

/// The same with the status.
pub(super) fn session_is(hosted: &Hosted, report: &StatusReport, revision: u64) -> String {
    let mut status = status(report);
    // A program that reports a question also says what it is about.
    if report.kind.is_some() && report.confidence == Confidence::Precise {
        status += &format!(" ({})", report.reason);
    }
    format!("{} is {status}, revision {revision}", session(hosted))
}

/// A status in a few words, such as `awaiting_input (permission) in claude`.
pub(super) fn status(report: &StatusReport) -> String {
    let mut text = report.status.to_string();
    if let Some(kind) = report.kind.filter(|&kind| kind != WaitKind::Input) {
        text += &format!(" ({kind})");
    }
    if let Some(program) = &report.foreground {
        text += &format!(" in {program}");
    }
    if report.status == Status::Unknown {
        text += &format!(", since {}", report.reason);
    }
    if report.status == Status::Exited {
        text += &ended(Ended { exit_code: report.exit_code, signal: report.signal });
    }
    text
}

/// What to do about a prompt. A password gets no order here but the one that [`Layout::asking`] adds.
pub(super) fn how_to_answer(kind: Option<WaitKind>) -> &'static str {
    if kind == Some(WaitKind::Password) { "tell the person" } else { "answer with send_input" }
}

/// ` with code N` or ` by SIGNAL`.
pub(super) fn ended(ended: Ended) -> String {
    match (ended.exit_code, ended.signal) {
        (Some(code), _) => format!(" with code {code}"),
        (None, Some(signal)) => format!(" by {}", oriel_pty::signal_name(signal)),
        (None, None) => String::new(),
    }
}

/// ` with exit code N`, or that none is known.
pub(super) fn with_exit_code(code: Option<i32>) -> String {
    code.map_or(" with no known exit code".into(), |code| format!(" with exit code {code}"))
}

/// What to add to a heading if an image has appeared, since no output names one.
pub(super) fn new_image(waited: &Waited) -> &'static str {
    if waited.text.shows_image_since(&waited.since) {
        "; it drew an image, which capture_screen shows"
    } else {
        ""
    }
}

/// `matched`, the line, its age, and the newest line like it.
pub(super) fn matched(line: &str, details: &MatchDetails) -> String {
    let mut text = format!("matched {line:?}");
    if let Some(age) = details.line_age_ms {
        text += &format!(", printed {:.1} s ago", age as f64 / 1e3);
    }
    if details.line_age_unknown {
        text += ", printed at an unknown time, while no host ran";
    }
    if let Some(newest) = &details.newest_match {
        text += &format!("; the newest line that also matches is {newest:?}");
    }
    text
}

/// The line that follows a body which shows a suggestion.
pub(super) fn suggestion(text: Option<&str>) -> String {
    let line = |text| format!("\n[{text:?} after the cursor is a dim suggestion, not typed text]");
    text.map(line).unwrap_or_default()
}

/// A result's lines: a heading in brackets, any notes in brackets, and the body.
pub(super) struct Layout {
    lines: Vec<String>,
}

impl Layout {
    pub fn new(heading: &str) -> Self {
        Self { lines: vec![format!("[{heading}]")] }
    }

    /// Adds advice if a password is asked for.
    pub fn asking(mut self, kind: Option<WaitKind>) -> Self {
        if kind == Some(WaitKind::Password) {
            self.lines.push(format!("[{LEAVE_PASSWORD}]"));
        }
        self
    }

    /// Says what the body lacks.
    pub fn missing(mut self, missing: &[String]) -> Self {
        self.lines.extend(missing.iter().map(|what| format!("[missing: {what}]")));
        self
    }

    pub fn body(mut self, body: &str) -> String {
        if !body.is_empty() {
            self.lines.push(body.to_owned());
        }
        self.lines.join("\n")
    }
}
