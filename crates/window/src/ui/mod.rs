//! Everything that the window knows and decides, with no window: events go in, [`Effect`]s come
//! out, and `draw` shows the state.

mod actions;
mod calls;
mod drag;
mod host;
mod keys;
mod menus;
mod mouse;
mod pane;
mod search;
mod status;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use oriel_config::Settings;
use oriel_config::appearance::Colors;
use oriel_protocol::layout::{Edit, Layout};
use oriel_protocol::viewer::{CallId, ToHost, WindowId};
use oriel_protocol::{Access, Home, SessionId};
use oriel_render::{BLINK_MS, FontOptions, has_blinking_text};
use oriel_screen::{Input, Size};
use winit::window::Theme;

pub use keys::Typed;
pub use menus::{Command, Confirm, MenuKind};
pub use mouse::{Control, Mouse};
pub use pane::Pane;
pub use search::Search;
pub use status::{Badge, Session};

use crate::Start;
use crate::desktop::clipboard::Board;
use crate::geometry::{Geometry, Measures};
use crate::text::hints::Hints;
use crate::text::targets::Destination;
use crate::widget::field::Field;
use crate::widget::menu::Menu;

const BLINK_FOR: Duration = Duration::from_secs(15);

/// Something that the window must do outside itself.
#[derive(Debug)]
pub enum Effect {
    Send(ToHost),
    Copy(Board, String),
    /// Read the board, then call [`Ui::pasted`].
    Paste(Board, SessionId),
    Open(Destination),
    NewWindow(Option<PathBuf>),
    Notify {
        title: String,
        body: String,
    },
    RequestAttention,
    ToggleFullscreen,
    DragWindow,
    /// Answer the host's call of this number with the board's text.
    AnswerClipboard(CallId, Board),
    /// Answer it with a picture of the pane.
    AnswerCapture(CallId, SessionId),
    /// Answer it by resizing the window to these pixels.
    AnswerResize(CallId, (u32, u32)),
    /// End, with an exit code or a message.
    Exit(Result<i32, String>),
}

/// What takes the keyboard from the panes.
pub enum Overlay {
    Menu(MenuKind, Menu<Command>),
    Confirm(Confirm),
    Search(Search),
    Hints { session: SessionId, hints: Hints, copy: bool },
    Rename(Field),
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
    pub size: (u32, u32),
    pub measures: Measures,
    pub geometry: Geometry,
    pub focused: bool,

    pub layout: Layout,
    pub access: Access,
    pub sessions: BTreeMap<SessionId, Session>,
    pub panes: HashMap<SessionId, Pane>,

    pub overlay: Option<Overlay>,
    /// A passing message, and when it goes.
    pub toast: Option<(String, Instant)>,
    /// Text that an input method is still composing.
    pub preedit: String,
    pub mouse: Mouse,

    home: Home,
    start: Start,
    /// The host's number for this window.
    number: Option<WindowId>,
    /// The session that `-e` started, and its exit code.
    command: Option<(SessionId, Option<i32>)>,
    desktop_theme: Theme,
    /// Points added to the font's size.
    zoom: f32,
    keyboard: keys::Keyboard,
    /// What the host was last told.
    view: (Vec<(SessionId, Size)>, (u16, u16)),
    has_keyboard: Option<SessionId>,
    /// Until then, drawing waits for panes that have just come into view.
    patience: Instant,
    /// When to draw changes that could wait.
    unhurried: Option<Instant>,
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
            size: (0, 0),
            measures: Measures { cell: (1, 1), scale: 1.0, padding: 0 },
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
            number: None,
            command: None,
            desktop_theme: Theme::Dark,
            zoom: 0.0,
            keyboard: keys::Keyboard::new(now),
            view: Default::default(),
            has_keyboard: None,
            patience: now,
            unhurried: None,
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

    pub fn measures_for(&self, cell: (u32, u32), scale: f32) -> Measures {
        Measures { cell, scale, padding: (self.settings.window.padding * scale).round() as u32 }
    }

