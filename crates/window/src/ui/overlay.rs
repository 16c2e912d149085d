//! The menu, dialog or field that takes the keyboard from the panes, and what keys do in it.

use oriel_protocol::SessionId;
use oriel_protocol::layout::Edit;
use oriel_protocol::viewer::ClipboardKind;
use oriel_screen::{Key, KeyAction, KeyEvent, Keypad, Mods};

use super::sidebar::SidebarInput;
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
    Sidebar(SidebarInput),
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
            Some(Overlay::Sidebar(_)) if enter => self.accept_in_sidebar(event.mods),
            _ if enter => self.accept(event.mods),
            Some(Overlay::Sidebar(_)) => self.sidebar_key(event),
            Some(Overlay::Confirm(confirm)) => confirm.key(event),
            Some(Overlay::Menu(_, menu)) => menu.key(event),
            Some(Overlay::Rename(field)) => field.key(event),
            Some(Overlay::Hints { hints, .. }) if event.key == Key::Backspace => hints.back(),
            Some(Overlay::Hints { .. }) => match (event.key, event.base) {
                (Key::Char(letter @ 'a'..='z'), _) | (_, Some(letter)) => {
                    self.type_hint_letter(letter)
                }
                _ => {}
            },
            None => {}
        }
    }

    pub(super) fn overlay_text(&mut self, text: &str) {
        self.dirty = true;
        let insert = |field: &mut Field| field.insert(text);
        match &mut self.overlay {
            Some(Overlay::Menu(_, menu)) => menu.edit(insert),
            Some(Overlay::Rename(field)) => insert(field),
            Some(Overlay::Search(_)) => self.edit_search(insert),
            Some(Overlay::Sidebar(_)) => self.edit_sidebar_filter(insert),
            _ => {}
        }
    }

    /// Does what Enter does in the overlay.
    pub(super) fn accept(&mut self, mods: Mods) {
        match self.overlay.take() {
            Some(Overlay::Menu(kind, menu)) => match menu.chosen().cloned() {
                Some(command) if mods.contains(Mods::SHIFT) => self.run(command.shifted()),
                Some(command) => self.run(command),
                None => self.overlay = Some(Overlay::Menu(kind, menu)),
            },
            Some(Overlay::Confirm(mut confirm)) => {
                if let Some(command) = confirm.choices.swap_remove(confirm.selected).command {
                    self.run(command);
                }
            }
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
