//! The rest of the desktop: clipboards, notifications, other programs and the preferred theme.

#[cfg(all(unix, not(target_os = "macos")))]
pub mod activation;
pub mod clipboard;
pub mod editor;
pub mod launch;
#[cfg(target_os = "macos")]
mod macos;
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
#[cfg(all(unix, not(target_os = "macos")))]
mod x11_selection;
#[cfg(all(unix, not(target_os = "macos")))]
mod xdnd;

use std::path::PathBuf;

#[cfg(target_os = "macos")]
use macos::pointer_on_screen;
use oriel_render::Point;
#[cfg(windows)]
use windows::pointer_on_screen;
use winit::window::Window;
#[cfg(all(unix, not(target_os = "macos")))]
use x11::pointer_on_screen;

/// Takes a file that has been dropped on the window, and where.
pub type OnDrop = Box<dyn Fn(PathBuf, Point) + Send>;

/// Where the pointer is in the window. winit does not tell while another program drags a file, nor
/// with the drop.
pub fn pointer_in(window: &Window) -> Option<Point> {
    let corner = window.inner_position().ok()?;
    let pointer = pointer_on_screen(window)?;
    Some(Point::new(pointer.x - corner.x, pointer.y - corner.y))
}

/// The media type of dropped files.
#[cfg(all(unix, not(target_os = "macos")))]
const FILES: &str = "text/uri-list";

/// The paths in such a list. Some programs leave `#` and `?` unencoded, so those belong to the path.
#[cfg(all(unix, not(target_os = "macos")))]
fn files_in(list: &str) -> impl Iterator<Item = PathBuf> {
    list.lines().filter_map(oriel_screen::file_url::FileUrl::parse).map(|url| url.path)
}
