//! What happens when things go wrong: kills, stops, floods, a full disk, and limits of the system.
//!
//! These tests measure the host through `/proc`, so they run on Linux.
#![cfg(target_os = "linux")]

mod calls;
mod clients;
mod exhaustion;
mod floods;
mod host_kill;
mod probe;
mod restarts;
mod resume;
mod shutdown;
mod slow;
mod soak;
mod surroundings;
mod unwritable;
mod upgrades;
