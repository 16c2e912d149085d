//! Agent access as the host tells it to viewers, and as they ask to change it.

use serde::{Deserialize, Serialize};

/// Which sessions a kind of access reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// None.
    #[default]
    Off,
    /// Those that agents spawned, and the panes that the person shared.
    Shared,
    /// Every session.
    All,
}

/// The access in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// Listing, reading, waiting and capturing.
    pub observe: Level,
    /// Typing, spawning, resizing and closing.
    pub act: Level,
    /// Exports, and reads of the past.
    pub export: bool,
}

/// A change to some of the [`Access`] settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are the fields of `Access`")]
pub struct AccessChange {
    pub observe: Option<Level>,
    pub act: Option<Level>,
    pub export: Option<bool>,
}

impl AccessChange {
    /// Cuts all access.
    pub const OFF: Self =
        Self { observe: Some(Level::Off), act: Some(Level::Off), export: Some(false) };

    /// `access` with this change made.
    pub fn applied_to(self, access: Access) -> Access {
        Access {
            observe: self.observe.unwrap_or(access.observe),
            act: self.act.unwrap_or(access.act),
            export: self.export.unwrap_or(access.export),
        }
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::fmt::Display for Access {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let export = if self.export { "on" } else { "off" };
        write!(f, "observe={} act={} export={export}", self.observe, self.act)
    }
}
