//! What winit leaves to us on X11.

use std::error::Error;

use winit::dpi::PhysicalPosition;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt, EventMask, InputFocus, StackMode,
};

/// The server's name for a window. `None` if it is not on X11.
pub fn id_of(window: &Window) -> Option<u32> {
    match window.window_handle().ok()?.as_raw() {
        RawWindowHandle::Xlib(handle) => Some(handle.window as u32),
        _ => None,
    }
}

pub(super) fn pointer_on_screen(window: &Window) -> Option<PhysicalPosition<i32>> {
    let id = id_of(window)?;
    let (server, _) = x11rb::connect(None).ok()?;
    let pointer = server.query_pointer(id).ok()?.reply().ok()?;
    Some(PhysicalPosition::new(pointer.root_x.into(), pointer.root_y.into()))
}

/// Takes the front and the keyboard on an X server with no window manager, such as a bare VNC session or Xvfb.
/// Nobody else hands out the focus there, and winit ignores keys until the window has it.
pub fn focus_if_unmanaged(window: &Window) {
    if let Some(id) = id_of(window) {
        std::thread::spawn(move || focus(id).ok());
    }
}

fn focus(window: u32) -> Result<(), Box<dyn Error>> {
    let (server, screen) = x11rb::connect(None)?;
    let root = server.get_window_attributes(server.setup().roots[screen].root)?.reply()?;
    if !root.all_event_masks.contains(EventMask::SUBSTRUCTURE_REDIRECT) {
        server.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        server.set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?.check()?;
    }
    Ok(())
}
