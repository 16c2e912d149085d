//! Where text is kept: the lines of a screen, and the history behind it.
//!
//! A [`Line`] is one row of a screen. It starts out `packed`, as UTF-8 with runs of pens, and
//! becomes `cells` when something changes it other than at its end. A row that scrolls off is
//! appended, packed, to a `page` of the [`History`], which joins wrapped rows into logical lines.
//! [`lay_out`] cuts such a line into rows again.

mod cells;
mod history;
mod layout;
mod line;
mod packed;
mod page;

pub use history::{Archive, History};
pub use layout::lay_out;
pub use line::Line;
pub use packed::{Kind, PackedLine};
