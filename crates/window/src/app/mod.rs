//! One window in the event loop: feeds winit's and the host's events to the [`Ui`], then settles what they left
//! to do.

mod accessibility;
mod application;
mod attributes;
mod effects;
mod events;
#[cfg(target_os = "macos")]
mod menu_bar;
mod native;
mod placing;
mod startup;

use std::time::Instant;

use oriel_protocol::Home;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Answer, CallId, Sender, ToHost, ToViewer};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::WindowId;

use crate::Start;
use crate::link::{Link, News};
use crate::throttle::UpdateThrottle;
use crate::ui::Ui;
use accessibility::{Accessibility, ReaderEvent};
use application::{Application, WindowProxy};
use native::NativeWindow;

/// What other threads send to a window.
enum UserEvent {
    Host(News),
    OutputCopied(Option<usize>),
    Pasted(SessionId, String),
    PastedImage(SessionId, Vec<u8>),
    Dropped(std::path::PathBuf, oriel_render::Point),
    /// The clipboard's text, for this call of the host.
    Clipboard(CallId, String),
    Reader(ReaderEvent),
    /// The compositor's answer to the request for a token with which to go to this session.
    #[cfg(all(unix, not(target_os = "macos")))]
    Token(SessionId, Option<String>),
    #[cfg(all(unix, not(target_os = "macos")))]
    DesktopTheme(winit::window::Theme),
}

struct App {
    ui: Ui,
    proxy: WindowProxy,
    link: Link,
    host: Option<Sender>,
    throttle: UpdateThrottle,
    /// `None` until the event loop runs.
    native: Option<NativeWindow>,
    accessibility: Option<Accessibility>,
    /// The launcher's token, which lets the window take the focus.
    activation: Option<String>,
    /// The next wheel event is only the release of a wheel button.
    wheel_released: bool,
    /// The press of a dead key has been taken as a shortcut.
    dead_key_down: bool,
    /// Where the last event has dropped a file. Those dropped with it follow, while the pointer moves on.
    dropped_at: Option<oriel_render::Point>,
    #[cfg(all(unix, not(target_os = "macos")))]
    watches_theme: bool,
    /// The windows that this one has asked for, each with its activation token.
    wanted_windows: Vec<(Start, Option<String>)>,
    /// When there is work that no event will announce.
    wake_at: Option<Instant>,
    outcome: Option<Result<i32, String>>,
}

/// Shows the window until it closes. Returns the command's exit code, if there was a command, or a
/// message that says what went wrong. Call it on the main thread, before any other has started.
pub fn run(home: Home, start: Start) -> Result<i32, String> {
    #[cfg(windows)]
    crate::desktop::windows::close_own_console();
    let activation = attributes::take_activation_token();
    let event_loop = EventLoop::with_user_event().build().map_err(|error| no_display(&error))?;
    let mut application = Application::new(home, event_loop.create_proxy(), start, activation);
    let ran = event_loop.run_app(&mut application);
    match (application.outcome, ran) {
        (Some(outcome), _) => outcome,
        (None, Ok(())) => Ok(0),
        (None, Err(_)) => {
            Err("the display went away. Sessions are kept for the next `oriel`.".into())
        }
    }
}

fn no_display(error: &winit::error::EventLoopError) -> String {
    let set = |name| {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty())?;
        Some(format!("{name}={value}"))
    };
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
    fn new(home: Home, start: Start, proxy: WindowProxy, activation: Option<String>) -> Self {
        let to_window = proxy.clone();
        let report = move |news| drop(to_window.send_event(UserEvent::Host(news)));
        let link = Link::listen(home.clone(), report);
        let now = Instant::now();
        Self {
            ui: Ui::new(home, start, now),
            proxy,
            link,
            host: None,
            throttle: UpdateThrottle::new(now),
            native: None,
            accessibility: None,
            activation,
            wheel_released: false,
            dead_key_down: false,
            dropped_at: None,
            #[cfg(all(unix, not(target_os = "macos")))]
            watches_theme: false,
            wanted_windows: Vec::new(),
            wake_at: None,
            outcome: None,
        }
    }

    /// The host sees a window go by its connection, and the process may go on.
    fn leave_host(&mut self) {
        self.link.stop_reconnecting();
        if let Some(host) = self.host.take() {
            host.hang_up();
        }
    }

    fn send(&mut self, message: &ToHost) {
        if let Some(host) = &mut self.host
            && let Err(error) = host.send(message)
        {
            self.ui.show_toast(format!("Not sent: {error}"));
        }
    }

    fn handle_host_news(&mut self, news: News) {
        match news {
            News::Connected(host) => {
                match &mut self.host {
                    Some(last) => last.go_on_with(host),
                    None => self.host = Some(host),
                }
                self.throttle = UpdateThrottle::new(self.ui.now);
                self.ui.connected();
            }
            News::Message(message) => {
                if let ToViewer::Frames(_) = &*message
                    && let Some(native) = &self.native
                {
                    self.throttle.update_received(self.ui.now, native.update_interval());
                }
                self.ui.receive(*message);
            }
            News::Lost => self.ui.disconnected(),
            News::Failed(why) => self.finish(Err(why)),
        }
    }

    /// Starts to follow the desktop's theme, but only after the first frame, so that connecting to
    /// the session bus takes no time from the window's start.
    #[cfg(all(unix, not(target_os = "macos")))]
    fn watch_theme_once_drawn(&mut self) {
        let has_drawn = self.native.as_ref().is_some_and(|native| native.has_drawn);
        if has_drawn && !self.watches_theme {
            self.watches_theme = true;
            let proxy = self.proxy.clone();
            crate::desktop::portal::watch_theme(move |theme| {
                proxy.send_event(UserEvent::DesktopTheme(theme)).ok();
            });
        }
    }

    /// Lets a screen reader find the window, at the time that suits this system.
    fn offer_to_readers(&mut self, event_loop: &ActiveEventLoop) {
        if let (None, Some(native)) = (&self.accessibility, &self.native)
            && (accessibility::PRECEDES_SHOWING || native.has_drawn)
        {
            let proxy = self.proxy.clone();
            self.accessibility = Some(Accessibility::new(event_loop, &native.window, proxy));
        }
    }

    fn finish(&mut self, outcome: Result<i32, String>) {
        self.outcome.get_or_insert(outcome);
    }
}

