//! Which boot of the machine the keepers' sockets are from.
//!
//! A socket that is left from an earlier boot shows only that the machine went down.

use std::fs;
use std::path::PathBuf;

use crate::{Home, platform};

fn path(home: &Home) -> PathBuf {
    home.state().join("boot-id")
}

/// Notes that the keepers' sockets are from this boot.
pub fn note(home: &Home) {
    // A failure costs at most a needless warning after a loss of power.
    let _ = fs::write(path(home), platform::boot_id().unwrap_or_default());
}

/// Whether the machine is known to have been started again since the last [`note`].
pub fn is_new(home: &Home) -> bool {
    let noted = fs::read(path(home)).unwrap_or_default();
    !noted.is_empty() && platform::boot_id().is_some_and(|id| id != noted)
}
