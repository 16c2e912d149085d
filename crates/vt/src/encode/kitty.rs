//! Keys in the kitty keyboard protocol.

use oriel_screen::{Key, KeyAction, KeyEvent, Keypad, Mods};

use super::{InputModes, legacy};

const DISAMBIGUATE: u8 = 1;
const EVENT_TYPES: u8 = 2;
const ALTERNATE_KEYS: u8 = 4;
const ALL_KEYS: u8 = 8;
const ASSOCIATED_TEXT: u8 = 16;

/// The keypad's keys after its digits, in the order of their numbers.
const KEYPAD: [Keypad; 18] = {
    use Keypad::*;
    [
        Decimal, Divide, Multiply, Subtract, Add, Enter, Equal, Separator, Left, Right, Up, Down,
        PageUp, PageDown, Home, End, Insert, Delete,
    ]
};

/// The key's number and final character.
fn sequence_of(key: Key) -> Option<(u32, char)> {
    let number = match key {
        Key::Char(c) => c.into(),
        Key::Enter => 13,
        Key::Tab => 9,
        Key::Backspace => 127,
        Key::Escape => 27,
        Key::CapsLock => 57358,
        Key::ScrollLock => 57359,
        Key::NumLock => 57360,
        Key::PrintScreen => 57361,
        Key::Pause => 57362,
        Key::Menu => 57363,
        // `CSI R` would read as a cursor position.
        Key::F(3) => return Some((13, '~')),
        Key::F(number @ 13..=35) => 57376 + u32::from(number - 13),
        Key::Keypad(Keypad::Digit(digit @ 0..=9)) => 57399 + u32::from(digit),
        Key::Keypad(keypad) if keypad != Keypad::Begin => {
            57409 + KEYPAD.iter().position(|&known| known == keypad)? as u32
        }
        Key::Media(index @ 0..=12) => 57428 + u32::from(index),
        Key::Modifier(modifier) => 57441 + modifier as u32,
        _ => return legacy::sequence_of(key),
    };
    Some((number, 'u'))
}

pub fn encode(event: &KeyEvent, modes: &InputModes) -> Option<String> {
    let on = |flag| modes.public.kitty_keyboard & flag != 0;
    let action = match event.action {
        KeyAction::Release if !on(EVENT_TYPES) => return None,
        KeyAction::Release => ":3",
        KeyAction::Repeat if on(EVENT_TYPES) => ":2",
        _ => "",
    };
    let released = event.action == KeyAction::Release;
    let held = event.mods - Mods::CAPS_LOCK - Mods::NUM_LOCK;
    let text = legacy::typed(event).filter(|_| !released && (held - Mods::SHIFT).is_empty());
    if !on(ALL_KEYS) {
        match event.key {
            Key::Modifier(_) | Key::CapsLock | Key::NumLock | Key::ScrollLock => return None,
            _ if text.is_some() => return text,
            // These stay as they were, so that `reset` can be typed after a crash.
            Key::Enter | Key::Tab | Key::Backspace if held.is_empty() => {
                return legacy::encode(event, modes);
            }
            _ if !on(DISAMBIGUATE) && action.is_empty() => return legacy::encode(event, modes),
            _ => {}
        }
    }

    let (number, last) = sequence_of(event.key)?;
    let mut key = number.to_string();
    if let Key::Char(c) = event.key
        && on(ALTERNATE_KEYS)
    {
        let shifted = legacy::typed(event).and_then(|text| text.parse::<char>().ok());
        let shifted = shifted.filter(|&shifted| held.contains(Mods::SHIFT) && shifted != c);
        let [shifted, base] = [shifted, event.base.filter(|&base| base != c)]
            .map(|c| c.map_or(String::new(), |c| u32::from(c).to_string()));
        key = format!("{key}:{shifted}:{base}").trim_end_matches(':').into();
    }
    let mods = if event.mods.is_empty() && action.is_empty() {
        String::new()
    } else {
        format!("{}{action}", u16::from(event.mods.bits()) + 1)
    };
    let text = text.filter(|_| on(ASSOCIATED_TEXT)).unwrap_or_default();
    let codes: Vec<_> = text.chars().map(|c| u32::from(c).to_string()).collect();
    let fields = format!("{key};{mods};{}", codes.join(":"));
    Some(match fields.trim_end_matches(';') {
        "1" if last != 'u' => format!("\x1b[{last}"),
        fields => format!("\x1b[{fields}{last}"),
    })
}
