//! What happens when things go wrong: kills, stops, floods, a full disk, and limits of the system.
//!
//! These tests measure the host through `/proc`, so they run on Linux.
#![cfg(target_os = "linux")]

mod calls;
mod clients;
mod closed_windows;
mod crashes;
mod exhaustion;
mod floods;
mod host_kill;
mod keepers;
mod probe;
mod reboots;
mod restarts;
mod resume;
mod shutdown;
mod slow;
mod soak;
mod surroundings;
mod unwritable;
mod upgrades;
