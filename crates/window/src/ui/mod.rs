//! Everything that the window knows and decides, with no window: events go in, [`Effect`]s come
//! out, and `chrome` describes the state as a tree of nodes.

mod actions;
pub mod age;
mod appearance;
mod assisted;
mod calls;
mod clipboard;
mod command;
mod connection;
mod copy_mode;
mod dialogs;
mod drag;
mod effect;
mod held;
mod host;
mod keys;
mod machines;
mod menus;
mod messages;
mod mouse;
mod mouse_reports;
mod moving;
mod notices;
mod opening;
mod overlay;
mod pane;
mod panes_and_tabs;
mod presses;
mod search;
mod session_menus;
mod sharing;
mod sidebar;
pub mod sidebar_rows;
mod status;
mod stray_keys;
#[cfg(test)]
pub mod tests;
mod timers;
mod view;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use oriel_config::Settings;
use oriel_protocol::layout::{Edit, Layout};
use oriel_protocol::viewer::{Scroll, ToHost};
use oriel_protocol::{Access, Home, SessionId};

use appearance::Appearance;
pub use assisted::Assisted;
use clipboard::OutputRequests;
pub use command::Command;
use connection::Connection;
pub use connection::Phase;
pub use dialogs::Confirm;
pub use effect::Effect;
pub use held::Pointed;
use held::{Awaited, Held};
use keys::Keyboard;
pub use keys::Typed;
pub use menus::MenuKind;
use messages::Messages;
use mouse::Mouse;
pub use moving::Landing;
pub use overlay::{HintAction, Overlay};
pub use pane::Pane;
pub use search::Search;
use sidebar::Sidebar;
pub use status::{Badge, Session, with_tilde};
use timers::Timers;
use view::View;

use crate::Start;
use crate::tree::Node;

/// The state of one window. Each part is kept by the module that is named after it.
pub struct Ui {
    /// The time of the event that is being handled.
    pub now: Instant,
    /// The same by the calendar.
    pub clock: SystemTime,
    pub effects: Vec<Effect>,
    /// The picture may have changed, and the tree with it.
    pub dirty: bool,
    /// A pane's screen has changed. That alone leaves the bar and the sidebar as they are, so that a key's
    /// echo costs the same with any number of sessions.
    pub screens_changed: bool,
    /// The window's parts, as of the last [`Ui::refresh_tree`].
    pub tree: Node,
    /// Grows whenever the bar or the sidebar in it is made anew.
    pub navigation_version: u64,

    pub settings: Settings,
    pub layout: Layout,
    pub access: Access,
    pub sessions: BTreeMap<SessionId, Session>,
    pub panes: HashMap<SessionId, Pane>,

    pub appearance: Appearance,
    pub connection: Connection,
    pub view: View,
    pub overlay: Option<Overlay>,
    pub messages: Messages,
    pub keyboard: Keyboard,
    pub mouse: Mouse,
    held: Held,
    output_requests: OutputRequests,
    sidebar: Sidebar,
    timers: Timers,
    home: Home,
}

impl Ui {
    /// Reads the settings.
    pub fn new(home: Home, start: Start, now: Instant) -> Self {
        let loaded = Settings::load_with(home.settings(), &start.overrides);
        let settings_error = loaded.as_ref().err().map(ToString::to_string);
        let settings = loaded.unwrap_or_else(|_| {
            Settings::default_with(home.settings(), &start.overrides).unwrap_or_default()
        });
        Self {
            now,
            clock: SystemTime::now(),
            effects: Vec::new(),
            dirty: true,
            screens_changed: false,
            navigation_version: 0,
            tree: Node::default(),
            layout: Layout::default(),
            access: Access::default(),
            sessions: BTreeMap::new(),
            panes: HashMap::new(),
            appearance: Appearance::new(&settings),
            connection: Connection::new(start),
            view: View::new(now),
            overlay: None,
            messages: Messages::new(settings_error, now),
            keyboard: Keyboard::new(now),
            mouse: Mouse::default(),
            held: Held::new(now),
            output_requests: OutputRequests::default(),
            sidebar: Sidebar::default(),
            timers: Timers::default(),
            settings,
            home,
        }
    }

    /// The active tab's focused pane. It gets the keys whenever the window does.
    pub fn focus(&self) -> Option<SessionId> {
        self.layout.active_tab().map(|tab| tab.focus)
    }

    pub fn title(&self) -> &str {
        let given = self.layout.active_tab().and_then(|tab| tab.title.as_deref());
        let focused = || Some(self.sessions.get(&self.focus()?)?.title.as_str());
        given.or_else(focused).unwrap_or("Oriel")
    }

    /// A session's directory, if that is on this machine.
    fn cwd(&self, session: SessionId) -> Option<PathBuf> {
        let session = self.sessions.get(&session).filter(|_| session.machine.is_none())?;
        Some(PathBuf::from(&session.info.cwd)).filter(|cwd| cwd.is_absolute())
    }

    fn send(&mut self, message: ToHost) {
        self.effects.push(Effect::Send(message));
    }

    /// Sends a request, and holds the person's input until the host has carried it out.
    fn request(&mut self, request: ToHost) {
        self.held.wait_for(Awaited::after(&request), self.now);
        self.send(request);
        self.send(ToHost::Confirm);
    }

    fn scroll(&mut self, session: SessionId, scroll: Scroll) {
        self.send(ToHost::Scroll { session, scroll });
    }

    fn edit_layout(&mut self, edit: Edit) {
        self.request(ToHost::Edit(edit));
    }
}