impl ApplicationHandler<UserEvent> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.native.is_none() && self.outcome.is_none() {
            // Wayland's token works once, and the session may turn out to be in another window.
            let display = event_loop.display_handle().map(|handle| handle.as_raw());
            if self.ui.connection.start.session.is_some()
                && matches!(display, Ok(RawDisplayHandle::Wayland(_)))
            {
                self.ui.connection.activation = self.activation.take();
            }
            let proxy = self.proxy.clone();
            let dropped =
                Box::new(move |path, at| drop(proxy.send_event(UserEvent::Dropped(path, at))));
            match NativeWindow::open(event_loop, &mut self.ui, self.activation.take(), dropped) {
                Ok(native) => self.native = Some(native),
                Err(why) => self.finish(Err(why)),
            }
            self.offer_to_readers(event_loop);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: UserEvent) {
        self.ui.advance(Instant::now());
        match event {
            UserEvent::Host(news) => self.handle_host_news(news),
            UserEvent::OutputCopied(lines) => self.ui.output_copied(lines),
            UserEvent::Pasted(session, text) => self.ui.pasted(session, text),
            UserEvent::PastedImage(session, png) => self.ui.pasted_image(session, png),
            UserEvent::Dropped(path, at) => self.ui.dropped(&path, Some(at)),
            UserEvent::Clipboard(call, text) => {
                self.send(&ToHost::Answer { id: call, answer: Ok(Answer::Text(text)) });
            }
            UserEvent::Reader(event) => {
                if let (Some(accessibility), Some(native)) = (&mut self.accessibility, &self.native)
                {
                    accessibility.handle(event, &mut self.ui, &native.window);
                }
            }
            #[cfg(all(unix, not(target_os = "macos")))]
            UserEvent::Token(session, activation) => {
                if activation.is_none() {
                    self.ui.show_toast("It is showing in another window, which this desktop does not let Oriel raise");
                }
                self.send(&ToHost::Reveal { session, activation });
            }
            #[cfg(all(unix, not(target_os = "macos")))]
            UserEvent::DesktopTheme(theme) => self.ui.set_desktop_theme(theme),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.ui.advance(Instant::now());
        if let (Some(accessibility), Some(native)) = (&mut self.accessibility, &self.native) {
            accessibility.window_event(&native.window, &event);
        }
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
        if let Some(native) = &mut self.native {
            native.sync_with(&mut self.ui);
        }
        self.carry_out_effects();
        if self.throttle.take_due(self.ui.now) {
            self.send(&ToHost::Ready);
        }
        let has_changed = self.ui.dirty;
        if self.outcome.is_none()
            && let Some(native) = &mut self.native
            && let Err(why) = native.draw_if_dirty(&mut self.ui)
        {
            self.finish(Err(why));
        }
        #[cfg(all(unix, not(target_os = "macos")))]
        self.watch_theme_once_drawn();
        self.offer_to_readers(event_loop);
        let reader_due =
            self.accessibility.as_mut().and_then(|it| it.follow(&mut self.ui, has_changed));
        let font_search = self.native.as_ref().and_then(NativeWindow::font_search_due);
        let startup = self.native.as_ref().and_then(|native| native.startup.deadline());
        self.wake_at = [self.ui.schedule(), self.throttle.due(), font_search, reader_due, startup]
            .into_iter()
            .flatten()
            .min();
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // On macOS, Quit ends the loop without asking the window to close.
        if cfg!(target_os = "macos") && self.outcome.is_none() {
            self.send(&ToHost::CloseWindow);
        }
        self.accessibility = None;
        self.native = None;
    }
}
