//! The event loop: feeds winit's and the host's events to the [`Ui`], then settles what they left
//! to do.

mod effects;
mod events;
mod surface;

use std::time::Instant;

use oriel_protocol::Home;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::{CallId, Sender, ToHost, ToViewer};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::Start;
use crate::desktop::notifications::Notifier;
use crate::link::{self, News};
use crate::pace::Pace;
use crate::ui::Ui;
use surface::Surface;
pub use surface::painter_choice;

/// What other threads send.
enum Wake {
    Host(News),
    Pasted(SessionId, String),
    Dropped(std::path::PathBuf),
    /// The clipboard's text, for the host's call of this number.
    Clipboard(CallId, String),
    NotificationFailed(String),
    #[cfg(all(unix, not(target_os = "macos")))]
    DesktopTheme(winit::window::Theme),
}

struct App {
    ui: Ui,
    proxy: EventLoopProxy<Wake>,
    host: Option<Sender>,
    pace: Pace,
    /// There once the event loop runs.
    surface: Option<Surface>,
    /// The launcher's token, which lets the window take the focus.
    activation: Option<String>,
    /// The next wheel event is only the release of a wheel button.
    wheel_released: bool,
    /// Started with the first notification.
    notifier: Option<Notifier>,
    #[cfg(all(unix, not(target_os = "macos")))]
    watches_theme: bool,
    outcome: Option<Result<i32, String>>,
}

/// Shows the window until it closes. Returns the command's exit code, if there was a command, or a
/// message that says what went wrong. Call it on the main thread, before any other has started.
pub fn run(home: Home, start: Start) -> Result<i32, String> {
    let activation = surface::take_activation_token();
    let event_loop = EventLoop::with_user_event().build().map_err(|error| no_display(&error))?;

    let proxy = event_loop.create_proxy();
    link::listen(home.clone(), move |news| drop(proxy.send_event(Wake::Host(news))));
    let now = Instant::now();
    let mut app = App {
        ui: Ui::new(home, start, now),
        proxy: event_loop.create_proxy(),
        host: None,
        pace: Pace::new(now),
        surface: None,
        activation,
        wheel_released: false,
        notifier: None,
        #[cfg(all(unix, not(target_os = "macos")))]
        watches_theme: false,
        outcome: None,
    };
    let ran = event_loop.run_app(&mut app);
    app.outcome.take().unwrap_or_else(|| {
        ran.map(|()| 0)
            .map_err(|_| "the display went away. Sessions are kept for the next `oriel`.".into())
    })
}

fn no_display(error: &winit::error::EventLoopError) -> String {
    let set =
        |name| Some(format!("{name}={}", std::env::var(name).ok().filter(|it| !it.is_empty())?));
    let why = match set("WAYLAND_DISPLAY").or_else(|| set("DISPLAY")) {
        Some(display) => format!("cannot reach the display at {display}"),
        None if cfg!(target_os = "linux") => {
            "there is no display: neither WAYLAND_DISPLAY nor DISPLAY is set".into()
        }
        None => error.to_string(),
    };
    format!("{why}. Run Oriel from a desktop, or use `oriel attach` inside this terminal.")
}

impl App {
    fn send(&mut self, message: &ToHost) {
        // Any other failure means that the host has gone, which the listening thread reports.
        if let Some(Err(error)) = self.host.as_mut().map(|host| host.send(message))
            && error.kind() == std::io::ErrorKind::InvalidInput
        {
            self.ui.tell(format!("Not sent: {error}"));
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Connected(host) => {
                (self.host, self.pace) = (Some(host), Pace::new(self.ui.now));
                self.ui.connected();
            }
            News::Message(message) => {
                if let (ToViewer::Frames(_), Some(surface)) = (&message, &self.surface) {
                    self.pace.frame(self.ui.now, surface.frame_interval());
                }
                self.ui.receive(message);
            }
            News::Lost => {
                self.host = None;
                self.ui.disconnected();
            }
            News::Failed(why) => self.finish(Err(why)),
        }
    }

    /// Starts to follow the desktop's theme, but only after the first frame, so that connecting to
    /// the session bus takes no time from the window's start.
    #[cfg(all(unix, not(target_os = "macos")))]
    fn watch_theme_once_drawn(&mut self) {
        let has_drawn = self.surface.as_ref().is_some_and(|surface| surface.has_drawn);
        if has_drawn && !self.watches_theme {
            self.watches_theme = true;
            let proxy = self.proxy.clone();
            crate::desktop::portal::watch_theme(move |theme| {
                proxy.send_event(Wake::DesktopTheme(theme)).ok();
            });
        }
    }

    fn finish(&mut self, outcome: Result<i32, String>) {
        self.outcome.get_or_insert(outcome);
    }
}

impl ApplicationHandler<Wake> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.surface.is_none() {
            let proxy = self.proxy.clone();
            let dropped = Box::new(move |path| drop(proxy.send_event(Wake::Dropped(path))));
            match Surface::open(event_loop, &mut self.ui, self.activation.take(), dropped) {
                Ok(surface) => self.surface = Some(surface),
                Err(why) => self.finish(Err(why)),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        self.ui.advance(Instant::now());
        match wake {
            Wake::Host(news) => self.hear(news),
            Wake::Pasted(session, text) => self.ui.pasted(session, text),
            Wake::Dropped(path) => self.ui.dropped(&path),
            Wake::Clipboard(call, text) => {
                self.send(&ToHost::Answer {
                    id: call,
                    answer: Ok(oriel_protocol::viewer::Answer::Text(text)),
                });
            }
            Wake::NotificationFailed(why) => self.ui.tell(why),
            #[cfg(all(unix, not(target_os = "macos")))]
            Wake::DesktopTheme(theme) => self.ui.set_desktop_theme(theme),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.ui.advance(Instant::now());
        self.handle(event);
        self.carry_out_effects();
    }

    /// Where X11 sends the wheel as buttons 4 to 7, as under VNC, winit reports a notch for the press
    /// and another for the release. Only the raw event, which comes first, tells them apart.
    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::Button { button: 4..=7, state } = event {
            self.wheel_released = cfg!(target_os = "linux") && !state.is_pressed();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.ui.advance(Instant::now());
        if let Some(surface) = &mut self.surface {
            surface.follow(&mut self.ui);
        }
        self.carry_out_effects();
        if self.pace.take(self.ui.now) {
            self.send(&ToHost::Ready);
        }
        if self.outcome.is_none()
            && let Some(Err(why)) =
                self.surface.as_mut().map(|surface| surface.refresh(&mut self.ui))
        {
            self.finish(Err(why));
        }
        #[cfg(all(unix, not(target_os = "macos")))]
        self.watch_theme_once_drawn();
        if self.outcome.is_some() {
            event_loop.exit();
        }
        let again = self
            .ui
            .dirty
            .then_some(self.ui.now)
            .filter(|_| self.surface.as_ref().is_some_and(|it| it.can_draw(&self.ui)));
        let next = [self.ui.schedule(), self.pace.due(), again].into_iter().flatten().min();
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // On macOS, Quit ends the loop without asking the window to close.
        if cfg!(target_os = "macos") && self.outcome.is_none() {
            self.send(&ToHost::CloseWindow);
        }
        self.surface = None;
    }
}
