//! The rest of the desktop: clipboards, notifications, other programs and the preferred theme.

#[cfg(all(unix, not(target_os = "macos")))]
pub mod activation;
pub mod clipboard;
pub mod editor;
pub mod launch;
pub mod notifications;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod portal;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod services;
#[cfg(all(unix, not(target_os = "macos")))]
mod wayland;
#[cfg(windows)]
pub mod windows;
#[cfg(all(unix, not(target_os = "macos")))]
pub mod x11;
