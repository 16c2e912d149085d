//! What the dialogs ask.

use oriel_protocol::{Level, SessionId};
use oriel_screen::{Key, KeyEvent, Mods};

use super::sharing::Extent;
use super::{Command, Overlay, Ui};
use crate::text::targets::Destination;

/// One of a dialog's buttons.
pub struct Choice {
    pub label: &'static str,
    /// `None` for the one that cancels.
    pub command: Option<Command>,
}

/// A question.
pub struct Confirm {
    pub title: String,
    pub message: String,
    /// Text from outside, quoted line by line.
    pub quote: Vec<String>,
    /// From left to right.
    pub choices: Vec<Choice>,
    /// The index of the choice that Enter makes.
    pub selected: usize,
}

impl Confirm {
    /// A question that Enter answers with `command`.
    fn new(title: impl Into<String>, message: &str, label: &'static str, command: Command) -> Self {
        let cancel = Choice { label: "Cancel", command: None };
        let choices = vec![cancel, Choice { label, command: Some(command) }];
        Self {
            title: title.into(),
            message: message.into(),
            quote: Vec::new(),
            choices,
            selected: 1,
        }
    }

    /// Adds a choice before the one that Enter makes.
    fn or(mut self, label: &'static str, command: Command) -> Self {
        self.choices.insert(self.selected, Choice { label, command: Some(command) });
        self.selected += 1;
        self
    }

    pub(super) fn key(&mut self, event: &KeyEvent) {
        let count = self.choices.len();
        match (event.key, event.mods) {
            (Key::Left, _) | (Key::Tab, Mods::SHIFT) => {
                self.selected = (self.selected + count - 1) % count
            }
            (Key::Right | Key::Tab, _) => self.selected = (self.selected + 1) % count,
            _ => {}
        }
    }

    /// The sessions that it would end, if that is what it asks about.
    fn sessions_to_end(&self) -> Option<&[SessionId]> {
        match &self.choices.last()?.command {
            Some(Command::End(sessions)) => Some(sessions),
            _ => None,
        }
    }
}

impl Ui {
    fn confirm(&mut self, confirm: Confirm) {
        self.overlay = Some(Overlay::Confirm(confirm));
        self.dirty = true;
    }

    /// If such a question is open already, it grows by these sessions and jobs.
    pub(super) fn confirm_close(&mut self, mut sessions: Vec<SessionId>, mut jobs: Vec<String>) {
        if let Some(Overlay::Confirm(open)) = &self.overlay
            && let Some(earlier) = open.sessions_to_end()
        {
            if sessions.iter().all(|session| earlier.contains(session)) {
                return;
            }
            sessions.extend(earlier);
            jobs.splice(..0, open.quote.clone());
        }
        let title = match sessions.len() {
            1 => "Close this pane?".into(),
            count => format!("Close these {count} panes?"),
        };
        let message = match jobs.len() {
            1 => "This is still running, and will be ended.",
            _ => "These are still running, and will be ended.",
        };
        let question = Confirm::new(title, message, "Close", Command::End(sessions));
        self.confirm(Confirm { quote: jobs, ..question });
    }

    pub(super) fn confirm_paste(&mut self, session: SessionId, text: String) {
        let lines = || text.lines().flat_map(|line| line.split('\r'));
        let title = match lines().count() {
            1 => "Paste this line?".into(),
            count => format!("Paste {count} lines?"),
        };
        let quote = lines().take(6).map(|line| line.chars().take(200).collect()).collect();
        let message = "This program takes a paste as typing, so each line may run at once.";
        let question = Confirm::new(title, message, "Paste", Command::Paste(session, text));
        self.confirm(Confirm { quote, ..question });
    }

    pub(super) fn confirm_open(&mut self, url: String) {
        let message = "It is not a web address, and will start another application.";
        let open = Command::Open(Destination::Url(url.clone()));
        let question = Confirm::new("Open this link?", message, "Open", open);
        self.confirm(Confirm { quote: vec![url], ..question });
    }

    pub(super) fn confirm_clear(&mut self, session: SessionId) {
        let message = "Its history and its recording will be gone for good.";
        let clear = Command::ClearHistory(session);
        self.confirm(Confirm::new("Clear this pane's history?", message, "Clear", clear));
    }

    pub(super) fn confirm_share(&mut self, session: SessionId) {
        let message = match self.access.observe {
            Level::Off | Level::Shared => {
                "From now on, they see the screen and all that follows. \
                 With history, they also see what has scrolled away."
            }
            Level::All => {
                "Agents can already read every pane, with its history. \
                 This choice counts once you limit them to the shared panes."
            }
        };
        let share = |extent| Command::Share(session, extent);
        let question = Confirm::new(
            "Share this pane with agents?",
            message,
            "From now on",
            share(Extent::FromNowOn),
        );
        self.confirm(question.or("With history", share(Extent::WithHistory)));
    }
}
