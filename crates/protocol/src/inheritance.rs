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
    /// What a child has only by descent, such as namespaces and groups, in the system's own words.
    pub(crate) confinement: Vec<String>,
    /// Its namespace of process ids, where the system has them.
    pub(crate) pid_namespace: Option<String>,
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
        self.is_confined_like(wanted)
            && self.nice <= wanted.nice
            && (wanted.no_new_privileges || !self.no_new_privileges)
            && self.limits.iter().zip(&wanted.limits).all(|(own, wanted)| own.hard >= wanted.hard)
    }

    /// Whether both have the same namespaces, groups and number of seccomp filters.
    pub fn is_confined_like(&self, other: &Self) -> bool {
        self.confinement == other.confinement && self.pid_namespace == other.pid_namespace
    }

    /// Whether its process ids mean the same as this process's. A host can use no keeper whose do not.
    pub fn shares_process_ids(&self) -> bool {
        Self::current().is_none_or(|own| own.pid_namespace == self.pid_namespace)
    }

    /// Makes these this process's settings, as far as it may. It only makes system calls.
    #[cfg(unix)]
    pub fn assume(&self) {
        platform::assume(self);
    }
}
