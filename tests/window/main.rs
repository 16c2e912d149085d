//! The real window, on an X server or Wayland compositor of each test's own.
#![cfg(target_os = "linux")]

mod agents;
mod desktop;
mod going_to;
mod habits;
mod keyboard;
mod layout;
mod lifetime;
mod machines;
mod mouse;
mod picture;
mod services;
mod session_bus;
mod settings;
mod wayland;
