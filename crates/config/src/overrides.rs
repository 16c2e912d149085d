//! Settings that the command line gives one window, over those of the file.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use toml_edit::{DocumentMut, InlineTable, Item, Key, Value};

use crate::Settings;
use crate::file::{self, Error};

/// The tables that a window reads for itself. The host reads the others, for all windows alike.
const WINDOW_TABLES: [&str; 6] = ["font", "window", "theme", "cursor", "mouse", "keys"];

/// `KEY=VALUE`, where the key is dotted. A value that is not TOML counts as a string.
#[derive(Clone, Debug)]
pub struct Override {
    text: String,
    tables: Vec<Key>,
    key: Key,
    value: Value,
}

impl FromStr for Override {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A quoted key may hold an equals sign of its own.
        let split = |(at, _)| Some((Key::parse(&text[..at]).ok()?, text[at + 1..].trim()));
        let (mut tables, value) = text
            .match_indices('=')
            .find_map(split)
            .ok_or("write it as KEY=VALUE, such as font.size=14 or 'keys.\"ctrl+t\"=new_tab'")?;
        let key = tables.pop().ok_or("the key is empty")?;
        if tables.is_empty() && WINDOW_TABLES.contains(&key.get()) {
            return Err(format!(
                "`{}` is a table; name one of its keys, as in theme.dark=nord or font.size=14",
                key.get()
            ));
        }
        let table = tables.first().map(Key::get).unwrap_or_default();
        if !WINDOW_TABLES.contains(&table) || (table, key.get()) == ("window", "on_close") {
            return Err(format!(
                "one window cannot have this for itself. Use a key under {}, or the settings file",
                WINDOW_TABLES.join(", ")
            ));
        }
        let value = value.parse().unwrap_or_else(|_| value.into());
        Ok(Self { text: text.into(), tables, key, value })
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Override {
    fn apply(&self, document: &mut DocumentMut) {
        let mut item = document.as_item_mut();
        for name in &self.tables {
            item = &mut item[name.get()];
            if let Some(base) = item.as_str() {
                // This is a theme's name, one of whose colours is to change.
                *item = Item::Value(Value::from_iter([("base", base)]));
            } else if !item.is_table_like() {
                *item = Item::Value(InlineTable::new().into());
            }
        }
        item[self.key.get()] = Item::Value(self.value.clone());
    }
}

impl Settings {
    /// Reads a settings file, and then applies `overrides`.
    pub fn load_with(path: &Path, overrides: &[Override]) -> Result<Self, Error> {
        Self::parse_with(path, &file::read(path)?, overrides)
    }

    /// The defaults with `overrides`, whose relative paths start at the settings file.
    pub fn default_with(path: &Path, overrides: &[Override]) -> Result<Self, Error> {
        Self::parse_with(path, "", overrides)
    }

    fn parse_with(path: &Path, text: &str, overrides: &[Override]) -> Result<Self, Error> {
        let mut settings = Self::parse(path, text)?;
        let mut text = text.to_owned();
        // One at a time, so that a mistake is blamed on the right one.
        for setting in overrides {
            let mut document = file::document(path, &text)?;
            setting.apply(&mut document);
            text = document.to_string();
            let blame = |error: Error| Error::new(format!("-o {setting}").as_ref(), error.message);
            settings = Self::parse(path, &text).map_err(blame)?;
        }
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use oriel_screen::Rgb;

    use super::*;
    use crate::appearance::Colors;

    fn with(text: &str, overrides: &[&str]) -> Result<Settings, String> {
        let overrides: Result<Vec<Override>, _> =
            overrides.iter().map(|text| text.parse()).collect();
        Settings::parse_with(Path::new("config.toml"), text, &overrides?)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn an_override_changes_one_key_and_keeps_the_rest() {
        let text = "font = { size = 9, ligatures = false }\n[theme]\ndark = 'nord'";
        let overrides = [
            "font.size=14",
            "font.family = Fira Code",
            "window.size=80x24",
            "theme.dark.background=#010203",
            "keys.'ctrl+='=none",
        ];
        let settings = with(text, &overrides).unwrap();
        assert_eq!((settings.font.size, settings.font.ligatures), (14.0, false));
        assert_eq!(settings.font.family.as_deref(), Some("Fira Code"));
        assert_eq!(settings.window.size.cols, 80);
        let palette = settings.theme.colors(true).palette;
        assert_eq!(palette.background, Rgb(1, 2, 3));
        assert_eq!(palette.ansi, Colors::named("nord").unwrap().palette.ansi);
        assert_ne!(settings.keys, Settings::default().keys);
    }

    #[test]
    fn a_mistake_names_its_override_and_access_cannot_be_overridden() {
        assert!(
            with("", &["font.size=9", "font.size=900"])
                .unwrap_err()
                .starts_with("-o font.size=900: ")
        );
        assert!(with("", &["font.size.x=1"]).is_err());
        assert!(with("", &["font.size"]).unwrap_err().contains("KEY=VALUE"));
        assert!(with("", &["theme=nord"]).unwrap_err().contains("theme.dark=nord"));
        for shared in ["access.observe=all", "shell=zsh", "window.on_close=end"] {
            assert!(with("", &[shared]).unwrap_err().contains("settings file"));
        }
    }
}
