//! Which release a program is, so that the newer of two can be told.

use std::fmt;

use serde::{Deserialize, Serialize};

/// It stands once in the executable, where `grep -a oriel-release` finds it without running anything.
static LABEL: &str = concat!("oriel-release ", env!("CARGO_PKG_VERSION"));

/// A version number such as `0.2.1`. Releases of every protocol exchange it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release(String);

impl Release {
    /// This program's.
    pub fn current() -> Self {
        let label = std::hint::black_box(LABEL);
        Self(label.rsplit(' ').next().unwrap_or_default().to_owned())
    }

    /// Whether it came out after `other`. A number that cannot be read is neither newer nor older.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        let versions = [self, other].map(|release| semver::Version::parse(&release.0));
        matches!(versions, [Ok(own), Ok(other)] if own.cmp_precedence(&other).is_gt())
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
