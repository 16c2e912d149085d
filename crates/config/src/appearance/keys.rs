//! `[keys]`: the default key bindings, with the person's changes over them.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use oriel_screen::{Key, KeyEvent, Mods};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Action, Platform};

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

impl<'de> Deserialize<'de> for Chord {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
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

/// What a chord does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    /// `"new_tab"`
    Action(Action),
    /// `{ text = "…" }` types the text.
    Text(String),
    /// `{ profile = "…" }` opens a tab with the profile.
    Profile(String),
}

/// A value in `[keys]`, where `"none"` leaves the chord to the program.
struct BindingValue(Option<Binding>);

impl<'de> Deserialize<'de> for BindingValue {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(BindingValue(None))
    }
}

impl<'de> Visitor<'de> for BindingValue {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an action's name, "none", { text = "…" } or { profile = "…" }"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self, E> {
        if name.eq_ignore_ascii_case("none") {
            return Ok(Self(None));
        }
        name.parse().map(|action| Self(Some(Binding::Action(action)))).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        match (map.next_entry::<String, String>()?, map.next_key::<String>()?) {
            (Some((kind, text)), None) if kind == "text" => Ok(Self(Some(Binding::Text(text)))),
            (Some((kind, name)), None) if kind == "profile" => {
                Ok(Self(Some(Binding::Profile(name))))
            }
            _ => Err(A::Error::custom(r#"write { text = "…" } or { profile = "…" }"#)),
        }
    }
}

/// `[keys]`: each entry is `"CHORD" = "ACTION"`, `"none"`, `{ text = "…" }` or `{ profile = "…" }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(Vec<(Chord, Binding)>);

impl Default for Keys {
    fn default() -> Self {
        Self::defaults(Platform::CURRENT)
    }
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = HashMap::<Chord, BindingValue>::deserialize(from)?;
        let Self(mut defaults) = Self::default();
        defaults.retain(|(chord, _)| !written.contains_key(chord));
        let mut bindings: Vec<_> = written
            .into_iter()
            .filter_map(|(chord, BindingValue(binding))| Some((chord, binding?)))
            .collect();
        bindings.sort_by_cached_key(|(chord, _)| chord.to_string());
        bindings.append(&mut defaults);
        Ok(Self(bindings))
    }
}

impl Keys {
    fn defaults(platform: Platform) -> Self {
        let bindings = Action::ALL.iter().flat_map(|&action| {
            let chords =
                action.default_keys(platform).map(|keys| keys.parse().expect("a valid chord"));
            chords.map(move |chord| (chord, Binding::Action(action)))
        });
        Self(bindings.collect())
    }

    /// What the key is bound to.
    ///
    /// A chord matches by the unshifted key; by the symbol that Shift made of it, as `ctrl+plus`
    /// does; or, in a layout without Latin letters, by the key's place on a US keyboard.
    pub fn lookup(&self, event: &KeyEvent) -> Option<&Binding> {
        let mods = event.mods - Mods::CAPS_LOCK - Mods::NUM_LOCK;
        let symbol = event.text.as_deref().and_then(|text| text.parse::<char>().ok());
        let symbol = symbol.filter(|symbol| !symbol.is_alphabetic() && !symbol.is_whitespace());
        // The Latin letters, with all their accents, come before U+0370.
        let is_non_latin =
            matches!(event.key, Key::Char(key) if key > '\u{36f}' && key.is_alphabetic());
        let chords = [
            Some(Chord { key: event.key, mods }),
            symbol.map(|symbol| Chord { key: Key::Char(symbol), mods: mods - Mods::SHIFT }),
            event.base.filter(|_| is_non_latin).map(|base| Chord { key: Key::Char(base), mods }),
        ];
        let bound = |wanted| self.0.iter().find(|(chord, _)| *chord == wanted);
        chords.into_iter().flatten().find_map(bound).map(|(_, binding)| binding)
    }

    /// The chord to show for a binding. The person's own come first.
    pub fn chord_for(&self, wanted: &Binding) -> Option<Chord> {
        self.0.iter().find(|(_, binding)| binding == wanted).map(|&(chord, _)| chord)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::super::parse;
    use super::*;

    fn press(chord: &str) -> KeyEvent {
        chord.parse().unwrap()
    }

    #[test]
    fn no_two_defaults_share_a_chord() {
        for platform in [Platform::Other, Platform::MacOs] {
            let mut seen = HashSet::new();
            for (chord, _) in Keys::defaults(platform).0 {
                assert!(seen.insert(chord), "{chord}");
            }
        }
    }

    #[test]
    fn written_keys_add_replace_and_remove() {
        let text = "'Ctrl+Tab' = 'none'\nF2 = 'next_tab'\n'shift+pageup' = { text = 'x' }";
        let keys: Keys = parse(text).unwrap();
        assert_eq!(keys.lookup(&press("ctrl+tab")), None);
        assert_eq!(keys.lookup(&press("shift+pageup")), Some(&Binding::Text("x".into())));
        assert_eq!(keys.chord_for(&Binding::Action(Action::NextTab)).unwrap().to_string(), "F2");
        assert!(keys.lookup(&press("ctrl+shift+tab")).is_some());
    }

    #[test]
    fn chords_work_in_other_layouts() {
        let keys = Keys::defaults(Platform::Other);
        let russian = KeyEvent { base: Some('c'), ..press("ctrl+shift+с") };
        assert_eq!(keys.lookup(&russian), Some(&Binding::Action(Action::Copy)));
        let dvorak = KeyEvent { base: Some('c'), ..press("ctrl+shift+j") };
        assert_eq!(keys.lookup(&dvorak), Some(&Binding::Action(Action::NextWaiting)));
        let french = KeyEvent { text: Some("0".into()), ..press("ctrl+shift+à") };
        assert_eq!(keys.lookup(&french), Some(&Binding::Action(Action::FontReset)));
        let undo = KeyEvent { text: Some("_".into()), ..press("ctrl+shift+minus") };
        assert_eq!(keys.lookup(&undo), None);
    }

    #[test]
    fn mistakes_name_their_line() {
        let error = parse::<Keys>("f1 = 'copy'\nf2 = 'split'").unwrap_err();
        assert!(error.contains("line 2") && error.contains("split_right"), "{error}");
        let error = parse::<Keys>("f1 = 'copy'\n'crtl+x' = 'copy'").unwrap_err();
        assert!(error.contains("line 2") && error.contains("not a modifier"), "{error}");
    }
}
