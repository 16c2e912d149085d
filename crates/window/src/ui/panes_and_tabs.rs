//! Opening, closing, focusing and resizing panes and tabs.

use std::ffi::OsString;

use oriel_protocol::layout::{Edit, Place, Tab};
use oriel_protocol::viewer::{Launch, ToHost};
use oriel_protocol::{SessionId, Status};
use oriel_screen::Size;

use super::Ui;
use crate::geometry::{Direction, Geometry};
use crate::regions::Regions;

/// A split that would leave less than this is refused.
const SMALLEST_PANE: Size = Size { cols: 8, rows: 2 };

/// What to do when a session that is to be closed still runs a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfBusy {
    Ask,
    End,
}

impl Ui {
    pub(super) fn spawn(&mut self, place: Place, profile: Option<String>, command: Vec<OsString>) {
        // The session starts at the size that it will have, so that its first prompt fits.
        let new = SessionId::local(u64::MAX);
        let Some(size) = self.size_after(Edit::Show { session: new, place }, new) else { return };
        let launch =
            Launch { command, profile, cwd: None, beside: self.focus(), size, hold: false };
        self.request(ToHost::Spawn { launch, place: Some(place) });
    }

    /// The size that an edit would give a pane. If a split leaves too little, it tells the person so.
    pub(super) fn size_after(&mut self, edit: Edit, session: SessionId) -> Option<Size> {
        let mut layout = self.layout.clone();
        layout.apply(edit);
        let tab = &layout.tabs[layout.tab_of(session)?];
        let measures = self.view.measures;
        let regions =
            Regions::new(self.view.size, self.navigation_with(layout.tabs.len()), measures);
        let area = Geometry::new(tab, regions.panes, measures).pane(session)?;
        let is_too_small =
            area.size.cols < SMALLEST_PANE.cols || area.size.rows < SMALLEST_PANE.rows;
        if is_too_small && area.header.is_some() {
            self.show_toast("This pane is too small to split");
            return None;
        }
        Some(area.size)
    }

    /// What the settings say to do about a busy session that the person closes.
    pub(super) fn if_busy(&self) -> IfBusy {
        if self.settings.window.confirm_close { IfBusy::Ask } else { IfBusy::End }
    }

    pub(super) fn close_sessions(&mut self, sessions: Vec<SessionId>, if_busy: IfBusy) {
        for session in sessions {
            self.request(ToHost::Close { session, force: if_busy == IfBusy::End });
        }
    }

    /// Asks before any pane is closed, so that Cancel leaves the tab whole.
    pub(super) fn close_tab(&mut self, index: usize) {
        let Some(sessions) = self.layout.tabs.get(index).map(|tab| tab.root.sessions()) else {
            return;
        };
        let infos =
            sessions.iter().filter_map(|id| self.sessions.get(id)).map(|session| &session.info);
        let busy = infos
            .filter(|info| !info.has_exited() && (info.reported || info.status != Status::Idle));
        let jobs: Vec<_> = busy.map(|info| info.foreground.clone()).collect();
        if self.if_busy() == IfBusy::Ask && sessions.len() > 1 && !jobs.is_empty() {
            self.confirm_close(sessions, jobs);
        } else {
            self.close_sessions(sessions, self.if_busy());
        }
    }

    /// The pane next to the focused one, as if none were zoomed.
    fn neighbour(&self, tab: &Tab, direction: Direction) -> Option<SessionId> {
        let unzoomed = Tab { zoomed: false, ..tab.clone() };
        Geometry::new(&unzoomed, self.view.regions.panes, self.view.measures)
            .neighbour(tab.focus, direction)
    }

    pub(super) fn focus_towards(&mut self, tab: &Tab, direction: Direction) {
        if let Some(neighbour) = self.neighbour(tab, direction) {
            self.edit_layout(Edit::Focus(neighbour));
        }
    }

    pub(super) fn swap_towards(&mut self, tab: &Tab, direction: Direction) {
        if let Some(neighbour) = self.neighbour(tab, direction) {
            self.edit_layout(Edit::Swap(tab.focus, neighbour));
        }
    }

    /// Moves the pane's nearest divider by two columns or one row.
    pub(super) fn move_divider(&mut self, session: SessionId, direction: Direction) {
        let Some(divider) = self.view.geometry.divider_of(session, direction.axis()) else {
            return;
        };
        let across = 2 * self.view.measures.cell.width as i32;
        let down = self.view.measures.cell.height as i32;
        let moved = match direction {
            Direction::Left => divider.line.offset(-across, 0),
            Direction::Right => divider.line.offset(across, 0),
            Direction::Up => divider.line.offset(0, -down),
            Direction::Down => divider.line.offset(0, down),
        };
        let ratio = divider.ratio_at(moved.origin());
        self.edit_layout(Edit::SetRatio { path: divider.path.clone(), ratio });
    }
}
