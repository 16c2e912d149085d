//! What is remembered of input: when it came, from whom, and whether the shell may still hold some.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_screen::text::one_line;
use oriel_screen::{Input, Key, Mods};
use serde::{Deserialize, Serialize};

use super::command_steps::MAX_COMMAND_TEXT;
use super::person_line::PersonLine;
use super::prompt::CursorRow;
use super::turn::stops_turn;
use super::{CommandId, Model, Note, Phase, Turn, Typist, is_release};
use crate::programs;
use crate::text::{BoxShape, Moment, TypedLines};

const CTRL_C: u8 = 0x03;
/// The control keys whose whole effect shows at once: those that move, erase, complete and signal.
const EDITING_KEYS: &[u8] = b"\x01\x03\x04\x05\x08\t\n\x0b\x0c\r\x15\x17\x1a\x1c\x7f";
/// It empties the line in the terminal and in line editors.
const CTRL_U: u8 = 0x15;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Typing {
    /// The moment of the latest input.
    pub since: Moment,
    /// Who gave it.
    pub last: Option<Typist>,
    /// When its last piece was written.
    pub last_time: Option<Duration>,
    pub person_time: Option<Duration>,
    pub person_line: Option<PersonLine>,
    /// When the job was last seen waiting with nothing left to read, either way.
    pub drained: Option<Duration>,
    /// The latest prompt to a coding agent.
    pub agent_turn: Option<Turn>,
    /// Since this line, only agents have typed. What is cleared from here on is no secret from them.
    pub agents_alone_from: Option<u64>,
    /// The latest input left a line unfinished.
    pub mid_line: bool,
    /// Someone has typed since the shell or the agent last took a line, so there may be a draft.
    pub may_have_draft: bool,
    /// Some of it was typed at the shell's prompt, so what follows the prompt is its echo.
    pub at_prompt: bool,
    /// The shell may yet read typing that it has not shown.
    pub unread_typing: bool,
    /// The shell may yet read a reply that was meant for a program.
    pub unread_reply: bool,
    /// It did read one, which now stands in its command line.
    pub stray_reply: bool,
    /// When the latest reply that a shell might read was written.
    pub reply_time: Option<Duration>,
    /// Enter has been pressed at the shell's prompt, and its echo has not come.
    pub entered_at_prompt: bool,
    /// Enter has been pressed while a command ran, and the shell is not known to have read that since.
    pub entered_ahead: bool,
    /// The running command seemed to show a shell's prompt, and nothing has been typed since.
    pub at_guessed_prompt: bool,
    /// The line at which such a prompt was first seen, also outside any marked command.
    pub guessed_prompt_line: Option<u64>,
    /// The agent's `exit` with which the latest inner shell has ended, if one did.
    pub exit_command: Option<CommandId>,
    /// An inner shell has ended unasked, and no line has been entered since.
    pub lost_shell: bool,
    /// How many have ended so.
    pub shells_lost: u64,
    /// A key may have left the line editor in a state that the screen does not show.
    pub odd_key: bool,
    /// The latest input was Ctrl+C at the shell's prompt.
    pub dropped_line: bool,
    /// Ctrl+C has been pressed since the latest command started.
    pub interrupted: bool,
    /// The bell has rung since the last line was taken, as it does for a key that means nothing.
    pub bell: bool,
    /// The cursor's row at the shell's prompt, before anything typed was shown.
    pub empty_prompt: Option<CursorRow>,
    /// What stood before the cursor in a coding agent's input box before anyone typed.
    pub agent_prompt: Option<String>,
    /// What that box looked like.
    pub agent_box: Option<BoxShape>,
    #[serde(skip)]
    pub typed_lines: TypedLines,
}

impl Typing {
    /// Whether the shell is known to have shown all that was written to it.
    pub fn is_settled(&self) -> bool {
        !self.unread_typing && !self.unread_reply
    }

    /// The shell or the coding agent has taken a line. What was typed ahead is still a draft.
    pub fn line_taken(&mut self) {
        self.may_have_draft = self.mid_line || self.unread_typing;
        self.at_prompt = false;
        self.empty_prompt = None;
        self.stray_reply = false;
        self.bell = false;
    }

    /// The shell has refused a line. Fish then leaves it at the prompt.
    pub fn line_refused(&mut self) {
        self.unread_typing = true;
        self.line_taken();
    }

    /// A shell has answered a line of ours, so it has read all that came before.
    pub fn line_is_empty(&mut self) {
        self.mid_line = false;
        self.unread_typing = false;
        self.unread_reply = false;
        self.entered_at_prompt = false;
        self.entered_ahead = false;
        self.leave_guessed_prompt();
        self.odd_key = false;
        self.line_taken();
    }

