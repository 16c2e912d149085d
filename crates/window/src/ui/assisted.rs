//! What a screen reader may ask of the window's controls, for which it needs no pointer.

use std::ops::Range;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Edit;
use oriel_protocol::viewer::{Scroll, ToHost};
use oriel_render::Point;
use oriel_screen::{MouseButton, Position};

use super::{Command, Ui};
use crate::text::selection::Selection;
use crate::tree::Control;

/// A screen reader's request.
#[derive(Debug)]
pub enum Assisted {
    /// Does what a click does.
    Use(Control),
    /// Moves a scrollbar or a divider to this share of its way, from 0 to 1.
    Slide(Control, f32),
    Select(SessionId, Range<Position>),
}

impl Ui {
    pub(super) fn follow_reader(&mut self, request: Assisted) {
        self.dirty = true;
        match request {
            Assisted::Use(control) => self.use_control(control),
            Assisted::Slide(control, share) => self.slide(control, share.clamp(0.0, 1.0)),
            Assisted::Select(session, range) => {
                if let Some(pane) = self.panes.get_mut(&session) {
                    pane.selection = (!range.is_empty()).then(|| Selection::of(range));
                }
            }
        }
    }

    fn use_control(&mut self, control: Control) {
        let is_in_overlay = matches!(control, Control::MenuLine(_) | Control::Choice(_));
        if self.is_modal() && !is_in_overlay {
            self.close_overlay();
        }
        match control {
            // The pointer's press on these would begin a drag.
            Control::Terminal(session) | Control::Session(session) => {
                self.close_overlay();
                self.run(Command::GoTo(session));
            }
            Control::Tab(index) => {
                self.close_overlay();
                self.edit_layout(Edit::SelectTab(index));
            }
            Control::Scrollbar(_) | Control::Divider(_) => {}
            _ => self.press_control(control, MouseButton::Left, 1, Point::default()),
        }
    }

    /// How far along its way a scrollbar or a divider is, from 0 to 1.
    pub fn slider_share(&self, control: Control) -> Option<f32> {
        match control {
            Control::Scrollbar(session) => {
                let pane = self.panes.get(&session)?;
                let above = pane.screen.top.line.saturating_sub(pane.history.start);
                let lines = pane.history.end.saturating_sub(pane.history.start).max(1);
                Some(above.min(lines) as f32 / lines as f32)
            }
            Control::Divider(index) => {
                let divider = self.view.geometry.dividers.get(index)?;
                Some(divider.ratio_at(divider.line.origin())).filter(|share| share.is_finite())
            }
            _ => None,
        }
    }

    fn slide(&mut self, control: Control, share: f32) {
        match control {
            Control::Scrollbar(session) => {
                let Some(history) = self.panes.get(&session).map(|pane| &pane.history) else {
                    return;
                };
                let above = history.end.saturating_sub(history.start) as f32 * share;
                let line = Scroll::Line(history.start + above as u64);
                self.scroll(session, if share < 1.0 { line } else { Scroll::Bottom });
            }
            Control::Divider(index) => {
                let Some(divider) = self.view.geometry.dividers.get(index) else { return };
                self.send(ToHost::Edit(Edit::SetRatio {
                    path: divider.path.clone(),
                    ratio: share,
                }));
            }
            _ => {}
        }
    }
}
