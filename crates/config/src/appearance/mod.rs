//! The settings that only the window reads: how it looks and what its keys do.
//!
//! Every value is checked while it is read, so that a mistake is reported with its line.

mod action;
mod chord;
mod keys;
mod sections;
mod theme;
mod theme_file;

pub use action::{Action, Platform};
pub use chord::{Chord, Sequence};
pub use keys::{Binding, Keys, Lookup};
pub(crate) use sections::hundredths;
pub use sections::{
    Cursor, Font, FontFeature, Mouse, Notifications, OnClose, OptionAsAlt, Painter, Window,
};
pub use theme::{Colors, Theme, ThemeMode};

#[cfg(test)]
fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    toml_edit::de::from_str(text).map_err(|error| error.to_string())
}
