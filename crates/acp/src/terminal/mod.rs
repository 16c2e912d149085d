//! The front for people: a prompt to type at, the conversation as text, and the state as
//! OSC 7501. Without a terminal it reads a script instead, one line whenever one is wanted.

mod commands;
mod dialog;
mod editor;
mod keys;
mod output;
mod screen;
mod tools;
mod transcript;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::StopReason;
use oriel_input::{Edit, Motion};
use serde_json::Value;
use termstate_core::{Kind, State};

use crate::Verbosity;
use crate::client::Client;
use crate::driver::Front;
use crate::event::{EndReason, Ending, Event, QuestionId, QuestionKind, Status};
use crate::lines::{Line, Lines};
use crate::operation::{Code, MAX_LINE, Operation, too_long};
use editor::Editor;
use keys::{KeyReader, PromptKey};
use screen::{Footer, InputLine, Screen, TextStyle};
use transcript::Transcript;

/// An Escape that nothing follows for this long is the key.
const ESCAPE_WAIT: Duration = Duration::from_millis(30);

pub struct Terminal {
    transcript: Transcript,
    /// Present when there is no terminal to type at.
    script: Option<Script>,
    keys: KeyReader,
    last_input: Instant,
    editor: Editor,
    /// The question that was open when the person began this line. A line begun before a
    /// question stays a prompt, so that its last letters cannot become an answer.
    answering: Option<QuestionId>,
    /// How often Ctrl+C has been pressed during the work that is under way.
    interrupts: u8,
    status: Status,
    /// Whether `status` has yet to be reported.
    is_unreported: bool,
    last_error: String,
}

/// What a line that is not a command counts as.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineRole {
    Prompt,
    /// The answer to the open question, or a prompt if there is none.
    Answer,
}

struct Script {
    lines: Lines,
    unread: VecDeque<Line>,
    has_ended: bool,
    has_failed: bool,
}

impl Terminal {
    pub fn new(columns: Option<fn() -> usize>, verbosity: Verbosity) -> Self {
        let script = || Script {
            lines: Lines::new(MAX_LINE),
            unread: VecDeque::new(),
            has_ended: false,
            has_failed: false,
        };
        Self {
            transcript: Transcript::new(Screen::new(columns), verbosity),
            script: columns.is_none().then(script),
            keys: KeyReader::default(),
            last_input: Instant::now(),
            editor: Editor::default(),
            answering: None,
            interrupts: 0,
            status: Status::Starting,
            is_unreported: false,
            last_error: String::new(),
        }
    }

    fn open_question(&self) -> Option<QuestionId> {
        self.transcript.dialogs.front().map(|dialog| dialog.question.number)
    }

    fn press(&mut self, key: PromptKey, client: &mut Client) {
        let is_blank = self.editor.text().is_empty();
        if is_blank {
            self.answering = self.open_question();
        }
        match key {
            PromptKey::Text(text) if self.editor.text().len() + text.len() <= MAX_LINE => {
                self.editor.line.insert(&text)
            }
            PromptKey::Text(_) | PromptKey::TooLong => client.refuse(Value::Null, too_long()),
            PromptKey::Edit(edit) => self.editor.line.apply(edit),
            PromptKey::Up => self.editor.up(),
            PromptKey::Down => self.editor.down(),
            PromptKey::Tab => self
                .editor
                .line
                .insert(&commands::complete(self.editor.line.before_cursor(), client)),
            PromptKey::Enter => {
                let line = self.editor.take();
                if self.answering.is_none() {
                    self.editor.remember(&line);
                }
                let role =
                    if self.answering.is_some() { LineRole::Answer } else { LineRole::Prompt };
                self.submit(&line, role, client);
            }
            PromptKey::Escape if client.is_busy() => {
                client.operate(Value::Null, Operation::Cancel { session: None })
            }
            PromptKey::Control('c') => self.interrupt(client),
            PromptKey::Control('d') if is_blank => client.operate(Value::Null, Operation::Quit {}),
            PromptKey::Control('d') => self.editor.line.apply(Edit::Delete(Motion::Right)),
            PromptKey::Escape | PromptKey::Control(_) => {}
        }
    }

