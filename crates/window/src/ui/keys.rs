//! Where typing goes: to a binding, an overlay or the focused program.
//!
//! The host carries out a new tab or a change of focus, and a paste waits for the clipboard. Keys
//! that follow are held until then, so that they can never reach the wrong pane or overtake.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

use oriel_config::appearance::{Action, Binding};
use oriel_protocol::SessionId;
use oriel_protocol::layout::Edit;
use oriel_protocol::viewer::ToHost;
use oriel_screen::{Input, Key, KeyAction, KeyEvent, Mods};

use super::{Command, Effect, Overlay, Phase, Ui};
use crate::desktop::clipboard::Board;
use crate::input::paste;
use crate::widget::field::Field;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Something from the keyboard.
#[derive(Debug)]
pub enum Typed {
    Key(KeyEvent),
    /// An input method's result.
    Text(String),
}

pub struct Keyboard {
    pub last_key: Instant,
    held: VecDeque<Typed>,
    /// Answers still to come, and when to give up on them.
    waits: u32,
    until: Instant,
    /// The keys that are down, each with the session that got its press.
    down: HashMap<Key, SessionId>,
}

impl Keyboard {
    pub fn new(now: Instant) -> Self {
        Self { last_key: now, held: VecDeque::new(), waits: 0, until: now, down: HashMap::new() }
    }

    pub fn wait(&mut self, now: Instant) {
        self.waits += 1;
        self.until = now + LONGEST_WAIT;
    }

    /// Whether the next key that is held will add text.
    pub fn holds_a_letter(&self) -> bool {
        let next = self.held.iter().find(
            |typed| !matches!(typed, Typed::Key(event) if event.action == KeyAction::Release),
        );
        matches!(next, Some(Typed::Key(event)) if event.text.is_some() && event.mods.is_empty())
    }

    pub fn deadline(&self) -> Option<Instant> {
        (self.waits > 0).then_some(self.until)
    }
}

impl Ui {
    pub fn typed(&mut self, typed: Typed) {
        if matches!(self.phase, Phase::Opening | Phase::Open) {
            self.keyboard.held.push_back(typed);
            self.release_keys();
        }
    }

    pub(super) fn done_waiting(&mut self) {
        self.keyboard.waits = self.keyboard.waits.saturating_sub(1);
        if self.phase == Phase::Closing && self.keyboard.waits == 0 {
            self.effects.push(Effect::Exit(Ok(0)));
        }
        self.release_keys();
    }

    pub(super) fn stop_waiting_if_overdue(&mut self) {
        if self.keyboard.deadline().is_some_and(|deadline| deadline <= self.now) {
            self.keyboard.waits = 1;
            // Nobody knows any longer which pane they were meant for.
            self.keyboard.held.clear();
            self.tell("No answer came in time. What you typed meanwhile was dropped.");
            self.done_waiting();
        }
    }

    fn release_keys(&mut self) {
        while self.keyboard.waits == 0
            && self.phase == Phase::Open
            && let Some(session) = self.focus()
            && let Some(typed) = self.keyboard.held.pop_front()
        {
            match typed {
                Typed::Key(event) => self.key(session, event),
                Typed::Text(text) if self.overlay.is_some() => self.overlay_text(&text),
                Typed::Text(text) => self.type_into(session, Input::Text(text)),
            }
        }
    }

    fn key(&mut self, session: SessionId, event: KeyEvent) {
        if event.action == KeyAction::Release || matches!(event.key, Key::Modifier(_)) {
            return self.quiet_key(session, event);
        }
        match self.binding(session, &event).cloned() {
            Some(Binding::Action(action))
                if event.action == KeyAction::Repeat && !repeats(action) => {}
            Some(Binding::Action(action)) => self.run(Command::Action(action)),
            _ if self.overlay.is_some() => self.overlay_key(&event),
            Some(Binding::Profile(name)) => self.run(Command::Profile(name)),
            Some(Binding::Text(text)) => self.type_into(session, Input::Text(text)),
            None => {
                self.keyboard.down.insert(event.key, session);
                self.type_into(session, Input::Key(event));
            }
        }
    }

