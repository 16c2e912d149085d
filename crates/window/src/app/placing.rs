//! The window among the others on the screen: its size, and coming to the front.

use oriel_protocol::viewer::WindowSize;
use oriel_render::PixelSize;
use winit::dpi::{LogicalSize, PhysicalSize};

use super::native::NativeWindow;

/// The bounds of a restored size. Wayland names a monitor only once the window shows.
const LARGEST_WITHOUT_MONITOR: PhysicalSize<u32> = PhysicalSize::new(7680, 4320);
const SHORTEST_SIDE: u32 = 100;

#[cfg(all(unix, not(target_os = "macos")))]
impl NativeWindow {
    /// Says whether a token will come, as an event. Only Wayland needs one.
    pub fn request_activation_token(&self) -> bool {
        use winit::platform::startup_notify::WindowExtStartupNotify;
        self.is_on_wayland() && self.window.request_activation_token().is_ok()
    }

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
    /// Only Wayland needs one.
    pub fn request_activation_token(&self) -> bool {
        false
    }

    pub fn raise(&self, _: Option<String>) {
        self.window.set_minimized(false);
        self.window.focus_window();
    }
}

impl NativeWindow {
    /// Takes a size from an earlier day, as far as today's monitor has room for it.
    pub fn restore_size(&mut self, size: WindowSize) {
        let logical = LogicalSize::new(size.width, size.height);
        let wanted: PhysicalSize<u32> = logical.to_physical(self.window.scale_factor());
        let monitor = self.window.current_monitor().map(|monitor| monitor.size());
        let room = monitor.unwrap_or(LARGEST_WITHOUT_MONITOR);
        let fit = |length: u32, room: u32| length.min(room).max(SHORTEST_SIDE);
        let fitted = PixelSize::new(fit(wanted.width, room.width), fit(wanted.height, room.height));
        // A window manager that has maximized the window knows better.
        if self.resize(fitted).is_ok() && size.maximized {
            self.window.set_maximized(true);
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
