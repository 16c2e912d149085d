//! Everything that changes in a session, behind its one lock.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_protocol::StatusReport;
use oriel_protocol::tools::{Ended, EventKind};
use oriel_pty::{Launch, Pty, WindowSize};
use oriel_replay::{Entry, Recorder, Tape};
use oriel_screen::{Progress, Size, Snapshot};
use oriel_vt::Terminal;
use tokio::sync::watch;

use super::assess::report;
use super::revisions::Revisions;
use super::schedule::Schedule;
use super::typing::Typing;
use super::{Commands, Listener, News, Options, Since, Summary, Tap, Text};
use crate::status::{Judge, Note, Verdict};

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
    pub(super) program: String,
    pub(super) kernel_cwd: Option<PathBuf>,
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
}
