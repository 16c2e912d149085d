//! Joins the [`Reader`] to the system's interface for screen readers.

use std::time::Instant;

use accesskit::{ActionHandler, ActionRequest, ActivationHandler, DeactivationHandler, TreeUpdate};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::{UserEvent, WindowProxy};
use crate::reader::Reader;
use crate::ui::Ui;

#[cfg(all(unix, not(target_os = "macos")))]
use accesskit_unix::Adapter;
#[cfg(any(windows, target_os = "macos"))]
use accesskit_winit::Adapter;

/// Windows and macOS must have the adapter before the window first shows. Elsewhere it talks to the
/// session bus, which is left until the first frame is drawn.
pub const PRECEDES_SHOWING: bool = cfg!(any(windows, target_os = "macos"));

/// What a screen reader does.
pub enum ReaderEvent {
    Came,
    Left,
    Asked(ActionRequest),
}

/// Passes the adapter's calls, which may come on any thread, to the event loop.
#[derive(Clone)]
struct Handler(WindowProxy);

impl Handler {
    fn send(&self, event: ReaderEvent) {
        self.0.send_event(UserEvent::Reader(event)).ok();
    }
}

impl ActivationHandler for Handler {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        self.send(ReaderEvent::Came);
        None
    }
}

impl DeactivationHandler for Handler {
    fn deactivate_accessibility(&mut self) {
        self.send(ReaderEvent::Left);
    }
}

impl ActionHandler for Handler {
    fn do_action(&mut self, request: ActionRequest) {
        self.send(ReaderEvent::Asked(request));
    }
}

pub struct Accessibility {
    adapter: Adapter,
    /// `None` while nobody listens.
    reader: Option<Reader>,
}

impl Accessibility {
    pub fn handle(&mut self, event: ReaderEvent, ui: &mut Ui, window: &Window) {
        match event {
            ReaderEvent::Came => {
                self.reader = Some(Reader::default());
                self.tell_place(window);
            }
            ReaderEvent::Left => {
                self.reader = None;
                self.tell_focus(false);
            }
            ReaderEvent::Asked(request) => {
                let reader = self.reader.as_ref();
                if let Some(request) = reader.and_then(|reader| reader.interpret(&request)) {
                    ui.assisted(request);
                }
            }
        }
    }

    /// Tells the reader what is new, and returns when there will be more. `has_changed` is whether more
    /// than a pane's screen has changed since the last call.
    pub fn follow(&mut self, ui: &mut Ui, has_changed: bool) -> Option<Instant> {
        let reader = self.reader.as_mut()?;
        if has_changed {
            reader.window_changed();
        }
        ui.refresh_tree();
        let updates = reader.follow(ui);
        let due = reader.due(ui);
        for update in updates {
            self.adapter.update_if_active(|| update);
            self.tell_focus(ui.view.focused);
        }
        due
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
impl Accessibility {
    pub fn new(_: &ActiveEventLoop, _: &Window, proxy: WindowProxy) -> Self {
        let handler = Handler(proxy);
        Self { adapter: Adapter::new(handler.clone(), handler.clone(), handler), reader: None }
    }

    pub fn window_event(&mut self, window: &Window, event: &WindowEvent) {
        if matches!(event, WindowEvent::Moved(_) | WindowEvent::Resized(_)) {
            self.tell_place(window);
        }
    }

    /// A reader hears that the window has become active only if that comes after the first tree.
    fn tell_focus(&mut self, focused: bool) {
        self.adapter.update_window_focus_state(focused);
    }

    /// Finding it out takes calls to the X server, so that is done only for a reader.
    fn tell_place(&mut self, window: &Window) {
        if self.reader.is_none() {
            return;
        }
        let area = |position: winit::dpi::PhysicalPosition<i32>,
                    size: winit::dpi::PhysicalSize<u32>| {
            let origin = (f64::from(position.x), f64::from(position.y));
            accesskit::Rect::from_origin_size(
                origin,
                (f64::from(size.width), f64::from(size.height)),
            )
        };
        self.adapter.set_root_window_bounds(
            area(window.outer_position().unwrap_or_default(), window.outer_size()),
            area(window.inner_position().unwrap_or_default(), window.inner_size()),
        );
    }
}

#[cfg(any(windows, target_os = "macos"))]
impl Accessibility {
    /// Shows the window, which must have been hidden so far.
    pub fn new(event_loop: &ActiveEventLoop, window: &Window, proxy: WindowProxy) -> Self {
        let handler = Handler(proxy);
        let adapter = Adapter::with_direct_handlers(
            event_loop,
            window,
            handler.clone(),
            handler.clone(),
            handler,
        );
        window.set_visible(true);
        Self { adapter, reader: None }
    }

    pub fn window_event(&mut self, window: &Window, event: &WindowEvent) {
        self.adapter.process_event(window, event);
    }

    /// These systems know where the window is, and whether it has the focus.
    fn tell_place(&mut self, _: &Window) {}

    fn tell_focus(&mut self, _: bool) {}
}
