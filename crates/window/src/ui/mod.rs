//! Everything that the window knows and decides, with no window: events go in, [`Effect`]s come
//! out, and `draw` shows the state.

mod actions;
mod calls;
mod clipboard;
mod dialogs;
mod drag;
mod host;
mod keys;
mod menus;
mod mouse;
mod mouse_reports;
mod notices;
mod overlay;
mod pane;
mod panes_and_tabs;
mod search;
mod status;
#[cfg(test)]
mod tests;
mod timers;
mod view;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use oriel_config::Settings;
use oriel_config::appearance::Colors;
use oriel_protocol::layout::{Edit, Layout};
use oriel_protocol::viewer::{CallId, ClipboardKind, Scroll, ToHost, WindowId, WindowSize};
use oriel_protocol::{Access, Home, SessionId};
use oriel_render::{FontOptions, PixelSize};

use winit::window::Theme;

pub use dialogs::Confirm;
pub use keys::Typed;
pub use menus::{Command, MenuKind};
pub use mouse::{Control, Mouse};
pub use overlay::{HintAction, Overlay};
pub use pane::Pane;
pub use search::Search;
pub use status::{Badge, Session};

use crate::Start;
use crate::geometry::{Geometry, Measures};

use crate::text::targets::Destination;

/// Something that the window must do outside itself.
#[derive(Debug)]
pub enum Effect {
    Send(ToHost),
    Copy(ClipboardKind, String),
    /// Read the clipboard, then call [`Ui::pasted`].
    Paste(ClipboardKind, SessionId),
    Open(Destination),
    NewWindow(Option<PathBuf>),
    Notify {
        title: String,
        body: String,
    },
    RequestAttention,
    ToggleFullscreen,
    /// Take the size that the window had when it was last open.
    RestoreSize(WindowSize),
    DragWindow,
    /// Answer this call of the host with the clipboard's text.
    AnswerClipboard(CallId, ClipboardKind),
    /// Answer this call with a picture of the pane.
    AnswerCapture(CallId, SessionId),
    /// Answer this call by resizing the window to these pixels.
    AnswerResize(CallId, PixelSize),
    /// End, with an exit code or a message.
    Exit(Result<i32, String>),
}

/// A message that shows for a while.
pub struct Toast {
    pub text: String,
    until: Instant,
}

/// The session that `-e` started. The window ends with its exit code.
struct StartCommand {
    session: SessionId,
    exit_code: Option<i32>,
    /// The host has ended, and the next has not said yet whether the command still runs.
    is_in_doubt: bool,
}

/// Where the window is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Opening,
    Open,
    Reconnecting,
    Closing,
}

/// The state of one window.
pub struct Ui {
    /// The time of the event that is being handled.
    pub now: Instant,
    pub effects: Vec<Effect>,
    /// The picture may have changed.
    pub dirty: bool,
    pub phase: Phase,

    pub settings: Settings,
    /// The mistake in the settings file, until it is fixed or dismissed.
    pub settings_error: Option<String>,
    pub colors: Colors,
    pub size: PixelSize,
    pub measures: Measures,
    pub geometry: Geometry,
    /// Whether the window has the system's keyboard focus.
    pub focused: bool,

    pub layout: Layout,
    pub access: Access,
    pub sessions: BTreeMap<SessionId, Session>,
    pub panes: HashMap<SessionId, Pane>,

    pub overlay: Option<Overlay>,
    pub toast: Option<Toast>,
    /// Text that an input method is still composing.
    pub preedit: String,
    pub mouse: Mouse,

    home: Home,
    start: Start,
    /// The host's name for this window, by which a new host finds its layout again.
    id: Option<WindowId>,
    /// The size for the host to keep with the layout.
    window_size: Option<WindowSize>,
    command: Option<StartCommand>,
    desktop_theme: Theme,
    /// Points added to the font's size.
    zoom: f32,
    keyboard: keys::Keyboard,
    /// What the host was last told.
    view: view::View,
    /// The session that was last told that it has the focus.
    keyboard_session: Option<SessionId>,
    /// Until this time, drawing waits for the screens of panes that have just come into view.
    screens_deadline: Instant,
    /// When to draw changes that could wait.
    deferred_redraw: Option<Instant>,
    next_timer: Option<Instant>,
}

