//! Dragging through a pane's history: making a selection, and moving the scrollbar.

use std::time::Duration;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::Scroll;
use oriel_render::Point;
use oriel_screen::{Mods, MouseTracking};

use super::Ui;
use super::mouse::Drag;
use super::pane::{Pane, Scrollbar};
use crate::geometry::PaneArea;
use crate::text::selection::{Selection, Unit};

impl Ui {
    pub(super) fn start_selection(&mut self, area: PaneArea, clicks: u8, at: Point) {
        let session = area.session;
        let mods = self.mouse.mods;
        let Some(pane) = self.panes.get_mut(&session) else { return };
        let pointer = area.nearest_cell(at);
        let separators = &self.settings.mouse.word_separators;
        // Where Shift is needed to select at all, it cannot also mean "extend".
        let extends = mods.contains(Mods::SHIFT) && pane.screen.modes.mouse == MouseTracking::Off;
        let unit = match clicks {
            1 if mods.intersects(Mods::ALT | Mods::CTRL) => Unit::Block,
            1 => Unit::Character,
            2 => Unit::Word,
            _ => Unit::Line,
        };
        match pane.selection.as_mut().filter(|_| extends && clicks == 1) {
            Some(selection) => selection.extend(&pane.screen, pointer, separators),
            None => {
                pane.selection = Some(Selection::start(&pane.screen, pointer, unit, separators))
            }
        }
        self.mouse.drag = Some(Drag::Select(session));
    }

    pub fn scrollbar(&self, session: SessionId) -> Option<Scrollbar> {
        self.panes.get(&session)?.scrollbar(&self.view.geometry.pane(session)?, self.view.measures)
    }

    pub(super) fn drag_thumb(&mut self, session: SessionId, top: i32) {
        if let Some(bar) = self.scrollbar(session) {
            self.scroll(session, bar.line_at(top).map_or(Scroll::Bottom, Scroll::Line));
        }
    }

    /// The pane being selected in, and how many rows the pointer is above (negative) or below it.
    fn selecting(&self) -> Option<(PaneArea, i32)> {
        let Some(Drag::Select(session)) = self.mouse.drag else { return None };
        let area = self.view.geometry.pane(session)?;
        let y = self.mouse.at?.y;
        let beyond = y - y.clamp(area.grid.y, area.grid.bottom());
        Some((area, beyond / self.view.measures.cell.height as i32 + beyond.signum()))
    }

    pub(super) fn extend_selection(&mut self) {
        let Some((area, beyond)) = self.selecting() else { return };
        let Some(at) = self.mouse.at else { return };
        if let Some(Pane { screen, selection: Some(selection), .. }) =
            self.panes.get_mut(&area.session)
        {
            selection.extend(screen, area.nearest_cell(at), &self.settings.mouse.word_separators);
            self.dirty = true;
        }
        if beyond != 0 {
            self.mouse.autoscroll.get_or_insert(self.now);
        }
    }

    pub(super) fn autoscroll(&mut self) {
        if self.mouse.autoscroll.take_if(|due| *due <= self.now).is_some()
            && let Some((area, beyond)) = self.selecting().filter(|&(_, beyond)| beyond != 0)
        {
            self.scroll(area.session, Scroll::Rows(beyond.into()));
            self.mouse.autoscroll = Some(self.now + Duration::from_millis(30));
        }
    }
}
