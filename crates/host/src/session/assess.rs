//! Keeping a session's status up to date: probing the kernel, asking the judge, telling of changes.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::NoticeKind;
use oriel_protocol::{Confidence, Status, StatusReport, WaitKind};
use oriel_screen::Progress;

use super::{News, State};
use crate::one_line;
use crate::status::{Judge, Note, Probe, Reported, Verdict};

impl State {
    pub(super) fn next_probe(&self, now: Duration) -> Option<Duration> {
        let settled = self.verdict.confidence == Confidence::Precise
            && (self.verdict.status == Status::Idle || self.judge.report().is_some());
        let watched = Arc::strong_count(&self.watchers) > 1;
        let ripens = self.judge.ripens(now).filter(|_| !settled);
        ripens.into_iter().chain(self.schedule.next(settled, watched)).min()
    }

    /// Wakes the session's thread if a probe is now due before it would wake anyway.
    pub(super) fn reschedule(&mut self) {
        let due = self.next_probe(self.now());
        if due.is_some_and(|due| self.wakes_at.is_none_or(|wakes| due < wakes)) {
            self.wakes_at = due;
            self.pty.wake();
        }
    }

    /// Looks at the kernel and the screen now, and brings the status up to date.
    pub(crate) fn probe(&mut self) {
        if self.ended.is_some() {
            return;
        }
        let (now, alternate) = (self.now(), self.snapshot().modes.alternate_screen);
        let after_text = !self.before_cursor().is_empty();
        let probe = Probe { facts: self.pty.facts(), alternate, after_text };
        if probe != *self.judge.probe() {
            self.note(now, Note::Probe(probe));
        }
        self.follow_directory();
        self.schedule.probed(now);
        self.assess(now);
    }

    /// The kernel and OSC 7 both tell the directory. The one that changed last is right.
    pub(crate) fn follow_directory(&mut self) {
        let Some(cwd) = self.pty.cwd() else { return };
        if self.kernel_cwd.replace(cwd.clone()).is_some_and(|old| old != cwd) {
            self.summarize(|summary| summary.cwd = cwd);
            self.tell(self.now(), News::Moved);
        }
    }

    /// Asks the judge, and tells of any change.
    pub(super) fn assess(&mut self, now: Duration) {
        let verdict = self.judge.verdict(now);
        let before = std::mem::replace(&mut self.verdict, verdict);
        let mut status = report(verdict, &self.judge, self.ended);
        // The last probe may have seen a program that the prompt ran.
        if self.judge.is_integrated()
            && verdict.status == Status::Idle
            && self.judge.report().is_none()
        {
            status.foreground = Some(self.program.clone());
        }
        let reported = self.judge.report().map(|record| (record.state, record.progress));
        if (before.status, before.kind) != (verdict.status, verdict.kind) {
            self.verdict_since = now;
            self.marker(&verdict.label());
            let Verdict { status: to, kind: input_kind, confidence, .. } = verdict;
            let reason = status.reason.clone();
            let event = EventKind::StatusChanged { status: to, confidence, reason, input_kind };
            self.tell(now, News::Event(event));
            self.notice(now, before.status, reported.map(|(state, _)| state));
        }
        let progress = reported.and_then(|(_, percent)| percent).map(Progress::Normal);
        let progress = progress.or(self.progress).filter(|_| self.ended.is_none());
        self.summarize(|summary| {
            let foreground =
                summary.status.foreground.take().filter(|_| verdict.status != Status::Exited);
            summary.status =
                StatusReport { foreground: status.foreground.or(foreground), ..status };
            (summary.reported, summary.progress) = (reported.is_some(), progress);
        });
    }

    fn notice(&mut self, now: Duration, before: Status, reported: Option<Reported>) {
        let (kind, what) = match (self.verdict.kind, reported) {
            (Some(WaitKind::Password), _) => (NoticeKind::Blocked, "asks for a password"),
            (Some(WaitKind::Permission), _) => (NoticeKind::Blocked, "needs permission"),
            (Some(_), Some(_)) => (NoticeKind::Blocked, "needs you"),
            (None, Some(Reported::Done)) if before != Status::Idle => {
                (NoticeKind::Finished, "is done")
            }
            (None, Some(Reported::Error)) => (NoticeKind::Finished, "failed"),
            _ => return,
        };
        let record = self.judge.report();
        let app = record.and_then(|record| record.app.as_ref());
        let title = format!("{} {what}", app.unwrap_or(&self.judge.probe().facts.foreground));
        let body = record.and_then(|record| record.msg.clone());
        let body = body.unwrap_or_else(|| self.summary.borrow().title.clone());
        self.tell(now, News::Notice(kind, one_line(&title, 200), one_line(&body, 1000)));
    }
}

pub(super) fn report(verdict: Verdict, judge: &Judge, ended: Option<Ended>) -> StatusReport {
    let Verdict { status, kind, confidence, reason } = verdict;
    let Ended { exit_code, signal } = ended.unwrap_or_default();
    let reason = match (judge.report().and_then(|record| record.msg.as_deref()), signal) {
        (_, Some(signal)) => format!("the process was ended by {}", oriel_pty::signal_name(signal)),
        (Some(message), _) => format!("{reason}: {:?}", one_line(message, 200)),
        (None, None) => reason.into(),
    };
    let foreground = &judge.probe().facts.foreground;
    let foreground = (ended.is_none() && !foreground.is_empty()).then(|| one_line(foreground, 64));
    StatusReport { status, confidence, reason, kind, foreground, exit_code, signal }
}
