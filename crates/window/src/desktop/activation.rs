//! Raising the window on Wayland, which takes a token from whatever the person has just used. winit
//! can spend such a token only on a new window, and its own tokens name no key or click, without which
//! compositors give no focus.

use wayland_backend::client::{Backend, ObjectId};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::xdg::activation::v1::client::xdg_activation_token_v1::{
    self, XdgActivationTokenV1,
};
use wayland_protocols::xdg::activation::v1::client::xdg_activation_v1::XdgActivationV1;
use winit::raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle,
};
use winit::window::Window;

/// The token, once the compositor has sent it.
struct Answer(Option<String>);

delegate_noop!(Answer: XdgActivationV1);

impl Dispatch<WlRegistry, GlobalListContents> for Answer {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<XdgActivationTokenV1, ()> for Answer {
    fn event(
        answer: &mut Self,
        _: &XdgActivationTokenV1,
        event: xdg_activation_token_v1::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let xdg_activation_token_v1::Event::Done { token } = event {
            answer.0 = Some(token);
        }
    }
}

/// A token for the input event with this serial number. This and [`activate`] return `None` if the
/// window is not on Wayland, or the compositor has no such tokens.
pub fn request_token(window: &Window, seat: &WlSeat, serial: u32) -> Option<String> {
    let (manager, surface, mut events) = bind(window)?;
    let request = manager.get_activation_token(&events.handle(), ());
    request.set_serial(serial, seat);
    request.set_surface(&surface);
    request.commit();
    let mut answer = Answer(None);
    while answer.0.is_none() {
        events.blocking_dispatch(&mut answer).ok()?;
    }
    request.destroy();
    manager.destroy();
    answer.0
}

pub fn activate(window: &Window, token: String) -> Option<()> {
    let (manager, surface, events) = bind(window)?;
    manager.activate(token, &surface);
    manager.destroy();
    events.flush().ok()
}

/// What it returns must not outlive the window.
fn bind(window: &Window) -> Option<(XdgActivationV1, WlSurface, EventQueue<Answer>)> {
    let RawDisplayHandle::Wayland(display) = window.display_handle().ok()?.as_raw() else {
        return None;
    };
    let RawWindowHandle::Wayland(handle) = window.window_handle().ok()?.as_raw() else {
        return None;
    };
    // SAFETY: the display lives as long as the window, which outlives what is made here.
    let backend = unsafe { Backend::from_foreign_display(display.display.as_ptr().cast()) };
    // SAFETY: so does the surface, and the handle says that it is one.
    let id = unsafe { ObjectId::from_ptr(WlSurface::interface(), handle.surface.as_ptr().cast()) };
    let connection = Connection::from_backend(backend);
    let surface = WlSurface::from_id(&connection, id.ok()?).ok()?;
    let (globals, events) = registry_queue_init::<Answer>(&connection).ok()?;
    let manager = globals.bind(&events.handle(), 1..=1, ()).ok()?;
    Some((manager, surface, events))
}
