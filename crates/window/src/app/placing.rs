//! The window among the others on the screen: its size, and coming to the front.

use oriel_protocol::viewer::WindowSize;
use oriel_render::PixelSize;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::monitor::MonitorHandle;

use super::native::NativeWindow;

/// The bounds of a window's size. Wayland names a monitor only once the window shows.
const LARGEST_WITHOUT_MONITOR: PhysicalSize<u32> = PhysicalSize::new(7680, 4320);
const SHORTEST_SIDE: u32 = 100;

/// A side that the monitor has no room for gets nine tenths of that room, which leaves some for the
/// window's frame and the desktop's panels.
pub(super) fn fit(wanted: PixelSize, monitor: Option<&MonitorHandle>) -> PixelSize {
    let known = monitor.map(MonitorHandle::size).filter(|size| size.width > 0 && size.height > 0);
    let room = known.unwrap_or(LARGEST_WITHOUT_MONITOR);
    let side = |length: u32, room: u32| if length > room { room / 10 * 9 } else { length };
    PixelSize::new(side(wanted.width, room.width), side(wanted.height, room.height))
}

#[cfg(all(unix, not(target_os = "macos")))]
impl NativeWindow {
    pub fn raise(&self, activation: Option<String>) {
        use crate::desktop::{activation::activate, x11};
        if !self.is_on_wayland() {
            self.window.set_minimized(false);
            self.window.focus_window();
            x11::focus_if_unmanaged(&self.window);
        } else if activation.and_then(|token| activate(&self.window, token)).is_none() {
            let kind = winit::window::UserAttentionType::Informational;
            self.window.request_user_attention(Some(kind));
        }
    }
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
impl NativeWindow {
    pub fn raise(&self, _: Option<String>) {
        self.window.set_minimized(false);
        self.window.focus_window();
    }
}

impl NativeWindow {
    /// Takes a size from an earlier day, as far as today's monitor has room for it.
    pub fn restore_size(&mut self, size: WindowSize) {
        let logical =
            LogicalSize::new(size.width.max(SHORTEST_SIDE), size.height.max(SHORTEST_SIDE));
        let wanted: PhysicalSize<u32> = logical.to_physical(self.window.scale_factor());
        let monitor = self.window.current_monitor();
        let fitted = fit(PixelSize::new(wanted.width, wanted.height), monitor.as_ref());
        // A window manager that has maximized the window knows better.
        if self.resize(fitted).is_err() {
            return;
        }
        if size.maximized {
            self.window.set_maximized(true);
        } else if let Some(monitor) = monitor {
            self.move_onto(&monitor, fitted);
        }
    }

    /// The window was placed for its first size, so at this one it may reach past the monitor's edges.
    fn move_onto(&self, monitor: &MonitorHandle, size: PixelSize) {
        let Ok(position) = self.window.outer_position() else { return };
        let frame_width =
            self.window.outer_size().width.saturating_sub(self.window.inner_size().width);
        let frame_height =
            self.window.outer_size().height.saturating_sub(self.window.inner_size().height);
        let spare_width = monitor.size().width.saturating_sub(size.width + frame_width);
        let spare_height = monitor.size().height.saturating_sub(size.height + frame_height);
        let x = position.x.min(monitor.position().x + spare_width as i32);
        let y = position.y.min(monitor.position().y + spare_height as i32);
        if (x, y) != (position.x, position.y) {
            self.window.set_outer_position(PhysicalPosition::new(x, y));
        }
    }

    pub fn resize(&mut self, PixelSize { width, height }: PixelSize) -> Result<(), String> {
        if self.window.is_maximized() || self.window.fullscreen().is_some() {
            return Err("the window is maximized or full screen".into());
        }
        // Wayland answers at once, and sends no event.
        if let Some(size) = self.window.request_inner_size(PhysicalSize::new(width, height)) {
            self.resized(size);
        }
        Ok(())
    }
}
