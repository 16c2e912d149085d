//! Where text is kept: the rows of a screen, and the history behind it.
//!
//! A screen is a [`Grid`]. Each of its rows starts out `packed`, as UTF-8 with runs of pens in its
//! [`Line`], and moves into the grid's `cells` when something changes it other than at its end. A
//! row that scrolls off is appended, packed, to a `page` of the [`History`], which joins wrapped
//! rows into logical lines. [`lay_out`] cuts such a line into rows again.

mod cells;
mod frozen;
mod grid;
mod history;
mod kind;
mod layout;
mod line;
mod packed;
mod page;
mod tabs;

pub use frozen::FrozenRows;
pub use grid::{Grid, LineMut, LineRef};
pub use history::{Archive, History, MAX_LINE_COLS, OlderLines};
pub use kind::Kind;
pub use layout::lay_out;
pub use line::Line;
pub use packed::PackedLine;