    /// Releases and lone modifiers, which only the kitty protocol reports. A program gets a release
    /// only if it got the press.
    fn quiet_key(&mut self, focus: SessionId, event: KeyEvent) {
        let session = match event.action {
            KeyAction::Release => self.keyboard.down.remove(&event.key),
            _ if self.overlay.is_some() => None,
            _ => Some(*self.keyboard.down.entry(event.key).or_insert(focus)),
        };
        let reports = |id: &SessionId| {
            self.panes.get(id).is_some_and(|pane| pane.screen.modes.kitty_keyboard != 0)
        };
        if let Some(session) = session.filter(reports) {
            self.send(ToHost::Input { session, input: Input::Key(event) });
        }
    }

    /// What a key is bound to. An action that has nothing to act on leaves its key to the program.
    pub(super) fn binding(&self, session: SessionId, event: &KeyEvent) -> Option<&Binding> {
        self.settings.keys.lookup(event).filter(|binding| match binding {
            Binding::Action(action) => self.applies(*action, session),
            Binding::Text(_) | Binding::Profile(_) => true,
        })
    }

    fn type_into(&mut self, session: SessionId, input: Input) {
        let selection = self.panes.get_mut(&session).and_then(|pane| pane.selection.take());
        self.dirty |= selection.is_some() || !self.blink_on() && self.cursor_blinks();
        self.keyboard.last_key = self.now;
        self.mouse.hidden = self.settings.mouse.hide_while_typing;
        self.send(ToHost::Input { session, input });
    }

    fn overlay_key(&mut self, event: &KeyEvent) {
        use oriel_screen::Keypad;
        self.dirty = true;
        let escape =
            event.key == Key::Escape || (event.key, event.mods) == (Key::Char('c'), Mods::CTRL);
        let enter = matches!(event.key, Key::Enter | Key::Keypad(Keypad::Enter));
        match &mut self.overlay {
            _ if escape => self.close_overlay(),
            Some(Overlay::Search(_)) => self.search_key(event, enter),
            // A key that is still held from before must not answer a question.
            _ if enter && event.action == KeyAction::Repeat => {}
            _ if enter => self.accept(),
            Some(Overlay::Menu(_, menu)) => menu.key(event),
            Some(Overlay::Rename(field)) => field.key(event),
            Some(Overlay::Hints { hints, .. }) if event.key == Key::Backspace => hints.back(),
            Some(Overlay::Hints { .. }) => match (event.key, event.base) {
                (Key::Char(letter @ 'a'..='z'), _) | (_, Some(letter)) => self.hint(letter),
                _ => {}
            },
            Some(Overlay::Confirm(_)) | None => {}
        }
    }

    fn overlay_text(&mut self, text: &str) {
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
                self.edit(Edit::RenameTab(title));
            }
            _ => {}
        }
    }

    fn hint(&mut self, letter: char) {
        let Some(Overlay::Hints { hints, copy, .. }) = &mut self.overlay else { return };
        let (Some(target), copy) = (hints.press(letter), *copy) else { return };
        self.overlay = None;
        match target.destination.filter(|_| !copy) {
            Some(destination) => self.open(destination),
            None => {
                self.tell(format!("Copied {}", target.text));
                self.effects.push(Effect::Copy(Board::Clipboard, target.text));
            }
        }
    }

    pub(super) fn paste(&mut self, board: Board, session: SessionId) {
        self.effects.push(Effect::Paste(board, session));
        self.keyboard.wait(self.now);
    }

    /// The clipboard has answered.
    pub fn pasted(&mut self, session: SessionId, text: String) {
        self.insert(session, text);
        self.done_waiting();
    }

    pub fn dropped(&mut self, path: &Path) {
        if let Some(session) = self.focus() {
            self.insert(session, paste::dropped(path));
        }
    }

    fn insert(&mut self, session: SessionId, text: String) {
        let bracketed =
            self.panes.get(&session).is_some_and(|pane| pane.screen.modes.bracketed_paste);
        if self.overlay.is_some() {
            self.overlay_text(&text);
        } else if !bracketed
            && self.settings.window.confirm_paste
            && paste::could_run_commands(&text)
        {
            self.confirm_paste(session, text);
        } else if !text.is_empty() {
            self.type_into(session, Input::Paste(text));
        }
    }
}

/// Whether holding the key down should do it again and again.
fn repeats(action: Action) -> bool {
    let name = action.name();
    ["scroll_", "resize_", "font_", "next_", "previous_", "move_", "focus_"]
        .iter()
        .any(|kind| name.starts_with(kind))
}
