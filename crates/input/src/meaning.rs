//! What one token means. A key means the same in the legacy, modifyOtherKeys and kitty encodings.

use oriel_screen::{Key, Mods, MouseAction, MouseButton, MouseEvent};

/// The kitty protocol's event type for a key that came up.
const KITTY_RELEASE: u32 = 3;
const KITTY_KEYPAD_ENTER: u32 = 57414;
/// The bits of a mouse report's first parameter that hold Shift, Alt and Ctrl.
const MOUSE_MODIFIERS: u32 = 0b1_1100;
const MOUSE_MOTION: u32 = 0b10_0000;

/// What some bytes of input mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A key was pressed. A character is ASCII, and has Shift folded into it.
    Key(Key, Mods),
    /// The token's bytes are one typed character beyond ASCII, or are not valid UTF-8.
    Text,
    /// The mouse did something.
    Mouse(MouseEvent),
    /// The terminal gained or lost focus.
    Focus(bool),
    /// A bracketed paste begins.
    PasteStart,
    /// The token's bytes are a piece of the paste, which may end inside a character.
    Pasted,
    /// The paste is complete.
    PasteEnd,
    /// The terminal's answer to a question about a colour, images, the size of a cell or its attributes.
    Reply,
    /// A key's release, a modifier alone, or something unknown.
    Other,
}

/// The key that sends this one ASCII byte.
pub fn of_byte(byte: u8) -> Meaning {
    match byte {
        b'\t' | b'\r' | 0x1b | 0x20.. => key(byte.into(), Mods::empty()).unwrap_or(Meaning::Other),
        control => {
            let letter = char::from(control + 0x40).to_ascii_lowercase();
            Meaning::Key(Key::Char(letter), Mods::CTRL)
        }
    }
}

/// The key that sends ESC and then this byte.
pub fn of_byte_with_alt(byte: u8) -> Meaning {
    key(byte.into(), Mods::ALT).unwrap_or(Meaning::Other)
}

/// What a control sequence with these parameters and this final byte means.
pub fn of_sequence(parameters: &[u8], last: u8) -> Meaning {
    let Ok(parameters) = str::from_utf8(parameters) else { return Meaning::Other };
    let is_attributes = parameters.starts_with('?') && last == b'c';
    let is_cell_size = parameters.starts_with("6;") && last == b't';
    if is_attributes || is_cell_size {
        return Meaning::Reply;
    }
    let known = match parameters.strip_prefix('<') {
        Some(parameters) => mouse_report(Parameters(parameters), last),
        None => key_or_focus(Parameters(parameters), last),
    };
    known.unwrap_or(Meaning::Other)
}

/// Numbers separated by semicolons, each of which may have parts separated by colons.
#[derive(Clone, Copy)]
struct Parameters<'a>(&'a str);

impl Parameters<'_> {
    fn get(self, index: usize) -> Option<u32> {
        self.part(index, 0)
    }

    fn part(self, index: usize, part: usize) -> Option<u32> {
        self.0.split(';').nth(index)?.split(':').nth(part)?.parse().ok()
    }
}

fn key_or_focus(parameters: Parameters, last: u8) -> Option<Meaning> {
    if parameters.part(1, 1) == Some(KITTY_RELEASE) {
        return None;
    }
    let bits = u8::try_from(parameters.get(1).unwrap_or(1).checked_sub(1)?).ok()?;
    let mods = Mods::from_bits_retain(bits) - Mods::CAPS_LOCK - Mods::NUM_LOCK;
    let named = match (last, parameters.get(0)) {
        (b'I' | b'O', None) => return Some(Meaning::Focus(last == b'I')),
        (b'u', Some(KITTY_KEYPAD_ENTER)) => Key::Enter,
        (b'u', code) => return key(code?, mods),
        // This is xterm's modifyOtherKeys.
        (b'~', Some(27)) => return key(parameters.get(2)?, mods),
        (b'A', _) => Key::Up,
        (b'B', _) => Key::Down,
        (b'C', _) => Key::Right,
        (b'D', _) => Key::Left,
        (b'H', _) | (b'~', Some(1 | 7)) => Key::Home,
        (b'F', _) | (b'~', Some(4 | 8)) => Key::End,
        (b'~', Some(3)) => Key::Delete,
        (b'~', Some(5)) => Key::PageUp,
        (b'~', Some(6)) => Key::PageDown,
        _ => return None,
    };
    Some(Meaning::Key(named, mods))
}

/// The key with this code point, if that is ASCII.
fn key(code: u32, mods: Mods) -> Option<Meaning> {
    Some(match char::from_u32(code).filter(char::is_ascii)? {
        '\t' => Meaning::Key(Key::Tab, mods),
        '\r' => Meaning::Key(Key::Enter, mods),
        '\x1b' => Meaning::Key(Key::Escape, mods),
        '\x7f' => Meaning::Key(Key::Backspace, mods),
        letter if mods.contains(Mods::SHIFT) => {
            Meaning::Key(Key::Char(letter.to_ascii_uppercase()), mods - Mods::SHIFT)
        }
        other => Meaning::Key(Key::Char(other), mods),
    })
}

/// An SGR mouse report, whose column and row count from 1.
fn mouse_report(parameters: Parameters, last: u8) -> Option<Meaning> {
    let code = parameters.get(0)?;
    let button = match code & !(MOUSE_MODIFIERS | MOUSE_MOTION) {
        0 => Some(MouseButton::Left),
        1 => Some(MouseButton::Middle),
        2 => Some(MouseButton::Right),
        3 => None,
        64 => Some(MouseButton::WheelUp),
        65 => Some(MouseButton::WheelDown),
        66 => Some(MouseButton::WheelLeft),
        67 => Some(MouseButton::WheelRight),
        128 => Some(MouseButton::Back),
        129 => Some(MouseButton::Forward),
        _ => return None,
    };
    let action = if code & MOUSE_MOTION != 0 {
        MouseAction::Move(button)
    } else if last == b'M' {
        MouseAction::Press(button?)
    } else {
        MouseAction::Release(button?)
    };
    let from_zero = |index| u16::try_from(parameters.get(index)?.checked_sub(1)?).ok();
    Some(Meaning::Mouse(MouseEvent {
        action,
        col: from_zero(1)?,
        row: from_zero(2)?,
        pixel: None,
        mods: Mods::from_bits_retain(((code & MOUSE_MODIFIERS) >> 2) as u8),
    }))
}