    /// Says whether there was one inside a command.
    pub fn leave_guessed_prompt(&mut self) -> bool {
        self.guessed_prompt_line = None;
        std::mem::take(&mut self.at_guessed_prompt)
    }

    pub fn lose_shell(&mut self) {
        self.exit_command = None;
        self.lost_shell = true;
        self.shells_lost += 1;
    }

    pub fn bell_rang(&mut self) {
        self.bell = true;
    }
}

/// All that the model takes from some typing.
#[derive(Serialize, Deserialize)]
pub(crate) struct TypingSummary {
    typist: Typist,
    /// It is a later piece of one call's input.
    continues: bool,
    /// Empty for the person's typing, and for a password.
    text: String,
    interrupts: bool,
    ends_line: bool,
    is_enter_alone: bool,
    erases_line: bool,
    stops_turn: bool,
    ends_with_enter: bool,
    has_odd_key: bool,
    line_ends: usize,
}

impl Model {
    pub(super) fn reply_written(&mut self, time: Duration) {
        // Some line editors ask at each prompt, and waiting for them would cost a round trip each time.
        let is_editors =
            self.is_relayed() && matches!(self.phase(), Phase::Prompt | Phase::Prompting);
        if !is_editors || self.known.typing.unread_reply && self.shows_replies_late() {
            self.known.typing.unread_reply = true;
            self.known.typing.reply_time = Some(time);
        }
    }

    pub(crate) fn summarize_typing(
        &self,
        typist: Typist,
        inputs: &[Input],
        bytes: &[u8],
        continues: bool,
    ) -> TypingSummary {
        let interrupts = interrupts(bytes);
        let ends_line = ends_line(inputs, bytes);
        let text: String = inputs.iter().filter_map(text_of).collect();
        let is_secret = typist == Typist::Person || self.asks_for_password();
        // Of the keys that a program was sent, only the last is likely to be left for the shell.
        let for_shell = if self.phase() == Phase::Command {
            &bytes[bytes.len().saturating_sub(1)..]
        } else {
            bytes
        };
        TypingSummary {
            typist,
            continues,
            interrupts,
            ends_line,
            is_enter_alone: ends_line && !interrupts && text.trim().is_empty(),
            erases_line: bytes.last() == Some(&CTRL_U),
            stops_turn: stops_turn(inputs, bytes),
            ends_with_enter: ends_with_enter(inputs, bytes),
            has_odd_key: has_odd_key(for_shell),
            line_ends: bytes.iter().filter(|byte| matches!(byte, b'\r' | b'\n')).count(),
            text: if is_secret { String::new() } else { text },
        }
    }

    fn asks_for_password(&self) -> bool {
        self.status().status == Status::AwaitingInput
            && self.known.evidence.probe().asks_for_password()
    }

    /// The latest lines that agents typed, which a saved model leaves out.
    pub(crate) fn typed_lines(&self) -> &TypedLines {
        &self.known.typing.typed_lines
    }

    pub(crate) fn set_typed_lines(&mut self, lines: TypedLines) {
        self.known.typing.typed_lines = lines;
    }

    /// One call's input begins. Its echo cannot have been read yet.
    pub(super) fn begin_input(&mut self, time: Duration, typist: Typist) {
        let moment = self.moment(time);
        let typing = &mut self.known.typing;
        match typist {
            Typist::Person => typing.agents_alone_from = None,
            Typist::Agent => _ = typing.agents_alone_from.get_or_insert(moment.first_line()),
        }
        typing.since = moment;
        self.known.line_times.cut();
    }

    pub(crate) fn typed(&mut self, time: Duration, typed: &TypingSummary) {
        let TypingSummary { typist, interrupts, ends_line, .. } = *typed;
        self.end_cut_image(time);
        if !typed.continues {
            self.begin_input(time, typist);
        }
        if typed.stops_turn {
            self.stop_key_typed();
        }
        self.remember_typing(time, typist, &typed.text, ends_line);
        self.resume_after_input(time, typed.is_enter_alone);
        if typist == Typist::Person {
            self.person_typed(ends_line || typed.erases_line);
        }
        self.known.typing.unread_typing = true;
        self.known.typing.interrupted |= interrupts;
        self.known.typing.lost_shell &= !typed.ends_with_enter;
        self.known.typing.leave_guessed_prompt();
        self.known.typing.odd_key =
            !typed.ends_with_enter && (self.known.typing.odd_key || typed.has_odd_key);
        let lines = typed.line_ends;
        let is_first = self.phase() == Phase::Prompt && !self.known.typing.entered_at_prompt;
        self.known.typing.entered_at_prompt |= self.is_posix() && is_first && lines > 0;
        self.known.typing.entered_ahead |= lines > usize::from(is_first);
        self.known.typing.dropped_line = interrupts && self.phase() == Phase::Prompt;
        let submits = ends_line && !self.known.typing.dropped_line;
        let answers = self.known.assessment.verdict.status == Status::AwaitingInput;
        if typist == Typist::Agent && (submits || answers) {
            self.note(time, Note::Submitted);
        }
    }

