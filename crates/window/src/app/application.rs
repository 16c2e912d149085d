//! The process's windows, and which of them each event is for.
//!
//! A window is as a rule a process of its own, so that its crash takes no other along. But macOS shows
//! each process as an application, so there the windows that a window opens stay in its process.

use oriel_protocol::Home;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopClosed, EventLoopProxy};
use winit::window::WindowId;

use super::{App, UserEvent};
use crate::Start;
use crate::desktop::launch;
use crate::link::News;

/// While a window is moved or resized, Windows runs a loop of its own, in which events come but
/// `about_to_wait` does not.
const STALLS_IN_DRAG: bool = cfg!(windows);

/// Names a window from before the system has given it an id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WindowKey(u64);

/// What other threads send to the event loop.
pub enum Delivery {
    ToWindow(WindowKey, UserEvent),
    #[cfg(target_os = "macos")]
    MenuBar(oriel_config::appearance::Action),
}

/// Sends events to one window, from any thread.
#[derive(Clone)]
pub struct WindowProxy {
    key: WindowKey,
    event_loop: EventLoopProxy<Delivery>,
}

impl WindowProxy {
    pub fn send_event(&self, event: UserEvent) -> Result<(), EventLoopClosed<Delivery>> {
        self.event_loop.send_event(Delivery::ToWindow(self.key, event))
    }
}

pub struct Application {
    home: Home,
    proxy: EventLoopProxy<Delivery>,
    /// The one that last had the focus is at the end.
    windows: Vec<App>,
    last_key: WindowKey,
    shares_process: bool,
    /// That of the last window, once it has closed.
    pub outcome: Option<Result<i32, String>>,
}

impl Application {
    pub fn new(
        home: Home,
        proxy: EventLoopProxy<Delivery>,
        start: Start,
        activation: Option<String>,
    ) -> Self {
        let is_as_on_macos =
            cfg!(target_os = "macos") || std::env::var_os("ORIEL_TEST_ONE_PROCESS").is_some();
        let mut application = Self {
            home,
            proxy,
            windows: Vec::new(),
            last_key: WindowKey(0),
            // Whoever has run a command waits for this process to end with it.
            shares_process: is_as_on_macos && start.command.is_empty(),
            outcome: None,
        };
        application.add_window(start, activation);
        application
    }

    fn add_window(&mut self, start: Start, activation: Option<String>) {
        self.last_key.0 += 1;
        let proxy = WindowProxy { key: self.last_key, event_loop: self.proxy.clone() };
        self.windows.push(App::new(self.home.clone(), start, proxy, activation));
    }

    fn open_wanted_windows(&mut self, event_loop: &ActiveEventLoop) {
        for index in 0..self.windows.len() {
            for (start, activation) in std::mem::take(&mut self.windows[index].wanted_windows) {
                if self.shares_process {
                    let cwd = start.cwd.and_then(|cwd| std::path::absolute(cwd).ok());
                    self.add_window(Start { cwd, ..start }, activation);
                    self.show_new_windows(event_loop);
                } else if let Err(why) = launch::window(&start, activation) {
                    self.windows[index].ui.show_toast(why);
                }
            }
        }
    }

    fn show_new_windows(&mut self, event_loop: &ActiveEventLoop) {
        for window in &mut self.windows {
            window.resumed(event_loop);
        }
    }

    fn remove_closed_windows(&mut self) {
        while let Some(index) = self.windows.iter().position(|window| window.outcome.is_some()) {
            let mut closed = self.windows.remove(index);
            closed.leave_host();
            match (closed.outcome.take(), self.windows.last_mut()) {
                (outcome, None) => self.outcome = outcome,
                (Some(Err(why)), Some(other)) => other.ui.show_toast(why),
                _ => {}
            }
        }
    }

    fn deliver(&mut self, event_loop: &ActiveEventLoop, key: WindowKey, event: UserEvent) {
        match (self.windows.iter_mut().find(|window| window.proxy.key == key), event) {
            (Some(window), event) => window.user_event(event_loop, event),
            (None, UserEvent::Host(News::Connected(host))) => host.hang_up(),
            (None, _) => {}
        }
    }
}

impl ApplicationHandler<Delivery> for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        #[cfg(target_os = "macos")]
        if let Err(error) = super::menu_bar::install(self.proxy.clone())
            && let Some(window) = self.windows.last_mut()
        {
            window.ui.show_toast(format!("No menu bar: {error}"));
        }
        self.show_new_windows(event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, delivery: Delivery) {
        match delivery {
            Delivery::ToWindow(key, event) => self.deliver(event_loop, key, event),
            #[cfg(target_os = "macos")]
            Delivery::MenuBar(action) => {
                if let Some(window) = self.windows.last_mut() {
                    window.ui.chosen_in_menu_bar(action);
                }
            }
        }
        if STALLS_IN_DRAG {
            self.about_to_wait(event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let has_id = |app: &App| app.native.as_ref().is_some_and(|native| native.window.id() == id);
        let Some(index) = self.windows.iter().position(has_id) else { return };
        let may_be_dragged = matches!(event, WindowEvent::RedrawRequested | WindowEvent::Moved(_));
        let takes_focus = matches!(event, WindowEvent::Focused(true));
        self.windows[index].window_event(event_loop, id, event);
        if takes_focus {
            self.windows[index..].rotate_left(1);
        }
        if STALLS_IN_DRAG && may_be_dragged {
            self.about_to_wait(event_loop);
        }
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, id: DeviceId, event: DeviceEvent) {
        for window in &mut self.windows {
            window.device_event(event_loop, id, event.clone());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        for window in &mut self.windows {
            window.about_to_wait(event_loop);
        }
        self.open_wanted_windows(event_loop);
        self.remove_closed_windows();
        if self.windows.is_empty() {
            event_loop.exit();
        }
        let next = self.windows.iter().filter_map(|window| window.wake_at).min();
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        for window in &mut self.windows {
            window.exiting(event_loop);
        }
    }
}
