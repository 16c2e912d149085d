//! What the dialogs ask.

use oriel_protocol::SessionId;

use super::{Command, Overlay, Ui};
use crate::text::targets::Destination;

/// A question.
pub struct Confirm {
    pub title: String,
    pub message: String,
    /// Text from outside, quoted line by line.
    pub quote: Vec<String>,
    pub button: &'static str,
    pub command: Command,
}

impl Ui {
    fn confirm(&mut self, confirm: Confirm) {
        self.overlay = Some(Overlay::Confirm(confirm));
        self.dirty = true;
    }

    pub(super) fn confirm_close(&mut self, mut sessions: Vec<SessionId>, job: &str) {
        if let Some(Overlay::Confirm(Confirm { command: Command::Close(earlier), .. })) =
            &mut self.overlay
        {
            sessions.append(earlier);
        }
        self.confirm(Confirm {
            title: match sessions.len() {
                1 => "Close this pane?".into(),
                count => format!("Close these {count} panes?"),
            },
            message: format!("{job} is still running, and will be ended."),
            quote: Vec::new(),
            button: "Close",
            command: Command::Close(sessions),
        });
    }

    pub(super) fn confirm_paste(&mut self, session: SessionId, text: String) {
        let lines = || text.lines().flat_map(|line| line.split('\r'));
        self.confirm(Confirm {
            title: match lines().count() {
                1 => "Paste this line?".into(),
                count => format!("Paste {count} lines?"),
            },
            message: "This program takes a paste as typing, so each line may run at once.".into(),
            quote: lines().take(6).map(|line| line.chars().take(200).collect()).collect(),
            button: "Paste",
            command: Command::Paste(session, text.clone()),
        });
    }

    pub(super) fn confirm_open(&mut self, url: String) {
        self.confirm(Confirm {
            title: "Open this link?".into(),
            message: "It is not a web address, and will start another application.".into(),
            quote: vec![url.clone()],
            button: "Open",
            command: Command::Open(Destination::Url(url)),
        });
    }
}
