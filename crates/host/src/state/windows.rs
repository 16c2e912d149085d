//! The layouts of open windows, and those that closed or crashed windows have left.
//!
//! A shutdown ends sessions and the host in any order. So a pane whose session ends for no known
//! reason leaves its window at once, but stays in what is stored until there is a sign that the
//! machine has gone on: the person uses that window, or reopens it with other panes still running.

use std::collections::{BTreeMap, BTreeSet};

use oriel_protocol::layout::{Axis, Edit, Layout, Movable, Place, Tab};
use oriel_protocol::viewer::{Restore, WindowId, WindowSize};
use oriel_protocol::{MachineName, SessionId};
use oriel_session::EndCause;
use serde::{Deserialize, Serialize};

use super::lost_pane::LostPane;
use super::viewer::ViewerId;

/// A window's tabs beyond which agents' sessions stay windowless.
const MAX_OFFERED_TABS: usize = 32;
/// A tab's panes beyond which agents split it no further.
const MAX_OFFERED_PANES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub id: WindowId,
    pub layout: Layout,
    #[serde(default)]
    pub size: Option<WindowSize>,
    #[serde(skip)]
    pub before_exits: Option<BeforeExits>,
    /// The viewer that shows it, if it is open.
    #[serde(skip)]
    pub viewer: Option<ViewerId>,
    /// The viewer that is about to show it, once its shells have started.
    #[serde(skip)]
    pub claimed_by: Option<ViewerId>,
    /// It was opened to run one command, and closes when that ends.
    #[serde(skip)]
    pub for_command: bool,
}

/// A window as it was before sessions in it ended without being asked to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BeforeExits {
    pub layout: Layout,
    /// Each of them was a program that has finished.
    all_finished: bool,
}

impl Window {
    pub(super) fn new(tab: Tab) -> Self {
        Self {
            id: new_window_id(),
            layout: Layout { tabs: vec![tab], active: 0 },
            size: None,
            before_exits: None,
            viewer: None,
            claimed_by: None,
            for_command: false,
        }
    }

    /// The layout to store.
    pub fn whole_layout(&self) -> &Layout {
        self.before_exits.as_ref().map_or(&self.layout, |before| &before.layout)
    }

    fn is_kept(&self) -> bool {
        self.viewer.is_none() && self.claimed_by.is_none()
    }
}

/// A tab as it was before the panes of `machine` left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartedTab {
    pub machine: MachineName,
    pub window: WindowId,
    pub index: usize,
    pub tab: Tab,
}

/// Where a session is, as far as viewers are told.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub in_open_window: bool,
    pub tab_name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Windows {
    pub windows: Vec<Window>,
    #[serde(rename = "panes")]
    pub lost: BTreeMap<SessionId, LostPane>,
    /// The sessions that were in no window when an earlier host stored this.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub windowless: BTreeSet<SessionId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parted: Vec<PartedTab>,
}

impl Windows {
    pub fn of(&self, viewer: ViewerId) -> Option<&Window> {
        self.windows.iter().find(|window| window.viewer == Some(viewer))
    }

    pub fn of_mut(&mut self, viewer: ViewerId) -> Option<&mut Window> {
        self.windows.iter_mut().find(|window| window.viewer == Some(viewer))
    }

    pub fn holding(&self, session: SessionId) -> Option<&Window> {
        self.windows.iter().find(|window| window.layout.tab_of(session).is_some())
    }

    /// Of every session that is in a layout.
    pub fn placements(&self) -> BTreeMap<SessionId, Placement> {
        let mut placements = BTreeMap::new();
        for window in &self.windows {
            for tab in &window.layout.tabs {
                let in_open_window = window.viewer.is_some();
                let placement = Placement { in_open_window, tab_name: tab.title.clone() };
                placements
                    .extend(tab.root.sessions().into_iter().map(|id| (id, placement.clone())));
            }
        }
        placements
    }

    /// The layouts that no viewer shows or has claimed.
    pub fn kept(&self) -> impl Iterator<Item = &Window> {
        self.windows.iter().filter(|window| window.is_kept())
    }

