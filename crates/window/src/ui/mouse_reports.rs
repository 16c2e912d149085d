//! Which mouse events reach the program in a pane, and what the wheel does.

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Scroll, ToHost};
use oriel_render::Point;
use oriel_screen::{
    Input, Mods, MouseAction, MouseButton, MouseEncoding, MouseEvent, MouseTracking,
};

use super::{Overlay, Ui};
use crate::geometry::PaneArea;
use crate::input::pointer::Notches;

/// The cell that an event was reported in. Motion within it is not reported again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ReportedCell {
    session: SessionId,
    row: u16,
    col: u16,
}

impl Ui {
    /// Scrolls the open menu, or else the pane under the pointer, unless its program wants the wheel.
    pub(super) fn wheel(&mut self, notches: Notches) {
        let per_notch = self.settings.mouse.scroll_lines;
        if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
            menu.scroll(-self.mouse.vertical_wheel.turn(notches.up * per_notch) as isize);
            self.dirty = true;
            return;
        }
        let columns = self.mouse.horizontal_wheel.turn(notches.left);
        if self.is_modal() {
            return;
        }
        if self.has_sidebar()
            && self.mouse.at.is_some_and(|at| self.view.regions.navigation.contains(at))
        {
            let pixels = notches.up * per_notch * self.view.measures.cell.height as f32;
            return self.scroll_sidebar(-pixels as i32);
        }
        let Some(area) = self.mouse.at.and_then(|at| self.view.geometry.pane_at(at)) else {
            return;
        };
        // A program that tracks the mouse decides for itself how far a notch goes.
        let tracks = self.tracking(area.session, self.mouse.mods) != MouseTracking::Off;
        let rows =
            self.mouse.vertical_wheel.turn(notches.up * if tracks { 1.0 } else { per_notch });
        let vertical = if rows > 0 { MouseButton::WheelUp } else { MouseButton::WheelDown };
        let horizontal = if columns > 0 { MouseButton::WheelLeft } else { MouseButton::WheelRight };
        self.report_wheel(area.session, horizontal, columns.unsigned_abs());
        if !self.report_wheel(area.session, vertical, rows.unsigned_abs()) {
            self.scroll(area.session, Scroll::Rows(-i64::from(rows)));
        }
    }

    /// Reports so many steps of the wheel, and returns whether the program took them all.
    fn report_wheel(&mut self, session: SessionId, button: MouseButton, steps: u32) -> bool {
        (0..steps).all(|_| self.report_mouse(session, MouseAction::Press(button)))
    }

    /// Which mouse events go to the program. It gets none while Shift is held or its pane is scrolled
    /// or in copy mode.
    pub(super) fn tracking(&self, session: SessionId, mods: Mods) -> MouseTracking {
        let pane =
            self.panes.get(&session).filter(|pane| !pane.scrolled && !mods.contains(Mods::SHIFT));
        let pane = pane.filter(|_| !self.is_copying(session));
        pane.map_or(MouseTracking::Off, |pane| pane.screen.modes.mouse)
    }

    /// The event for the program, if it wants this one.
    pub(super) fn mouse_report(
        &self,
        area: &PaneArea,
        action: MouseAction,
        at: Point,
        mods: Mods,
    ) -> Option<MouseEvent> {
        use MouseButton::{WheelDown, WheelUp};
        let screen = &self.panes.get(&area.session)?.screen;
        let modes = screen.modes;
        let wanted = match (action, self.tracking(area.session, mods)) {
            (MouseAction::Release(_), _) => modes.mouse != MouseTracking::Off,
            (MouseAction::Press(WheelUp | WheelDown), MouseTracking::Off) => {
                modes.alternate_screen
                    && modes.mouse == MouseTracking::Off
                    && !self.is_copying(area.session)
            }
            (MouseAction::Press(_), tracking) => tracking != MouseTracking::Off,
            (MouseAction::Move(button), MouseTracking::Drag) => button.is_some(),
            (MouseAction::Move(_), tracking) => tracking == MouseTracking::Motion,
        };
        let drawn = area.nearest_cell(at);
        let pointer = drawn.in_text(screen);
        // The pixel moves with its cell.
        let shift = area.cell(pointer.row, pointer.col).x - area.cell(drawn.row, drawn.col).x;
        let (x, y) = area.pixel(at);
        wanted.then_some(MouseEvent {
            action,
            row: pointer.row,
            col: pointer.col,
            pixel: Some((x.saturating_add_signed(shift), y)),
            mods,
        })
    }

    /// Returns whether the program took the event.
    pub(super) fn report_mouse(&mut self, session: SessionId, action: MouseAction) -> bool {
        let Some(area) = self.view.geometry.pane(session) else { return false };
        let Some(at) = self.mouse.at else { return false };
        let Some(event) = self.mouse_report(&area, action, at, self.mouse.mods) else {
            return false;
        };
        let Some(pane) = self.panes.get_mut(&session) else { return false };
        let cell = Some(ReportedCell { session, row: event.row, col: event.col });
        let same_cell = self.mouse.reported == cell;
        self.mouse.reported = cell;
        match action {
            MouseAction::Move(_)
                if same_cell && pane.screen.modes.mouse_encoding != MouseEncoding::SgrPixels =>
            {
                return true;
            }
            MouseAction::Press(_) => self.dirty |= pane.selection.take().is_some(),
            _ => {}
        }
        self.send(ToHost::Input { session, input: Input::Mouse(event) });
        true
    }
}
