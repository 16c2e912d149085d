//! The layouts of open windows, and those that closed or crashed windows have left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Edit, Layout, Place};
use oriel_protocol::viewer::{Restore, WindowId};
use serde::{Deserialize, Serialize};

use super::viewer::ViewerId;

/// A window's tabs beyond which agents' sessions stay windowless.
const MAX_OFFERED_TABS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub id: WindowId,
    pub layout: Layout,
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

impl Window {
    fn is_kept(&self) -> bool {
        self.viewer.is_none() && self.claimed_by.is_none()
    }
}

/// What brings back a pane whose session went with an earlier host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostPane {
    pub cwd: PathBuf,
    pub profile: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Windows {
    pub windows: Vec<Window>,
    #[serde(rename = "panes")]
    pub lost: BTreeMap<SessionId, LostPane>,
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

    /// The sessions in open windows.
    pub fn open_sessions(&self) -> BTreeSet<SessionId> {
        let open = self.windows.iter().filter(|window| window.viewer.is_some());
        open.flat_map(|window| window.layout.sessions()).collect()
    }

    /// The layouts that no viewer shows or has claimed.
    pub fn kept(&self) -> impl Iterator<Item = &Window> {
        self.windows.iter().filter(|window| window.is_kept())
    }

    /// Reserves the kept layout that `restore` asks for, if there is one, and gives its sessions.
    pub fn claim(&mut self, viewer: ViewerId, restore: Restore) -> Vec<SessionId> {
        let wanted = |window: &&mut Window| {
            window.is_kept() && (restore == Restore::Any || restore == Restore::Window(window.id))
        };
        let Some(window) = self.windows.iter_mut().find(wanted) else { return Vec::new() };
        window.claimed_by = Some(viewer);
        window.layout.sessions()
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
    pub fn open_new(
        &mut self,
        viewer: ViewerId,
        session: SessionId,
        for_command: bool,
    ) -> WindowId {
        // Random, so that a window from before a host's restart cannot name another's layout.
        let id = WindowId(fastrand::u64(..1 << 48));
        let mut layout = Layout::default();
        layout.apply(Edit::Show { session, place: Place::Tab });
        self.windows.push(Window {
            id,
            layout,
            viewer: Some(viewer),
            claimed_by: None,
            for_command,
        });
        id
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
        if let Edit::Show { session, .. } = edit {
            self.remove(session);
        }
        if let Some(window) = self.of_mut(viewer) {
            window.layout.apply(edit);
        }
    }

    /// Adds a background tab to the first of these viewers that is an ordinary window.
    pub fn offer(&mut self, viewers: &[ViewerId], session: SessionId) {
        let takes = |window: &Window| {
            !window.for_command && (1..MAX_OFFERED_TABS).contains(&window.layout.tabs.len())
        };
        if let Some(&viewer) = viewers.iter().find(|&&viewer| self.of(viewer).is_some_and(takes)) {
            self.edit(viewer, Edit::Show { session, place: Place::BackgroundTab });
        }
    }

    pub fn remove(&mut self, session: SessionId) {
        for window in &mut self.windows {
            window.layout.apply(Edit::Hide(session));
        }
        self.lost.remove(&session);
        self.tidy();
    }

    fn tidy(&mut self) {
        self.windows.retain(|window| window.viewer.is_some() || !window.layout.tabs.is_empty());
    }
}
