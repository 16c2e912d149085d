//! The state of the window's own controls. `draw` shows them.

pub mod field;
pub mod menu;
