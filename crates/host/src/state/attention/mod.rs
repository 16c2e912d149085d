//! Telling the person of what happens while they look elsewhere.
//!
//! The host decides, so news comes once, however many windows there are. A session's `news` is
//! gathered for a moment, and then goes to the `desktop` or to an `attach`, and to the `hook`.

mod desktop;
mod hook;
mod hook_queue;
mod news;
mod telling;

pub(crate) use news::{Attention, Unfinished, exit_notice, is_question};
pub(crate) use telling::{go_on_with, keep_telling};
