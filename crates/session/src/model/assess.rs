//! Keeping the status up to date, and telling of its changes.

use std::time::Duration;

use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::NoticeKind;
use oriel_protocol::{Status, StatusReport, WaitKind};
use oriel_pty::{Blocked, Facts};
use oriel_replay::Entry;
use oriel_screen::Progress;
use oriel_screen::text::one_line;
use serde::{Deserialize, Serialize};

use super::{Event, Model, Phase, Probe, Source};
use crate::programs::{is_coding_agent, is_relay};
use crate::status::{Conclusion, Evidence, ReportedState, Verdict};

/// What has been concluded from the evidence so far.
#[derive(Serialize, Deserialize)]
pub(super) struct Assessment {
    #[serde(skip, default = "first_verdict")]
    pub verdict: Verdict,
    /// When the status, its kind or the reported question last changed.
    pub since: Duration,
    /// The label of the latest status marker, while it holds.
    label: Option<String>,
    /// What OSC 9;4 last said.
    pub progress: Option<Progress>,
    /// The start of the silence that was last reported as a stall.
    stalled: Option<Duration>,
    /// The last command had a code other than 0, and no other has started.
    #[serde(default)]
    pub command_failed: bool,
    /// The line that the summary's caption was read from, if it is a question.
    #[serde(default)]
    pub question_line: Option<u64>,
}

fn first_verdict() -> Verdict {
    Evidence::default().verdict(Duration::ZERO, Phase::Unmarked)
}

impl Default for Assessment {
    fn default() -> Self {
        Self {
            verdict: first_verdict(),
            since: Duration::ZERO,
            label: None,
            progress: None,
            stalled: None,
            command_failed: false,
            question_line: None,
        }
    }
}

impl Model {
    /// The status at `now`, and why.
    pub fn verdict(&self, now: Duration) -> Verdict {
        self.known.evidence.verdict(now, self.phase())
    }

    /// The kernel's facts with the shape of the screen as it is, unless that is the latest probe.
    pub(crate) fn changed_probe(&mut self, mut facts: Facts) -> Option<Probe> {
        if is_relay(&facts.foreground) && facts.raw && facts.blocked == Blocked::Elsewhere {
            // With a shared connection, `ssh` leaves the terminal to its master, which is not in the session.
            facts.blocked = Blocked::Polling;
        }
        if self.line_is_on_its_way() {
            // The relay watches the terminal, but the shell is not waiting for anybody.
            facts.blocked = Blocked::Elsewhere;
        }
        let screen = self.snapshot();
        let alternate = screen.modes.alternate_screen;
        // Such an agent draws its own cursor, and leaves the hidden one below its input box or menu.
        let draws_cursor = is_coding_agent(&facts.foreground)
            && screen.modes.bracketed_paste
            && !screen.cursor.visible;
        let after_text = draws_cursor || !self.cursor_row().before.is_empty();
        let line = self.guess_cursor_line(&facts);
        let unmarked_line = self.may_run_unmarked_line();
        let probe = Probe { facts, alternate, after_text, line, unmarked_line };
        (probe != *self.known.evidence.probe()).then_some(probe)
    }

    pub(super) fn assess(&mut self, time: Duration) {
        let verdict = self.verdict(time);
        let before = std::mem::replace(&mut self.known.assessment.verdict, verdict);
        let mut status = status_report(verdict, &self.known.evidence, self.known.ended);
        status.failed = self.has_failed();
        let report = self.known.evidence.deciding_report();
        let reported = report.is_some();
        let progress = report.and_then(|report| report.progress).map(Progress::Normal);
        let progress = progress.or(self.known.assessment.progress);
        // The last probe may have seen a program that the prompt ran.
        let at_own_prompt = self.is_at_marked_prompt() && self.known.shells.depth() == 0;
        if at_own_prompt && verdict.status == Status::Idle && !reported {
            status.foreground = Some(self.known.program.clone());
        }

        let changed = (before.status, before.kind) != (verdict.status, verdict.kind);
        self.mark_status(time, verdict, changed);
        if changed {
            self.known.assessment.since = time;
            self.expire_caption(time, verdict.status);
            self.caption_question(time);
            self.known.typing.at_guessed_prompt |= verdict.status == Status::Idle
                && !verdict.is_precise()
                && self.phase() == Phase::Command;
            let event = EventKind::StatusChanged {
                status: verdict.status,
                confidence: verdict.confidence,
                reason: status.reason.clone(),
                input_kind: verdict.kind,
            };
            self.emit(time, Event::ForAgents(event));
            self.notice_status(time, before.status);
        } else if self.is_another_question(&status) {
            self.known.assessment.since = time;
            self.notice_status(time, before.status);
        }
        let exited = verdict.status == Status::Exited;
        let since = self.known.assessment.since;
        let maybe_earlier = self.unattended().covers(since);
        let is_elsewhere = self.is_elsewhere();
        let inner_cwd = self.inner_directory();
        let summary = &self.known.summary;
        if is_elsewhere != summary.is_elsewhere || inner_cwd != summary.inner_cwd {
            self.emit(time, Event::DirectoryChanged);
        }
        self.summarize(time, |summary| {
            summary.since = since;
            summary.maybe_earlier = maybe_earlier;
            summary.is_elsewhere = is_elsewhere;
            summary.inner_cwd = inner_cwd;
            if status.foreground.is_none() && !exited {
                status.foreground = summary.status.foreground.take();
            }
            summary.status = status;
            summary.reported = reported;
            summary.progress = progress.filter(|_| !exited);
        });
    }

