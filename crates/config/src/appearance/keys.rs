//! `[keys]`: the default key bindings, with the person's changes over them.

use std::collections::HashMap;
use std::fmt;

use oriel_screen::KeyEvent;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Action, Chord, Platform, Sequence};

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

/// What a key means, after the keys before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup<'a> {
    /// It completes this binding.
    Bound(&'a Binding),
    /// It begins some binding, or goes on with one. These are the chords so far.
    Begun(Sequence),
    /// Nothing.
    Unbound,
}

/// `[keys]`: each entry is `"KEYS" = "ACTION"`, `"none"`, `{ text = "…" }` or `{ profile = "…" }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys(Vec<(Sequence, Binding)>);

impl Default for Keys {
    fn default() -> Self {
        Self::defaults(Platform::CURRENT)
    }
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = HashMap::<Sequence, BindingValue>::deserialize(from)?;
        let Self(mut defaults) = Self::default();
        defaults.retain(|(default, _)| !written.keys().any(|keys| keys.0.starts_with(&default.0)));
        let mut bindings: Vec<_> = written
            .into_iter()
            .filter_map(|(keys, BindingValue(binding))| Some((keys, binding?)))
            .collect();
        bindings.sort_by_cached_key(|(keys, _)| keys.to_string());
        for (short, _) in &bindings {
            let mut all = bindings.iter().map(|(keys, _)| keys);
            if let Some(long) = all.find(|long| *long != short && long.0.starts_with(&short.0)) {
                return Err(D::Error::custom(format!(
                    "{short} is bound, so {long} could never be typed; remove one of them"
                )));
            }
        }
        bindings.append(&mut defaults);
        Ok(Self(bindings))
    }
}

impl Keys {
    fn defaults(platform: Platform) -> Self {
        let bindings = Action::ALL.iter().flat_map(|&action| {
            let chords =
                action.default_keys(platform).map(|keys| keys.parse().expect("a valid chord"));
            chords.map(move |chord| (Sequence(vec![chord]), Binding::Action(action)))
        });
        Self(bindings.collect())
    }

    /// What the key is bound to by itself.
    pub fn lookup(&self, event: &KeyEvent) -> Option<&Binding> {
        match self.lookup_after(None, event) {
            Lookup::Bound(binding) => Some(binding),
            Lookup::Begun(_) | Lookup::Unbound => None,
        }
    }

    /// What the key means after the chords of a binding that has `begun`.
    pub fn lookup_after(&self, begun: Option<&Sequence>, event: &KeyEvent) -> Lookup<'_> {
        let mut typed = begun.map(|begun| begun.0.clone()).unwrap_or_default();
        for chord in Chord::candidates(event) {
            typed.push(chord);
            match self.0.iter().find(|(keys, _)| keys.0.starts_with(&typed)) {
                Some((keys, binding)) if keys.0 == typed => return Lookup::Bound(binding),
                Some(_) => return Lookup::Begun(Sequence(typed)),
                None => typed.pop(),
            };
        }
        Lookup::Unbound
    }

    /// Each binding, with its keys.
    pub fn bindings(&self) -> impl Iterator<Item = &(Sequence, Binding)> {
        self.0.iter()
    }

    /// The keys to show for a binding. The person's own come first.
    pub fn chord_for(&self, wanted: &Binding) -> Option<&Sequence> {
        self.0.iter().find(|(_, binding)| binding == wanted).map(|(keys, _)| keys)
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
                assert!(seen.insert(chord.clone()), "{chord}");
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
    fn keys_that_need_shift_or_altgr_reach_their_bindings_and_take_no_others() {
        use Action::*;
        let keys = Keys::defaults(Platform::Other);
        for (chord, typed, base, action) in [
            // German
            ("ctrl+shift+0", "=", None, Some(FontBigger)),
            ("ctrl+shift+9", "±", None, Some(NextPane)),
            ("ctrl+shift+8", "™", None, Some(PreviousPane)),
            ("ctrl+shift+ü", "Ü", Some('['), Some(PreviousPane)),
            ("ctrl+shift+plus", "*", Some(']'), Some(NextPane)),
            ("ctrl+9", "]", None, None),
            ("ctrl+0", "}", None, None),
            ("alt+7", "{", None, None),
            // French
            ("alt+&", "&", Some('1'), Some(Tab1)),
            ("alt+shift+é", "2", Some('2'), Some(Tab2)),
            ("ctrl+à", "à", Some('0'), Some(FontReset)),
            ("ctrl+shift+)", "¿", Some('-'), Some(NextPane)),
            ("ctrl+;", ";", Some(','), None),
            // Dvorak
            ("ctrl+[", "[", Some('-'), None),
            ("ctrl+w", "w", Some(','), None),
        ] {
            let event = KeyEvent { text: Some(typed.into()), base, ..press(chord) };
            assert_eq!(keys.lookup(&event), action.map(Binding::Action).as_ref(), "{chord}");
        }
    }

    #[test]
    fn a_sequence_is_found_key_by_key() {
        let text = "'ctrl+a>c' = 'new_tab'\n'ctrl+a > %' = 'split_right'\n'ctrl+a>>' = 'next_tab'\n\
            'ctrl+>' = 'copy'\n'ctrl++>g>+' = 'paste'";
        let keys: Keys = parse(text).unwrap();
        let action_of = |events: &[KeyEvent]| {
            let mut begun = None;
            for event in events {
                match keys.lookup_after(begun.as_ref(), event) {
                    Lookup::Bound(Binding::Action(action)) => return Some(*action),
                    Lookup::Begun(so_far) => begun = Some(so_far),
                    _ => break,
                }
            }
            None
        };
        let percent = KeyEvent { text: Some("%".into()), ..press("shift+5") };
        assert_eq!(action_of(&[press("ctrl+a"), percent]), Some(Action::SplitRight));
        assert_eq!(action_of(&["ctrl+a", "c"].map(press)), Some(Action::NewTab));
        assert_eq!(action_of(&["ctrl+a", ">"].map(press)), Some(Action::NextTab));
        assert_eq!(action_of(&[press("ctrl+>")]), Some(Action::Copy));
        assert_eq!(action_of(&["ctrl++", "g", "+"].map(press)), Some(Action::Paste));
        assert_eq!(action_of(&["ctrl+a", "C"].map(press)), None);
        let error = parse::<Keys>("f1 = 'copy'\n'f1>x' = 'paste'").unwrap_err();
        assert!(error.contains("F1 X could never be typed"), "{error}");
    }

    #[test]
    fn mistakes_name_their_line() {
        let error = parse::<Keys>("f1 = 'copy'\nf2 = 'split'").unwrap_err();
        assert!(error.contains("line 2") && error.contains("split_right"), "{error}");
        let error = parse::<Keys>("f1 = 'copy'\n'crtl+x' = 'copy'").unwrap_err();
        assert!(error.contains("line 2") && error.contains("not a modifier"), "{error}");
    }
}
