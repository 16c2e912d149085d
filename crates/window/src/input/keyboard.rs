//! Turns winit's key events into Oriel's. The host encodes those for the program.

use oriel_screen::{Key, KeyAction, KeyEvent, Keypad, ModifierKey, Mods};
use winit::event::ElementState;
use winit::keyboard::{
    Key as Logical, KeyCode, KeyLocation, ModifiersState, NamedKey, NativeKey, PhysicalKey,
};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

/// The parts of winit's event that matter. Unlike that event, a test can make one.
pub struct RawKey {
    logical: Logical,
    unshifted: Logical,
    physical: PhysicalKey,
    location: KeyLocation,
    text: Option<String>,
    action: KeyAction,
}

impl From<winit::event::KeyEvent> for RawKey {
    fn from(event: winit::event::KeyEvent) -> Self {
        let action = match event.state {
            ElementState::Pressed if event.repeat => KeyAction::Repeat,
            ElementState::Pressed => KeyAction::Press,
            ElementState::Released => KeyAction::Release,
        };
        Self {
            unshifted: event.key_without_modifiers(),
            logical: event.logical_key,
            physical: event.physical_key,
            location: event.location,
            text: event.text.map(Into::into),
            action,
        }
    }
}

pub fn mods(state: ModifiersState) -> Mods {
    let mut mods = Mods::empty();
    mods.set(Mods::SHIFT, state.shift_key());
    mods.set(Mods::ALT, state.alt_key());
    mods.set(Mods::CTRL, state.control_key());
    mods.set(Mods::SUPER, state.super_key());
    mods
}

impl RawKey {
    /// The accent that a dead key leaves pending.
    pub fn dead(&self) -> Option<char> {
        match self.logical {
            Logical::Dead(accent) if self.action == KeyAction::Press => accent,
            _ => None,
        }
    }

    /// The modifiers of this key while an Option key is held that is not Alt. That one only chooses
    /// the character to type, so it still counts in a chord, and with a key that types none.
    pub fn mods_with_typing_option(&self, mods: Mods) -> Mods {
        let types = !matches!(self.logical, Logical::Named(name) if name != NamedKey::Space);
        let is_chord = mods.intersects(Mods::CTRL | Mods::SUPER);
        if types && !is_chord { mods - Mods::ALT } else { mods }
    }

    /// A dead key with Ctrl or Super held is a shortcut, not an accent. This is its press, also if the
    /// event is its release.
    pub fn dead_chord(&self, mods: Mods) -> Option<KeyEvent> {
        const XKB_DEAD_KEYS: std::ops::RangeInclusive<u32> = 0xfe50..=0xfe93;
        let keysym = |key: &Logical| match key {
            Logical::Unidentified(NativeKey::Xkb(keysym)) => Some(*keysym),
            _ => None,
        };
        let is_dead = matches!(self.logical, Logical::Dead(_))
            || keysym(&self.logical).is_some_and(|keysym| XKB_DEAD_KEYS.contains(&keysym));
        let PhysicalKey::Code(code) = self.physical else { return None };
        let us =
            us_layout(code).filter(|_| is_dead && mods.intersects(Mods::CTRL | Mods::SUPER))?;
        let own = match (&self.unshifted, keysym(&self.unshifted)) {
            (Logical::Character(text), _) => text.chars().next()?,
            (Logical::Dead(Some(accent)), _) => *accent,
            (_, Some(0xfe50)) => '`',
            (_, Some(0xfe51)) => '´',
            (_, Some(0xfe52)) => '^',
            (_, Some(0xfe53)) => '~',
            (_, Some(0xfe57)) => '¨',
            _ => us,
        };
        let base = (us != own).then_some(us);
        Some(KeyEvent { key: Key::Char(own), mods, action: KeyAction::Press, text: None, base })
    }

    pub fn is_release(&self) -> bool {
        self.action == KeyAction::Release
    }

