//! Pinning what one release writes and another reads.
//!
//! [`Shapes`] describes types by walking them, so a new variant or field cannot be left out. A [`Pin`]
//! compares such a description with a golden, which can be written again only until its version has
//! been released.

mod shapes;

use std::fs;
use std::path::Path;

pub use shapes::{Sample, Shapes, short_name};

/// A golden that belongs to a version of some format.
pub struct Pin<'a> {
    /// The file.
    pub golden: &'a Path,
    /// The version that this code writes.
    pub version: u32,
    /// The newest version that a release writes.
    pub released: u32,
    /// What to do for a change to a version that is released.
    pub how_to_raise: &'a str,
}

impl Pin<'_> {
    /// Fails unless the golden is `actual`. With `ORIEL_BLESS` set, it makes that so if it may.
    pub fn check(&self, actual: &str) {
        let Self { golden, version, released, how_to_raise } = *self;
        let expected = fs::read_to_string(golden).unwrap_or_default();
        if actual == expected {
            return;
        }
        let is_released = version <= released;
        if !is_released && std::env::var_os("ORIEL_BLESS").is_some() {
            return fs::write(golden, actual).unwrap();
        }
        let advice = if is_released {
            format!("Version {version} is released, so {how_to_raise}")
        } else {
            format!("Version {version} is not released yet, so run this test with ORIEL_BLESS=1")
        };
        let difference = similar::TextDiff::from_lines(expected.as_str(), actual);
        panic!("{} is out of date. {advice}.\n{}", golden.display(), difference.unified_diff());
    }
}
