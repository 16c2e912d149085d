//! Bounding what a remote host says, and making its text safe to show.

use std::time::Duration;

use oriel_link::message::{LatestNotice, SessionState};
use oriel_protocol::tools::EventKind;
use oriel_protocol::{Checkout, Head, StatusReport};
use oriel_screen::text::one_line;
use oriel_screen::{Progress, Size};

const NAME_BYTES: usize = 64;
const LINE_BYTES: usize = 1000;
const PATH_BYTES: usize = 4096;
/// No sum with a time up to this overflows.
const LONGEST_TIME: Duration = Duration::from_secs(50 * 365 * 24 * 3600);

pub(super) fn time(time: Duration) -> Duration {
    time.min(LONGEST_TIME)
}

fn size(size: Size) -> Size {
    Size::clamped(size.cols.into(), size.rows.into())
}

pub(super) fn line(text: &str) -> String {
    one_line(text, LINE_BYTES)
}

pub(super) fn state(state: SessionState) -> SessionState {
    let status = StatusReport {
        reason: line(&state.status.reason),
        foreground: state.status.foreground.map(|name| one_line(&name, NAME_BYTES)),
        message: state.status.message.as_deref().map(line),
        ..state.status
    };
    let notice = state.notice.map(|notice| LatestNotice {
        time: time(notice.time),
        kind: notice.kind,
        title: line(&notice.title),
        body: line(&notice.body),
    });
    SessionState {
        name: state.name.map(|name| one_line(&name, NAME_BYTES)),
        age: time(state.age),
        status,
        since: time(state.since),
        caption: state.caption.as_deref().map(line),
        title: line(&state.title),
        cwd: one_line(&state.cwd, PATH_BYTES),
        inner_cwd: state.inner_cwd.map(|cwd| one_line(&cwd, PATH_BYTES)),
        checkout: state.checkout.map(checkout),
        size: size(state.size),
        progress: state.progress.map(progress),
        notice,
        ..state
    }
}

fn progress(progress: Progress) -> Progress {
    match progress {
        Progress::Normal(percent) => Progress::Normal(percent.min(100)),
        Progress::Error(percent) => Progress::Error(percent.min(100)),
        Progress::Paused(percent) => Progress::Paused(percent.min(100)),
        Progress::Indeterminate => progress,
    }
}

fn checkout(checkout: Checkout) -> Checkout {
    let head = match checkout.head {
        Head::Branch(branch) => Head::Branch(line(&branch)),
        Head::Detached(commit) => Head::Detached(line(&commit)),
        Head::Unknown => Head::Unknown,
    };
    Checkout { repository: one_line(&checkout.repository, PATH_BYTES), head }
}

pub(super) fn event(event: EventKind) -> EventKind {
    match event {
        EventKind::StatusChanged { status, confidence, reason, input_kind } => {
            EventKind::StatusChanged { status, confidence, reason: line(&reason), input_kind }
        }
        EventKind::Notification { title, body } => {
            EventKind::Notification { title: line(&title), body: line(&body) }
        }
        EventKind::SessionOpened
        | EventKind::SessionExited(_)
        | EventKind::CommandFinished { .. }
        | EventKind::Stalled { .. }
        | EventKind::Unattended { .. }
        | EventKind::InputLost
        | EventKind::Bell => event,
    }
}