    /// `None` for a key that means nothing by itself, such as a dead key.
    pub fn translate(&self, mut mods: Mods) -> Option<KeyEvent> {
        let typed = self.text.clone().filter(|text| !text.chars().any(char::is_control));
        let key = match (self.keypad(), &self.logical, &self.unshifted) {
            (Some(keypad), ..) => Key::Keypad(keypad),
            // Tools that type text, such as xdotool and wtype, end a line with the Linefeed key.
            _ if self.text.as_deref() == Some("\n") => Key::Enter,
            (_, Logical::Named(name), _) => named(*name, self.location)?,
            (_, Logical::Character(_), Logical::Character(text))
            | (_, Logical::Character(text), _) => {
                Key::Char(text.chars().flat_map(char::to_lowercase).next()?)
            }
            _ => Key::Char(typed.as_ref()?.chars().next()?),
        };
        // A key that broke off a compose sequence types nothing.
        let chord = mods.intersects(Mods::CTRL | Mods::ALT | Mods::SUPER);
        let pressed = self.action != KeyAction::Release;
        if matches!(key, Key::Char(_)) && pressed && !chord && typed.is_none() {
            return None;
        }
        let text = typed.or_else(|| match &self.logical {
            Logical::Character(text) if key != Key::Enter => Some(text.to_string()),
            _ => None,
        });
        // winit reports a modifier's own effect only after its key event.
        if let Key::Modifier(modifier) = key {
            mods.set(modifier_bit(modifier), pressed);
        }
        let base = match (key, self.physical) {
            (Key::Char(own), PhysicalKey::Code(code)) => us_layout(code).filter(|&us| us != own),
            _ => None,
        };
        Some(KeyEvent { key, mods, action: self.action, text, base })
    }

    fn keypad(&self) -> Option<Keypad> {
        if self.location != KeyLocation::Numpad {
            return None;
        }
        Some(match self.logical.as_ref() {
            Logical::Character(".") => Keypad::Decimal,
            Logical::Character(",") => Keypad::Separator,
            Logical::Character("/") => Keypad::Divide,
            Logical::Character("*") => Keypad::Multiply,
            Logical::Character("-") => Keypad::Subtract,
            Logical::Character("+") => Keypad::Add,
            Logical::Character("=") => Keypad::Equal,
            Logical::Character(digit) => Keypad::Digit(digit.parse().ok()?),
            Logical::Named(NamedKey::Enter) => Keypad::Enter,
            Logical::Named(NamedKey::ArrowLeft) => Keypad::Left,
            Logical::Named(NamedKey::ArrowRight) => Keypad::Right,
            Logical::Named(NamedKey::ArrowUp) => Keypad::Up,
            Logical::Named(NamedKey::ArrowDown) => Keypad::Down,
            Logical::Named(NamedKey::PageUp) => Keypad::PageUp,
            Logical::Named(NamedKey::PageDown) => Keypad::PageDown,
            Logical::Named(NamedKey::Home) => Keypad::Home,
            Logical::Named(NamedKey::End) => Keypad::End,
            Logical::Named(NamedKey::Insert) => Keypad::Insert,
            Logical::Named(NamedKey::Delete) => Keypad::Delete,
            Logical::Named(NamedKey::Clear) | Logical::Unidentified(_) => Keypad::Begin,
            _ => return None,
        })
    }
}

fn named(name: NamedKey, location: KeyLocation) -> Option<Key> {
    use ModifierKey::*;
    use NamedKey::*;
    const FUNCTION: [NamedKey; 35] = [
        F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, F13, F14, F15, F16, F17, F18, F19, F20,
        F21, F22, F23, F24, F25, F26, F27, F28, F29, F30, F31, F32, F33, F34, F35,
    ];
    let side = |on_left, on_right| {
        Key::Modifier(if location == KeyLocation::Right { on_right } else { on_left })
    };
    Some(match name {
        Space => Key::Char(' '),
        Enter => Key::Enter,
        Tab => Key::Tab,
        Backspace => Key::Backspace,
        Escape => Key::Escape,
        Insert => Key::Insert,
        Delete => Key::Delete,
        ArrowUp => Key::Up,
        ArrowDown => Key::Down,
        ArrowLeft => Key::Left,
        ArrowRight => Key::Right,
        Home => Key::Home,
        End => Key::End,
        PageUp => Key::PageUp,
        PageDown => Key::PageDown,
        CapsLock => Key::CapsLock,
        ScrollLock => Key::ScrollLock,
        NumLock => Key::NumLock,
        PrintScreen => Key::PrintScreen,
        Pause => Key::Pause,
        ContextMenu => Key::Menu,
        Shift => side(LeftShift, RightShift),
        Control => side(LeftCtrl, RightCtrl),
        Alt => side(LeftAlt, RightAlt),
        Super => side(LeftSuper, RightSuper),
        Hyper => side(LeftHyper, RightHyper),
        Meta => side(LeftMeta, RightMeta),
        AltGraph => Key::Modifier(Level3Shift),
        MediaPlay => Key::Media(0),
        MediaPause => Key::Media(1),
        MediaPlayPause => Key::Media(2),
        MediaStop => Key::Media(4),
        MediaFastForward => Key::Media(5),
        MediaRewind => Key::Media(6),
        MediaTrackNext => Key::Media(7),
        MediaTrackPrevious => Key::Media(8),
        MediaRecord => Key::Media(9),
        AudioVolumeDown => Key::Media(10),
        AudioVolumeUp => Key::Media(11),
        AudioVolumeMute => Key::Media(12),
        _ => Key::F(FUNCTION.iter().position(|&key| key == name)? as u8 + 1),
    })
}

