//! Phrases that several tools' text results share.

use oriel_protocol::tools::Ended;
use oriel_protocol::{Status, StatusReport, WaitKind};

const LEAVE_PASSWORD: &str = "Leave the password to the person. They can type it in Oriel's \
    window, which notifies them, or with `oriel attach`. Then wait_for.";

/// A status in a few words, such as `awaiting_input (permission) in claude`.
pub(super) fn status(report: &StatusReport) -> String {
    let mut text = report.status.to_string();
    text.extend(report.kind.map(|kind| format!(" ({kind})")));
    text.extend(report.foreground.as_ref().map(|program| format!(" in {program}")));
    if report.status == Status::Exited {
        text += &ended(Ended { exit_code: report.exit_code, signal: report.signal });
    }
    text
}

/// ` with code N` or ` by SIGNAL`.
pub(super) fn ended(ended: Ended) -> String {
    match (ended.exit_code, ended.signal) {
        (Some(code), _) => format!(" with code {code}"),
        (None, Some(signal)) => format!(" by {}", oriel_pty::signal_name(signal)),
        (None, None) => String::new(),
    }
}

/// A result: a heading in brackets, advice if a password is asked for, and the body.
pub(super) fn result(heading: &str, kind: Option<WaitKind>, body: &str) -> String {
    let advice = (kind == Some(WaitKind::Password)).then(|| format!("[{LEAVE_PASSWORD}]"));
    let parts = [
        Some(format!("[{heading}]")),
        advice,
        Some(body.to_owned()).filter(|body| !body.is_empty()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
