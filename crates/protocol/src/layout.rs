//! One window's tabs and splits. The host holds and edits it; the window turns it into pixels.

mod moves;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::SessionId;
pub use moves::Movable;

/// The longest tab title, in characters.
const MAX_TITLE: usize = 200;
/// The least share of a split that either half has.
const MIN_RATIO: f32 = 0.05;

/// A window's tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The tabs, left to right.
    pub tabs: Vec<Tab>,
    /// The index of the one that is shown.
    pub active: usize,
}

/// A tree of panes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    /// The panes.
    pub root: Node,
    /// The pane that has the keyboard.
    pub focus: SessionId,
    /// Whether that pane fills the tab for now.
    pub zoomed: bool,
    /// The title that the person gave it.
    pub title: Option<String>,
}

/// A pane, or an area split in two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// One session.
    Pane(SessionId),
    /// Two areas.
    Split {
        /// How they lie.
        axis: Axis,
        /// The first one's share, from 0.05 to 0.95.
        ratio: f32,
        /// Left and right, or top and bottom.
        children: Box<[Node; 2]>,
    },
}

/// How the halves of a split lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// Side by side.
    Horizontal,
    /// One above the other.
    Vertical,
}

/// Where a session goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Place {
    /// A new tab after the active one, which takes the focus.
    Tab,
    /// A new last tab, which does not.
    BackgroundTab,
    /// Right of this pane or below it, taking the focus.
    Split { beside: SessionId, axis: Axis },
    /// Left of this pane or above it, taking the focus.
    SplitBefore { beside: SessionId, axis: Axis },
    /// A layout of its own, which waits for a window as that of a closed window does.
    Window,
}

/// A change to a layout. One that names a missing pane or tab does nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Edit {
    /// Adds a session, or moves it if it is here already.
    Show { session: SessionId, place: Place },
    /// The same for a pane or a whole tab.
    Move { what: Movable, place: Place },
    /// Puts each of two sessions in the place of the other.
    Swap(SessionId, SessionId),
    /// Takes a session out. It goes on running.
    Hide(SessionId),
    /// Focuses a pane and shows its tab.
    Focus(SessionId),
    /// Shows a tab.
    SelectTab(usize),
    /// Moves the active tab to this index.
    MoveTab(usize),
    /// Names the active tab, or returns it to the program's title.
    RenameTab(Option<String>),
    /// Zooms the focused pane, or restores the others.
    ToggleZoom,
    /// Sets a ratio in the active tab. The path gives the child (0 or 1) at each step to the split.
    SetRatio { path: Vec<u8>, ratio: f32 },
}

impl Node {
    /// The sessions, in reading order.
    pub fn sessions(&self) -> Vec<SessionId> {
        match self {
            Self::Pane(session) => vec![*session],
            Self::Split { children, .. } => children.iter().flat_map(Self::sessions).collect(),
        }
    }

    fn pane_mut(&mut self, session: SessionId) -> Option<&mut Self> {
        match self {
            Self::Pane(id) => (*id == session).then_some(self),
            Self::Split { children, .. } => {
                children.iter_mut().find_map(|child| child.pane_mut(session))
            }
        }
    }

    /// Gives a pane's room to its sibling, and returns the pane of that sibling that was nearest.
    fn remove(&mut self, session: SessionId) -> Option<SessionId> {
        let Self::Split { children, .. } = self else { return None };
        match children.iter().position(|child| *child == Self::Pane(session)) {
            Some(gone) => {
                *self = children[1 - gone].clone();
                let remaining = self.sessions();
                let nearest = if gone == 0 { remaining.first() } else { remaining.last() };
                nearest.copied()
            }
            None => children.iter_mut().find_map(|child| child.remove(session)),
        }
    }

    /// Without the panes of sessions that are already `placed`, and with ratios in range.
    fn repaired(self, placed: &mut BTreeSet<SessionId>) -> Option<Self> {
        match self {
            Self::Pane(session) => placed.insert(session).then_some(self),
            Self::Split { axis, ratio, children } => {
                let ratio = ratio.clamp(MIN_RATIO, 1.0 - MIN_RATIO);
                match children.map(|child| child.repaired(placed)) {
                    [Some(first), Some(second)] => {
                        Some(Self::Split { axis, ratio, children: Box::new([first, second]) })
                    }
                    [first, second] => first.or(second),
                }
            }
        }
    }

    fn set_ratio(&mut self, path: &[u8], to: f32) {
        let Self::Split { ratio, children, .. } = self else { return };
        match path.split_first() {
            Some((&child, rest)) => children[usize::from(child != 0)].set_ratio(rest, to),
            None if to.is_finite() => *ratio = to.clamp(MIN_RATIO, 1.0 - MIN_RATIO),
            None => {}
        }
    }
}

impl Layout {
    /// Every session, tab by tab.
    pub fn sessions(&self) -> Vec<SessionId> {
        self.tabs.iter().flat_map(|tab| tab.root.sessions()).collect()
    }

