//! Writing input, and remembering just enough of it: when it came, from whom, and its echo.

use std::collections::VecDeque;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode, Status};
use oriel_pty::WriteError;
use oriel_screen::{Attrs, Input, Key, KeyAction, Position};

use super::echo::{Echo, Typed};
use super::{Commands, Session, Since, State};
use crate::status::{Note, Phase};

/// How long after a person's keystroke an agent's input is refused.
const PERSON_HOLDS: Duration = Duration::from_secs(2);
/// The pause after a lone Escape, so that the program does not read it as the start of a sequence.
const ESCAPE_PAUSE: Duration = Duration::from_millis(120);
/// The pause between text and Enter for agents, which take fast typing for a paste.
const ENTER_PAUSE: Duration = Duration::from_millis(150);
const REMEMBERED_LINES: usize = 256;
const REMEMBERED_LINE_BYTES: usize = 4096;

/// Who types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typist {
    /// The person. Nothing of what they type is kept, even in memory.
    Person,
    /// An agent or a script.
    Agent,
}

#[derive(Default)]
pub(crate) struct Typing {
    /// The moment of the latest input.
    pub since: Since,
    /// Who gave it.
    pub last: Option<Typist>,
    person_typed: Option<Duration>,
    /// Input has come since the shell or the agent last took a line, so there may be a draft.
    touched: bool,
    /// Some of it came at the shell's prompt, so what follows the prompt is its echo.
    at_prompt: bool,
    /// That prompt's last row, to know it again after a redraw that has no mark.
    shell_prompt: Option<String>,
    /// The latest input left a line unfinished.
    mid_line: bool,
    /// The bytes of that line, which count toward the terminal's limit.
    line_bytes: usize,
    /// What stood before the cursor before anyone typed.
    clean_prompt: Option<String>,
    typed: VecDeque<Typed>,
    /// The latest turn that `prompt_agent` began, as far as it has been returned.
    pub turn: Option<Since>,
}

impl Typing {
    /// The shell or the agent has taken a line. What was typed ahead is still a draft.
    pub fn line_taken(&mut self) {
        (self.touched, self.at_prompt, self.shell_prompt) = (self.mid_line, false, None);
    }

    pub(super) fn echo(&self, commands: &Commands) -> Echo {
        let draft =
            commands.prompt().filter(|_| self.at_prompt).map(|at| at..Position::start_of(u64::MAX));
        Echo { marked: commands.echoes().chain(draft).collect(), typed: self.typed.clone().into() }
    }

    fn remember(&mut self, text: &str, line: u64, ahead: bool) {
        for (index, piece) in text.split(['\r', '\n']).enumerate() {
            let begun =
                self.typed.pop_back_if(|_| index == 0 && self.mid_line && !piece.is_empty());
            let (start, line) =
                begun.as_ref().map_or(("", line), |begun| (&*begun.text, begun.line));
            let text =
                format!("{start}{}", &piece[..piece.floor_char_boundary(REMEMBERED_LINE_BYTES)]);
            if !text.trim().is_empty() && start.len() < REMEMBERED_LINE_BYTES {
                self.typed.push_back(Typed { text: text.trim_start().into(), line, ahead });
            }
            if self.typed.len() > REMEMBERED_LINES {
                self.typed.pop_front();
            }
        }
    }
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
    /// Refuses an agent's input to a session that has ended, or that the person is typing in.
    pub(crate) fn admit_agent(&self) -> Result<(), Error> {
        if self.ended.is_some() {
            return Err(exited());
        }
        if self.typing.person_typed.is_some_and(|time| self.now() < time + PERSON_HOLDS) {
            return Err(ErrorCode::SessionBusy.with(
                "the person is typing in this session. Wait a few seconds and read the screen.",
            ));
        }
        Ok(())
    }

