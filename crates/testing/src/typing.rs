//! Giving a program its input, at once or at a person's pace.

use std::sync::Arc;
use std::time::Duration;

use oriel_screen::{Input, Key, KeyAction, Snapshot};
use oriel_session::Session;
use regex::Regex;
use tokio::time::{Instant, sleep, sleep_until};
use unicode_segmentation::UnicodeSegmentation;

use crate::submitted::Submitted;
use crate::wait::{exited, shows};

/// The pause after an Escape, so that the program does not read it as the start of a sequence. The
/// session makes the same pause within one input.
const ESCAPE_PAUSE: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Keyboard {
    /// The pause before each keystroke. Without one, input is written at once.
    pub pace: Option<Duration>,
    /// The last line that was entered.
    pub submitted: Option<Submitted>,
    /// The screen just before the last input.
    pub screen_before: Option<Arc<Snapshot>>,
    /// The lines that waits have found since that input.
    pub answers: Vec<String>,
    /// Nothing may be written before then.
    free_at: Option<Instant>,
}

impl Keyboard {
    pub async fn type_in(
        &mut self,
        session: &Arc<Session>,
        inputs: Vec<Input>,
    ) -> Result<(), String> {
        let Some(pace) = self.pace else { return self.send(session, inputs).await };
        for stroke in keystrokes(inputs) {
            sleep(pace).await;
            self.send(session, stroke).await?;
        }
        Ok(())
    }

    /// Whether a match was on the screen before the last input, or in a line awaited since.
    pub fn has_seen(&self, pattern: &Regex) -> bool {
        self.screen_before.as_ref().is_some_and(|screen| shows(screen, pattern))
            || self.answers.iter().any(|line| pattern.is_match(line))
    }

    /// Writes `inputs` at once, whatever the pace.
    pub async fn send(&mut self, session: &Arc<Session>, inputs: Vec<Input>) -> Result<(), String> {
        if let Some(free_at) = self.free_at {
            sleep_until(free_at).await;
        }
        if session.summary().ended().is_some() {
            return Err(format!("{} before this input", exited(session)));
        }
        let ends_in_escape =
            matches!(inputs.last(), Some(Input::Key(key)) if key.key == Key::Escape);
        let screen = session.snapshot().await;
        if let Some(submitted) = Submitted::by(&inputs, &screen) {
            self.submitted = Some(submitted);
        }
        self.screen_before = Some(screen);
        self.answers.clear();
        session.send(inputs, None).await.map_err(|error| error.message)?;
        self.free_at = ends_in_escape.then(|| Instant::now() + ESCAPE_PAUSE);
        Ok(())
    }
}

/// What a person does in one motion: a character, a key with its release, or a paste.
fn keystrokes(inputs: Vec<Input>) -> Vec<Vec<Input>> {
    let mut strokes: Vec<Vec<Input>> = Vec::new();
    for input in inputs {
        match (&input, strokes.last_mut()) {
            (Input::Text(text), _) => {
                strokes.extend(text.graphemes(true).map(|part| vec![Input::Text(part.into())]));
            }
            (Input::Key(key), Some(press)) if key.action == KeyAction::Release => press.push(input),
            _ => strokes.push(vec![input]),
        }
    }
    strokes
}
