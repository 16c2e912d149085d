//! What the window tells the person without taking the keyboard.

use std::time::{Duration, Instant};

use super::Ui;

/// As many as a profile has panes.
const MAX_FAILURES: usize = 16;

/// A message that shows for a while.
pub struct Toast {
    pub text: String,
    pub(super) until: Instant,
}

pub struct Messages {
    /// The mistake in the settings file, until it is fixed or dismissed.
    pub settings_error: Option<String>,
    pub toast: Option<Toast>,
    /// What the host could not do, oldest first. These do not replace each other.
    pub failures: Vec<Toast>,
}

impl Ui {
    /// Shows a message for about as long as it takes to read.
    pub fn show_toast(&mut self, message: impl Into<String>) {
        let message = message.into();
        let until = self.now + reading_time(&message);
        self.messages.toast = Some(Toast { text: message, until });
        self.dirty = true;
    }

    /// Shows a failure beside the earlier ones, for long enough to read it after them.
    pub(super) fn show_failure(&mut self, text: String) {
        let failures = &mut self.messages.failures;
        failures.retain(|earlier| earlier.text != text);
        if failures.len() == MAX_FAILURES {
            failures.remove(0);
        }
        let earlier: Duration = failures.iter().map(|earlier| reading_time(&earlier.text)).sum();
        failures.push(Toast { until: self.now + earlier + reading_time(&text), text });
        self.dirty = true;
    }
}

fn reading_time(text: &str) -> Duration {
    Duration::from_millis(1500 + 50 * text.len().min(200) as u64)
}
