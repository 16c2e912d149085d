//! Everything that changes in a session, behind its one lock.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::NoticeKind;
use oriel_protocol::{Confidence, Status, StatusReport, WaitKind};
use oriel_pty::{Launch, Pty, WindowSize};
use oriel_replay::{Entry, Recorder, Tape};
use oriel_screen::{Progress, Size, Snapshot};
use oriel_vt::Terminal;
use tokio::sync::watch;

use super::input::Typing;
use super::revisions::Revisions;
use super::schedule::Schedule;
use super::{Commands, Listener, News, Options, Since, Summary, Tap, Text};
use crate::one_line;
use crate::status::{Judge, Note, Probe, Reported, Verdict};

/// A session's emulator, recording, status and commands.
pub struct State {
    pub(super) pty: Arc<Pty>,
    pub(super) began: Instant,
    pub(crate) terminal: Terminal,
    pub(super) recorder: Recorder,
    pub(super) revisions: Revisions,
    pub(crate) commands: Commands,
    pub(crate) typing: Typing,
    pub(crate) judge: Judge,
    pub(super) verdict: Verdict,
    pub(super) verdict_since: Duration,
    pub(super) progress: Option<Progress>,
    pub(super) ended: Option<Ended>,
    pub(super) schedule: Schedule,
    /// Each [`Watch`](super::Watch) holds a clone, so its count says whether anyone waits.
    pub(super) watchers: Arc<()>,
    /// When the session's thread will wake by itself.
    pub(super) wakes_at: Option<Duration>,
    /// The latest synchronized update that was seen open, and its deadline.
    pub(super) frame: (u64, Duration),
    pub(super) stall: Duration,
    /// The start of the silence that was last reported as a stall.
    pub(super) stalled: Option<Duration>,
    pub(super) answer_queries: bool,
    /// The name of the session's own process.
    program: String,
    kernel_cwd: Option<PathBuf>,
    pub(super) tap: Option<Tap>,
    listener: Option<Listener>,
    pub(super) summary: watch::Sender<Summary>,
    pub(super) changes: watch::Sender<()>,
}

impl State {
    pub(super) fn new(pty: Arc<Pty>, launch: &Launch, options: Options) -> Self {
        let size = Size { cols: launch.size.cols, rows: launch.size.rows };
        let judge = Judge::default();
        let verdict = judge.verdict(Duration::ZERO);
        let mut status = report(verdict, &judge, None);
        let program = crate::launch::program_name(&launch.argv[0]);
        status.foreground = Some(program.clone());
        let cwd = launch.cwd.clone();
        let summary =
            Summary { status, reported: false, title: String::new(), cwd, size, progress: None };
        let mut state = Self {
            pty,
            began: Instant::now(),
            terminal: Terminal::new(size, options.terminal),
            recorder: Recorder::new(size, options.recorder_bytes),
            revisions: Revisions::new(size),
            commands: Commands::default(),
            typing: Typing::default(),
            judge,
            verdict,
            verdict_since: Duration::ZERO,
            progress: None,
            ended: None,
            schedule: Schedule::default(),
            watchers: Arc::default(),
            wakes_at: None,
            frame: (u64::MAX, Duration::ZERO),
            stall: options.stall,
            stalled: None,
            answer_queries: options.answer_queries,
            program,
            kernel_cwd: launch.cwd.canonicalize().ok(),
            tap: options.tap,
            listener: options.listener,
            summary: watch::Sender::new(summary),
            changes: watch::Sender::new(()),
        };
        if let Some(shell) = options.shell {
            state.note(Duration::ZERO, Note::Shell { key: shell.key });
        }
        state.tell(Duration::ZERO, News::Event(EventKind::SessionOpened));
        state
    }

    /// The time since the session began.
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// The published screen.
    pub fn snapshot(&mut self) -> Arc<Snapshot> {
        self.revisions.current(&mut self.terminal).1
    }

    /// The screen as it is, even in the middle of a synchronized update.
    pub fn final_snapshot(&mut self) -> Arc<Snapshot> {
        self.publish();
        self.snapshot()
    }

    /// Gives up on an open synchronized update.
    pub(super) fn publish(&mut self) {
        self.terminal.publish();
        self.revisions.touch();
        self.changes.send_replace(());
    }

    /// The current revision, for an agent that may pass it back.
    pub(crate) fn revision(&mut self) -> u64 {
        let since = self.moment();
        self.revisions.remember(since);
        self.revisions.current(&mut self.terminal).0
    }

