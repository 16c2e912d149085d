//! What the end-to-end tests share.

mod skip;

pub use skip::{find_program, require, skip};
