//! What the window tells the person without taking the keyboard.

use std::time::{Duration, Instant};

use super::Ui;

/// As many as a profile has panes.
const MAX_FAILURES: usize = 16;
/// For this long after a key, the person counts as being at the window.
const PRESENCE: Duration = Duration::from_secs(5);

/// A message that shows for a while.
pub struct Toast {
    pub text: String,
    until: Instant,
    topic: Option<Topic>,
}

/// Something that lasts, and whose toast ends with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// An output is on its way from another machine.
    Fetching,
    /// Keys wait for a new pane.
    Waiting,
}

/// A message that stays until the person has had the chance to read it.
pub struct Failure {
    pub text: String,
    shown: Instant,
    pub(super) until: Instant,
}

impl Failure {
    /// When it goes. One that came while the person was away waits for their next key.
    fn end(&self, present_at: Instant) -> Option<Instant> {
        (present_at + PRESENCE > self.shown).then_some(self.until)
    }
}

pub struct Messages {
    /// The mistake in the settings file, until it is fixed or dismissed.
    pub settings_error: Option<String>,
    pub toast: Option<Toast>,
    /// What the host could not do, oldest first. These do not replace each other.
    pub failures: Vec<Failure>,
    /// When the person last typed, or else opened the window.
    pub(super) present_at: Instant,
}

impl Messages {
    pub(super) fn new(settings_error: Option<String>, now: Instant) -> Self {
        Self { settings_error, toast: None, failures: Vec::new(), present_at: now }
    }

    /// When the next message goes.
    pub(super) fn next_end(&self) -> Option<Instant> {
        let failures = self.failures.iter().filter_map(|failure| failure.end(self.present_at));
        failures.chain(self.toast.as_ref().map(|toast| toast.until)).min()
    }

    pub(super) fn remove_ended(&mut self, now: Instant) {
        self.toast.take_if(|toast| toast.until <= now);
        self.failures.retain(|failure| failure.end(self.present_at).is_none_or(|end| end > now));
    }
}

impl Ui {
    /// Shows a message for about as long as it takes to read.
    pub fn show_toast(&mut self, message: impl Into<String>) {
        let message = message.into();
        let until = self.now + reading_time(&message);
        self.messages.toast = Some(Toast { text: message, until, topic: None });
        self.dirty = true;
    }

    /// Shows a message until [`Ui::end_toast`] or another message, or for a minute.
    pub(super) fn show_lasting_toast(&mut self, topic: Topic, text: String) {
        let until = self.now + Duration::from_secs(60);
        self.messages.toast = Some(Toast { text, until, topic: Some(topic) });
        self.dirty = true;
    }

    pub(super) fn end_toast(&mut self, topic: Topic) {
        self.dirty |= self.messages.toast.take_if(|toast| toast.topic == Some(topic)).is_some();
    }

    /// Shows a failure beside the earlier ones, for long enough to read it after them.
    pub(super) fn show_failure(&mut self, text: String) {
        let failures = &mut self.messages.failures;
        failures.retain(|earlier| earlier.text != text);
        if failures.len() == MAX_FAILURES {
            failures.remove(0);
        }
        let earlier: Duration = failures.iter().map(|earlier| reading_time(&earlier.text)).sum();
        let until = self.now + earlier + reading_time(&text);
        failures.push(Failure { text, shown: self.now, until });
        self.dirty = true;
    }
}

fn reading_time(text: &str) -> Duration {
    Duration::from_millis(1500 + 50 * text.len().min(200) as u64)
}