impl Ui {
    /// Reads the settings.
    pub fn new(home: Home, start: Start, now: Instant) -> Self {
        let loaded = Settings::load(home.settings());
        let settings_error = loaded.as_ref().err().map(ToString::to_string);
        let settings = loaded.unwrap_or_default();
        Self {
            now,
            effects: Vec::new(),
            dirty: true,
            phase: Phase::Opening,
            settings_error,
            colors: settings.theme.colors(true),
            size: PixelSize::default(),
            measures: Measures { cell: PixelSize::new(1, 1), scale: 1.0, padding: 0 },
            geometry: Geometry::default(),
            focused: false,
            layout: Layout::default(),
            access: Access::default(),
            sessions: BTreeMap::new(),
            panes: HashMap::new(),
            overlay: None,
            toast: None,
            preedit: String::new(),
            mouse: Mouse::default(),
            home,
            start,
            id: None,
            window_size: None,
            command: None,
            desktop_theme: Theme::Dark,
            zoom: 0.0,
            keyboard: keys::Keyboard::new(now),
            view: Default::default(),
            keyboard_session: None,
            screens_deadline: now,
            deferred_redraw: None,
            next_timer: None,
            settings,
        }
    }

    /// The fonts that the settings and the zoom ask for.
    pub fn fonts(&self, scale: f32) -> FontOptions {
        let font = &self.settings.font;
        let pixels_per_point = if cfg!(target_os = "macos") { 1.0 } else { 96.0 / 72.0 };
        FontOptions {
            family: font.family.clone(),
            fallback: font.fallback.clone(),
            size: ((font.size + self.zoom) * pixels_per_point).round() * scale,
            line_height: font.line_height,
            ligatures: font.ligatures,
            bundled_only: false,
        }
    }

    pub fn measures_for(&self, cell: PixelSize, scale: f32) -> Measures {
        Measures { cell, scale, padding: (self.settings.window.padding * scale).round() as u32 }
    }

    pub fn resize(&mut self, size: PixelSize, measures: Measures) {
        if size != self.size || measures != self.measures {
            self.size = size;
            self.measures = measures;
            self.lay_out();
        }
    }

    pub fn set_focused(&mut self, focused: bool) {
        self.focused = focused;
        self.keyboard.last_key = self.now;
        self.lay_out();
    }

    pub fn set_preedit(&mut self, text: String) {
        self.dirty |= self.preedit != text;
        self.preedit = text;
    }

    pub fn set_desktop_theme(&mut self, theme: Theme) {
        self.desktop_theme = theme;
        let colors = self.settings.theme.colors(theme == Theme::Dark);
        if colors.palette != self.colors.palette {
            self.send(ToHost::Theme(colors.palette));
        }
        self.colors = colors;
        self.dirty = true;
    }

    /// The settings file has changed. With a mistake in it, the last good settings stay.
    fn reload_settings(&mut self) {
        match Settings::load(self.home.settings()) {
            Ok(settings) => {
                self.settings = settings;
                self.settings_error = None;
            }
            Err(error) => self.settings_error = Some(error.to_string()),
        }
        self.set_desktop_theme(self.desktop_theme);
    }

    pub fn settings_path(&self) -> &std::path::Path {
        self.home.settings()
    }

    /// Shows a message for about as long as it takes to read.
    pub fn show_toast(&mut self, message: impl Into<String>) {
        let message = message.into();
        let reading = Duration::from_millis(1500 + 50 * message.len().min(200) as u64);
        self.toast = Some(Toast { text: message, until: self.now + reading });
        self.dirty = true;
    }

    /// The active tab's focused pane. It gets the keys whenever the window does.
    pub fn focus(&self) -> Option<SessionId> {
        self.layout.active_tab().map(|tab| tab.focus)
    }

    pub fn title(&self) -> &str {
        let focused = || Some(self.sessions.get(&self.focus()?)?.title.as_str());
        let given = self.layout.active_tab().and_then(|tab| tab.title.as_deref());
        given.or_else(focused).unwrap_or("Oriel")
    }

    fn cwd(&self, session: SessionId) -> Option<PathBuf> {
        Some(PathBuf::from(&self.sessions.get(&session)?.info.cwd)).filter(|cwd| cwd.is_absolute())
    }

    fn send(&mut self, message: ToHost) {
        self.effects.push(Effect::Send(message));
    }

    /// Sends a request, and holds the keyboard until the host has carried it out.
    fn request(&mut self, request: ToHost) {
        self.send(request);
        self.send(ToHost::Confirm);
        self.keyboard.hold_until_answer(self.now);
    }

    fn scroll(&mut self, session: SessionId, scroll: Scroll) {
        self.send(ToHost::Scroll { session, scroll });
    }

    fn edit_layout(&mut self, edit: Edit) {
        self.request(ToHost::Edit(edit));
    }
}