    /// Ctrl+C cancels the turn, or else clears the line. A third press during one turn ends the run.
    fn interrupt(&mut self, client: &mut Client) {
        if !client.is_busy() && !self.editor.text().is_empty() {
            let line = self.editor.take();
            return self.editor.remember(&line);
        }
        if !client.is_busy() {
            return self.transcript.say(TextStyle::Dim, "Ctrl+D or /quit leaves.");
        }
        self.interrupts += 1;
        if self.interrupts > 2 || self.status == Status::Starting {
            return client.end(EndReason::Interrupted.because("stopped by Ctrl+C"));
        }
        if self.interrupts == 2 {
            self.transcript.say(
                TextStyle::Yellow,
                "The agent has not stopped yet. Another Ctrl+C ends it and leaves.",
            );
        }
        client.operate(Value::Null, Operation::Cancel { session: None });
    }

    /// Acts on a whole line: a command, an answer or a prompt.
    fn submit(&mut self, line: &str, role: LineRole, client: &mut Client) {
        let Transcript { dialogs, screen, .. } = &mut self.transcript;
        let operation = if let Some((name, arguments)) = commands::recognize(line) {
            self.transcript.echo(line.trim());
            commands::run(name, arguments, client, &mut self.transcript.screen)
        } else if role == LineRole::Answer
            && let Some(dialog) = dialogs.front_mut()
        {
            Ok(dialog.handle_line(line, screen))
        } else {
            let text = line.strip_prefix('/').filter(|rest| commands::recognize(rest).is_some());
            Ok((!line.trim().is_empty()).then(|| Operation::prompt(text.unwrap_or(line))))
        };
        if !line.trim().is_empty() {
            client.acknowledge();
        }
        match operation {
            Ok(Some(operation)) => client.operate(Value::Null, operation),
            Ok(None) if line.trim().is_empty() => {}
            other => client.record(other.map(drop)),
        }
    }

    /// Prints the new events, and the question if one is open.
    fn catch_up(&mut self, client: &mut Client) {
        for entry in client.journal.take_new() {
            self.transcript.print(&entry.event, client.is_logging_in());
            match &entry.event {
                Event::Status(status) => self.change_status(*status),
                Event::Failed { error, .. }
                    if self.open_question().is_none() && error.code != Code::Cancelled =>
                {
                    self.note_failure(&error.message);
                }
                Event::TurnEnded { stop_reason: StopReason::Refusal, .. } => {
                    self.note_failure("the agent refused")
                }
                Event::TurnStarted { .. } => self.interrupts = 0,
                Event::Ended(ending) => self.leave(ending),
                _ => {}
            }
        }
        if let Some(dialog) = self.transcript.dialogs.front_mut() {
            dialog.ask(&mut self.transcript.screen);
        }
        // What was typed for a question that has closed must not answer the next one.
        if self.answering.is_some() && self.answering != self.open_question() {
            self.editor.take();
            self.answering = None;
        }
    }

    fn note_failure(&mut self, message: &str) {
        message.clone_into(&mut self.last_error);
        if let Some(script) = &mut self.script {
            script.has_failed = true;
        }
    }

    /// `working` is reported before the text that follows it, and every other state after the
    /// text that led to it: whoever waits for that state then finds the screen complete.
    fn change_status(&mut self, status: Status) {
        if self.is_unreported {
            self.draw();
        }
        self.status = status;
        self.is_unreported = true;
        if status == Status::Working {
            self.report();
        } else {
            self.interrupts = 0;
            self.transcript.tools.print_held(&mut self.transcript.screen);
        }
    }

