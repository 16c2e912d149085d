//! The settings file that a person starts from: every key, commented out, with its default or an example.

use std::path::Path;

use crate::file::{self, Error};

const TEMPLATE: &str = include_str!("../../../assets/config.toml");

/// One key of the template.
pub(crate) struct Example {
    /// Its table, in which `NAME` stands for any name. It is empty at the top of the file.
    pub table: &'static str,
    pub key: &'static str,
    /// The key and a value.
    pub assignment: &'static str,
}

/// The template's lines of TOML, without their comment signs. Prose starts with two.
fn toml_lines() -> impl Iterator<Item = &'static str> {
    TEMPLATE.lines().filter_map(|line| line.strip_prefix("# "))
}

pub(crate) fn examples() -> impl Iterator<Item = Example> {
    let mut table = "";
    toml_lines().filter_map(move |line| {
        if line.starts_with('[') {
            table = line.trim_matches(['[', ']']);
        }
        let assignment = line.split("  #").next()?.trim_end();
        Some(Example { table, key: assignment.split_once(" = ")?.0, assignment })
    })
}

/// Puts the template in the settings file, unless the person has written anything there.
pub fn write_template(path: &Path) -> Result<(), Error> {
    let old = file::read(path)?;
    // `oriel access` may have created the file.
    let only_access =
        |document: toml_edit::DocumentMut| document.iter().all(|(key, _)| key == "access");
    if old.contains('#') || !file::document(path, &old).is_ok_and(only_access) {
        return Ok(());
    }
    // Last, so that a key which is uncommented without its table does not fall into `[access]`.
    let new = format!("{TEMPLATE}\n{old}");
    file::write_atomically(path, new.as_bytes()).map_err(|error| Error::new(path, error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Access, Settings};

    #[test]
    fn the_template_sets_nothing_and_is_valid_once_uncommented() {
        let path = Path::new("config.toml");
        assert_eq!(Settings::parse(path, TEMPLATE), Ok(Settings::default()));
        Settings::parse(path, &toml_lines().collect::<Vec<_>>().join("\n")).unwrap();
    }

    #[test]
    fn the_template_joins_stored_access_and_leaves_a_persons_file_alone() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("new/config.toml");
        Access::ALL.store(&path).unwrap();
        for _ in 0..2 {
            write_template(&path).unwrap();
        }
        assert_eq!(file::read(&path).unwrap().matches(TEMPLATE).count(), 1);
        assert_eq!(Access::load(&path), Ok(Some(Access::ALL)));
        for own in ["shell = 'zsh'", "# mine", "broken ="] {
            std::fs::write(&path, own).unwrap();
            write_template(&path).unwrap();
            assert_eq!(file::read(&path).unwrap(), own);
        }
    }
}
