//! Agent access as the host tells it to viewers, and as they ask to change it.

pub use oriel_config::{Access, Level};
use serde::{Deserialize, Serialize};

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
