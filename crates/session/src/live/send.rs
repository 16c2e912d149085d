//! Writing input: whole, in order, and encoded for the modes of the moment.
//!
//! An agent's input may be written in pieces, with pauses. No other agent's comes in between, but the
//! person's does, since the person never waits for an agent.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode};
use oriel_pty::{Epoch, MAX_UNWRITTEN, WriteError};
use oriel_screen::text::one_line;
use oriel_screen::{Input, Key, KeyAction, KeyEvent, MouseTracking};
use serde::{Deserialize, Serialize};

use super::Session;
use super::backup::Step;
use super::state::State;
use crate::model::{
    Observation, Phase, Typist, ends_with_enter, is_release, is_typing, scrolls_up,
};
use crate::programs::is_shell;
use crate::text::Moment;

/// It has the terminal take the next byte as text, even a line end.
const CTRL_V: u8 = 0x16;
/// How long after a person's keystroke an agent's input is refused.
const PERSON_HOLDS: Duration = Duration::from_secs(2);
/// The pause after a lone Escape, so that the program does not read it as the start of a sequence.
const ESCAPE_PAUSE: Duration = Duration::from_millis(120);
/// How long before that pause ends the person's keys go through, ahead of the agent's next.
const PERSON_LEAD: Duration = Duration::from_millis(20);
/// The pause between text and Enter for coding agents, which take fast typing for a paste.
const ENTER_PAUSE: Duration = Duration::from_millis(150);
/// Ctrl+C, Ctrl+Z and Ctrl+\. Written alone, they go ahead of input that nobody reads.
const SIGNAL_KEYS: [&[u8]; 3] = [b"\x03", b"\x1a", b"\x1c"];

/// An agent's input that has been written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sent {
    /// The screen's revision just before it.
    pub revision_before: u64,
    /// Whether it came to any bytes.
    pub wrote_bytes: bool,
    pub(crate) since: Moment,
    /// When its last piece was written.
    pub(crate) time: Duration,
}

/// The press and the release of a named key, such as `ctrl+c`, as a person's finger gives them.
pub fn key_stroke(name: &str) -> Result<[Input; 2], String> {
    let press: KeyEvent = name.parse().map_err(|reason: String| one_line(&reason, 400))?;
    let release = KeyEvent { action: KeyAction::Release, text: None, ..press.clone() };
    Ok([Input::Key(press), Input::Key(release)])
}

/// A press of Enter. Its release would reach the job that it starts.
pub(super) fn enter() -> Input {
    Input::Key("enter".parse().expect("it is a key's name"))
}

/// The refusal of input to a session that has ended.
pub fn exited() -> Error {
    ErrorCode::SessionExited
        .with("the session's process has ended. You can still read it; to run more, spawn another.")
}

impl Session {
    /// Types for an agent or a script. With `if_revision`, it is refused if the screen has changed.
    pub async fn send(
        self: &Arc<Self>,
        inputs: Vec<Input>,
        if_revision: Option<u64>,
    ) -> Result<Sent, Error> {
        let mouse: Vec<_> =
            inputs.iter().filter(|input| matches!(input, Input::Mouse(_))).cloned().collect();
        let admit = move |state: &mut State| {
            let revision = state.model.revision(state.now());
            if if_revision.is_some_and(|expected| expected != revision) {
                return Err(ErrorCode::StaleRevision.with(format!(
                    "the screen has changed and is at revision {revision}. Nothing was sent. Read it again."
                )));
            }
            state.check_mouse(&mouse)
        };
        self.type_for_agent(inputs, admit).await
    }

    /// Types for an agent what a window has made of its input. What the program has not asked for
    /// comes to no bytes, and is no error.
    pub async fn send_as_handled(self: &Arc<Self>, inputs: Vec<Input>) -> Result<Sent, Error> {
        self.type_for_agent(inputs, |_| Ok(())).await
    }

    /// Refuses as [`Session::send`] would if the session has ended, or the person is typing.
    pub async fn admit_agent(&self) -> Result<(), Error> {
        self.with(|state| state.admit_agent().and_then(|()| state.check_person_line())).await
    }

    /// Writes `inputs` whole, even if the caller stops waiting. `admit` runs under the same lock as
    /// the first write, and may refuse.
    pub(super) async fn type_for_agent(
        self: &Arc<Self>,
        inputs: Vec<Input>,
        admit: impl FnOnce(&mut State) -> Result<(), Error> + Send + 'static,
    ) -> Result<Sent, Error> {
        let session = self.clone();
        let typing = tokio::spawn(async move { session.write_in_pieces(&inputs, admit).await });
        typing.await.map_err(|error| ErrorCode::HostUnavailable.with(error))?
    }

