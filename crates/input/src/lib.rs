//! What Oriel's own prompts and viewers need in order to be typed at.
//!
//! A [`Decoder`] cuts the bytes that a terminal sends into [`Token`]s, each with its [`Meaning`]; it
//! is the inverse of the encoder in `oriel-vt`. [`Edit::for_key`] says what a key does to a line of
//! text, and a [`LineEditor`] does it. [`CopyKeys`] reads the keys of copy mode.

mod copy_keys;
mod decoder;
mod line_editor;
mod meaning;

pub use copy_keys::CopyKeys;
pub use decoder::{Decoder, Token};
pub use line_editor::{Edit, LineEditor, Motion};
pub use meaning::Meaning;