    /// The index of the tab that holds `session`.
    pub fn tab_of(&self, session: SessionId) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.root.sessions().contains(&session))
    }

    /// The tab that is shown.
    pub fn active_tab(&self) -> Option<&Tab> {
        self.tabs.get(self.active)
    }

    /// Puts `new` in the pane of `old`.
    pub fn replace(&mut self, old: SessionId, new: SessionId) {
        for tab in &mut self.tabs {
            if let Some(pane) = tab.root.pane_mut(old) {
                *pane = Node::Pane(new);
            }
            if tab.focus == old {
                tab.focus = new;
            }
        }
    }

    /// Makes a layout from a file into one that edits could have made. `placed` holds the sessions
    /// that are in other windows, and gains those of this one.
    pub fn repair(&mut self, placed: &mut BTreeSet<SessionId>) {
        for tab in std::mem::take(&mut self.tabs) {
            let Some(root) = tab.root.repaired(placed) else { continue };
            let sessions = root.sessions();
            let focus = if sessions.contains(&tab.focus) { tab.focus } else { sessions[0] };
            let zoomed = tab.zoomed && sessions.len() > 1;
            self.tabs.push(Tab { root, focus, zoomed, title: tab.title.map(shortened) });
        }
        self.active = self.active.min(self.tabs.len().saturating_sub(1));
    }

    /// Makes a change.
    pub fn apply(&mut self, edit: Edit) {
        let active = self.active;
        let count = self.tabs.len();
        match (edit, self.tabs.get_mut(active)) {
            (Edit::Show { session, place }, _) => self.relocate(Movable::Pane(session), place),
            (Edit::Move { what, place }, _) => self.relocate(what, place),
            (Edit::Swap(one, other), _) => self.swap(one, other),
            (Edit::Hide(session), _) => _ = self.take(Movable::Pane(session)),
            (Edit::Focus(session), _) => self.focus(session),
            (Edit::SelectTab(index), _) if index < count => self.active = index,
            (Edit::MoveTab(index), Some(_)) if index < count => {
                let tab = self.tabs.remove(active);
                self.tabs.insert(index, tab);
                self.active = index;
            }
            (Edit::RenameTab(title), Some(tab)) => tab.title = title.map(shortened),
            (Edit::ToggleZoom, Some(tab)) => {
                tab.zoomed = !tab.zoomed && matches!(tab.root, Node::Split { .. });
            }
            (Edit::SetRatio { path, ratio }, Some(tab)) => tab.root.set_ratio(&path, ratio),
            _ => {}
        }
    }

    /// Gives `new` half of the pane of `beside`, and leaves the focus where it is. Says whether there
    /// is such a pane.
    pub fn split(&mut self, beside: SessionId, axis: Axis, new: SessionId) -> bool {
        let Some(old) = self.tabs.iter_mut().find_map(|tab| tab.root.pane_mut(beside)) else {
            return false;
        };
        let children = Box::new([old.clone(), Node::Pane(new)]);
        *old = Node::Split { axis, ratio: 0.5, children };
        true
    }

    fn focus(&mut self, session: SessionId) {
        let Some(index) = self.tab_of(session) else { return };
        let tab = &mut self.tabs[index];
        tab.zoomed &= tab.focus == session;
        tab.focus = session;
        self.active = index;
    }
}

fn shortened(title: String) -> String {
    title.chars().take(MAX_TITLE).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_background_tab_leaves_the_focus_and_closing_a_split_returns_it() {
        let [one, two, three] = [1, 2, 3].map(SessionId::local);
        let mut layout = Layout::default();
        layout.apply(Edit::Show { session: one, place: Place::Tab });
        layout.apply(Edit::Show {
            session: two,
            place: Place::Split { beside: one, axis: Axis::Vertical },
        });
        layout.apply(Edit::Show { session: three, place: Place::BackgroundTab });
        assert_eq!(layout.active_tab().unwrap().focus, two);
        layout.apply(Edit::Hide(two));
        assert_eq!(layout.active_tab().unwrap().root, Node::Pane(one));
        assert_eq!(layout.active_tab().unwrap().focus, one);
    }

    #[test]
    fn any_edits_keep_each_session_once_and_the_focus_valid() {
        let mut random = fastrand::Rng::with_seed(3);
        let (mut layout, mut shown) = (Layout::default(), BTreeSet::new());
        for _ in 0..5000 {
            let [id, other] = [(); 2].map(|()| SessionId::local(random.u64(..8)));
            let edit = match random.u8(..12) {
                0 => Edit::Show { session: id, place: Place::Tab },
                1 => Edit::Show { session: id, place: Place::BackgroundTab },
                2 => Edit::Show {
                    session: id,
                    place: Place::Split { beside: other, axis: Axis::Horizontal },
                },
                3 | 4 => Edit::Hide(id),
                5 => Edit::Focus(id),
                6 => Edit::MoveTab(random.usize(..6)),
                7 => Edit::SelectTab(random.usize(..6)),
                8 => Edit::Move {
                    what: Movable::Tab(id),
                    place: Place::SplitBefore { beside: other, axis: Axis::Vertical },
                },
                9 if shown.contains(&id) && shown.contains(&other) => Edit::Swap(id, other),
                _ => Edit::ToggleZoom,
            };
            match edit {
                Edit::Show { place, .. } | Edit::Move { place, .. }
                    if place.beside() != Some(id) =>
                {
                    shown.insert(id);
                }
                Edit::Hide(_) => drop(shown.remove(&id)),
                _ => {}
            }
            layout.apply(edit);
            let mut sessions = layout.sessions();
            sessions.sort();
            assert_eq!(sessions, Vec::from_iter(shown.iter().copied()));
            assert_eq!(layout.active_tab().is_some(), !shown.is_empty());
            assert!(layout.tabs.iter().all(|tab| tab.root.sessions().contains(&tab.focus)));
            let mut repaired = layout.clone();
            repaired.repair(&mut BTreeSet::new());
            assert_eq!(repaired, layout);
        }
    }
}
