//! Notifications and progress: OSC 9, and kitty's OSC 99, which may come in parts.

use base64::Engine;
use oriel_screen::Progress;
use oriel_screen::text::strip_controls;

use super::Emulator;
use super::osc::{decode_base64, split};
use crate::Event;

const MAX_TEXT: usize = 2048;

/// The parts of an OSC 99 notification that have come so far.
#[derive(Debug, Default)]
pub struct PartialNotification {
    id: String,
    title: String,
    body: String,
}

impl PartialNotification {
    pub fn dump(&self, out: &mut String) {
        for (part, text) in [("title", &self.title), ("body", &self.body)] {
            if !text.is_empty() {
                let text = base64::engine::general_purpose::STANDARD.encode(text);
                out.push_str(&format!("\x1b]99;i={}:d=0:e=1:p={part};{text}\x1b\\", self.id));
            }
        }
    }
}

impl Emulator {
    pub(super) fn notify(&mut self, title: &str, body: &str) {
        let title = strip_controls(title, MAX_TEXT);
        let body = strip_controls(body, MAX_TEXT);
        if !title.is_empty() || !body.is_empty() {
            self.outbox.event(Event::Notification { title, body });
        }
    }

    /// OSC 9: iTerm2's notification, or one of ConEmu's numbered commands.
    pub(super) fn notify_or_progress(&mut self, args: &str) {
        let (command, rest) = split(args);
        match command.parse::<u8>() {
            Ok(4) => {
                let (state, value) = split(rest);
                let value = split(value).0.parse::<u32>().ok().map(|value| value.min(100) as u8);
                let before = match self.progress {
                    Some(Progress::Normal(n) | Progress::Error(n) | Progress::Paused(n)) => n,
                    _ => 0,
                };
                self.set_progress(match state {
                    "" | "0" => None,
                    "1" => Some(Progress::Normal(value.unwrap_or(0))),
                    "2" => Some(Progress::Error(value.unwrap_or(before))),
                    "3" => Some(Progress::Indeterminate),
                    "4" => Some(Progress::Paused(value.unwrap_or(before))),
                    _ => return,
                });
            }
            Ok(9) => {
                // It names no host, so a path from any other system would be a remote one.
                let path = rest.trim_matches('"');
                if path.get(1..3) == Some(":\\") {
                    self.outbox.event(Event::DriveDirectory(path.into()));
                }
            }
            Ok(1..=12) => {}
            _ => self.notify("", args),
        }
    }

    pub(super) fn set_progress(&mut self, progress: Option<Progress>) {
        if std::mem::replace(&mut self.progress, progress) != progress {
            self.outbox.event(Event::Progress(progress));
        }
    }

    /// OSC 99.
    pub(super) fn notify_in_parts(&mut self, args: &str, end: &str) {
        let (metadata, payload) = split(args);
        let value = |key| metadata.split(':').find_map(|pair| pair.strip_prefix(key));
        let id = strip_controls(value("i=").unwrap_or("0"), 64);
        let part = value("p=").unwrap_or("title");
        if part == "?" {
            // The answer must repeat the id, so only one made of the protocol's characters gets one.
            if id.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c)) {
                self.outbox.reply(format_args!("\x1b]99;i={id}:p=?;o=always:p=title,body{end}"));
            }
            return;
        }
        if id != self.partial_notification.id {
            self.partial_notification =
                PartialNotification { id, ..PartialNotification::default() };
        }
        let payload = if value("e=") == Some("1") {
            decode_base64(payload).unwrap_or_default()
        } else {
            payload.to_owned()
        };
        let append =
            |text: &mut String| *text = strip_controls(&format!("{text}{payload}"), MAX_TEXT);
        match part {
            "title" => append(&mut self.partial_notification.title),
            "body" => append(&mut self.partial_notification.body),
            _ => {}
        }
        if value("d=") != Some("0") {
            let PartialNotification { title, body, .. } =
                std::mem::take(&mut self.partial_notification);
            self.notify(&title, &body);
        }
    }
}
