//! `oriel attach`, `oriel record` and `oriel replay --step`, run in a terminal of the test's own.
#![cfg(unix)]

mod attach;
mod copy_mode;
mod images;
mod outer;
mod panes;
mod record;
mod script;
mod step;
mod surroundings;
mod verdicts;
