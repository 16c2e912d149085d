//! The model together with what ties it to a terminal, a clock and its readers.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_pty::{Epoch, Pty, WindowSize};
use oriel_replay::Bookmark;
use oriel_screen::Size;
use tokio::sync::watch;

use super::backup::{Backup, Step};
use super::image_memory::ImageShare;
use super::plumbing::{Plumbing, Unanswered};
use super::probing::Probing;
use super::{Listener, Options, Tap};
use crate::model::{Model, Observation, Summary};

pub(super) struct State {
    pub model: Model,
    pub pty: Arc<Pty>,
    pub began: Instant,
    pub probing: Probing,
    pub backup: Option<Backup>,
    /// When the session's thread will wake by itself.
    pub wakes_at: Option<Duration>,
    pub answer_queries: bool,
    /// Since when the model has had replies that are not delivered.
    pub replies_held_since: Option<Duration>,
    /// The moment of the latest line that a shell was given.
    pub line_epoch: Epoch,
    /// The same for the first line.
    pub first_line_epoch: Option<Epoch>,
    /// The bytes of the unfinished line of input, which count toward the terminal's limit.
    pub line_bytes: usize,
    /// Until then, a key would be read as part of the lone Escape before it.
    pub escape_until: Duration,
    /// The height that the program is told of in place of the terminal's, while its screen is read.
    pub pretended_rows: Option<u16>,
    /// A running shell may be given our integration.
    pub may_adopt: bool,
    pub plumbing: Option<Box<Plumbing>>,
    /// Why the latest plumbing came to nothing.
    pub unanswered: Option<Unanswered>,
    pub image_share: ImageShare,
    /// When the terminal's spare pixels are freed, if it has any.
    pub pixels_due: Option<Duration>,
    pub tap: Option<Tap>,
    /// How far the tap has been given the recording.
    tapped: Bookmark,
    listener: Option<Listener>,
    window: WindowSize,
    pub summary: watch::Sender<Summary>,
    pub changes: watch::Sender<()>,
    /// The model's count of changes when `changes` was last told.
    told_changes: u64,
}

impl State {
    pub fn new(
        model: Model,
        pty: Arc<Pty>,
        cwd: &Path,
        age: Option<Duration>,
        options: Options,
    ) -> Self {
        Self {
            window: pty.size(),
            pty,
            began: Instant::now() - age.unwrap_or_default(),
            probing: Probing::new(cwd),
            backup: None,
            wakes_at: None,
            answer_queries: options.answer_queries,
            replies_held_since: None,
            line_epoch: Epoch::now(),
            first_line_epoch: None,
            line_bytes: 0,
            escape_until: Duration::ZERO,
            pretended_rows: None,
            may_adopt: false,
            plumbing: options.remote_login.map(|login| Plumbing::for_login(login, &model).into()),
            unanswered: None,
            image_share: ImageShare::default(),
            pixels_due: None,
            tap: options.tap,
            tapped: model.bookmark(),
            listener: options.listener,
            summary: watch::Sender::new(model.summary().clone()),
            changes: watch::Sender::new(()),
            told_changes: 0,
            model,
        }
    }

    /// The time since the session began.
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn observe(&mut self, observation: Observation) {
        self.observe_at(self.now(), observation);
    }

    /// Gives the model an observation other than output, and backs that up.
    pub fn observe_at(&mut self, now: Duration, observation: Observation) {
        if self.backup.is_some()
            && let Some(step) = Step::of(&observation, &self.model)
        {
            self.back_up_at(now, &step);
        }
        self.model.observe(now, observation);
    }

    /// Passes on what has changed in the model: to the terminal, the tap, readers and the listener.
    pub fn publish(&mut self) {
        self.resize_pty();
        self.count_images();
        self.back_up_revision();
        self.back_up_waiting_input();
        if self.model.has_replies() && self.replies_held_since.is_none() {
            self.pty.wake();
        }
        self.feed_tap();
        if *self.summary.borrow() != *self.model.summary() {
            self.summary.send_replace(self.model.summary().clone());
        }
        for (time, event) in self.model.take_events() {
            if let Some(listener) = &mut self.listener {
                listener(time, event);
            }
        }
        if self.told_changes != self.model.change_count() {
            self.told_changes = self.model.change_count();
            self.changes.send_replace(());
        }
    }

    fn resize_pty(&mut self) {
        let terminal = self.model.terminal();
        let Size { cols, rows } = terminal.size();
        let rows = self.pretended_rows.unwrap_or(rows);
        let window = WindowSize { cols, rows, cell_pixels: terminal.options().cell_pixels };
        if window != self.window {
            self.window = window;
            self.pty.resize(window);
        }
    }

    fn feed_tap(&mut self) {
        let Some(tap) = &mut self.tap else { return };
        let from = std::mem::replace(&mut self.tapped, self.model.bookmark());
        if from != self.tapped
            && let Some(clip) = self.model.clip(from, self.tapped)
        {
            clip.for_each(tap);
        }
    }
}
