//! Keys as Windows's key records (mode 9001), for those that its pseudoconsole cannot read otherwise.
//!
//! xterm's bytes do not tell Shift+Enter from Enter. And once the pseudoconsole has seen one record, it
//! takes Escape, alone or before one character, for the start of another and waits for the rest.

use oriel_screen::{Key, KeyEvent, Mods};

use super::legacy::main_key;

/// The bits of a record's control key state.
const MODIFIER_BITS: [(Mods, u32); 3] = [(Mods::ALT, 0x2), (Mods::CTRL, 0x8), (Mods::SHIFT, 0x10)];

/// The records of a press and a release, if the key's `legacy` bytes will not do.
pub fn encode(event: &KeyEvent, legacy: &str) -> Option<String> {
    let mut mods = event.mods;
    let mut key = main_key(event.key);
    let character = match *legacy.chars().collect::<Vec<_>>() {
        ['\x1b'] => {
            // Ctrl+[ is Escape too.
            key = Key::Escape;
            mods.remove(Mods::CTRL);
            '\x1b'
        }
        ['\x1b', character] => character,
        ['\r'] if key == Key::Enter && mods.intersects(Mods::SHIFT | Mods::CTRL) => '\r',
        _ => return None,
    };
    let (virtual_key, character) = match key {
        Key::Enter if mods.contains(Mods::CTRL) => ('\r', '\n'),
        Key::Backspace => ('\x08', '\x08'),
        Key::Enter | Key::Tab | Key::Escape => (character, character),
        Key::Char(own) if own.is_ascii_alphanumeric() || own == ' ' => {
            (own.to_ascii_uppercase(), character)
        }
        // The codes of the other keys depend on the layout.
        _ => ('\0', character),
    };
    let virtual_key = u32::from(virtual_key);
    let unit = u16::try_from(character).ok()?;
    let held = MODIFIER_BITS.iter().filter(|(modifier, _)| mods.contains(*modifier));
    let state: u32 = held.map(|(_, bit)| bit).sum();
    let record = |is_down: u8| format!("\x1b[{virtual_key};0;{unit};{is_down};{state};1_");
    Some(record(1) + &record(0))
}