    /// Reports the status to the terminal, if it has changed.
    fn report(&mut self) {
        if !std::mem::take(&mut self.is_unreported) {
            return;
        }
        let question = self.transcript.dialogs.front().map(|dialog| &dialog.question);
        let (state, kind, message) = match (self.status, question) {
            (Status::Blocked { .. }, Some(question)) => {
                let kind = match question.kind {
                    QuestionKind::Permission { .. } => Kind::Permission,
                    QuestionKind::Form { .. } => Kind::Question,
                    QuestionKind::Login { .. } => Kind::Auth,
                };
                (State::Blocked, Some(kind), question.message.as_str())
            }
            // It was closed before anyone could see it.
            (Status::Blocked { .. }, None) => return,
            (Status::Starting | Status::Idle, _) => (State::Idle, None, ""),
            (Status::Working, _) => (State::Working, None, ""),
            (Status::Done, _) => (State::Done, None, ""),
            (Status::Error, _) => (State::Error, None, self.last_error.as_str()),
        };
        self.transcript.screen.report(state, kind, message);
    }

    fn draw(&mut self) {
        let Transcript { screen, dialogs, tools, .. } = &mut self.transcript;
        let is_blank = self.editor.text().is_empty();
        let input = |label: String| Some(InputLine { label, editor: &self.editor.line });
        let footer = match dialogs.front() {
            Some(dialog) if is_blank || self.answering.is_some() => Footer {
                hint: dialog
                    .is_displaced(screen)
                    .then(|| format!("Still open: {}", dialog.question.message)),
                input: input(dialog.label()),
            },
            Some(_) => Footer {
                hint: Some("Send or clear this prompt, then answer.".into()),
                input: input("> ".into()),
            },
            None if self.status == Status::Working && is_blank => Footer {
                hint: Some(format!("{}… (Esc cancels)", tools.active().unwrap_or("Working"))),
                input: None,
            },
            None => Footer { hint: None, input: input("> ".into()) },
        };
        screen.draw(&footer);
        self.report();
    }

    fn leave(&mut self, ending: &Ending) {
        if self.is_unreported {
            self.draw();
        }
        self.transcript.screen.leave();
        match ending.reason {
            EndReason::Finished | EndReason::Interrupted => self.transcript.screen.clear_report(),
            _ => self.transcript.screen.report(State::Error, None, &ending.message),
        }
    }

    /// Takes the script's next lines for as long as nothing is under way or a question is open.
    fn follow_script(&mut self, client: &mut Client) {
        while client.ending().is_none() && (!client.is_busy() || self.open_question().is_some()) {
            let Some(script) = &mut self.script else { return };
            match script.unread.pop_front() {
                Some(Line::Text(line)) => self.submit(&line, LineRole::Answer, client),
                Some(Line::TooLong) => client.refuse(Value::Null, too_long()),
                None if script.has_ended => return client.finish(),
                None => return,
            }
            self.catch_up(client);
        }
    }
}

impl Front for Terminal {
    fn read(&mut self, bytes: &[u8], client: &mut Client) {
        if let Some(script) = &mut self.script {
            script.unread.extend(script.lines.push(bytes));
            script.has_ended = bytes.is_empty();
        } else if bytes.is_empty() {
            client.end(EndReason::Interrupted.because("the terminal was closed"));
        } else {
            self.last_input = Instant::now();
            for key in self.keys.push(bytes) {
                self.press(key, client);
                self.catch_up(client);
            }
        }
    }

    fn show(&mut self, client: &mut Client, out: &mut Vec<u8>) {
        if self.deadline().is_some_and(|deadline| deadline <= Instant::now())
            && let Some(key) = self.keys.flush()
        {
            self.press(key, client);
        }
        self.catch_up(client);
        self.follow_script(client);
        self.catch_up(client);
        self.draw();
        out.extend(self.transcript.screen.take_output().as_bytes());
    }

    fn wants_input(&self) -> bool {
        self.script.as_ref().is_none_or(|script| script.unread.is_empty())
    }

    fn deadline(&self) -> Option<Instant> {
        self.keys.holds_escape().then(|| self.last_input + ESCAPE_WAIT)
    }

    fn conclude(&self, ending: &mut Ending) {
        if ending.reason == EndReason::Finished
            && self.script.as_ref().is_some_and(|script| script.has_failed)
        {
            ending.reason = EndReason::Incomplete;
            ending.message.clone_from(&self.last_error);
        }
    }
}
