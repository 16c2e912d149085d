//! Keys that are meant for a pane that has gone, or has never come.
//!
//! Someone who does not look up types on, and the rest of their line would run in another pane. So keys
//! are refused until the person pauses, or turns to the window.

use std::time::Duration;

use oriel_config::appearance::{Action, Binding};
use oriel_protocol::SessionId;
use oriel_screen::{Key, KeyAction};

use super::{Typed, Ui};

const PAUSE: Duration = Duration::from_secs(1);

impl Ui {
    pub(super) fn refuse_keys(&mut self) {
        self.keyboard.refused_until = Some(self.now + PAUSE);
    }

    /// Something else than the person has ended this session, whose pane is about to go.
    pub(super) fn vanished(&mut self, session: SessionId) {
        if self.focus() == Some(session) {
            self.refuse_keys();
        }
        if let Some(machine) = session.machine {
            self.show_failure(format!(
                "A session on {machine} was ended there, and its pane has gone."
            ));
        }
    }

    pub(super) fn is_refused(&self, typed: &Typed) -> bool {
        let types_nothing = matches!(typed, Typed::Key(key)
            if key.action == KeyAction::Release || matches!(key.key, Key::Modifier(_)));
        self.keyboard.refused_until.is_some_and(|until| self.now < until) && !types_nothing
    }

    pub(super) fn drop_stray_key(&mut self) {
        self.refuse_keys();
        self.show_failure(
            "Your keys were dropped, since they were meant for another pane. Pause for a second to \
             type here."
                .into(),
        );
    }

    /// Whether a key does something in the window, and gives no program any input.
    pub(super) fn is_for_window(&self, typed: &Typed) -> bool {
        let (Typed::Key(key), Some(session)) = (typed, self.focus()) else { return false };
        match self.binding(session, key).filter(|_| key.action == KeyAction::Press) {
            Some(Binding::Action(Action::Paste | Action::PasteSelection)) => false,
            Some(Binding::Action(_) | Binding::Profile(_)) => true,
            Some(Binding::Text(_)) | None => false,
        }
    }
}
