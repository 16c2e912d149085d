//! What the end-to-end tests share.
//!
//! An [`Instance`] is one Oriel with a home of its own, driven through the built binary. An
//! [`McpClient`] speaks to its `oriel mcp`, and a `Viewer` plays the person. [`wait_until`] stands in
//! for every sleep, and [`require`] skips a test whose program is missing.

#[cfg(unix)]
mod images;
mod instance;
#[cfg(unix)]
mod machines;
mod mcp;
mod process;
#[cfg(unix)]
mod processes;
mod skip;
#[cfg(unix)]
mod sshd;
#[cfg(unix)]
mod viewer;
mod wait;

pub use instance::{ALL_ACCESS, Instance, binary};
#[cfg(unix)]
pub use machines::TwoMachines;
pub use mcp::{McpClient, ToolResult};
pub use process::{Output, Running, is_alive, run, run_with_input, signal, suspend};
pub use serde_json::{Value, json};
pub use skip::{find_program, require, skip};
#[cfg(unix)]
pub use sshd::Sshd;
#[cfg(unix)]
pub use viewer::Viewer;
pub use wait::{PATIENCE, wait_for, wait_until};
