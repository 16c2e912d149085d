//! Copy mode and the pager. The window only reads the keys, and the host does the rest.
//!
//! The mode belongs to a pane. It lasts while the keyboard is elsewhere, so that a key which is meant
//! for it never reaches the program.

use oriel_input::CopyKeys;
use oriel_protocol::SessionId;
use oriel_protocol::layout::{Edit, Place};
use oriel_protocol::viewer::{Readable, Reader, ToHost};
use oriel_screen::copy::CopyCommand;
use oriel_screen::{Key, KeyEvent, Mods};

use super::overlay::is_enter;
use super::{Phase, Ui};

impl Ui {
    pub(super) fn start_copy_mode(&mut self, session: SessionId) {
        if let Some(pane) = self.panes.get_mut(&session) {
            pane.selection = None;
        }
        self.keyboard.copying.insert(session, CopyKeys::default());
        self.send(ToHost::Copy { session, command: CopyCommand::Enter });
    }

    /// Ends the mode in the panes that have left the window. A new host has to be told of the others.
    pub(super) fn follow_layout_in_copy_mode(&mut self) {
        for session in Vec::from_iter(self.keyboard.copying.keys().copied()) {
            if self.layout.tab_of(session).is_none() {
                self.keyboard.copying.remove(&session);
                self.send(ToHost::Copy { session, command: CopyCommand::Leave });
            } else if self.connection.phase == Phase::Reconnecting {
                self.start_copy_mode(session);
            }
        }
    }

    pub fn is_copying(&self, session: SessionId) -> bool {
        self.keyboard.copying.contains_key(&session)
    }

    pub(super) fn copy_mode_key(&mut self, session: SessionId, event: &KeyEvent) {
        let mods = event.mods - Mods::SHIFT - Mods::CAPS_LOCK - Mods::NUM_LOCK;
        let typed = event.text.as_deref().and_then(|text| text.parse::<char>().ok());
        self.in_copy_mode(session, |keys| {
            let key = match (typed, event.base) {
                _ if is_enter(event) => Key::Enter,
                // In a layout without Latin letters, commands are where a US keyboard has them.
                (Some(letter), Some(base)) if !letter.is_ascii() && !keys.wants_text() => {
                    Key::Char(if letter.is_uppercase() { base.to_ascii_uppercase() } else { base })
                }
                (Some(character), _) if mods.is_empty() => Key::Char(character),
                _ => event.key,
            };
            keys.key(key, mods)
        });
    }

    /// Gives copy mode's keys some input, and the host what comes of it.
    pub(super) fn in_copy_mode(
        &mut self,
        session: SessionId,
        input: impl FnOnce(&mut CopyKeys) -> Vec<CopyCommand>,
    ) {
        let Some(keys) = self.keyboard.copying.get_mut(&session) else { return };
        self.dirty = true;
        let commands = input(keys);
        let has_left = keys.has_left();
        if has_left {
            self.keyboard.copying.remove(&session);
        }
        for command in commands {
            let message = ToHost::Copy { session, command };
            // A paste that follows must find the text in the clipboard.
            if has_left { self.request(message) } else { self.send(message) }
        }
    }

    /// Copies the selection, be it copy mode's or the mouse's.
    pub(super) fn copy_selection(&mut self, session: SessionId) {
        if self.keyboard.copying.get(&session).is_some_and(CopyKeys::is_selecting) {
            self.in_copy_mode(session, |keys| keys.key(Key::Enter, Mods::empty()));
        } else {
            self.copy(session, super::clipboard::CopyPurpose::Clipboard);
        }
    }

    /// What copy mode has to tell, while it has the keyboard.
    pub fn copy_mode_label(&self) -> Option<String> {
        let session = self.focus().filter(|_| self.overlay.is_none())?;
        let keys = self.keyboard.copying.get(&session)?;
        let view = self.panes.get(&session).and_then(|pane| pane.copy.as_ref());
        Some(keys.label(view.and_then(|view| view.count)))
    }

    pub(super) fn read(&mut self, session: SessionId, text: Readable, reader: Reader) {
        let new = SessionId::local(u64::MAX);
        if let Some(size) = self.size_after(Edit::Show { session: new, place: Place::Tab }, new) {
            self.request(ToHost::Read { session, text, reader, size, place: Some(Place::Tab) });
        }
    }
}
