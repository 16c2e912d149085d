//! What only the desktop of macOS needs.

use core_graphics::event::CGEvent;
use core_graphics::event_source::{CGEventSource, CGEventSourceStateID};
use winit::dpi::{LogicalPosition, PhysicalPosition};
use winit::window::Window;

/// From the main display's top left corner and at the window's scale, as winit gives a window's place.
pub fn pointer_on_screen(window: &Window) -> Option<PhysicalPosition<i32>> {
    let source = CGEventSource::new(CGEventSourceStateID::CombinedSessionState).ok()?;
    let at = CGEvent::new(source).ok()?.location();
    Some(LogicalPosition::new(at.x, at.y).to_physical(window.scale_factor()))
}
