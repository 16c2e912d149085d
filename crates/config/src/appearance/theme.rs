//! `[theme]`: a light and a dark set of colours, and which of them is in use.

use std::fmt;

use oriel_screen::{Palette, Rgb};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../assets/themes/", $name, ".toml")))),*]
    };
}

const BUILT_IN: [(&str, &str); 7] = built_in![
    "oriel-dark",
    "oriel-light",
    "gruvbox-dark",
    "high-contrast",
    "nord",
    "solarized-dark",
    "solarized-light"
];

/// Which set of colours is in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThemeMode {
    /// The one that the desktop prefers; dark if it does not say.
    #[default]
    System,
    /// Always the dark set.
    Dark,
    /// Always the light set.
    Light,
}

/// `[theme]`
///
/// `dark` and `light` are each the name of a built-in theme, or a table with any of `base` (such a
/// name), `foreground`, `background`, `cursor`, `selection`, `accent` and `ansi` (16 colours).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    /// `"system"` (default), `"dark"` or `"light"`.
    pub mode: ThemeMode,
    /// Default `"oriel-dark"`.
    #[serde(deserialize_with = "dark_colors")]
    pub dark: Colors,
    /// Default `"oriel-light"`.
    #[serde(deserialize_with = "light_colors")]
    pub light: Colors,
}

impl Default for Theme {
    fn default() -> Self {
        Self {
            mode: ThemeMode::default(),
            dark: Colors::oriel_dark(),
            light: Colors::oriel_light(),
        }
    }
}

impl Theme {
    /// The colours in use, given whether the desktop prefers dark ones.
    pub fn colors(&self, desktop_is_dark: bool) -> Colors {
        match (self.mode, desktop_is_dark) {
            (ThemeMode::Dark, _) | (ThemeMode::System, true) => self.dark,
            (ThemeMode::Light, _) | (ThemeMode::System, false) => self.light,
        }
    }
}

/// One theme's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colors {
    /// The colours that programs use.
    pub palette: Palette,
    /// The text cursor.
    pub cursor: Rgb,
    /// Behind selected text.
    pub selection: Rgb,
    /// What is active in the tab bar and the menus.
    pub accent: Rgb,
}

impl Colors {
    fn oriel_dark() -> Self {
        Self::named("oriel-dark").expect("it is built in")
    }

    fn oriel_light() -> Self {
        Self::named("oriel-light").expect("it is built in")
    }

    /// The built-in theme of that name, or a message that lists them.
    pub fn named(name: &str) -> Result<Self, String> {
        let plain = name.trim().to_lowercase().replace([' ', '_'], "-");
        let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == plain) else {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(format!("{name:?} is not a theme; use one of {names}"));
        };
        let table: Table = toml_edit::de::from_str(text).map_err(|error| error.to_string())?;
        Ok(table.over(Self::default()))
    }
}

/// Colours as they are written, in the settings and in `assets/themes`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    base: Option<Named>,
    foreground: Option<Hex>,
    background: Option<Hex>,
    cursor: Option<Hex>,
    selection: Option<Hex>,
    accent: Option<Hex>,
    ansi: Option<Ansi>,
}

impl Table {
    /// These colours, with the missing ones taken from `base`, or else from `default`.
    fn over(self, default: Colors) -> Colors {
        let base = self.base.map_or(default, |Named(colors)| colors);
        let or = |given: Option<Hex>, otherwise| given.map_or(otherwise, |Hex(color)| color);
        Colors {
            palette: Palette {
                foreground: or(self.foreground, base.palette.foreground),
                background: or(self.background, base.palette.background),
                ansi: self.ansi.map_or(base.palette.ansi, |Ansi(colors)| colors),
            },
            cursor: or(self.cursor.or(self.foreground), base.cursor),
            selection: or(self.selection, base.selection),
            accent: or(self.accent, base.accent),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Named(Colors);

impl TryFrom<String> for Named {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Colors::named(&name).map(Self)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Hex(Rgb);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Hex>")]
struct Ansi([Rgb; 16]);

impl TryFrom<Vec<Hex>> for Ansi {
    type Error = String;

    fn try_from(list: Vec<Hex>) -> Result<Self, String> {
        let colors = <[Hex; 16]>::try_from(list)
            .map_err(|list| format!("ansi needs 16 colours, not {}", list.len()))?;
        Ok(Self(colors.map(|Hex(color)| color)))
    }
}

fn dark_colors<'de, D: Deserializer<'de>>(from: D) -> Result<Colors, D::Error> {
    colors(from, Colors::oriel_dark())
}

fn light_colors<'de, D: Deserializer<'de>>(from: D) -> Result<Colors, D::Error> {
    colors(from, Colors::oriel_light())
}

/// A theme's name, or a table whose gaps are filled from `default`.
fn colors<'de, D: Deserializer<'de>>(from: D, default: Colors) -> Result<Colors, D::Error> {
    struct NameOrTable(Colors);

    impl<'de> Visitor<'de> for NameOrTable {
        type Value = Colors;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a theme's name or a table of colours")
        }

        fn visit_str<E: Error>(self, name: &str) -> Result<Colors, E> {
            Colors::named(name).map_err(E::custom)
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Colors, A::Error> {
            Ok(Table::deserialize(MapAccessDeserializer::new(map))?.over(self.0))
        }
    }

    from.deserialize_any(NameOrTable(default))
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use super::*;

    #[test]
    fn the_dark_theme_is_the_palette_that_replays_use() {
        assert_eq!(Theme::default().dark.palette, Palette::default());
    }

    #[test]
    fn built_in_themes_are_as_dark_as_they_are_named() {
        for (name, _) in BUILT_IN {
            let palette = Colors::named(name).unwrap().palette;
            assert_eq!(palette.background.is_dark(), !name.ends_with("light"), "{name}");
            assert_ne!(palette.background.is_dark(), palette.foreground.is_dark(), "{name}");
        }
    }

    #[test]
    fn a_table_changes_only_what_it_names() {
        let text = "light = { accent = '#010203' }\n[dark]\nbase = 'Nord'\nbackground = '#000000'";
        let theme: Theme = parse(text).unwrap();
        assert_eq!(theme.colors(false), Colors { accent: Rgb(1, 2, 3), ..Colors::oriel_light() });
        assert_eq!(theme.colors(true).palette.background, Rgb(0, 0, 0));
        assert_eq!(theme.colors(true).palette.ansi, Colors::named("nord").unwrap().palette.ansi);
    }

    #[test]
    fn mistakes_name_their_line() {
        let error = parse::<Theme>("\ndark = 'dusk'").unwrap_err();
        assert!(error.contains("line 2") && error.contains("oriel-dark"), "{error}");
        let error = parse::<Theme>("[dark]\n\ncursor = 'red'").unwrap_err();
        assert!(error.contains("line 3") && error.contains("#rrggbb"), "{error}");
    }
}
