//! What is remembered of input: when it came, from whom, whether it left a draft, and its echo.

use std::collections::VecDeque;
use std::time::Duration;

use oriel_protocol::tools::suggestion;
use oriel_protocol::{Error, ErrorCode, Status};
use oriel_screen::{Attrs, Input, Mods, Position};

use super::echo::{Echo, Typed};
use super::{Commands, Since, State, Typist, exited};

/// How long after a person's keystroke an agent's input is refused.
const PERSON_HOLDS: Duration = Duration::from_secs(2);
const REMEMBERED_LINES: usize = 256;
const REMEMBERED_LINE_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct Typing {
    /// The moment of the latest input.
    pub since: Since,
    /// Who gave it.
    pub last: Option<Typist>,
    /// The latest turn that `prompt_agent` began, as far as it has been returned.
    pub turn: Option<Since>,
    /// The bytes of the unfinished line, which count toward the terminal's limit.
    pub(super) line_bytes: usize,
    person_typed: Option<Duration>,
    /// The latest input left a line unfinished.
    mid_line: bool,
    /// Input has come since the shell or the agent last took a line, so there may be a draft.
    touched: bool,
    /// Some of it came at the shell's prompt, so what follows the prompt is its echo.
    at_prompt: bool,
    /// That prompt's last row, to know it again after a redraw that has no mark.
    shell_prompt: Option<String>,
    /// What stood before the cursor in an agent's input box before anyone typed.
    agent_prompt: Option<String>,
    typed: VecDeque<Typed>,
    /// What agents have typed of the unfinished line.
    begun: String,
}

impl Typing {
    /// The shell or the agent has taken a line. What was typed ahead is still a draft.
    pub fn line_taken(&mut self) {
        (self.touched, self.at_prompt, self.shell_prompt) = (self.mid_line, false, None);
    }

    pub(super) fn echo(&self, commands: &Commands) -> Echo {
        let prompt = commands.prompt().filter(|_| self.at_prompt);
        let draft = prompt.map(|at| at..Position::start_of(u64::MAX));
        Echo { marked: commands.echoes().chain(draft).collect(), typed: self.typed.clone().into() }
    }

    /// Remembers each line of `text`. One that continues an earlier call's is remembered both alone
    /// and joined, since we cannot know whether the program kept the start.
    fn remember(&mut self, text: &str, line: u64, ahead: bool) {
        for (index, piece) in text.split(['\r', '\n']).enumerate() {
            if index > 0 || !self.mid_line || self.begun.len() >= REMEMBERED_LINE_BYTES {
                self.begun.clear();
            }
            let piece = &piece[..piece.floor_char_boundary(REMEMBERED_LINE_BYTES)];
            let continues = !self.begun.is_empty();
            self.begun.push_str(piece);
            if !piece.trim().is_empty() {
                for text in [piece].into_iter().chain(continues.then_some(self.begun.as_str())) {
                    self.typed.push_back(Typed { text: text.trim().into(), line, ahead });
                }
            }
            self.typed.drain(..self.typed.len().saturating_sub(REMEMBERED_LINES));
        }
    }
}

impl State {
    /// Notes input that has just been written, and whose echo cannot have been read yet.
    pub(super) fn typed(&mut self, typist: Typist, inputs: &[Input], ends_line: bool) {
        let (cursor, prompt) = (self.terminal.cursor_position(), self.commands.prompt());
        if !self.typing.at_prompt && prompt == Some(cursor) {
            self.typing.shell_prompt = Some(self.before_cursor());
        }
        let agent_is_idle = self.judge.report().is_some() && self.verdict.status == Status::Idle;
        if agent_is_idle && self.typing.agent_prompt.is_none() {
            self.typing.agent_prompt = Some(self.before_cursor());
        }
        let facts = &self.judge.probe().facts;
        if typist == Typist::Person {
            self.typing.person_typed = Some(self.now());
        } else if facts.canonical && !facts.echo {
            // A password is not echoed, and must not be kept.
            self.typing.begun.clear();
        } else {
            let text: String = inputs.iter().filter_map(text_of).collect();
            self.typing.remember(&text, cursor.line, self.verdict.status == Status::Running);
        }
        let typing = &mut self.typing;
        (typing.last, typing.touched, typing.mid_line) = (Some(typist), true, !ends_line);
        typing.at_prompt |= prompt.is_some();
    }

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
        let (before, typing) = (self.before_cursor(), &self.typing);
        let text_behind = match (self.commands.prompt(), self.terminal.cursor_position()) {
            (Some(prompt), cursor) => {
                let redrawn =
                    cursor.col == prompt.col && typing.shell_prompt.as_ref() == Some(&before);
                cursor != prompt && !redrawn
            }
            (None, _) => {
                // On the empty second row of a draft, all that shows is that the prompt is missing.
                let persons = typing.mid_line
                    && typing.last == Some(Typist::Person)
                    && typing.agent_prompt.is_some();
                typing.agent_prompt.as_ref() != Some(&before)
                    && (persons || before.contains(char::is_alphanumeric))
            }
        };
        text_behind || self.text_ahead()
    }

    /// The cursor's row up to the cursor, without outer blanks.
    pub(super) fn before_cursor(&mut self) -> String {
        let snapshot = self.snapshot();
        let row = &snapshot.rows[usize::from(snapshot.cursor.row)];
        row.text()[..row.offset_of(snapshot.cursor.col.into())].trim().to_owned()
    }

    /// Whether the cursor stands on typed text, as it does after Home.
    fn text_ahead(&mut self) -> bool {
        let snapshot = self.snapshot();
        let row = &snapshot.rows[usize::from(snapshot.cursor.row)];
        let cell = row.cells().find(|cell| cell.col >= snapshot.cursor.col.into());
        cell.is_some_and(|cell| cell.text != " " && !cell.span.style.attrs.contains(Attrs::DIM))
            && suggestion(&snapshot).is_none()
    }
}

fn text_of(input: &Input) -> Option<&str> {
    match input {
        Input::Text(text) | Input::Paste(text) => Some(text),
        Input::Key(key) if (key.mods - Mods::SHIFT).is_empty() => key.text.as_deref(),
        _ => None,
    }
}
