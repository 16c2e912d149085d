//! Keeps the panes' geometry, and the host's idea of what is on screen, in step with the layout.

use std::time::{Duration, Instant};

use oriel_protocol::SessionId;
use oriel_protocol::viewer::ToHost;
use oriel_render::PixelSize;
use oriel_screen::{Input, Size};

use super::{Pane, Ui};
use crate::geometry::{Geometry, Measures};
use crate::regions::Regions;

/// How long drawing waits for the screen of a pane that has just come into view.
const SCREEN_WAIT: Duration = Duration::from_millis(50);

/// The panes that are on screen, and the size of their cells.
#[derive(Default, PartialEq)]
struct Report {
    panes: Vec<(SessionId, Size)>,
    cell: PixelSize,
}

/// The window's size and focus, and where that puts the panes.
pub struct View {
    pub size: PixelSize,
    pub measures: Measures,
    pub regions: Regions,
    pub geometry: Geometry,
    /// Whether the window has the system's keyboard focus.
    pub focused: bool,
    /// Whether only the sidebar's background is drawn, as in a window's first frames.
    pub is_sidebar_blank: bool,
    /// The session that was last told that it has the focus.
    pub keyboard_session: Option<SessionId>,
    /// Until this time, drawing waits for the screens of panes that have just come into view.
    pub(super) screens_deadline: Instant,
    /// What the host was last told.
    report: Report,
}

impl View {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            size: PixelSize::default(),
            measures: Measures { cell: PixelSize::new(1, 1), scale: 1.0, padding: 0 },
            regions: Regions::default(),
            geometry: Geometry::default(),
            focused: false,
            is_sidebar_blank: false,
            keyboard_session: None,
            screens_deadline: now,
            report: Report::default(),
        }
    }

    /// A new host knows nothing of what is on screen.
    pub(super) fn forget_report(&mut self) {
        self.report = Report::default();
    }
}

impl Ui {
    pub fn resize(&mut self, size: PixelSize, measures: Measures) {
        if size != self.view.size || measures != self.view.measures {
            self.view.size = size;
            self.view.measures = measures;
            self.lay_out();
        }
    }

    pub fn set_focused(&mut self, focused: bool) {
        self.view.focused = focused;
        if !focused {
            self.give_up_output();
        }
        self.keyboard.last_key = self.now;
        self.lay_out();
    }

    /// Follows a change of layout, size or focus, and tells the host what is on screen.
    pub(super) fn lay_out(&mut self) {
        self.view.regions = Regions::new(self.view.size, self.navigation(), self.view.measures);
        self.view.geometry = match self.layout.active_tab() {
            Some(tab) if self.view.size != PixelSize::default() => {
                Geometry::new(tab, self.view.regions.panes, self.view.measures)
            }
            _ => Geometry::default(),
        };
        self.report_view();
        self.report_focus();
        self.fit_overlay();
        self.follow_focus_in_sidebar();
        self.dirty = true;
    }

    fn report_view(&mut self) {
        let panes: Vec<_> =
            self.view.geometry.panes.iter().map(|pane| (pane.session, pane.size)).collect();
        for &(session, size) in &panes {
            let was_in_view = self.view.report.panes.iter().any(|&(shown, _)| shown == session);
            if !was_in_view {
                self.panes.entry(session).or_insert_with(|| Pane::new(size)).stale = true;
                self.view.screens_deadline = self.now + SCREEN_WAIT;
            }
        }
        let report = Report { panes, cell: self.view.measures.cell };
        if report != self.view.report {
            let cell_pixels = (report.cell.width as u16, report.cell.height as u16);
            self.send(ToHost::View { panes: report.panes.clone(), cell_pixels });
            self.view.report = report;
        }
    }

    /// Tells the session that has lost the keyboard, and then the one that has gained it.
    fn report_focus(&mut self) {
        let before = self.view.keyboard_session;
        self.view.keyboard_session = if self.view.focused { self.focus() } else { None };
        if before == self.view.keyboard_session {
            return;
        }
        for (session, gained) in [(before, false), (self.view.keyboard_session, true)] {
            if let Some(session) = session
                && self.sessions.contains_key(&session)
            {
                self.send(ToHost::Input { session, input: Input::Focus(gained) });
            }
        }
    }

    /// Whether drawing now would flash what a pane showed when it was last in view.
    pub fn awaits_screens(&self) -> bool {
        self.now < self.view.screens_deadline && self.visible_panes().any(|pane| pane.stale)
    }

    /// Whether the program of any pane in view has written text yet.
    pub fn shows_output(&self) -> bool {
        let mut rows = self.visible_panes().flat_map(|pane| pane.screen.rows.iter());
        rows.any(|row| !row.text().is_empty())
    }

    pub(super) fn visible_panes(&self) -> impl Iterator<Item = &Pane> {
        self.view.geometry.panes.iter().filter_map(|area| self.panes.get(&area.session))
    }
}
