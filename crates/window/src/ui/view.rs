//! Keeps the panes' geometry, and the host's idea of what is on screen, in step with the layout.

use std::time::Duration;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::ToHost;
use oriel_render::PixelSize;
use oriel_screen::{Input, Size};

use super::{Pane, Ui};
use crate::geometry::Geometry;

/// How long drawing waits for the screen of a pane that has just come into view.
const SCREEN_WAIT: Duration = Duration::from_millis(50);

/// The panes that are on screen, and the size of their cells.
#[derive(Default, PartialEq)]
pub(super) struct View {
    panes: Vec<(SessionId, Size)>,
    cell: PixelSize,
}

impl Ui {
    /// Follows a change of layout, size or focus, and tells the host what is on screen.
    pub(super) fn lay_out(&mut self) {
        self.geometry = match self.layout.active_tab() {
            Some(tab) if self.size != PixelSize::default() => {
                Geometry::new(tab, self.size, self.measures)
            }
            _ => Geometry::default(),
        };
        self.report_view();
        self.report_focus();
        self.fit_overlay();
        self.dirty = true;
    }

    fn report_view(&mut self) {
        let panes: Vec<_> =
            self.geometry.panes.iter().map(|pane| (pane.session, pane.size)).collect();
        for &(session, size) in &panes {
            let was_in_view = self.view.panes.iter().any(|&(shown, _)| shown == session);
            if !was_in_view {
                self.panes.entry(session).or_insert_with(|| Pane::new(size)).stale = true;
                self.screens_deadline = self.now + SCREEN_WAIT;
            }
            if self.focused
                && let Some(seen) = self.sessions.get_mut(&session)
            {
                seen.unseen = None;
            }
        }
        let view = View { panes, cell: self.measures.cell };
        if view != self.view {
            let cell_pixels = (view.cell.width as u16, view.cell.height as u16);
            self.send(ToHost::View { panes: view.panes.clone(), cell_pixels });
            self.view = view;
        }
    }

    /// Tells the session that has lost the keyboard, and then the one that has gained it.
    fn report_focus(&mut self) {
        let before = self.keyboard_session;
        self.keyboard_session = if self.focused { self.focus() } else { None };
        if before == self.keyboard_session {
            return;
        }
        for (session, gained) in [(before, false), (self.keyboard_session, true)] {
            if let Some(session) = session
                && self.sessions.contains_key(&session)
            {
                self.send(ToHost::Input { session, input: Input::Focus(gained) });
            }
        }
    }

    /// Whether drawing now would flash what a pane showed when it was last in view.
    pub fn awaits_screens(&self) -> bool {
        self.now < self.screens_deadline && self.visible_panes().any(|pane| pane.stale)
    }

    pub(super) fn visible_panes(&self) -> impl Iterator<Item = &Pane> {
        self.geometry.panes.iter().filter_map(|area| self.panes.get(&area.session))
    }
}
