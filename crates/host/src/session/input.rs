//! Writing input: whole, in order, and encoded for the modes of the moment.

use std::time::Duration;

use oriel_protocol::{Error, ErrorCode, Status};
use oriel_pty::{MAX_UNWRITTEN, WriteError};
use oriel_screen::{Input, Key, KeyAction};

use super::{Session, State};
use crate::status::{Note, Phase};

/// The pause after a lone Escape, so that the program does not read it as the start of a sequence.
const ESCAPE_PAUSE: Duration = Duration::from_millis(120);
/// The pause between text and Enter for agents, which take fast typing for a paste.
const ENTER_PAUSE: Duration = Duration::from_millis(150);

/// Who types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typist {
    /// The person. Nothing of what they type is kept, even in memory.
    Person,
    /// An agent or a script.
    Agent,
}

impl Session {
    /// Writes `inputs` in order, with nobody else's in between. `admit` runs first, under the same
    /// lock as the first write, and may refuse.
    pub async fn send<T>(
        &self,
        typist: Typist,
        inputs: &[Input],
        admit: impl FnOnce(&mut State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let _typing = self.typing.lock().await;
        let mut state = self.lock().await;
        let admitted = admit(&mut state)?;
        let (mut bytes, mut first) = (Vec::new(), 0);
        for (index, input) in inputs.iter().enumerate() {
            let encoded = state.terminal.encode(input);
            bytes.extend(&encoded);
            let pause = match (input, inputs[index + 1..].iter().find(|next| !is_release(next))) {
                (_, None) => None,
                (Input::Key(_), _) if encoded == b"\x1b" => Some(ESCAPE_PAUSE),
                (Input::Text(_), Some(Input::Key(next))) if next.key == Key::Enter => {
                    state.judge.report().map(|_| ENTER_PAUSE)
                }
                _ => None,
            };
            if pause.is_some() || index + 1 == inputs.len() {
                state.write(
                    typist,
                    &inputs[first..=index],
                    &std::mem::take(&mut bytes),
                    first == 0,
                )?;
                first = index + 1;
            }
            if let Some(pause) = pause {
                drop(state);
                tokio::time::sleep(pause).await;
                state = self.lock().await;
            }
        }
        Ok(admitted)
    }

    /// Writes bytes that another terminal has encoded from the person's keys.
    pub async fn send_raw(&self, bytes: &[u8]) -> Result<(), Error> {
        let _typing = self.typing.lock().await;
        let is_report = bytes.starts_with(b"\x1b[<") || bytes == b"\x1b[I" || bytes == b"\x1b[O";
        let mut state = self.lock().await;
        if is_report {
            return state.put(bytes);
        }
        state.write(Typist::Person, &[Input::Text(String::new())], bytes, true)
    }
}

fn is_release(input: &Input) -> bool {
    matches!(input, Input::Key(key) if key.action == KeyAction::Release)
}

/// Whether `input` is typing, rather than pointing, a change of focus or the release of a key.
pub(crate) fn is_typing(input: &Input) -> bool {
    match input {
        Input::Key(key) => !is_release(input) && !matches!(key.key, Key::Modifier(_)),
        Input::Text(_) | Input::Paste(_) => true,
        Input::Mouse(_) | Input::Focus(_) => false,
    }
}

impl State {
    /// Writes the `bytes` that `inputs` encode to. `opens` is true for a call's first write.
    fn write(
        &mut self,
        typist: Typist,
        inputs: &[Input],
        bytes: &[u8],
        opens: bool,
    ) -> Result<(), Error> {
        let typing = inputs.iter().any(is_typing);
        if bytes.is_empty() || !typing && typist == Typist::Person {
            return self.put(bytes);
        }
        let line_bytes = self.checked_line(bytes, typist)?;
        // The program is told first: every microsecond here is the person's latency.
        self.put(bytes)?;
        self.typing.line_bytes = line_bytes;
        if opens {
            self.typing.since = self.moment();
        }
        let last = inputs.iter().rfind(|input| !is_release(input));
        let enter =
            matches!(last, Some(Input::Key(key)) if key.key == Key::Enter && key.mods.is_empty());
        let interrupts = bytes.ends_with(b"\x03");
        let ends_line = enter || interrupts || matches!(bytes.last(), Some(b'\r' | b'\n'));
        self.typed(typist, inputs, ends_line);
        let now = self.now();
        let submits = ends_line && !(self.judge.phase() == Phase::Prompt && interrupts);
        if typist == Typist::Agent && (submits || self.verdict.status == Status::AwaitingInput) {
            self.note(now, Note::Submitted);
            self.assess(now);
        }
        self.schedule.stimulate(now);
        self.reschedule();
        Ok(())
    }

    /// In canonical mode the kernel silently drops the end of a long line, so refuse one. Gives the
    /// length of the line that `bytes` leave unfinished.
    fn checked_line(&self, bytes: &[u8], typist: Typist) -> Result<usize, Error> {
        let Some(limit) = (typist == Typist::Agent).then(|| self.pty.line_limit()).flatten() else {
            return Ok(0);
        };
        let mut length = self.typing.line_bytes;
        for byte in bytes {
            length = if b"\r\n\x03\x04\x15".contains(byte) { 0 } else { length + 1 };
            if length > limit {
                return Err(ErrorCode::LimitExceeded.with(format!(
                    "the program reads whole lines, and the terminal would cut this one at {limit} \
                     bytes. Nothing was sent. Use shorter lines, or a file."
                )));
            }
        }
        Ok(length)
    }

    fn put(&self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.pty.write(bytes).map_err(|error| match error {
            WriteError::Closed => exited(),
            WriteError::Full if bytes.len() > MAX_UNWRITTEN => ErrorCode::LimitExceeded.with(format!(
                "that is {} bytes, and one input is at most {MAX_UNWRITTEN}. Nothing was sent. Use a file.",
                bytes.len()
            )),
            WriteError::Full => ErrorCode::LimitExceeded
                .with(format!("{error}. Nothing was sent. Wait until it has read what it has.")),
        })
    }
}

pub(crate) fn exited() -> Error {
    ErrorCode::SessionExited
        .with("the session's process has ended. You can still read it; to run more, spawn another.")
}