fn modifier_bit(key: ModifierKey) -> Mods {
    use ModifierKey::*;
    match key {
        LeftShift | RightShift => Mods::SHIFT,
        LeftCtrl | RightCtrl => Mods::CTRL,
        LeftAlt | RightAlt => Mods::ALT,
        LeftSuper | RightSuper => Mods::SUPER,
        _ => Mods::empty(),
    }
}

/// The character that this physical key has on a US keyboard.
fn us_layout(code: KeyCode) -> Option<char> {
    use KeyCode::*;
    #[rustfmt::skip]
    const KEYS: [KeyCode; 47] = [
        Backquote, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0,
        Minus, Equal,
        KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight,
        Backslash,
        KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, Semicolon, Quote,
        KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period, Slash,
    ];
    let index = KEYS.iter().position(|&key| key == code)?;
    r"`1234567890-=qwertyuiop[]\asdfghjkl;'zxcvbnm,./".chars().nth(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn raw(code: KeyCode, unshifted: &str, typed: &str) -> RawKey {
        RawKey {
            logical: Logical::Character(typed.into()),
            unshifted: Logical::Character(unshifted.into()),
            physical: PhysicalKey::Code(code),
            location: KeyLocation::Standard,
            text: Some(typed.into()),
            action: KeyAction::Press,
        }
    }

    #[test]
    fn a_typed_chord_equals_the_one_that_an_agent_names() {
        let event = raw(KeyCode::KeyA, "a", "A").translate(Mods::CTRL | Mods::SHIFT);
        assert_eq!(event, "ctrl+shift+a".parse().ok());
    }

    #[test]
    fn other_layouts_carry_the_us_key() {
        let event = raw(KeyCode::KeyC, "с", "с").translate(Mods::CTRL).unwrap();
        assert_eq!((event.key, event.base), (Key::Char('с'), Some('c')));
    }

    #[test]
    fn a_dead_key_types_nothing_and_the_next_key_types_the_result() {
        let accent = Logical::Dead(Some('´'));
        let dead = RawKey { logical: accent, text: None, ..raw(KeyCode::Equal, "´", "") };
        assert_eq!((dead.dead(), dead.translate(Mods::empty())), (Some('´'), None));
        let composed = raw(KeyCode::KeyE, "e", "é").translate(Mods::empty()).unwrap();
        assert_eq!(composed.text.as_deref(), Some("é"));
        let broken_off = RawKey { text: None, ..raw(KeyCode::KeyQ, "q", "q") };
        assert_eq!(broken_off.translate(Mods::empty()), None);
    }

    #[test]
    fn an_option_key_that_types_accents_still_modifies_arrows_and_chords() {
        let w = raw(KeyCode::KeyW, "w", "∑");
        assert_eq!(w.mods_with_typing_option(Mods::ALT | Mods::SHIFT), Mods::SHIFT);
        assert_eq!(w.mods_with_typing_option(Mods::ALT | Mods::SUPER), Mods::ALT | Mods::SUPER);
        let named = |name| RawKey { logical: Logical::Named(name), ..raw(KeyCode::KeyW, "", "") };
        assert_eq!(named(NamedKey::ArrowLeft).mods_with_typing_option(Mods::ALT), Mods::ALT);
        assert_eq!(named(NamedKey::Backspace).mods_with_typing_option(Mods::ALT), Mods::ALT);
        assert_eq!(named(NamedKey::Space).mods_with_typing_option(Mods::ALT), Mods::empty());
    }

    #[test]
    fn the_keypad_is_told_apart() {
        let seven = RawKey { location: KeyLocation::Numpad, ..raw(KeyCode::Numpad7, "", "7") };
        assert_eq!(seven.translate(Mods::empty()).unwrap().key, Key::Keypad(Keypad::Digit(7)));
    }
}
