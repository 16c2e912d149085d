//! The real window, on an X server or Wayland compositor of each test's own.
#![cfg(target_os = "linux")]

mod accessibility_bus;
mod agents;
mod desktop;
mod drag_source;
mod flags;
mod going_to;
mod habits;
mod images;
mod keyboard;
mod layout;
mod lifetime;
mod machines;
mod mouse;
mod moving;
mod picture;
mod questions;
mod screen_reader;
mod services;
mod session_bus;
mod settings;
mod sidebar;
mod sway;
mod told;
mod under_sway;
mod wayland;
