//! Plain terminal data, shared by everything that reads a screen.
//!
//! A [`Snapshot`] is one whole screen: [`Row`]s of text in [`Style`]s, a cursor and the modes. The
//! emulator makes snapshots; agents, the window, captures and replays only read them. A `Row` also
//! holds a logical line of any length, which [`Row::wrap`] cuts to a width. A [`Position`] names a
//! cell of a logical line, so it stays true through scrolling and resizing. [`Input`] goes the
//! other way: what a person or an agent does, before it is encoded for the program.
//!
//! A snapshot's [`Placement`]s say which part of which [`Image`] to draw in which cells.
//!
//! [`unicode`] cuts text into cells and measures it, for the emulator and for all else that must agree
//! with it. Cells are in logical order; a row's [`VisualOrder`] says where each one is drawn.
//!
//! [`text`] makes what a program wrote safe to show, and [`file_url`] reads the places it names.

mod bidi;
mod color;
pub mod copy;
pub mod file_url;
mod geometry;
mod image;
mod input;
mod keys;
mod modes;
mod placeholder_marks;
mod placement;
mod row;
mod row_map;
mod serialize;
mod snapshot;
mod style;
mod tab;
pub mod text;
pub mod unicode;

pub use bidi::VisualOrder;
pub use color::{Color, ColorOverrides, Palette, Rgb};
pub use geometry::{Position, Size};
pub use image::{Bitmap, BitmapId, Image, ImageFrame, PixelSize, Playback, ShownFrame};
pub use input::{ClipboardKind, Input, MouseAction, MouseButton, MouseEvent};
pub use keys::{Key, KeyAction, KeyEvent, Keypad, ModifierKey, Mods};
pub use modes::{Modes, MouseEncoding, MouseTracking};
pub use placeholder_marks::placeholder_number;
pub use placement::{CellRect, IMAGE_PLACEHOLDER, ImageLayer, ImageStrip, PixelRect, Placement};
pub use row::{Cell, Fit, Link, Mark, MarkKind, Row, Span};
pub use row_map::RowMap;
pub use serialize::StyledRun;
pub use snapshot::{Cursor, CursorShape, Progress, Snapshot};
pub use style::{Attrs, Style, Underline};
pub use tab::Tab;