    /// A job that has come to wait for input will not finish its image, which would swallow all that
    /// follows. Behind a relay, the rest may yet be on its way.
    fn end_cut_image(&mut self, time: Duration) {
        let foreground = &self.known.evidence.probe().facts.foreground;
        let is_seen_waiting = self.is_drained() && !programs::is_relay(foreground);
        if self.terminal.is_inside_image_string() && is_seen_waiting {
            self.feed(time, "\x18\r\n");
        }
    }

    pub(super) fn command_line_typed(&mut self, time: Duration, line: &str) {
        self.begin_input(time, Typist::Agent);
        self.remember_typing(time, Typist::Agent, line, true);
        self.resume_after_input(time, false);
        self.note(time, Note::Command);
        self.known.typing.lost_shell = false;
        let shell = self.known.shells.innermost_mut();
        shell.has_pasted = self.terminal.modes().bracketed_paste;
        let id = shell.command;
        if let Some(command) = id.and_then(|id| self.known.commands.get_mut(id)) {
            command.is_run = true;
            command.text = one_line(line.trim(), MAX_COMMAND_TEXT);
        }
    }

    fn remember_typing(&mut self, time: Duration, typist: Typist, text: &str, ends_line: bool) {
        let cursor = self.terminal.cursor_position();
        let line_start = self.line_start();
        let status = self.known.assessment.verdict.status;
        if !self.known.typing.at_prompt && line_start == Some(cursor) {
            self.known.typing.empty_prompt = Some(self.cursor_row());
        }
        let agent_is_idle = self.reports() && status == Status::Idle;
        if agent_is_idle && self.known.typing.agent_prompt.is_none() {
            self.known.typing.agent_prompt = Some(self.cursor_row().before);
        }
        if agent_is_idle && self.known.typing.agent_box.is_none() && !self.known.typing.mid_line {
            self.known.typing.agent_box = BoxShape::if_empty(&self.snapshot());
        }
        // With nothing reading yet, the terminal echoes it first and a line editor again later.
        let is_ahead = status == Status::Running || self.phase() == Phase::Prompting;
        let is_password = self.asks_for_password();
        let typing = &mut self.known.typing;
        if !typing.mid_line {
            typing.typed_lines.end_line();
        }
        if typist == Typist::Person {
            typing.person_time = Some(time);
        } else if is_password {
            // A password is not echoed, and must not be kept.
            typing.typed_lines.end_line();
        } else {
            typing.typed_lines.remember(text, cursor.line, is_ahead);
        }
        typing.last = Some(typist);
        typing.last_time = Some(time);
        typing.may_have_draft = true;
        typing.stray_reply = false;
        typing.dropped_line = false;
        typing.mid_line = !ends_line;
        typing.at_prompt |= line_start.is_some();
    }
}

/// Whether the `bytes` of some input end with Ctrl+C.
pub fn interrupts(bytes: &[u8]) -> bool {
    bytes.last() == Some(&CTRL_C)
}

/// Whether the input, which encodes to `bytes`, enters the line or gives it up.
pub fn ends_line(inputs: &[Input], bytes: &[u8]) -> bool {
    interrupts(bytes) || ends_with_enter(inputs, bytes)
}

/// Whether the input ends a line, however Enter is encoded.
pub(crate) fn ends_with_enter(inputs: &[Input], bytes: &[u8]) -> bool {
    let last = inputs.iter().rfind(|input| !is_release(input));
    matches!(last, Some(Input::Key(key)) if key.key == Key::Enter && key.mods.is_empty())
        || matches!(bytes.last(), Some(b'\r' | b'\n'))
}

/// Whether there is a key that begins a sequence of keys, a search or another key map, as Escape,
/// Ctrl+X and Ctrl+R do.
fn has_odd_key(bytes: &[u8]) -> bool {
    let is_arrow = matches!(bytes, [0x1b, b'[' | b'O', b'A'..=b'D']);
    let is_odd = |byte: &u8| byte.is_ascii_control() && !EDITING_KEYS.contains(byte);
    !is_arrow && bytes.iter().any(is_odd)
}

fn text_of(input: &Input) -> Option<&str> {
    match input {
        Input::Text(text) | Input::Paste(text) => Some(text),
        Input::Key(key) if key.key == Key::Enter && !is_release(input) => Some("\n"),
        Input::Key(key) if (key.mods - Mods::SHIFT).is_empty() => key.text.as_deref(),
        _ => None,
    }
}
