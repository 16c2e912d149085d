//! Keys as xterm sends them, with its keypad modes and modifyOtherKeys.

use oriel_screen::{Key, KeyAction, KeyEvent, Keypad, Mods};

use super::InputModes;
use crate::emulator::Mode;

/// The numbers of F5 to F20 in `CSI number ~`.
const FUNCTION_KEYS: [u32; 16] = [15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34];

/// The number and final character of a key that is always an escape sequence.
pub fn sequence_of(key: Key) -> Option<(u32, char)> {
    Some(match key {
        Key::Up => (1, 'A'),
        Key::Down => (1, 'B'),
        Key::Right => (1, 'C'),
        Key::Left => (1, 'D'),
        Key::Keypad(Keypad::Begin) => (1, 'E'),
        Key::End => (1, 'F'),
        Key::Home => (1, 'H'),
        Key::Insert => (2, '~'),
        Key::Delete => (3, '~'),
        Key::PageUp => (5, '~'),
        Key::PageDown => (6, '~'),
        Key::Menu => (29, '~'),
        Key::F(number @ 1..=4) => (1, char::from(b'O' + number)),
        Key::F(number @ 5..=20) => (FUNCTION_KEYS[usize::from(number) - 5], '~'),
        _ => return None,
    })
}

/// The key of the main keyboard that a keypad key stands for.
pub fn main_key(key: Key) -> Key {
    let Key::Keypad(keypad) = key else { return key };
    match keypad {
        Keypad::Digit(digit) => Key::Char(char::from(b'0' + digit.min(9))),
        Keypad::Decimal => Key::Char('.'),
        Keypad::Divide => Key::Char('/'),
        Keypad::Multiply => Key::Char('*'),
        Keypad::Subtract => Key::Char('-'),
        Keypad::Add => Key::Char('+'),
        Keypad::Equal => Key::Char('='),
        Keypad::Separator => Key::Char(','),
        Keypad::Enter => Key::Enter,
        Keypad::Left => Key::Left,
        Keypad::Right => Key::Right,
        Keypad::Up => Key::Up,
        Keypad::Down => Key::Down,
        Keypad::PageUp => Key::PageUp,
        Keypad::PageDown => Key::PageDown,
        Keypad::Home => Key::Home,
        Keypad::End => Key::End,
        Keypad::Insert => Key::Insert,
        Keypad::Delete => Key::Delete,
        Keypad::Begin => key,
    }
}

/// What the key types, if anything. Without `text`, a character key types its own character.
pub fn typed(event: &KeyEvent) -> Option<String> {
    let Key::Char(c) = main_key(event.key) else { return None };
    let given = event.text.clone().filter(|text| !text.contains(char::is_control));
    let shifted = event.mods.contains(Mods::SHIFT);
    Some(given.unwrap_or_else(|| if shifted { c.to_uppercase().collect() } else { c.into() }))
}

/// The control character that Ctrl makes of `c`.
fn control_of(c: char) -> Option<char> {
    Some(match c {
        '@'..='_' | 'a'..='z' => char::from(c as u8 & 0x1f),
        ' ' | '2' | '`' => '\0',
        '3'..='7' => char::from(c as u8 - b'3' + 0x1b),
        '~' => '\x1e',
        '/' | '-' => '\x1f',
        '8' | '?' => '\x7f',
        _ => return None,
    })
}

/// The key's sequence in application keypad mode, if that applies.
fn application_keypad(event: &KeyEvent, modes: &InputModes) -> Option<String> {
    // Shells and editors switch the mode on without knowing the sequences of the digits, so while
    // mode 1035 is set, as it is at first, keys that type keep typing.
    let applies = modes.public.application_keypad
        && matches!(event.key, Key::Keypad(_))
        && !modes.flags.contains(Mode::NUM_LOCK_WINS);
    let last = match main_key(event.key) {
        Key::Char('=') => 'X',
        Key::Char(c) if applies => char::from(c as u8 + 0x40),
        Key::Enter => 'M',
        _ => return None,
    };
    applies.then(|| format!("\x1bO{last}"))
}

pub fn encode(event: &KeyEvent, modes: &InputModes) -> Option<String> {
    if event.action == KeyAction::Release {
        return None;
    }
    let mods = event.mods & (Mods::SHIFT | Mods::ALT | Mods::CTRL | Mods::SUPER);
    let key = main_key(event.key);
    let parameter = mods.bits() + 1;
    if mods.is_empty()
        && let Some(sequence) = application_keypad(event, modes)
    {
        return Some(sequence);
    }
    if let Some((number, last)) = sequence_of(key) {
        return Some(match last {
            _ if !mods.is_empty() => format!("\x1b[{number};{parameter}{last}"),
            '~' => format!("\x1b[{number}~"),
            _ if last >= 'P' || modes.public.application_cursor => format!("\x1bO{last}"),
            _ => format!("\x1b[{last}"),
        });
    }

    let shift = mods.contains(Mods::SHIFT);
    let ctrl = mods.contains(Mods::CTRL);
    // These are the key's character, the text that it sends, and whether a program can tell from
    // that text which of Ctrl and Shift were held.
    let (code, text, shows_mods): (char, String, bool) = match key {
        Key::Enter if modes.flags.contains(Mode::NEWLINE) => ('\r', "\r\n".into(), !shift && !ctrl),
        Key::Enter => ('\r', "\r".into(), !shift && !ctrl),
        Key::Tab => ('\t', if shift { "\x1b[Z" } else { "\t" }.into(), !ctrl),
        Key::Escape => ('\x1b', "\x1b".into(), true),
        Key::Backspace => {
            let backspace = modes.flags.contains(Mode::BACKSPACE_IS_BS) != ctrl;
            ('\x7f', if backspace { "\x08" } else { "\x7f" }.into(), true)
        }
        Key::Char(c) => {
            let text = typed(event)?;
            let code = text.parse().unwrap_or(c);
            // In a layout without Latin letters, Ctrl acts on the key's place.
            let latin = if code.is_ascii() { code } else { event.base.unwrap_or(code) };
            match control_of(latin).filter(|_| ctrl) {
                Some(control) => (code, control.into(), true),
                None => (code, text, !ctrl),
            }
        }
        _ => return None,
    };
    let spelled_out = match modes.public.modify_other_keys {
        0 => false,
        1 => !shows_mods,
        _ if mods == Mods::SHIFT => matches!(code, '\r' | '\x1b' | '\x7f' | ' '),
        _ => !mods.is_empty(),
    };
    if spelled_out {
        Some(format!("\x1b[27;{parameter};{}~", u32::from(code)))
    } else if mods.contains(Mods::SUPER) && matches!(key, Key::Char(_)) {
        // A Super chord that is bound to nothing must not type its letter.
        None
    } else if mods.contains(Mods::ALT) && modes.flags.contains(Mode::ALT_SENDS_ESCAPE) {
        Some(format!("\x1b{text}"))
    } else {
        Some(text)
    }
}