    /// Reserves the kept layout that `restore` asks for, if there is one.
    pub fn claim(&mut self, viewer: ViewerId, restore: Restore) -> Option<Window> {
        if let Restore::Session(session) = restore
            && self.holding(session).is_none()
        {
            self.windows.push(Window::new(Tab::of(session)));
        }
        let wanted = |window: &&mut Window| match restore {
            Restore::No => false,
            Restore::Any => true,
            Restore::Window(id) => id == window.id,
            Restore::Session(session) => window.layout.tab_of(session).is_some(),
        };
        let window = self.windows.iter_mut().filter(|window| window.is_kept()).find(wanted)?;
        if let Restore::Session(session) = restore {
            window.layout.apply(Edit::Focus(session));
        }
        window.claimed_by = Some(viewer);
        if let Some(before) = window.before_exits.take().filter(|_| window.layout.tabs.is_empty()) {
            window.layout = before.layout;
        }
        let claimed = window.clone();
        self.tidy();
        Some(claimed)
    }

    /// Puts a new session in the pane of one that went with an earlier host.
    pub fn replace(&mut self, old: SessionId, new: SessionId) {
        for window in &mut self.windows {
            window.layout.replace(old, new);
        }
        self.lost.remove(&old);
    }

    /// Shows a viewer the layout that it has claimed, if anything is left of that.
    pub fn open_claimed(&mut self, viewer: ViewerId) -> Option<WindowId> {
        let window = self.windows.iter_mut().find(|window| window.claimed_by == Some(viewer))?;
        window.viewer = window.claimed_by.take();
        Some(window.id)
    }

    /// Gives a viewer a new layout with one tab.
    pub fn open_new(&mut self, viewer: ViewerId, tab: Tab, for_command: bool) -> WindowId {
        let window = Window { viewer: Some(viewer), for_command, ..Window::new(tab) };
        let id = window.id;
        self.windows.push(window);
        id
    }

    /// Puts new sessions in a viewer's window, for the person.
    pub fn add_tab(&mut self, viewer: ViewerId, tab: Tab, place: Place) {
        self.accept_exits(viewer);
        if let Some(window) = self.of_mut(viewer) {
            window.layout.put(tab, place);
        }
    }

    /// Keeps a departed viewer's layout, if anything is in it.
    pub fn release(&mut self, viewer: ViewerId) {
        if let Some(window) = self.of_mut(viewer) {
            window.viewer = None;
        }
        self.tidy();
    }

    /// Edits a viewer's layout. A session is in one window at most.
    pub fn edit(&mut self, viewer: ViewerId, edit: Edit) {
        match edit {
            Edit::Show { session, place } => self.relocate(viewer, Movable::Pane(session), place),
            Edit::Move { what, place } => self.relocate(viewer, what, place),
            Edit::Swap(..) => {
                for window in &mut self.windows {
                    window.layout.apply(edit.clone());
                    if let Some(before) = &mut window.before_exits {
                        before.layout.apply(edit.clone());
                    }
                }
            }
            _ => {
                if let Some(window) = self.of_mut(viewer) {
                    window.layout.apply(edit);
                }
            }
        }
    }

    /// Moves a pane or a tab, wherever it is, to a place in the viewer's window or beside any pane.
    fn relocate(&mut self, viewer: ViewerId, what: Movable, place: Place) {
        let session = what.session();
        if self.windows.iter().any(|window| window.layout.is_circular(what, place)) {
            return;
        }
        let taken = self.windows.iter_mut().find_map(|window| window.layout.take(what));
        let tab = taken.unwrap_or_else(|| Tab::of(session));
        for before in self.windows.iter_mut().filter_map(|window| window.before_exits.as_mut()) {
            for moved in tab.root.sessions() {
                before.layout.apply(Edit::Hide(moved));
            }
        }
        let holder = place.beside().and_then(|beside| self.holding(beside));
        let target = holder.or(self.of(viewer)).map(|window| window.id);
        if place == Place::Window {
            self.windows.push(Window::new(tab));
        } else if let Some(window) =
            self.windows.iter_mut().find(|window| Some(window.id) == target)
        {
            if let Some(before) = &mut window.before_exits {
                before.layout.put(tab.clone(), place);
            }
            window.layout.put(tab, place);
        }
        self.tidy();
    }

