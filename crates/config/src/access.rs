//! `[access]`: what agents may do. Whatever cannot be read means off.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml_edit::{Item, Value};

use crate::file::{self, Error};

/// Which sessions a kind of access reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// None.
    #[default]
    Off,
    /// Those that agents spawned, and the panes that the person has shared.
    Shared,
    /// Every session.
    All,
}

impl Level {
    /// The name used in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Shared => "shared",
            Self::All => "all",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = [Self::Off, Self::Shared, Self::All]
            .into_iter()
            .find(|l| l.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("{text:?} is not a level; use off, shared or all"))
    }
}

/// What agents may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// Listing, reading, waiting and capturing.
    pub observe: Level,
    /// Typing, spawning, resizing and closing. It reaches only what `observe` reaches.
    pub act: Level,
    /// Exporting replays and reading the past.
    pub export: bool,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.entries().map(|(key, value)| format!("{key}={value}")).join(" "))
    }
}

/// `[access]` as a person writes it: with keys left out, and with words in any case.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of observe, act and export")]
struct Section {
    #[serde(deserialize_with = "level")]
    observe: Level,
    #[serde(deserialize_with = "level")]
    act: Level,
    #[serde(deserialize_with = "switch")]
    export: bool,
}

/// Reads the `[access]` section of a settings file.
pub(crate) fn section<'de, D: Deserializer<'de>>(from: D) -> Result<Access, D::Error> {
    let Section { observe, act, export } = Section::deserialize(from)?;
    Ok(Access { observe, act, export })
}

/// The file, with everything but `[access]` ignored.
#[derive(Deserialize)]
struct OnlyAccess {
    #[serde(default, deserialize_with = "some_section")]
    access: Option<Access>,
}

fn some_section<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Access>, D::Error> {
    section(from).map(Some)
}

impl Access {
    /// Everything.
    pub const ALL: Self = Self { observe: Level::All, act: Level::All, export: true };

    /// The `[access]` of a settings file, if it has one. Without one, or with an error, access is off.
    pub fn load(path: &Path) -> Result<Option<Self>, Error> {
        file::parse(path, &file::read(path)?).map(|OnlyAccess { access }| access)
    }

    /// What both this and `other` allow.
    pub fn within(self, other: Self) -> Self {
        Self {
            observe: self.observe.min(other.observe),
            act: self.act.min(other.act),
            export: self.export && other.export,
        }
    }

    /// Writes this into a settings file, atomically, keeping the rest of the file and its comments.
    pub fn store(self, path: &Path) -> Result<(), Error> {
        let old = file::read(path)?;
        let mut document = file::document(path, &old)?;
        let comments_only = document.is_empty();
        let section = document.entry("access").or_insert_with(toml_edit::table);
        let Some(section) = section.as_table_like_mut() else {
            return Err(Error::new(path, "`access` must be a table; remove it and try again"));
        };
        for (key, text) in self.entries() {
            match section.get_mut(key).and_then(Item::as_value_mut) {
                Some(value) => {
                    let decor = value.decor().clone();
                    *value = Value::from(text);
                    *value.decor_mut() = decor;
                }
                None => _ = section.insert(key, toml_edit::value(text)),
            }
        }
        let mut new = String::new();
        if comments_only && !old.trim().is_empty() {
            // The comments would otherwise follow the new section, and a setting among them would
            // fall into `[access]` once it was uncommented.
            document.set_trailing("");
            new = format!("{}\n\n", old.trim_end());
        }
        new += &document.to_string();
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        // An unknown key in the section would leave access off, whatever we wrote.
        file::parse::<OnlyAccess>(path, &new)?;
        file::write_atomically(path, new.as_bytes())
            .map_err(|error| Error::new(path, format!("cannot write: {error}")))
    }

    /// Reads a value of `export`: `on` or `off`.
    pub fn parse_export(text: &str) -> Result<bool, String> {
        match text.trim().to_lowercase().as_str() {
            "on" | "true" => Ok(true),
            "off" | "false" => Ok(false),
            _ => Err(format!("export is on or off, not {text:?}")),
        }
    }

