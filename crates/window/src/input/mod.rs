//! Making sense of raw input: keys, clicks, the wheel, pastes and dropped files.

pub mod keyboard;
pub mod paste;
pub mod pointer;