    /// The rows that have changed after `revision`.
    pub(crate) fn rows_changed_after(&self, revision: u64) -> Vec<u16> {
        self.revisions.rows_changed_after(revision)
    }

    /// The present moment, to tell later what is new.
    pub(crate) fn moment(&mut self) -> Since {
        Since::screen(self.snapshot(), self.terminal.cursor_position(), self.commands.finished())
    }

    /// The moment of a revision; without one, that of the last input, else the session's start.
    pub fn since(&self, revision: Option<u64>) -> Since {
        revision
            .map_or_else(|| self.typing.since.clone(), |revision| self.revisions.recall(revision))
    }

    /// The text, to read without the lock.
    pub(crate) fn text(&mut self) -> Text {
        let echo = self.typing.echo(&self.commands);
        Text { transcript: self.terminal.transcript(), snapshot: self.snapshot(), echo }
    }

    /// The recording up to now.
    pub(crate) fn tape(&self) -> Tape {
        self.recorder.tape(self.now(), &self.terminal)
    }

    /// The status.
    pub fn status(&self) -> StatusReport {
        self.summary.borrow().status.clone()
    }

    /// When the latest output came.
    pub(crate) fn last_output(&self) -> Duration {
        self.schedule.last_output()
    }

    /// Resizes the terminal.
    pub fn resize(&mut self, size: Size) {
        if size != self.terminal.size() {
            self.resized(self.now(), size);
        }
    }

    pub(super) fn resized(&mut self, now: Duration, size: Size) {
        self.record(now, Entry::Resize(size));
        self.resize_pty();
        self.answer();
        self.summarize(|summary| summary.size = size);
        self.changes.send_replace(());
    }

    fn resize_pty(&self) {
        let (Size { cols, rows }, cell_pixels) =
            (self.terminal.size(), self.terminal.options().cell_pixels);
        self.pty.resize(WindowSize { cols, rows, cell_pixels });
    }

    /// Changes the emulator's options.
    pub(crate) fn configure(&mut self, change: impl FnOnce(&mut oriel_vt::Options)) {
        let mut options = self.terminal.options().clone();
        let cell_pixels = options.cell_pixels;
        change(&mut options);
        let repixeled = options.cell_pixels != cell_pixels;
        self.terminal.set_options(options);
        if repixeled {
            self.resize_pty();
        }
        self.answer();
    }

    pub(crate) fn set_stall(&mut self, stall: Duration) {
        self.stall = stall;
        self.pty.wake();
    }

    /// Forgets the history, the commands' output and the recording.
    pub(crate) fn clear_history(&mut self) {
        self.terminal.clear_history();
        self.recorder.restart(self.now(), &mut self.terminal);
        self.revisions.touch();
        self.changes.send_replace(());
    }

    /// Adds a marker to the recording.
    pub fn marker(&mut self, label: &str) {
        self.record(self.now(), Entry::Marker(label));
    }

    pub(super) fn record(&mut self, now: Duration, entry: Entry) {
        if entry.draws() {
            self.revisions.touch();
        }
        self.tap.iter_mut().for_each(|tap| tap(now, entry));
        self.recorder.apply(now, entry, &mut self.terminal);
    }

    pub(super) fn note(&mut self, now: Duration, note: Note) {
        self.record(now, Entry::Note(&serde_json::to_string(&note).expect("notes are plain data")));
        self.judge.note(now, note);
    }

    pub(super) fn tell(&mut self, now: Duration, news: News) {
        if let Some(listener) = &mut self.listener {
            listener(now, news);
        }
    }

    pub(super) fn summarize(&mut self, change: impl FnOnce(&mut Summary)) {
        let mut summary = self.summary.borrow().clone();
        change(&mut summary);
        if summary != *self.summary.borrow() {
            self.summary.send_replace(summary);
            self.tell(self.now(), News::Summary);
            self.changes.send_replace(());
        }
    }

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
        let (now, snapshot) = (self.now(), self.snapshot());
        let row = &snapshot.rows[usize::from(snapshot.cursor.row)];
        let probe = Probe {
            facts: self.pty.facts(),
            alternate: snapshot.modes.alternate_screen,
            after_text: !row.text()[..row.offset_of(snapshot.cursor.col.into())].trim().is_empty(),
        };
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

fn report(verdict: Verdict, judge: &Judge, ended: Option<Ended>) -> StatusReport {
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
