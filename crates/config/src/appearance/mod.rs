//! The settings that only the window reads: how it looks and what its keys do.
//!
//! Every value is checked while it is read, so that a mistake is reported with its line.

mod action;
mod keys;
mod sections;
mod theme;

pub use action::{Action, Platform};
pub use keys::{Binding, Chord, Keys};
pub use sections::{Cursor, Font, Mouse, Notifications, OnClose, OptionAsAlt, Painter, Window};
pub use theme::{Colors, Theme, ThemeMode};

#[cfg(test)]
fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    toml_edit::de::from_str(text).map_err(|error| error.to_string())
}
