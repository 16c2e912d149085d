//! Keys, and their names in `send_input`, scripts and key bindings.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// Modifiers, with the bits of the kitty keyboard protocol.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Mods: u8 {
        /// Shift.
        const SHIFT = 1;
        /// Alt or Option.
        const ALT = 1 << 1;
        /// Control.
        const CTRL = 1 << 2;
        /// Super, Command or the Windows key.
        const SUPER = 1 << 3;
        /// Hyper.
        const HYPER = 1 << 4;
        /// Meta.
        const META = 1 << 5;
        /// Caps Lock is on.
        const CAPS_LOCK = 1 << 6;
        /// Num Lock is on.
        const NUM_LOCK = 1 << 7;
    }
}

/// A key, whatever the modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Key {
    /// A key that types, named by its unshifted character in the current layout.
    Char(char),
    Enter,
    Tab,
    Backspace,
    Escape,
    Insert,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    CapsLock,
    ScrollLock,
    NumLock,
    PrintScreen,
    Pause,
    Menu,
    /// F1 to F35.
    F(u8),
    Keypad(Keypad),
    Modifier(ModifierKey),
    /// Media keys, counted in the kitty protocol's order from Play (0) to Mute (12).
    Media(u8),
}

/// The keys of the numeric keypad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Keypad {
    Digit(u8),
    Decimal,
    Divide,
    Multiply,
    Subtract,
    Add,
    Enter,
    Equal,
    Separator,
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    End,
    Insert,
    Delete,
    Begin,
}

/// Modifiers as keys of their own, in the kitty protocol's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ModifierKey {
    LeftShift,
    LeftCtrl,
    LeftAlt,
    LeftSuper,
    LeftHyper,
    LeftMeta,
    RightShift,
    RightCtrl,
    RightAlt,
    RightSuper,
    RightHyper,
    RightMeta,
    Level3Shift,
    Level5Shift,
}

/// What a key did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum KeyAction {
    #[default]
    Press,
    Repeat,
    Release,
}

/// A key event. It parses from names such as `ctrl+c`, `shift+enter` or `F5`, as a press.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyEvent {
    /// The key.
    pub key: Key,
    /// The modifiers held.
    pub mods: Mods,
    /// Press, repeat or release.
    pub action: KeyAction,
    /// What the key types, with Shift and the layout applied but not Ctrl or Alt.
    pub text: Option<String>,
    /// The character at the key's place on a US keyboard, when it differs.
    pub base: Option<char>,
}

const NAMES: [(&str, Key); 23] = [
    ("enter", Key::Enter),
    ("return", Key::Enter),
    ("tab", Key::Tab),
    ("backspace", Key::Backspace),
    ("escape", Key::Escape),
    ("esc", Key::Escape),
    ("insert", Key::Insert),
    ("delete", Key::Delete),
    ("del", Key::Delete),
    ("up", Key::Up),
    ("down", Key::Down),
    ("left", Key::Left),
    ("right", Key::Right),
    ("home", Key::Home),
    ("end", Key::End),
    ("pageup", Key::PageUp),
    ("pgup", Key::PageUp),
    ("pagedown", Key::PageDown),
    ("pgdn", Key::PageDown),
    ("menu", Key::Menu),
    ("space", Key::Char(' ')),
    ("plus", Key::Char('+')),
    ("minus", Key::Char('-')),
];

impl FromStr for Mods {
    type Err = String;

    /// Parses names joined by `+`.
    fn from_str(names: &str) -> Result<Self, String> {
        let one = |name: &str| match name.trim().to_lowercase().as_str() {
            "shift" => Ok(Self::SHIFT),
            "alt" | "option" | "meta" => Ok(Self::ALT),
            "ctrl" | "control" => Ok(Self::CTRL),
            "super" | "cmd" | "command" => Ok(Self::SUPER),
            _ => Err(format!("{name:?} is not a modifier; use ctrl, alt, shift or super")),
        };
        names.split('+').filter(|name| !name.is_empty()).map(one).collect()
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Ok(character) = name.parse::<char>() {
            return Ok(Self::Char(character));
        }
        let plain = name.to_lowercase().replace(['_', '-', ' '], "");
        let plain = plain.strip_prefix("arrow").unwrap_or(&plain);
        let function = || plain.strip_prefix('f')?.parse().ok().filter(|n| (1..=35).contains(n));
        let named = NAMES.iter().find(|(known, _)| *known == plain).map(|&(_, key)| key);
        named.or_else(|| function().map(Self::F)).ok_or_else(|| {
            format!(
                "{name:?} is not a key; use one character, enter, tab, escape, backspace, space, \
                 up, down, left, right, home, end, pageup, pagedown, insert, delete or f1 to f35, \
                 as in ctrl+c"
            )
        })
    }
}

impl FromStr for KeyEvent {
    type Err = String;

    fn from_str(chord: &str) -> Result<Self, String> {
        // The last character always belongs to the key, which may itself be `+`.
        let last = chord.char_indices().next_back().map_or(0, |(index, _)| index);
        let (mods, name) = chord.split_at(chord[..last].rfind('+').map_or(0, |plus| plus + 1));
        let mut mods: Mods = mods.parse()?;
        let mut key: Key = name.parse()?;
        let mut text = None;
        if let Key::Char(typed) = key {
            // `A` is a capital, but `Ctrl+C` is only how people write `ctrl+c`.
            if typed.is_ascii_uppercase() && !mods.intersects(Mods::CTRL | Mods::SUPER) {
                mods |= Mods::SHIFT;
            }
            let unshifted = typed.to_ascii_lowercase();
            key = Key::Char(unshifted);
            let shifted = mods.contains(Mods::SHIFT);
            text = Some(if shifted { typed.to_ascii_uppercase() } else { unshifted }.to_string());
        }
        Ok(Self { key, mods, action: KeyAction::Press, text, base: None })
    }
}
