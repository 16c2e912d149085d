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

use std::path::PathBuf;

use oriel_render::Point;
#[cfg(all(unix, not(target_os = "macos")))]
pub use x11::pointer_in;

/// Takes a file that has been dropped on the window, and where.
pub type OnDrop = Box<dyn Fn(PathBuf, Point) + Send>;

/// On these systems winit does not tell where a file was dropped.
#[cfg(any(windows, target_os = "macos"))]
pub fn pointer_in(_: &winit::window::Window) -> Option<Point> {
    None
}
