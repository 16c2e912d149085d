//! Where typing goes: to a binding, an overlay or the focused program.

use std::collections::HashMap;
use std::time::Instant;

use oriel_config::appearance::{Action, Binding, Lookup, Sequence};
use oriel_input::CopyKeys;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::ToHost;
use oriel_screen::{Input, Key, KeyAction, KeyEvent};

use super::overlay::is_enter;
use super::{Command, Overlay, Ui};

/// Something from the keyboard.
#[derive(Debug)]
pub enum Typed {
    Key(KeyEvent),
    /// An input method's result.
    Text(String),
}

pub struct Keyboard {
    pub last_key: Instant,
    /// Text that an input method is still composing.
    pub preedit: String,
    /// The start of a binding of several keys, until its next key.
    pub begun: Option<Sequence>,
    /// Until when keys count as meant for a pane that is not there.
    pub(super) refused_until: Option<Instant>,
    /// The panes that are in copy mode.
    pub(super) copying: HashMap<SessionId, CopyKeys>,
    /// The keys that are down, each with the session that got its press.
    down: HashMap<Key, SessionId>,
}

impl Keyboard {
    pub fn new(now: Instant) -> Self {
        Self {
            last_key: now,
            preedit: String::new(),
            begun: None,
            refused_until: None,
            copying: HashMap::new(),
            down: HashMap::new(),
        }
    }
}

impl Ui {
    pub fn set_preedit(&mut self, text: String) {
        self.dirty |= self.keyboard.preedit != text;
        self.keyboard.preedit = text;
    }

    pub(super) fn follow_keyboard(&mut self, session: SessionId, typed: Typed) {
        match typed {
            Typed::Key(event) => self.key(session, event),
            Typed::Text(text) if self.overlay.is_some() => self.overlay_text(&text),
            Typed::Text(text) if self.is_copying(session) => {
                self.in_copy_mode(session, |keys| keys.text(&text));
            }
            Typed::Text(text) => self.type_into(session, Input::Text(text)),
        }
    }

    fn key(&mut self, session: SessionId, event: KeyEvent) {
        if event.action == KeyAction::Release || matches!(event.key, Key::Modifier(_)) {
            return self.release_or_modifier(session, event);
        }
        if event.key == Key::Escape && self.cancel_carrying() {
            return;
        }
        if self.keyboard.begun.is_some() {
            return self.next_key_of_sequence(session, event);
        }
        // In a field, a key such as Ctrl+A is for editing. The sidebar is a place to go on from.
        let takes_sequences = match &self.overlay {
            Some(overlay) => matches!(overlay, Overlay::Sidebar(_)),
            None => !self.keyboard.copying.get(&session).is_some_and(CopyKeys::wants_text),
        };
        if takes_sequences
            && let Lookup::Begun(begun) = self.settings.keys.lookup_after(None, &event)
        {
            self.keyboard.begun = Some(begun);
            self.dirty = true;
            return;
        }
        self.carry_out(session, self.binding(session, &event).cloned(), event);
    }

    /// The first key of a sequence goes to the program if it is pressed twice. Any other key that
    /// leads nowhere is dropped, since it was meant for us.
    fn next_key_of_sequence(&mut self, session: SessionId, event: KeyEvent) {
        if event.action == KeyAction::Repeat {
            return;
        }
        self.dirty = true;
        let begun = self.keyboard.begun.take();
        let keys = &self.settings.keys;
        match (keys.lookup_after(begun.as_ref(), &event), keys.lookup_after(None, &event)) {
            (Lookup::Begun(longer), _) => self.keyboard.begun = Some(longer),
            (Lookup::Bound(Binding::Action(action)), _) if !self.applies(*action, session) => {}
            (Lookup::Bound(binding), _) => self.carry_out(session, Some(binding.clone()), event),
            (_, Lookup::Begun(again)) if Some(&again) == begun.as_ref() => {
                self.carry_out(session, None, event);
            }
            _ if event.key == Key::Escape => {}
            _ => self.show_toast("Those keys are not bound"),
        }
    }

    fn carry_out(&mut self, session: SessionId, binding: Option<Binding>, event: KeyEvent) {
        match binding {
            Some(Binding::Action(action))
                if event.action == KeyAction::Repeat && !repeats(action) => {}
            Some(Binding::Action(action)) => self.run(Command::Action(action)),
            Some(Binding::Profile(name))
                if matches!(self.overlay, None | Some(Overlay::Sidebar(_))) =>
            {
                self.close_overlay();
                self.run(Command::Profile(name));
            }
            _ if self.overlay.is_some() => self.overlay_key(&event),
            _ if self.is_copying(session) => self.copy_mode_key(session, &event),
            Some(Binding::Text(text)) => self.type_into(session, Input::Text(text)),
            None if is_enter(&event)
                && event.action == KeyAction::Press
                && self.has_exited(session) =>
            {
                self.run(Command::End(vec![session]));
            }
            Some(Binding::Profile(_)) | None => {
                self.keyboard.down.insert(event.key, session);
                self.type_into(session, Input::Key(event));
            }
        }
    }

    fn has_exited(&self, session: SessionId) -> bool {
        self.sessions.get(&session).is_some_and(|session| session.info.has_exited())
    }

    /// Releases and lone modifiers, which only the kitty protocol reports. A program gets a release
    /// only if it got the press.
    fn release_or_modifier(&mut self, focus: SessionId, event: KeyEvent) {
        let session = match event.action {
            KeyAction::Release => self.keyboard.down.remove(&event.key),
            _ if self.overlay.is_some() || self.is_copying(focus) => None,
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

    pub(super) fn type_into(&mut self, session: SessionId, input: Input) {
        let selection = self.panes.get_mut(&session).and_then(|pane| pane.selection.take());
        self.dirty |= selection.is_some() || !self.blink_on() && self.cursor_blinks();
        self.keyboard.last_key = self.now;
        self.timers.last_input = Some(self.now);
        self.messages.present_at = self.now;
        self.mouse.hidden = self.settings.mouse.hide_while_typing;
        self.send(ToHost::Input { session, input });
    }
}

/// Whether holding the key down should do it again and again.
fn repeats(action: Action) -> bool {
    let name = action.name();
    ["scroll_", "resize_", "font_", "next_", "previous_", "move_tab_", "focus_"]
        .iter()
        .any(|kind| name.starts_with(kind))
}
