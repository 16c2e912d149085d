//! The rest of the desktop: clipboards, notifications, other programs and the preferred theme.

pub mod clipboard;
pub mod launch;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod portal;
#[cfg(all(unix, not(target_os = "macos")))]
mod wayland;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod x11;