    pub fn resize(&mut self, size: (u32, u32), measures: Measures) {
        if (size, measures) != (self.size, self.measures) {
            (self.size, self.measures) = (size, measures);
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
        if std::mem::replace(&mut self.colors, colors).palette != colors.palette {
            self.send(ToHost::Theme(colors.palette));
        }
        self.dirty = true;
    }

    /// The settings file has changed. With a mistake in it, the last good settings stay.
    fn reload_settings(&mut self) {
        let loaded = Settings::load(self.home.settings());
        self.settings_error =
            loaded.map(|settings| self.settings = settings).err().map(|error| error.to_string());
        self.set_desktop_theme(self.desktop_theme);
    }

    pub fn settings_path(&self) -> &std::path::Path {
        self.home.settings()
    }

    /// Shows a message for about as long as it takes to read.
    pub fn tell(&mut self, message: impl Into<String>) {
        let message = message.into();
        let reading = Duration::from_millis(1500 + 50 * message.len().min(200) as u64);
        self.toast = Some((message, self.now + reading));
        self.dirty = true;
    }

    /// The pane that has the keyboard, if the window does.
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
    fn ask(&mut self, request: ToHost) {
        self.send(request);
        self.send(ToHost::Confirm);
        self.keyboard.wait(self.now);
    }

    fn edit(&mut self, edit: Edit) {
        self.ask(ToHost::Edit(edit));
    }

    /// Follows a change of layout, size or focus, and tells the host what is on screen.
    fn lay_out(&mut self) {
        let tab = self.layout.active_tab().filter(|_| self.size != (0, 0));
        self.geometry =
            tab.map(|tab| Geometry::new(tab, self.size, self.measures)).unwrap_or_default();
        let panes: Vec<_> =
            self.geometry.panes.iter().map(|pane| (pane.session, pane.size)).collect();
        for &(session, size) in &panes {
            if self.view.0.iter().all(|&(shown, _)| shown != session) {
                self.panes.entry(session).or_insert_with(|| Pane::new(size)).stale = true;
                self.patience = self.now + Duration::from_millis(50);
            }
            if let Some(seen) = self.sessions.get_mut(&session).filter(|_| self.focused) {
                seen.news = None;
            }
        }
        let view = (panes, (self.measures.cell.0 as u16, self.measures.cell.1 as u16));
        if view != self.view {
            self.send(ToHost::View { panes: view.0.clone(), cell_pixels: view.1 });
            self.view = view;
        }
        let has_keyboard = self.focus().filter(|_| self.focused);
        let had_keyboard = std::mem::replace(&mut self.has_keyboard, has_keyboard);
        if had_keyboard != has_keyboard {
            for (session, gained) in [(had_keyboard, false), (has_keyboard, true)] {
                if let Some(session) = session.filter(|id| self.sessions.contains_key(id)) {
                    self.send(ToHost::Input { session, input: Input::Focus(gained) });
                }
            }
        }
        self.fit_overlay();
        self.dirty = true;
    }

    /// Whether drawing now would flash what a pane showed when it was last in view.
    pub fn awaits_frames(&self) -> bool {
        self.now < self.patience && self.visible().any(|pane| pane.stale)
    }

    fn visible(&self) -> impl Iterator<Item = &Pane> {
        self.geometry.panes.iter().filter_map(|area| self.panes.get(&area.session))
    }

    /// Whether blinking things show now. They start over at each key.
    pub fn blink_on(&self) -> bool {
        oriel_render::blink_on((self.now - self.keyboard.last_key).as_millis() as u64)
    }

    pub fn cursor_blinks(&self) -> bool {
        let cursor = self.has_keyboard.and_then(|id| Some(self.panes.get(&id)?.screen.cursor));
        cursor.is_some_and(|cursor| {
            cursor.visible && cursor.blink.unwrap_or(self.settings.cursor.blink)
        }) && self.now < self.keyboard.last_key + BLINK_FOR
    }

    /// Moves the clock on, and does whatever has become due.
    pub fn advance(&mut self, now: Instant) {
        self.now = now;
        if self.next_timer.take_if(|due| *due <= now).is_none() {
            return;
        }
        self.dirty = true;
        self.toast.take_if(|(_, until)| *until <= now);
        for session in self.sessions.values_mut() {
            session.activity.take_if(|(_, until)| *until <= now);
        }
        if self.unhurried.take_if(|due| *due <= now).is_some() {
            self.refresh_menu();
        }
        self.autoscroll();
        self.stop_waiting_if_overdue();
    }

    /// When [`Ui::advance`] next has something to do. An idle window has no such time.
    pub fn schedule(&mut self) -> Option<Instant> {
        let blinks =
            self.cursor_blinks() || self.visible().any(|pane| has_blinking_text(&pane.screen));
        let phase = (self.now - self.keyboard.last_key).as_millis() as u64 / BLINK_MS;
        let timers = [
            blinks.then(|| self.keyboard.last_key + Duration::from_millis((phase + 1) * BLINK_MS)),
            self.awaits_frames().then_some(self.patience),
            self.toast.as_ref().map(|&(_, until)| until),
            self.unhurried,
            self.mouse.autoscroll,
            self.keyboard.deadline(),
        ];
        let lights = self.sessions.values().filter_map(|session| Some(session.activity?.1));
        self.next_timer = timers.into_iter().flatten().chain(lights).min();
        self.next_timer
    }
}