    async fn write_in_pieces(
        &self,
        mut inputs: &[Input],
        admit: impl FnOnce(&mut State) -> Result<(), Error>,
    ) -> Result<Sent, Error> {
        let _alone = self.agent_input.lock().await;
        let mut state = self.state.lock().await;
        state.admit_agent()?;
        admit(&mut state)?;
        state.check_person_line()?;
        let time = state.now();
        let revision_before = state.model.revision(time);
        let mut sent =
            Sent { revision_before, wrote_bytes: false, since: state.model.moment(time), time };
        while !inputs.is_empty() {
            let piece = state.next_piece(inputs);
            let (written, rest) = inputs.split_at(piece.length);
            inputs = rest;
            if !piece.bytes.is_empty() {
                state.write_typing(Typist::Agent, written, &piece.bytes, sent.wrote_bytes)?;
                sent.wrote_bytes = true;
                sent.time = state.now();
            }
            if let Some(pause) = piece.pause {
                if pause == ESCAPE_PAUSE {
                    state.escape_until = state.now() + ESCAPE_PAUSE - PERSON_LEAD;
                }
                drop(state);
                tokio::time::sleep(pause).await;
                state = self.state.lock().await;
            }
        }
        Ok(sent)
    }

    /// Writes one thing that the person did.
    pub async fn send_for_person(&self, input: Input) -> Result<(), Error> {
        self.lock_for_person().await.write_for_person(input)
    }

    /// Writes bytes that another terminal has encoded from the person's keys.
    pub async fn send_raw(&self, bytes: &[u8]) -> Result<(), Error> {
        let is_report = bytes.starts_with(b"\x1b[<") || bytes == b"\x1b[I" || bytes == b"\x1b[O";
        let mut state = self.lock_for_person().await;
        if is_report || bytes.is_empty() {
            return state.write_report(bytes);
        }
        state.write_typing(Typist::Person, &[], bytes, false)
    }

    /// Writes the answer to a query that the emulator cannot answer itself.
    pub async fn send_reply(&self, bytes: &[u8]) -> Result<(), Error> {
        self.with(|state| state.write_report(bytes)).await
    }

    /// Right after an agent's Escape the person's key would be read as one with Alt, and be lost.
    /// While a shell is being adopted, it would become part of the script.
    async fn lock_for_person(&self) -> tokio::sync::MutexGuard<'_, State> {
        let mut changes = self.changes();
        let mut state = self.state.lock().await;
        while state.is_adopting() {
            changes.mark_unchanged();
            drop(state);
            let _ = changes.changed().await;
            state = self.state.lock().await;
        }
        let pause = state.escape_until.saturating_sub(state.now());
        if pause.is_zero() {
            return state;
        }
        drop(state);
        tokio::time::sleep(pause).await;
        self.state.lock().await
    }
}

/// Inputs that are written at once.
struct Piece {
    /// How many.
    length: usize,
    bytes: Vec<u8>,
    /// The pause before the next piece.
    pause: Option<Duration>,
}

impl State {
    pub(super) fn line_was_given(&mut self, epoch: Epoch) {
        self.line_epoch = epoch;
        self.first_line_epoch.get_or_insert(epoch);
    }

    /// Refuses an agent's input to a session that has ended, or that the person is typing in.
    pub fn admit_agent(&self) -> Result<(), Error> {
        if self.model.summary().ended().is_some() {
            return Err(exited());
        }
        if self.model.person_typed_at().is_some_and(|time| self.now() < time + PERSON_HOLDS) {
            return Err(ErrorCode::SessionBusy.with(
                "the person is typing in this session. Wait a few seconds and read the screen.",
            ));
        }
        if self.is_adopting() {
            return Err(ErrorCode::SessionBusy.with("the shell is being set up. Call again."));
        }
        Ok(())
    }

    fn check_person_line(&mut self) -> Result<(), Error> {
        if self.model.person_is_mid_line() {
            return Err(ErrorCode::SessionBusy.with(
                "the person has typed part of a line here, which may not show. Nothing was sent. \
                 Wait until they have ended it, or ask them to.",
            ));
        }
        Ok(())
    }

