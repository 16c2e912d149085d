//! The line that tells the person what a session wants, where its program reports none.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_screen::text::one_line;

use super::Model;

const MAX_CAPTION: usize = 300;

impl Model {
    pub(super) fn set_caption(&mut self, time: Duration, text: &str) {
        let caption = Some(one_line(text.trim(), MAX_CAPTION)).filter(|text| !text.is_empty());
        if caption != self.known.summary.caption {
            self.summarize(time, |summary| summary.caption = caption);
        }
    }

    /// A question holds until it is answered, and anything else until the next work begins.
    pub(super) fn expire_caption(&mut self, time: Duration, now: Status) {
        let was_question = self.known.assessment.question_line.take().is_some();
        if was_question || now == Status::Running {
            self.set_caption(time, "");
        }
    }

    /// Takes the text before the cursor as the question of a job that waits. Each line is read once,
    /// so that the answer being typed does not become part of it.
    pub(super) fn caption_question(&mut self, time: Duration) {
        if self.status().status != Status::AwaitingInput || self.reports() {
            return;
        }
        let line = self.terminal.cursor_position().line;
        let is_read = self.known.assessment.question_line == Some(line);
        let is_settled = self.known.summary.caption.is_some() || self.has_typed_on_line();
        if is_read && is_settled || self.terminal.modes().alternate_screen {
            return;
        }
        self.known.assessment.question_line = Some(line);
        let question = self.cursor_row().before;
        self.set_caption(time, &question);
    }
}
