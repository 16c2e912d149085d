//! The layouts of open windows, and those that closed or crashed windows have left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Edit, Layout, Place};
use oriel_protocol::viewer::{Restore, WindowId};
use serde::{Deserialize, Serialize};

/// A window's tabs beyond which agents' sessions stay windowless.
const MAX_OFFERED_TABS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Window {
    pub id: WindowId,
    pub layout: Layout,
    /// The viewer that shows it, if it is open.
    #[serde(skip)]
    pub viewer: Option<u64>,
    /// It was opened to run one command, and closes when that ends.
    #[serde(skip)]
    pub for_command: bool,
}

/// What brings back a pane whose session went with an earlier host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LostPane {
    pub cwd: PathBuf,
    pub profile: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Windows {
    pub windows: Vec<Window>,
    #[serde(rename = "panes")]
    pub lost: BTreeMap<SessionId, LostPane>,
}

impl Windows {
    pub fn of(&self, viewer: u64) -> Option<&Window> {
        self.windows.iter().find(|window| window.viewer == Some(viewer))
    }

    pub fn of_mut(&mut self, viewer: u64) -> Option<&mut Window> {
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

    /// The layouts that no viewer shows.
    pub fn kept(&self) -> impl Iterator<Item = &Window> {
        self.windows.iter().filter(|window| window.viewer.is_none())
    }

    /// The kept layout that `restore` asks for.
    pub fn restorable(&self, restore: Restore) -> Option<&Window> {
        self.kept().find(|window| restore == Restore::Any || restore == Restore::Window(window.id))
    }

    /// Gives a viewer this layout: in place of the kept one `id`, or as a new window. Gives its id.
    pub fn open(
        &mut self,
        viewer: u64,
        id: Option<WindowId>,
        layout: Layout,
        for_command: bool,
    ) -> WindowId {
        // Random, so that a window from before a host's restart cannot name another's layout.
        let id = id.unwrap_or_else(|| WindowId(fastrand::u64(..1 << 48)));
        self.windows.retain(|window| window.id != id);
        self.windows.push(Window { id, layout, viewer: Some(viewer), for_command });
        id
    }

    /// Keeps a departed viewer's layout, if anything is in it.
    pub fn release(&mut self, viewer: u64) {
        self.of_mut(viewer).into_iter().for_each(|window| window.viewer = None);
        self.tidy();
    }

    /// Edits a viewer's layout. A session is in one window at most.
    pub fn edit(&mut self, viewer: u64, edit: Edit) {
        if let Edit::Show { session, .. } = edit {
            self.remove(session);
        }
        if let Some(window) = self.of_mut(viewer) {
            window.layout.apply(edit);
        }
    }

    /// Adds a background tab to the first of these viewers that is an ordinary window.
    pub fn offer(&mut self, viewers: &[u64], session: SessionId) {
        let takes = |window: &Window| {
            !window.for_command && (1..MAX_OFFERED_TABS).contains(&window.layout.tabs.len())
        };
        if let Some(&viewer) = viewers.iter().find(|&&viewer| self.of(viewer).is_some_and(takes)) {
            self.edit(viewer, Edit::Show { session, place: Place::BackgroundTab });
        }
    }

    pub fn remove(&mut self, session: SessionId) {
        self.windows.iter_mut().for_each(|window| window.layout.apply(Edit::Hide(session)));
        self.lost.remove(&session);
        self.tidy();
    }

    fn tidy(&mut self) {
        self.windows.retain(|window| window.viewer.is_some() || !window.layout.tabs.is_empty());
    }
}
