//! Opening the sidebar, and what the keyboard and the wheel do in it.

use std::collections::BTreeSet;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Axis;
use oriel_screen::{KeyEvent, Mods};

use super::sidebar_rows::{GroupKey, Line};
use super::{Command, Overlay, Ui};
use crate::regions::Navigation;
use crate::widget::field::Field;
use crate::widget::menu::ListKey;

/// How many sessions a page key skips.
const PAGE: usize = 8;

#[derive(Default)]
pub struct Sidebar {
    /// Whether it is open, once the person has chosen. Until then the settings decide.
    pub(super) chosen: Option<bool>,
    /// How many pixels of the list lie above what shows.
    pub(super) scroll: u32,
    pub(super) folded: BTreeSet<GroupKey>,
    /// The focused session, its group and the window's height, when the list was last scrolled to show it.
    followed: Option<(SessionId, GroupKey, u32)>,
}

/// The sidebar's state while it has the keyboard.
#[derive(Default)]
pub struct SidebarInput {
    pub filter: Field,
    /// Where the arrow keys have led. If that is not listed, the first session stands in.
    cursor: Option<SessionId>,
}

impl Ui {
    pub fn navigation(&self) -> Navigation {
        self.navigation_with(self.layout.tabs.len())
    }

    /// What the window would have with so many tabs.
    pub(super) fn navigation_with(&self, tabs: usize) -> Navigation {
        let window = &self.settings.window;
        if self.sidebar.chosen.unwrap_or(window.sidebar) {
            Navigation::Sidebar { cols: window.sidebar_width as u32 }
        } else if window.hide_bar_for_one_tab && tabs <= 1 {
            Navigation::Hidden
        } else {
            Navigation::Bar
        }
    }

    pub(super) fn has_sidebar(&self) -> bool {
        matches!(self.navigation(), Navigation::Sidebar { .. })
    }

    pub(super) fn show_sidebar(&mut self, open: bool) {
        self.sidebar.chosen = Some(open);
        self.report_window_size();
        self.lay_out();
    }

    /// Opens the sidebar and gives it the keyboard.
    pub(super) fn enter_sidebar(&mut self) {
        if !self.has_sidebar() {
            self.show_sidebar(true);
        }
        if self.sidebar_input().is_none() {
            let input = SidebarInput { cursor: self.focus(), ..SidebarInput::default() };
            self.overlay = Some(Overlay::Sidebar(input));
            self.scroll_sidebar_to(self.focus());
        }
    }

    pub fn sidebar_input(&self) -> Option<&SidebarInput> {
        match &self.overlay {
            Some(Overlay::Sidebar(input)) => Some(input),
            _ => None,
        }
    }

    /// The session that Enter would go to, of those that are `listed`.
    pub fn sidebar_cursor(&self, listed: &[SessionId]) -> Option<SessionId> {
        let cursor = self.sidebar_input()?.cursor;
        cursor.filter(|id| listed.contains(id)).or(listed.first().copied())
    }

    pub(super) fn sidebar_key(&mut self, event: &KeyEvent) {
        let Some(key) = ListKey::of(event) else {
            return self.edit_sidebar_filter(|filter| filter.key(event));
        };
        let listed = self.sidebar_rows().sessions();
        let cursor = self.sidebar_cursor(&listed);
        let index = listed.iter().position(|id| Some(*id) == cursor).unwrap_or(0);
        let next = listed.get(key.step(index, listed.len(), PAGE)).copied();
        if let Some(Overlay::Sidebar(input)) = &mut self.overlay {
            input.cursor = next;
        }
        self.scroll_sidebar_to(next);
    }

    pub(super) fn edit_sidebar_filter(&mut self, change: impl FnOnce(&mut Field)) {
        let Some(Overlay::Sidebar(input)) = &mut self.overlay else { return };
        let before = input.filter.text().to_owned();
        change(&mut input.filter);
        if input.filter.text() != before {
            input.cursor = None;
            self.sidebar.scroll = 0;
        }
    }

    /// Goes to the session under the cursor, or with Shift brings it beside the focused pane.
    pub(super) fn accept_in_sidebar(&mut self, mods: Mods) {
        let Some(session) = self.sidebar_cursor(&self.sidebar_rows().sessions()) else { return };
        self.close_overlay();
        if mods.contains(Mods::SHIFT) {
            self.run(Command::Join(session, Axis::Horizontal));
        } else {
            self.run(Command::GoTo(session));
        }
    }

    /// Folds or unfolds the group of a session.
    pub(super) fn toggle_group(&mut self, member: SessionId) {
        let Some(key) = self.sessions.get(&member).map(GroupKey::of) else { return };
        if !self.sidebar.folded.remove(&key) {
            self.sidebar.folded.insert(key);
        }
    }

    pub(super) fn scroll_sidebar(&mut self, pixels: i32) {
        let rows = self.sidebar_rows();
        self.sidebar.scroll = rows.scroll.saturating_add_signed(pixels).min(rows.hidden_height);
        self.dirty = true;
    }

    /// Shows the row of the focused session whenever that has become another or joined another group, or
    /// the window's height has changed.
    pub(super) fn follow_focus_in_sidebar(&mut self) {
        let focus = self.focus().filter(|_| self.has_sidebar());
        let height = self.view.size.height;
        let followed =
            focus.and_then(|id| Some((id, GroupKey::of(self.sessions.get(&id)?), height)));
        if self.sidebar.followed != followed {
            self.sidebar.followed = followed;
            self.scroll_sidebar_to(focus);
        }
    }

    fn scroll_sidebar_to(&mut self, session: Option<SessionId>) {
        let Some(session) = session else { return };
        let rows = self.sidebar_rows();
        let is_it = |line: &Line| matches!(line, Line::Session(entry) if entry.id == session);
        let Some(row) = rows.grouped.iter().find(|row| is_it(&row.line)) else { return };
        // Its heading needs room above it.
        let top = row.place.y - self.heading_height() as i32;
        let up = (top - rows.viewport.y).min(0);
        self.scroll_sidebar(up.max(row.place.bottom() - rows.viewport.bottom()));
    }
}
