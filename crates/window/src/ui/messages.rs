//! What the window tells the person without taking the keyboard.

use std::time::{Duration, Instant};

use super::Ui;

/// A message that shows for a while.
pub struct Toast {
    pub text: String,
    pub(super) until: Instant,
}

pub struct Messages {
    /// The mistake in the settings file, until it is fixed or dismissed.
    pub settings_error: Option<String>,
    pub toast: Option<Toast>,
}

impl Ui {
    /// Shows a message for about as long as it takes to read.
    pub fn show_toast(&mut self, message: impl Into<String>) {
        let message = message.into();
        let reading = Duration::from_millis(1500 + 50 * message.len().min(200) as u64);
        self.messages.toast = Some(Toast { text: message, until: self.now + reading });
        self.dirty = true;
    }
}
