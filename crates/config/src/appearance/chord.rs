//! Keys as the settings name them, and the names that a pressed key answers to.

use std::fmt;
use std::str::FromStr;

use oriel_screen::{Key, KeyEvent, Mods};
use serde::Deserialize;

/// A key with modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chord {
    key: Key,
    mods: Mods,
}

impl FromStr for Chord {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().map(|KeyEvent { key, mods, .. }| Self { key, mods })
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = if cfg!(target_os = "macos") { "Cmd" } else { "Super" };
        let names = [
            (Mods::SUPER, system),
            (Mods::CTRL, "Ctrl"),
            (Mods::ALT, "Alt"),
            (Mods::SHIFT, "Shift"),
        ];
        for (_, name) in names.iter().filter(|(modifier, _)| self.mods.contains(*modifier)) {
            write!(f, "{name}+")?;
        }
        match self.key {
            Key::Char(' ') => f.write_str("Space"),
            Key::Char(character) => write!(f, "{}", character.to_uppercase()),
            Key::F(number) => write!(f, "F{number}"),
            named => write!(f, "{named:?}"),
        }
    }
}

impl Chord {
    /// The chords that a pressed key counts as, best first.
    pub(super) fn candidates(event: &KeyEvent) -> Vec<Self> {
        let mods = event.mods - Mods::CAPS_LOCK - Mods::NUM_LOCK;
        let own = Self { key: event.key, mods };
        let Key::Char(unshifted) = event.key else { return vec![own] };
        let with = |character, mods| Self { key: Key::Char(character), mods };
        let typed = event.text.as_deref().and_then(|text| text.parse::<char>().ok());
        let symbol = typed.filter(|typed| !typed.is_alphabetic() && *typed != unshifted);
        let has_shift = mods.contains(Mods::SHIFT);

        let mut chords = match symbol {
            // AltGr has made another key of it.
            Some(symbol) if symbol.is_ascii() && !has_shift => return vec![with(symbol, mods)],
            Some(symbol) => vec![own, with(symbol, mods), with(symbol, mods - Mods::SHIFT)],
            None => vec![own],
        };
        // European layouts have the brackets on these keys, with AltGr. With Shift as well, they
        // type a rare sign instead.
        if has_shift && typed.is_some_and(|typed| !typed.is_ascii()) {
            match unshifted {
                '8' | '(' => chords.push(with('[', mods)),
                '9' | ')' => chords.push(with(']', mods)),
                _ => {}
            }
        }
        let place = event.base.filter(|&base| counts_by_place(unshifted, base, mods));
        chords.extend(place.map(|base| with(base, mods)));
        chords
    }
}

/// Whether a key that types `own` also counts as `base`, which a US keyboard has in its place. It
/// does not where that would take a key such as Dvorak's Ctrl+[ from the program.
fn counts_by_place(own: char, base: char, mods: Mods) -> bool {
    // The Latin letters, with all their accents, come before U+0370.
    let is_non_latin = own > '\u{36f}' && own.is_alphabetic();
    if is_non_latin || own.is_ascii_alphanumeric() || base.is_ascii_alphabetic() {
        return is_non_latin;
    }
    let is_shortcut = mods.contains(Mods::CTRL | Mods::SHIFT) || mods.contains(Mods::SUPER);
    if base.is_ascii_digit() {
        is_shortcut || !own.is_ascii() || !mods.contains(Mods::CTRL)
    } else {
        is_shortcut || !own.is_ascii() && !mods.is_empty()
    }
}

/// Chords that are pressed one after the other, written as in `ctrl+a>c`. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Sequence(pub(super) Vec<Chord>);

impl TryFrom<String> for Sequence {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut chords = Vec::new();
        let mut start = 0;
        for (at, _) in text.match_indices('>') {
            // Where a key is still lacking, as in `ctrl+>`, the sign is that key.
            let chord = text[start..at].trim();
            let ends_in_modifier =
                chord.len() > 1 && chord.ends_with('+') && !chord.ends_with("++");
            if !chord.is_empty() && !ends_in_modifier {
                chords.push(chord.parse()?);
                start = at + 1;
            }
        }
        chords.push(text[start..].parse()?);
        Ok(Self(chords))
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.iter().map(Chord::to_string).collect();
        f.write_str(&names.join(" "))
    }
}