    /// Whether someone has typed part of a line that has not been submitted.
    pub(crate) fn has_draft(&mut self) -> bool {
        if !self.typing.touched {
            return false;
        }
        let snapshot = self.snapshot();
        let row = &snapshot.rows[usize::from(snapshot.cursor.row)];
        let under_cursor = row.cells().find(|cell| cell.col >= snapshot.cursor.col.into());
        let text_ahead = oriel_protocol::tools::suggestion(&snapshot).is_none()
            && under_cursor.is_some_and(|cell| {
                cell.text != " " && !cell.span.style.attrs.contains(Attrs::DIM)
            });
        text_ahead
            || match self.commands.prompt() {
                Some(prompt) => {
                    let cursor = self.terminal.cursor_position();
                    let redrawn = cursor.col == prompt.col
                        && Some(self.before_cursor()) == self.typing.shell_prompt;
                    cursor != prompt && !redrawn
                }
                None => {
                    let before = self.before_cursor();
                    before.contains(char::is_alphanumeric)
                        && Some(before) != self.typing.clean_prompt
                }
            }
    }

    fn before_cursor(&mut self) -> String {
        let snapshot = self.snapshot();
        let row = &snapshot.rows[usize::from(snapshot.cursor.row)];
        row.text()[..row.offset_of(snapshot.cursor.col.into())].trim().to_owned()
    }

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
        let now = self.now();
        if opens {
            self.typing.since = self.moment();
        }
        if !self.typing.at_prompt && self.commands.prompt() == Some(self.terminal.cursor_position())
        {
            self.typing.shell_prompt = Some(self.before_cursor());
        }
        if self.judge.report().is_some() && self.typing.clean_prompt.is_none() {
            self.typing.clean_prompt = Some(self.before_cursor());
        }
        let enter = matches!(inputs.iter().rfind(|input| !is_release(input)), Some(Input::Key(key)) if key.key == Key::Enter && key.mods.is_empty());
        let interrupts = bytes.ends_with(b"\x03");
        let ended_line = enter || interrupts || matches!(bytes.last(), Some(b'\r' | b'\n'));
        if typist == Typist::Person {
            self.typing.person_typed = Some(now);
        } else {
            self.remember_echo(inputs);
            let submits = ended_line && !(self.judge.phase() == Phase::Prompt && interrupts);
            if submits || self.verdict.status == Status::AwaitingInput {
                self.note(now, Note::Submitted);
                self.assess(now);
            }
        }
        let typing = &mut self.typing;
        (typing.last, typing.touched, typing.mid_line) = (Some(typist), true, !ended_line);
        typing.line_bytes = line_bytes;
        typing.at_prompt |= self.commands.prompt().is_some();
        self.schedule.stimulate(now);
        self.reschedule();
        Ok(())
    }

    fn remember_echo(&mut self, inputs: &[Input]) {
        // A password is not echoed, and must not be kept.
        if self.verdict.kind == Some(oriel_protocol::WaitKind::Password) {
            return;
        }
        let (line, ahead) =
            (self.terminal.cursor_position().line, self.verdict.status == Status::Running);
        let texts = inputs.iter().filter_map(|input| match input {
            Input::Text(text) | Input::Paste(text) => Some(text.as_str()),
            _ => None,
        });
        self.typing.remember(&texts.collect::<String>(), line, ahead);
    }

    /// In canonical mode the kernel silently drops the end of a long line, so refuse one. Gives the
    /// length of the line that `bytes` leave unfinished.
    fn checked_line(&self, bytes: &[u8], typist: Typist) -> Result<usize, Error> {
        let mut lengths: Vec<_> =
            bytes.split(|byte| b"\r\n\x03\x04\x15".contains(byte)).map(<[u8]>::len).collect();
        lengths[0] += self.typing.line_bytes;
        let longest = lengths.iter().copied().max().unwrap_or_default();
        let limit = (typist == Typist::Agent).then(|| self.pty.line_limit()).flatten();
        match limit {
            Some(limit) if longest > limit => Err(ErrorCode::LimitExceeded.with(format!(
                "the program reads whole lines, and the terminal would cut this one of {longest} \
                 bytes at {limit}. Nothing was sent. Use shorter lines, or a file."
            ))),
            Some(_) => Ok(lengths[lengths.len() - 1]),
            None => Ok(0),
        }
    }

    pub(crate) fn put(&self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.pty.write(bytes).map_err(|error| match error {
            WriteError::Closed => exited(),
            WriteError::Full => ErrorCode::LimitExceeded
                .with(format!("{error}. Nothing was sent. Wait until it has read what it has.")),
        })
    }
}

pub(crate) fn exited() -> Error {
    ErrorCode::SessionExited
        .with("the session's process has ended. You can still read it; to run more, spawn another.")
}