    fn entries(self) -> [(&'static str, &'static str); 3] {
        [
            ("observe", self.observe.name()),
            ("act", self.act.name()),
            ("export", if self.export { "on" } else { "off" }),
        ]
    }
}

fn level<'de, D: Deserializer<'de>>(from: D) -> Result<Level, D::Error> {
    String::deserialize(from)?.parse().map_err(de::Error::custom)
}

fn switch<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
    struct Switch;

    impl Visitor<'_> for Switch {
        type Value = bool;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("\"on\" or \"off\"")
        }

        fn visit_bool<E: de::Error>(self, on: bool) -> Result<bool, E> {
            Ok(on)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<bool, E> {
            Access::parse_export(text).map_err(E::custom)
        }
    }

    from.deserialize_any(Switch)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const SOME: Access = Access { observe: Level::All, act: Level::Shared, export: true };

    fn with_file(text: &str) -> (tempfile::TempDir, std::path::PathBuf) {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("config.toml");
        fs::write(&path, text).unwrap();
        (directory, path)
    }

    #[test]
    fn the_ways_that_people_save_a_file_all_read_alike() {
        for text in [
            "[access]\nobserve = 'all'\nact = 'shared'\nexport = true",
            "\u{feff}[access]\r\n\r\nobserve = 'ALL'\r\nact = 'Shared'\r\nexport = 'On'\r\n",
            "no_such_setting = 1\naccess = { observe = 'all', act = 'shared', export = 'on' }",
        ] {
            assert_eq!(Access::load(&with_file(text).1), Ok(Some(SOME)), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_read_grants_nothing() {
        for rest in ["act = 'most'", "export = 1", "acts = 'all'", "[broken"] {
            let (_directory, path) = with_file(&format!("[access]\nobserve = 'all'\n{rest}"));
            assert_eq!(Access::load(&path).unwrap_err().line, Some(3), "{rest}");
        }
        assert_eq!(Access::load(Path::new("/no/such/file")), Ok(None));
    }

    #[test]
    fn storing_keeps_the_rest_of_the_file() {
        let (_directory, path) = with_file(
            "# Mine\r\n[access]\r\nact   = 'oops' # careful\r\n\r\n[font]\r\nsize = 9\r\n",
        );
        SOME.store(&path).unwrap();
        let expected = "# Mine\n[access]\nact   = \"shared\" # careful\nobserve = \"all\"\nexport = \"on\"\n\n[font]\nsize = 9\n";
        assert_eq!(fs::read_to_string(&path).unwrap(), expected.replace('\n', "\r\n"));
    }

    #[test]
    fn storing_works_with_every_shape_of_the_section() {
        for text in [
            "",
            "# shell = []",
            "\u{feff}# a\n",
            "\u{feff}a = 1",
            "access.act = 'off'",
            "access = { act = 'all' }",
        ] {
            let (_directory, path) = with_file(text);
            SOME.store(&path).unwrap();
            assert_eq!(Access::load(&path), Ok(Some(SOME)), "{text}");
        }
    }

    #[test]
    fn a_file_that_storing_cannot_mend_is_left_alone() {
        for text in ["[broken", "access = 1", "[access]\nacts = 'all'"] {
            let (_directory, path) = with_file(text);
            assert!(SOME.store(&path).is_err());
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }

    #[cfg(unix)]
    #[test]
    fn storing_follows_a_link_even_to_a_file_that_is_missing() {
        let directory = tempfile::tempdir().unwrap();
        let link = directory.path().join("config.toml");
        std::os::unix::fs::symlink("dotfiles/oriel.toml", &link).unwrap();
        SOME.store(&link).unwrap();
        assert!(link.is_symlink());
        assert_eq!(Access::load(&directory.path().join("dotfiles/oriel.toml")), Ok(Some(SOME)));
    }
}