    fn check_mouse(&self, events: &[Input]) -> Result<(), Error> {
        let terminal = self.model.terminal();
        let size = terminal.size();
        let is_outside = |input: &Input| matches!(input, Input::Mouse(mouse) if mouse.row >= size.rows || mouse.col >= size.cols);
        if events.iter().any(is_outside) {
            return Err(ErrorCode::InvalidRequest.with(format!(
                "the mouse is outside the {size} screen; rows and columns count from 0"
            )));
        }
        let is_silent = events.iter().all(|event| terminal.encode(event).is_empty());
        if !events.is_empty() && is_silent && terminal.modes().mouse == MouseTracking::Off {
            return Err(ErrorCode::Unsupported
                .with("the program has not asked for the mouse. Nothing was sent. Use keys."));
        }
        Ok(())
    }

    fn next_piece(&self, inputs: &[Input]) -> Piece {
        let mut piece = Piece { length: 0, bytes: Vec::new(), pause: None };
        for (index, input) in inputs.iter().enumerate() {
            let encoded = self.model.terminal().encode(input);
            let is_signal = SIGNAL_KEYS.contains(&encoded.as_slice());
            if is_signal && !piece.bytes.is_empty() {
                break;
            }
            piece.length += 1;
            piece.bytes.extend(&encoded);
            piece.pause = match (input, inputs[index + 1..].iter().find(|next| !is_release(next))) {
                (_, None) => None,
                (Input::Key(_), _) if encoded == b"\x1b" => Some(ESCAPE_PAUSE),
                (Input::Text(_), Some(Input::Key(next))) if next.key == Key::Enter => {
                    self.model.reports().then_some(ENTER_PAUSE)
                }
                _ => None,
            };
            if is_signal || piece.pause.is_some() {
                break;
            }
        }
        piece
    }

    pub fn write_for_person(&mut self, input: Input) -> Result<(), Error> {
        let bytes = self.model.terminal().encode(&input);
        if is_typing(&input) && !bytes.is_empty() {
            return self.write_typing(Typist::Person, &[input], &bytes, false);
        }
        self.write_report(&bytes)
    }

    /// Writes the `bytes` that `inputs` encode to. It `continues` a call that has written some already.
    fn write_typing(
        &mut self,
        typist: Typist,
        inputs: &[Input],
        bytes: &[u8],
        continues: bool,
    ) -> Result<(), Error> {
        let line_bytes = self.checked_line(bytes, typist)?;
        let foreground = &self.model.evidence().probe().facts.foreground;
        let is_for_shell = self.model.phase() != Phase::Command || is_shell(foreground);
        if is_for_shell && ends_with_enter(inputs, bytes) {
            self.line_was_given(Epoch::now());
            self.back_up(Step::LineEpoch(self.line_epoch));
        }
        // The program is told first: every microsecond here is the person's latency.
        self.write(bytes)?;
        self.line_bytes = line_bytes;
        self.observe(Observation::Typing { typist, inputs, bytes, continues });
        self.note_scrolling(bytes);
        self.input_written();
        self.publish();
        Ok(())
    }

    /// Writes bytes that nobody typed, such as those that tell of the mouse or the focus.
    pub fn write_report(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if !bytes.is_empty() {
            self.write(bytes)?;
            self.observe(Observation::Reply);
            self.note_scrolling(bytes);
        }
        Ok(())
    }

    fn note_scrolling(&mut self, bytes: &[u8]) {
        if self.model.agent_turn().is_some() && scrolls_up(bytes) {
            self.model.view_scrolled_up();
            self.back_up(Step::ViewScrolledUp);
        }
    }

    /// In canonical mode the kernel silently drops the end of a long line, so refuse one. Gives the
    /// length of the line that `bytes` leave unfinished.
    pub fn checked_line(&self, bytes: &[u8], typist: Typist) -> Result<usize, Error> {
        let Some(limit) = (typist == Typist::Agent).then(|| self.pty.line_limit()).flatten() else {
            return Ok(0);
        };
        let mut length = self.line_bytes;
        let mut is_quoted = false;
        for byte in bytes {
            length = match byte {
                _ if is_quoted => length + 1,
                &CTRL_V => length,
                b'\r' | b'\n' | 0x03 | 0x04 | 0x15 => 0,
                _ => length + 1,
            };
            is_quoted = !is_quoted && *byte == CTRL_V;
            if length > limit {
                return Err(line_too_long(limit));
            }
        }
        Ok(length)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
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

pub(super) fn line_too_long(limit: usize) -> Error {
    ErrorCode::LimitExceeded.with(format!(
        "the program reads whole lines, and the terminal would cut this one at {limit} bytes. Nothing \
         was sent. Use shorter lines, or a file."
    ))
}
