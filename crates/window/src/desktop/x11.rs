//! Takes the front and the keyboard on an X server with no window manager, such as a bare VNC session or Xvfb.
//! Nobody else hands out the focus there, and winit ignores keys until the window has it.

use std::error::Error;

use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    ConfigureWindowAux, ConnectionExt, EventMask, InputFocus, StackMode,
};

pub fn focus_if_unmanaged(window: &Window) {
    if let Ok(RawWindowHandle::Xlib(handle)) = window.window_handle().map(|handle| handle.as_raw())
    {
        let id = handle.window as u32;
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
