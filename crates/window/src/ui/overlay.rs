//! The menu, dialog or field that takes the keyboard from the panes, and what keys do in it.

use oriel_protocol::SessionId;
use oriel_protocol::layout::Edit;
use oriel_protocol::viewer::ClipboardKind;
use oriel_screen::{Key, KeyAction, KeyEvent, Keypad, Mods};

use super::{Command, Confirm, Effect, MenuKind, Search, Ui};
use crate::text::hints::Hints;
use crate::text::selection::Selection;
use crate::widget::field::Field;
use crate::widget::menu::Menu;

/// What takes the keyboard from the panes.
pub enum Overlay {
    Menu(MenuKind, Menu<Command>),
    Confirm(Confirm),
    Search(Search),
    Hints { session: SessionId, hints: Hints, action: HintAction },
    Rename(Field),
}

/// What is done with the target whose hint is typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HintAction {
    Open,
    Copy,
}

pub(super) fn is_enter(event: &KeyEvent) -> bool {
    matches!(event.key, Key::Enter | Key::Keypad(Keypad::Enter))
}

impl Ui {
    pub(super) fn overlay_key(&mut self, event: &KeyEvent) {
        self.dirty = true;
        let escape =
            event.key == Key::Escape || (event.key, event.mods) == (Key::Char('c'), Mods::CTRL);
        let enter = is_enter(event);
        match &mut self.overlay {
            _ if escape => self.close_overlay(),
            Some(Overlay::Search(_)) => self.search_key(event),
            // A key that is still held from before must not answer a question.
            _ if enter && event.action == KeyAction::Repeat => {}
            _ if enter => self.accept(),
            Some(Overlay::Menu(_, menu)) => menu.key(event),
            Some(Overlay::Rename(field)) => field.key(event),
            Some(Overlay::Hints { hints, .. }) if event.key == Key::Backspace => hints.back(),
            Some(Overlay::Hints { .. }) => match (event.key, event.base) {
                (Key::Char(letter @ 'a'..='z'), _) | (_, Some(letter)) => {
                    self.type_hint_letter(letter)
                }
                _ => {}
            },
            Some(Overlay::Confirm(_)) | None => {}
        }
    }

    pub(super) fn overlay_text(&mut self, text: &str) {
        self.dirty = true;
        let insert = |field: &mut Field| field.insert(text);
        match &mut self.overlay {
            Some(Overlay::Menu(_, menu)) => menu.edit(insert),
            Some(Overlay::Rename(field)) => insert(field),
            Some(Overlay::Search(_)) => self.edit_search(insert),
            _ => {}
        }
    }

    /// Does what Enter does in the overlay.
    pub(super) fn accept(&mut self) {
        match self.overlay.take() {
            Some(Overlay::Menu(kind, menu)) => match menu.chosen().cloned() {
                Some(command) => self.run(command),
                None => self.overlay = Some(Overlay::Menu(kind, menu)),
            },
            Some(Overlay::Confirm(confirm)) => self.run(confirm.command),
            Some(Overlay::Rename(field)) => {
                let title = Some(field.text().trim().to_owned()).filter(|title| !title.is_empty());
                self.edit_layout(Edit::RenameTab(title));
            }
            _ => {}
        }
    }

    fn type_hint_letter(&mut self, letter: char) {
        let Some(Overlay::Hints { hints, action, .. }) = &mut self.overlay else { return };
        let action = *action;
        let Some(target) = hints.press(letter) else { return };
        self.overlay = None;
        match target.destination {
            Some(destination) if action == HintAction::Open => self.open(destination),
            _ => {
                self.show_toast(format!("Copied {}", target.text));
                self.effects.push(Effect::Copy(ClipboardKind::Clipboard, target.text));
            }
        }
    }

    /// Closes whichever overlay is open. A search leaves its match selected, ready to copy.
    pub(super) fn close_overlay(&mut self) {
        self.dirty = true;
        if let Some(Overlay::Search(Search { session, current: Some(found), .. })) =
            self.overlay.take()
            && let Some(pane) = self.panes.get_mut(&session)
        {
            pane.selection = Some(Selection::of(found));
        }
    }
}
