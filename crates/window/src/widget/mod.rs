//! The state of the window's own controls. `chrome` shows them.

pub mod field;
pub mod menu;
