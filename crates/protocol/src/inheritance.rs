//! What a process hands on to its children, apart from its directory and its environment.

use serde::{Deserialize, Serialize};

use crate::platform;

/// The settings that a session takes from the client that asked for it.
///
/// Keepers of earlier releases read this, so its fields never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inheritance {
    pub(crate) umask: u32,
    pub(crate) nice: i32,
    pub(crate) no_new_privileges: bool,
    /// In the order of the platform's list of resources.
    pub(crate) limits: Vec<Limit>,
}

/// One of `ulimit`'s limits. The greatest number stands for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Limit {
    pub soft: u64,
    pub hard: u64,
}

impl Inheritance {
    /// This process's, when it was first asked for; `None` on Windows.
    pub fn current() -> Option<Self> {
        static CURRENT: std::sync::OnceLock<Option<Inheritance>> = std::sync::OnceLock::new();
        CURRENT.get_or_init(platform::inheritance).clone()
    }

    /// Whether a process with these settings can give a child the `wanted` ones. Without privileges
    /// it can only tighten them.
    pub fn can_give(&self, wanted: &Self) -> bool {
        self.nice <= wanted.nice
            && (wanted.no_new_privileges || !self.no_new_privileges)
            && self.limits.iter().zip(&wanted.limits).all(|(own, wanted)| own.hard >= wanted.hard)
    }

    /// Makes these this process's settings, as far as it may. It only makes system calls.
    #[cfg(unix)]
    pub fn assume(&self) {
        platform::assume(self);
    }
}
