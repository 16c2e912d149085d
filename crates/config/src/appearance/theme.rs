//! `[theme]`: a light and a dark set of colours, and which of them is in use.

use std::fmt;
use std::path::Path;

use oriel_screen::{Palette, Rgb};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::theme_file;
use crate::mistake::Mistake;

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
/// `dark` and `light` are each a theme's name or file, or a table with any of `base` (such a
/// name), `foreground`, `background`, `cursor`, `selection`, `accent` and `ansi` (16 colours).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Theme {
    /// `"system"` (default), `"dark"` or `"light"`.
    pub mode: ThemeMode,
    /// Default `"oriel-dark"`.
    #[serde(deserialize_with = "name_or_table")]
    dark: Table,
    /// Default `"oriel-light"`.
    #[serde(deserialize_with = "name_or_table")]
    light: Table,
    /// The least contrast between text and its background, as WCAG measures it, 1 to 21. Default 4.5.
    #[serde(deserialize_with = "super::hundredths::<_, 100, 2100>")]
    pub minimum_contrast: f32,
    /// What `dark` and `light` come to, once their files have been read.
    #[serde(skip)]
    colors: Resolved,
}

#[derive(Clone, Debug, PartialEq)]
struct Resolved {
    dark: Colors,
    light: Colors,
}

impl Default for Theme {
    fn default() -> Self {
        Self {
            mode: ThemeMode::default(),
            dark: Table::default(),
            light: Table::default(),
            minimum_contrast: 4.5,
            colors: Resolved { dark: Colors::oriel_dark(), light: Colors::oriel_light() },
        }
    }
}

impl Theme {
    /// The colours in use, given whether the desktop prefers dark ones.
    pub fn colors(&self, desktop_is_dark: bool) -> Colors {
        match (self.mode, desktop_is_dark) {
            (ThemeMode::Dark, _) | (ThemeMode::System, true) => self.colors.dark.clone(),
            (ThemeMode::Light, _) | (ThemeMode::System, false) => self.colors.light.clone(),
        }
    }

    /// Finds the themes that are named. Their files are sought from `directory`.
    pub(crate) fn resolve(&mut self, directory: &Path) -> Result<(), Mistake> {
        let resolve = |key, table: &mut Table, default| {
            let base = table.base.as_deref().map(|name| Colors::find(name, directory)).transpose();
            let base = base.map_err(|message| Mistake { keys: vec!["theme", key], message })?;
            Ok(std::mem::take(table).over(base.unwrap_or(default)))
        };
        self.colors.dark = resolve("dark", &mut self.dark, Colors::oriel_dark())?;
        self.colors.light = resolve("light", &mut self.light, Colors::oriel_light())?;
        Ok(())
    }
}

/// One theme's colours.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Colors {
    /// The colours that programs use.
    pub palette: Palette,
    /// Behind selected text.
    pub selection: Rgb,
    /// Selected text. Without it, text keeps its own colour.
    pub selected_text: Option<Rgb>,
    /// What is active in the tab bar and the menus.
    pub accent: Rgb,
}

impl Colors {
    pub(super) fn oriel_dark() -> Self {
        Self::named("oriel-dark").expect("it is built in")
    }

    pub(super) fn oriel_light() -> Self {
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

    /// The theme in the file of that name, or else the built-in one. A file is sought in `directory`
    /// and in its `themes`.
    pub fn find(name: &str, directory: &Path) -> Result<Self, String> {
        if let Some(path) = theme_file::find(name, directory) {
            return theme_file::read(&path);
        }
        let themes = directory.join("themes");
        Self::named(name).map_err(|known| {
            format!("{known}, a file's path, or the name of a file in {}", themes.display())
        })
    }
}

/// Colours as they are written, in the settings and in our own theme files.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    pub base: Option<String>,
    foreground: Option<Hex>,
    background: Option<Hex>,
    cursor: Option<Hex>,
    selection: Option<Hex>,
    accent: Option<Hex>,
    ansi: Option<Ansi>,
}

impl Table {
    pub fn background(&self) -> Option<Rgb> {
        self.background.map(|Hex(color)| color)
    }

    /// These colours, with the missing ones taken from `base`.
    pub fn over(self, base: Colors) -> Colors {
        let or = |given: Option<Hex>, otherwise| given.map_or(otherwise, |Hex(color)| color);
        let base_cursor = base.palette.cursor.filter(|_| self.foreground.is_none());
        Colors {
            palette: Palette {
                foreground: or(self.foreground, base.palette.foreground),
                background: or(self.background, base.palette.background),
                ansi: self.ansi.map_or(base.palette.ansi, |Ansi(colors)| colors),
                extended: base.palette.extended,
                cursor: self.cursor.map(|Hex(color)| color).or(base_cursor),
            },
            selection: or(self.selection, base.selection),
            selected_text: base.selected_text.filter(|_| self.selection.is_none()),
            accent: or(self.accent, base.accent),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct Hex(Rgb);

impl TryFrom<String> for Hex {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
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

/// A name alone is a table with nothing but that `base`.
fn name_or_table<'de, D: Deserializer<'de>>(from: D) -> Result<Table, D::Error> {
    struct NameOrTable;

    impl<'de> Visitor<'de> for NameOrTable {
        type Value = Table;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a theme's name or a table of colours")
        }

        fn visit_str<E: Error>(self, name: &str) -> Result<Table, E> {
            Ok(Table { base: Some(name.into()), ..Table::default() })
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Table, A::Error> {
            Table::deserialize(MapAccessDeserializer::new(map))
        }
    }

    from.deserialize_any(NameOrTable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    fn parse(text: &str) -> Result<Theme, String> {
        let settings = Settings::parse(Path::new("config.toml"), text);
        settings.map(|settings| settings.theme).map_err(|error| error.to_string())
    }

    #[test]
    fn the_dark_theme_is_the_palette_that_replays_use() {
        assert_eq!(Theme::default().colors(true).palette, Palette::default());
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
        let text = "theme.light = { accent = '#010203' }\n[theme.dark]\nbase = 'Nord'\nbackground = '#000000'";
        let theme: Theme = parse(text).unwrap();
        assert_eq!(theme.colors(false), Colors { accent: Rgb(1, 2, 3), ..Colors::oriel_light() });
        assert_eq!(theme.colors(true).palette.background, Rgb(0, 0, 0));
        assert_eq!(theme.colors(true).palette.ansi, Colors::named("nord").unwrap().palette.ansi);
    }

    #[test]
    fn mistakes_name_their_line() {
        let error = parse("[theme]\ndark = 'dusk'").unwrap_err();
        assert!(error.contains("line 2") && error.contains("oriel-dark"), "{error}");
        let error = parse("[theme.dark]\n\ncursor = 'red'").unwrap_err();
        assert!(error.contains("line 3") && error.contains("#rrggbb"), "{error}");
    }
}
