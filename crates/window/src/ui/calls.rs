//! Answers what the host asks of the window for an agent or a program.

use oriel_protocol::viewer::{Answer, CallId, ToHost, ViewerCall};
use oriel_screen::{Input, Size};

use super::{Effect, Ui};
use crate::geometry::PaneArea;

/// The longest side, in pixels, that an agent may give the window.
const MAX_SIDE: u32 = 8192;

impl Ui {
    pub(super) fn answer(&mut self, number: CallId, call: ViewerCall) {
        let on_screen =
            |session| self.geometry.pane(session).ok_or("the pane is not on screen".to_owned());
        let effect = match call {
            ViewerCall::ReadClipboard(board) => Ok(Effect::AnswerClipboard(number, board)),
            ViewerCall::Capture(session) => {
                on_screen(session).map(|_| Effect::AnswerCapture(number, session))
            }
            ViewerCall::GenerateInput { session, input } => on_screen(session).map(|area| {
                let inputs = self.generate(&area, input).into_iter().collect();
                Effect::Send(ToHost::Answer { id: number, answer: Ok(Answer::Inputs(inputs)) })
            }),
            ViewerCall::Resize { session, size } => on_screen(session)
                .and_then(|area| self.window_for(&area, size))
                .map(|pixels| Effect::AnswerResize(number, pixels)),
        };
        self.effects.push(
            effect.unwrap_or_else(|why| {
                Effect::Send(ToHost::Answer { id: number, answer: Err(why) })
            }),
        );
    }

    /// What the program would get if the person did this. What the window would keep for itself, such
    /// as a bound key or a click that selects, does nothing.
    fn generate(&self, area: &PaneArea, input: Input) -> Option<Input> {
        match input {
            Input::Key(event) if self.binding(area.session, &event).is_some() => None,
            Input::Mouse(event) => {
                let cell = area.cell(event.row, event.col);
                let middle = (cell.x + cell.width as i32 / 2, cell.y + cell.height as i32 / 2);
                self.report(area, event.action, middle, event.mods).map(Input::Mouse)
            }
            other => Some(other),
        }
    }

    fn window_for(&self, area: &PaneArea, size: Size) -> Result<(u32, u32), String> {
        let (width, height) = self.measures.window_for(size);
        if area.header.is_some() {
            Err("the pane shares its window with other panes".into())
        } else if width.max(height) > MAX_SIDE {
            Err(format!("the window would be {width}x{height} pixels, and the limit is {MAX_SIDE}"))
        } else {
            Ok((width, height))
        }
    }
}
