//! Taking panes and tabs out of a layout, and putting them into one.

use serde::{Deserialize, Serialize};

use super::{Edit, Layout, Node, Place, Tab};
use crate::SessionId;

/// What the person can pick up and put elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Movable {
    /// This session's pane.
    Pane(SessionId),
    /// The tab that holds this session, with all its panes.
    Tab(SessionId),
}

impl Movable {
    /// The session by which it is named.
    pub fn session(self) -> SessionId {
        let (Self::Pane(session) | Self::Tab(session)) = self;
        session
    }
}

impl Place {
    /// The pane that would be split.
    pub fn beside(self) -> Option<SessionId> {
        match self {
            Self::Split { beside, .. } | Self::SplitBefore { beside, .. } => Some(beside),
            Self::Tab | Self::BackgroundTab | Self::Window => None,
        }
    }
}

impl Edit {
    /// The sessions that it may bring into a layout.
    pub fn brings(&self) -> Vec<SessionId> {
        match *self {
            Self::Show { session, .. } => vec![session],
            Self::Move { what, .. } => vec![what.session()],
            Self::Swap(one, other) => vec![one, other],
            _ => Vec::new(),
        }
    }
}

impl Tab {
    /// A tab of one pane.
    pub fn of(session: SessionId) -> Self {
        Self { root: Node::Pane(session), focus: session, zoomed: false, title: None }
    }
}

impl Node {
    fn map_sessions(&mut self, new: &impl Fn(SessionId) -> SessionId) {
        match self {
            Self::Pane(session) => *session = new(*session),
            Self::Split { children, .. } => {
                for child in children.iter_mut() {
                    child.map_sessions(new);
                }
            }
        }
    }
}

impl Layout {
    /// Whether `what` would go beside itself, or beside a part of itself.
    pub fn is_circular(&self, what: Movable, place: Place) -> bool {
        let Some(beside) = place.beside() else { return false };
        match what {
            _ if what.session() == beside => true,
            Movable::Tab(session) => {
                self.tab_of(session).is_some_and(|index| self.tab_of(beside) == Some(index))
            }
            Movable::Pane(_) => false,
        }
    }

    /// Whether it is a tab of this layout, or a pane that has one to itself.
    pub fn is_tab(&self, what: Movable) -> bool {
        match what {
            Movable::Pane(session) => self.tabs.iter().any(|tab| tab.root == Node::Pane(session)),
            Movable::Tab(session) => self.tab_of(session).is_some(),
        }
    }

    /// Whether it is all that this layout holds.
    pub fn is_whole(&self, what: Movable) -> bool {
        self.tabs.len() == 1 && self.is_tab(what)
    }

    /// Takes it out, as a tab. A pane that is alone in its tab takes that tab's name along.
    pub fn take(&mut self, what: Movable) -> Option<Tab> {
        let session = what.session();
        let index = self.tab_of(session)?;
        let tab = &mut self.tabs[index];
        if what == Movable::Pane(session)
            && let Some(neighbour) = tab.root.remove(session)
        {
            tab.zoomed = false;
            if tab.focus == session {
                tab.focus = neighbour;
            }
            return Some(Tab::of(session));
        }
        if index <= self.active {
            self.active = self.active.saturating_sub(1);
        }
        Some(self.tabs.remove(index))
    }

    /// Puts in a tab whose sessions are not here yet. If there is no such place, it becomes a new tab.
    pub fn put(&mut self, tab: Tab, place: Place) {
        if let Place::Split { beside, axis } | Place::SplitBefore { beside, axis } = place
            && let Some(host) =
                self.tabs.iter_mut().find(|host| host.root.sessions().contains(&beside))
            && let Some(old) = host.root.pane_mut(beside)
        {
            let mut children = Box::new([old.clone(), tab.root]);
            if matches!(place, Place::SplitBefore { .. }) {
                children.reverse();
            }
            *old = Node::Split { axis, ratio: 0.5, children };
            self.focus(tab.focus);
        } else if place == Place::BackgroundTab || self.tabs.is_empty() {
            self.tabs.push(tab);
        } else {
            self.active += 1;
            self.tabs.insert(self.active, tab);
        }
    }

    pub(super) fn relocate(&mut self, what: Movable, place: Place) {
        if !self.is_circular(what, place) {
            let tab = self.take(what).unwrap_or_else(|| Tab::of(what.session()));
            self.put(tab, place);
        }
    }

    /// Within a tab the focus follows its session, and otherwise it stays in its place.
    pub(super) fn swap(&mut self, one: SessionId, other: SessionId) {
        let swapped = |session| match session {
            _ if session == one => other,
            _ if session == other => one,
            _ => session,
        };
        for tab in &mut self.tabs {
            tab.root.map_sessions(&swapped);
            if !tab.root.sessions().contains(&tab.focus) {
                tab.focus = swapped(tab.focus);
            }
        }
    }
}
