//! Answers what the host asks of the window for an agent or a program.

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Answer, CallId, ToHost, ViewerCall};
use oriel_render::{PixelSize, Point};
use oriel_screen::{Input, Size};

use super::{Effect, Ui};
use crate::geometry::PaneArea;

/// The longest side, in pixels, that an agent may give the window.
const MAX_SIDE: u32 = 8192;

impl Ui {
    pub(super) fn answer(&mut self, id: CallId, call: ViewerCall) {
        let on_screen = |session| {
            self.view.geometry.pane(session).ok_or("the pane is not on screen".to_owned())
        };
        let effect = match call {
            ViewerCall::ReadClipboard { clipboard: kind, .. } => {
                Ok(Effect::AnswerClipboard(id, kind))
            }
            ViewerCall::Capture { session, first_shared }
                if self.is_scrolled_before(session, first_shared) =>
            {
                Err("the person is looking at history that is not shared".into())
            }
            ViewerCall::Capture { session, .. } => {
                on_screen(session).map(|_| Effect::AnswerCapture(id, session))
            }
            ViewerCall::GenerateInput { session, input } => on_screen(session).map(|area| {
                let inputs = self.generate(&area, input).into_iter().collect();
                Effect::Send(ToHost::Answer { id, answer: Ok(Answer::Inputs(inputs)) })
            }),
            ViewerCall::Drop(what) => {
                let answer = self.take_drop(what).map(|()| Answer::Done);
                Ok(Effect::Send(ToHost::Answer { id, answer }))
            }
            ViewerCall::Resize { session, size } => on_screen(session)
                .and_then(|area| self.window_for(&area, size))
                .map(|pixels| Effect::AnswerResize(id, pixels)),
        };
        let refusal = |why| Effect::Send(ToHost::Answer { id, answer: Err(why) });
        self.effects.push(effect.unwrap_or_else(refusal));
    }

    fn is_scrolled_before(&self, session: SessionId, line: u64) -> bool {
        self.panes.get(&session).is_some_and(|pane| pane.scrolled && pane.screen.top.line < line)
    }

    /// What the program would get if the person did this. What the window would keep for itself, such
    /// as a bound key or a click that selects, does nothing.
    fn generate(&self, area: &PaneArea, input: Input) -> Option<Input> {
        match input {
            Input::Key(event) if self.binding(area.session, &event).is_some() => None,
            Input::Mouse(event) => {
                let screen = &self.panes.get(&area.session)?.screen;
                let cell = area.cell_of_text(screen, event.row, event.col);
                let middle =
                    Point::new(cell.x + cell.width as i32 / 2, cell.y + cell.height as i32 / 2);
                self.mouse_report(area, event.action, middle, event.mods).map(Input::Mouse)
            }
            other => Some(other),
        }
    }

    fn window_for(&self, area: &PaneArea, size: Size) -> Result<PixelSize, String> {
        let pixels = self.navigation().window_for(size, self.view.measures);
        if area.header.is_some() {
            Err("the pane shares its window with other panes".into())
        } else if pixels.width.max(pixels.height) > MAX_SIDE {
            Err(format!("the window would be {pixels} pixels, and the limit is {MAX_SIDE}"))
        } else {
            Ok(pixels)
        }
    }
}
