//! `oriel attach`, `oriel record` and `oriel replay --step`, run in a terminal of the test's own.
#![cfg(unix)]

mod attach;
mod outer;
mod record;
mod script;
mod step;
mod verdicts;
