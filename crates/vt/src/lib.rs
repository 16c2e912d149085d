//! The terminal emulator. It has no I/O, clock, thread or global: its state is a function of the
//! text that it was fed and of the resizes in between.
//!
//! [`Terminal`] is the main interface. Text goes in through [`Terminal::feed`]. Out come
//! snapshots of the screen, a [`Transcript`] of the history, [`Event`]s, and replies for the
//! program. [`Terminal::encode`] turns input into bytes, and [`Terminal::dump`] turns the state
//! into output that rebuilds it.
//!
//! A [`Printout`] reads the same text without a screen, and gives the lines that it wrote.
//!
//! Inside, `parser` cuts text into runs and sequences, `emulator` acts on them, and `store` holds
//! the lines. A line stays UTF-8 for as long as it is only appended to, which is also its form in
//! the history, so ordinary output is copied twice and never becomes cells.
//! `image` holds the images that lie on those lines.

mod chunk;
mod emulator;
mod encode;
mod event;
mod image;
mod parser;
mod pen;
mod printout;
mod scan;
mod store;
mod terminal;
#[cfg(test)]
mod tests;
mod transcript;

use oriel_screen::unicode;

pub use chunk::Chunk;
pub use encode::clipboard_reply;
pub use event::Event;
pub use image::{
    DataId, FileRequest, FileScanner, ImageData, MAX_GALLERY_BYTES, Medium, SparePixels,
};
pub use printout::{FullScreen, Printout};
pub use store::OlderLines;
pub use terminal::{Dump, OpenUpdate, Options, SavedTerminal, Terminal};
pub use transcript::{Direction, Transcript, matching_text};