    /// A program may go from one question to the next with no work between them. Words that come
    /// for a wait which had none only explain it.
    fn is_another_question(&self, status: &StatusReport) -> bool {
        match (&self.known.summary.status.message, &status.message) {
            (Some(before), Some(now)) => status.kind.is_some() && before != now,
            _ => false,
        }
    }

    fn has_failed(&self) -> bool {
        if let Some(ended) = self.known.ended {
            return ended.shell_code().is_some_and(|code| code != 0);
        }
        match self.known.evidence.deciding_report().map(|report| report.state) {
            Some(ReportedState::Error) => true,
            Some(ReportedState::Idle) => {
                self.known.evidence.conclusion() == Some(Conclusion::Error)
            }
            Some(_) => false,
            None => self.known.assessment.command_failed,
        }
    }

    pub(super) fn is_at_marked_prompt(&self) -> bool {
        self.is_integrated() && self.phase() != Phase::Command
    }

    fn mark_status(&mut self, time: Duration, verdict: Verdict, changed: bool) {
        if self.options.source != Source::ForeignRecording {
            if changed {
                self.record(time, Entry::Marker(&verdict.label()));
            }
            return;
        }
        let label = verdict.is_precise().then(|| verdict.label());
        if let Some(text) = &label
            && label != self.known.assessment.label
        {
            self.record(time, Entry::Marker(text));
        }
        self.known.assessment.label = label;
    }

    fn notice_status(&mut self, time: Duration, before: Status) {
        let report = self.known.evidence.deciding_report();
        let state = report.map(|report| report.state);
        let (kind, what) = match (self.known.assessment.verdict.kind, state) {
            (Some(WaitKind::Password), _) => (NoticeKind::Blocked, "asks for a password"),
            (Some(WaitKind::Permission), _) => (NoticeKind::Blocked, "needs permission"),
            (Some(_), Some(_)) => (NoticeKind::Blocked, "needs you"),
            (Some(_), None) if self.asks_for_a_line() => (NoticeKind::Question, "has a question"),
            (None, Some(ReportedState::Done)) if before != Status::Idle => {
                (NoticeKind::Finished, "is done")
            }
            (None, Some(ReportedState::Error)) => (NoticeKind::Finished, "failed"),
            _ => return,
        };
        let title = one_line(&format!("{} {what}", self.reporting_program()), 200);
        let message = report.and_then(|report| report.msg.as_ref());
        let message = message.or(self.known.summary.caption.as_ref());
        let body = one_line(message.map_or("", String::as_str), 1000);
        self.emit(time, Event::Notice { kind, title, body });
    }

    /// What the job calls itself in its reports, or else the name of its process.
    pub(super) fn reporting_program(&self) -> &str {
        let app = self.known.evidence.deciding_report().and_then(|report| report.app.as_ref());
        app.unwrap_or(&self.known.evidence.probe().facts.foreground)
    }

    /// Editors and other programs that take single keys always wait for one, which is no news.
    fn asks_for_a_line(&self) -> bool {
        let is_in_job = !self.is_at_marked_prompt();
        is_in_job
            && self.known.evidence.probe().facts.canonical
            && self.known.summary.caption.is_some()
    }

    /// Tells of a stall if one is due, and otherwise gives the time at which one would be.
    pub(super) fn check_stall(&mut self, now: Duration) -> Option<Duration> {
        let assessment = &mut self.known.assessment;
        let silent_since = self.known.last_output.max(assessment.since);
        if assessment.verdict.status != Status::Running || assessment.stalled == Some(silent_since)
        {
            return None;
        }
        let due = silent_since.saturating_add(self.options.stall);
        if due > now {
            return Some(due);
        }
        assessment.stalled = Some(silent_since);
        let seconds = self.options.stall.as_secs_f64();
        self.emit(now, Event::ForAgents(EventKind::Stalled { seconds }));
        None
    }

    pub(crate) fn set_stall(&mut self, stall: Duration) {
        self.options.stall = stall;
    }
}

pub(super) fn status_report(
    verdict: Verdict,
    evidence: &Evidence,
    ended: Option<Ended>,
) -> StatusReport {
    let Verdict { status, kind, confidence, reason } = verdict;
    let Ended { exit_code, signal } = ended.unwrap_or_default();
    let message = evidence.deciding_report().and_then(|report| report.msg.as_deref());
    let reason = match (message, signal) {
        (_, Some(signal)) => format!("the process was ended by {}", oriel_pty::signal_name(signal)),
        (Some(message), _) => format!("{reason}: {:?}", one_line(message, 200)),
        (None, None) => reason.into(),
    };
    let foreground = &evidence.probe().facts.foreground;
    let foreground = (ended.is_none() && !foreground.is_empty()).then(|| one_line(foreground, 64));
    let message = message.map(|message| one_line(message, 1000)).filter(|text| !text.is_empty());
    let failed = false;
    StatusReport {
        status,
        confidence,
        reason,
        kind,
        foreground,
        exit_code,
        exit_code_unknown: false,
        signal,
        message,
        failed,
    }
}