    /// Adds a background tab to the first of these viewers that is an ordinary window, unless a place
    /// is kept for the session.
    pub fn offer(&mut self, viewers: &[ViewerId], session: SessionId) {
        if self.awaits(session) {
            return;
        }
        let takes = |window: &Window| {
            !window.for_command && (1..MAX_OFFERED_TABS).contains(&window.layout.tabs.len())
        };
        if let Some(&viewer) = viewers.iter().find(|&&viewer| self.of(viewer).is_some_and(takes)) {
            self.edit(viewer, Edit::Show { session, place: Place::BackgroundTab });
        }
    }

    /// Whether a place is kept for the session.
    fn awaits(&self, session: SessionId) -> bool {
        let mut own = self.parted.iter().filter(|parted| Some(parted.machine) == session.machine);
        own.any(|parted| parted.tab.root.sessions().contains(&session))
    }

    /// Moves an agent's session into a split beside a pane, unless that pane is in no window or its
    /// tab is full. Says whether it did.
    pub fn offer_beside(&mut self, beside: SessionId, axis: Axis, session: SessionId) -> bool {
        let has_room = self.holding(beside).is_some_and(|window| {
            let mut tabs = window.layout.tabs.iter().map(|tab| tab.root.sessions());
            tabs.any(|panes| panes.contains(&beside) && panes.len() < MAX_OFFERED_PANES)
        });
        if !has_room {
            return false;
        }
        self.remove(session);
        self.windows.iter_mut().any(|window| window.layout.split(beside, axis, session))
    }

    /// Takes a pane out for good.
    pub fn remove(&mut self, session: SessionId) {
        for window in &mut self.windows {
            window.layout.apply(Edit::Hide(session));
            if let Some(before) = &mut window.before_exits {
                before.layout.apply(Edit::Hide(session));
            }
        }
        self.tidy();
    }

    /// Takes out the pane of a session that has ended unasked, and keeps it stored.
    pub fn remove_for_now(&mut self, session: SessionId, cause: EndCause, pane: LostPane) {
        let holds = |window: &&mut Window| window.layout.tab_of(session).is_some();
        let Some(window) = self.windows.iter_mut().find(holds) else { return };
        let now = || BeforeExits { layout: window.layout.clone(), all_finished: true };
        let mut before = window.before_exits.take().unwrap_or_else(now);
        // A pane that can be resumed comes back as a shell.
        before.all_finished &= cause == EndCause::Finished && pane.resume.is_none();
        window.layout.apply(Edit::Hide(session));
        // The next `oriel` must not open such a window only to run its programs again, and close.
        let is_over = window.for_command || before.all_finished && window.layout.tabs.is_empty();
        window.before_exits = (!is_over).then_some(before);
        self.lost.insert(session, pane);
        self.tidy();
    }

    /// The person is using this viewer, so its panes that have ended stay gone. Says if it had any.
    pub fn accept_exits(&mut self, viewer: ViewerId) -> bool {
        let had_any = self.of_mut(viewer).and_then(|window| window.before_exits.take()).is_some();
        if had_any {
            self.tidy();
        }
        had_any
    }

    /// Makes what a file held into something that the host could have made.
    pub fn repair(&mut self) {
        let mut placed = BTreeSet::new();
        let mut ids = BTreeSet::new();
        for window in &mut self.windows {
            window.layout.repair(&mut placed);
            while !ids.insert(window.id.0) {
                window.id = new_window_id();
            }
        }
        self.windowless.retain(|session| !placed.contains(session));
        self.tidy();
    }

    /// The sessions in what is stored.
    pub fn stored_sessions(&self) -> BTreeSet<SessionId> {
        let in_windows = self.windows.iter().flat_map(|window| window.whole_layout().sessions());
        in_windows.chain(self.windowless.iter().copied()).collect()
    }

    /// Drops closed windows that are empty, and what is known of panes that are in none.
    fn tidy(&mut self) {
        self.windows
            .retain(|window| window.viewer.is_some() || !window.whole_layout().tabs.is_empty());
        if !self.lost.is_empty() {
            let sessions = self.stored_sessions();
            self.lost.retain(|session, _| sessions.contains(session));
        }
    }
}

/// It is random, so that a window from before a host's restart cannot name another's layout.
fn new_window_id() -> WindowId {
    WindowId(fastrand::u64(..1 << 48))
}
