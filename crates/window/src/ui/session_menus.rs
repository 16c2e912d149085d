//! The menus that list sessions, or act on one.

use oriel_config::appearance::Action;
use oriel_protocol::layout::{Axis, Movable, Place};
use oriel_protocol::{Checkout, SessionId};

use super::{Badge, Command, Session, Ui};
use crate::widget::menu::Item;

impl Ui {
    /// Where a session is, as seen from this window.
    pub fn whereabouts(&self, session: &Session) -> String {
        match self.layout.tab_of(session.info.id) {
            Some(index) => format!("tab {}", index + 1),
            None if session.info.in_window => "other window".into(),
            None => "no window".into(),
        }
    }

    /// One line for each session that there is a command for, the most urgent first.
    pub(super) fn session_items(
        &self,
        command: impl Fn(&Session) -> Option<Command>,
    ) -> Vec<Item<Command>> {
        let mut sessions: Vec<_> = self.sessions.values().collect();
        sessions.sort_by_key(|session| std::cmp::Reverse(session.badge().max(Badge::Working)));
        let item = |session: &Session| {
            let branch = session.info.checkout.as_ref().and_then(Checkout::head_name);
            let mut details = vec![session.info.id.to_string()];
            details.extend(branch.map(str::to_owned));
            details.push(session.directory());
            Some(Item {
                detail: details.join("  "),
                note: format!("{} · {}", session.status_text(), self.whereabouts(session)),
                ..Item::new(session.full_title(), command(session)?)
            })
        };
        sessions.into_iter().filter_map(item).collect()
    }

    /// The same, for the sessions other than the focused one that have not ended.
    pub(super) fn other_session_items(
        &self,
        command: impl Fn(&Session) -> Option<Command>,
    ) -> Vec<Item<Command>> {
        let is_other =
            |session: &Session| Some(session.info.id) != self.focus() && session.is_current();
        self.session_items(|session| command(session).filter(|_| is_other(session)))
    }

    /// Where the focused pane can go.
    pub(super) fn move_items(&self) -> Vec<Item<Command>> {
        let mut items = Vec::new();
        for (action, title) in
            [(Action::PaneToTab, "A new tab"), (Action::PaneToWindow, "A new window")]
        {
            if self.focus().is_some_and(|focus| self.applies(action, focus)) {
                items.push(Item { title: title.into(), ..self.action_item(action) });
            }
        }
        items.extend(self.other_session_items(|session| {
            let info = &session.info;
            info.in_window.then_some(Command::MoveBeside(info.id, Axis::Horizontal))
        }));
        items
    }

    /// What the right button offers on a row of the sidebar.
    pub(super) fn items_for_session(&self, id: SessionId) -> Vec<Item<Command>> {
        let mut items = vec![Item::new("Go to it", Command::GoTo(id))];
        if self.focus() != Some(id) {
            items.extend([
                Item::new("Show it right of this pane", Command::Join(id, Axis::Horizontal)),
                Item::new("Show it below this pane", Command::Join(id, Axis::Vertical)),
                Item::new("Swap it with this pane", Command::SwapWith(id)),
            ]);
        }
        let what = Movable::Pane(id);
        if !self.layout.is_tab(what) {
            items
                .push(Item::new("Move it to a new tab", Command::Move(what, Place::BackgroundTab)));
        }
        if !self.layout.is_whole(what) {
            items.push(Item::new("Move it to a new window", Command::Move(what, Place::Window)));
        }
        items.push(Item::new("Close it", Command::Close(id)));
        items
    }
}
