//! The commands that a shell has run, found by its marks.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use oriel_replay::marker;
use oriel_screen::{MarkKind, Position};
use oriel_vt::Terminal;

use crate::one_line;

const REMEMBERED: usize = 256;

/// One command line.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    /// Counts from 1 in each session.
    pub id: u64,
    /// Its start as the screen shows it.
    pub text: String,
    pub began: Duration,
    /// Where its echo starts.
    pub typed_at: Position,
    /// Where its output starts; `None` until the shell starts it.
    pub start: Option<Position>,
    /// Where its output ends; `None` until it has finished.
    pub end: Option<Position>,
    pub exit_code: Option<i32>,
    /// The shell refused the line, or found nothing in it to run.
    pub rejected: bool,
    /// How far `run_command` has returned its output.
    pub delivered: Position,
    /// The lines that a submitted command's echo takes.
    echo_lines: u64,
}

/// What a mark meant.
pub(crate) enum Step {
    Nothing,
    Started(String),
    Finished(Command),
    /// The shell prompts again without having run anything.
    EmptyLine,
}

impl Step {
    /// The marker that a recording gets for it.
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Started(text) => Some(format!("{}{text}", marker::COMMAND)),
            Self::Finished(command) => {
                Some(format!("{}{}", marker::EXIT, code_text(command.exit_code)))
            }
            Self::Nothing | Self::EmptyLine => None,
        }
    }
}

/// An exit code in words.
pub(crate) fn code_text(code: Option<i32>) -> String {
    code.map_or("unknown".into(), |code| code.to_string())
}

#[derive(Default)]
pub(crate) struct Commands {
    list: VecDeque<Command>,
    /// Where the command line starts, while the shell is at its prompt.
    prompt: Option<Position>,
    /// The id of the latest command that has finished.
    finished: u64,
    /// The id of the latest command whose end `run_command` has told.
    pub reported: u64,
}

impl Commands {
    pub fn prompt(&self) -> Option<Position> {
        self.prompt
    }

    pub fn finished(&self) -> u64 {
        self.finished
    }

    pub fn latest(&self) -> Option<&Command> {
        self.list.back()
    }

    pub fn get(&self, id: u64) -> Option<&Command> {
        self.list.iter().rev().find(|command| command.id == id)
    }

    pub fn get_mut(&mut self, id: u64) -> Option<&mut Command> {
        self.list.iter_mut().rev().find(|command| command.id == id)
    }

    /// The latest command, if it has not finished.
    pub fn open(&self) -> Option<&Command> {
        self.latest().filter(|command| command.end.is_none())
    }

    /// The command lines that have been run, as ranges of the screen's text.
    pub fn echoes(&self) -> impl Iterator<Item = Range<Position>> {
        self.list.iter().filter_map(|command| Some(command.typed_at..command.start?))
    }

    /// A command line of `lines` lines is about to be typed at the prompt. Gives its id.
    pub fn submit(&mut self, now: Duration, lines: u64) -> u64 {
        let typed_at = self.prompt.unwrap_or_default();
        let id = self.latest().map_or(1, |command| command.id + 1);
        if self.list.len() == REMEMBERED {
            self.list.pop_front();
        }
        self.list.push_back(Command {
            id,
            text: String::new(),
            began: now,
            typed_at,
            start: None,
            end: None,
            exit_code: None,
            rejected: false,
            delivered: Position::default(),
            echo_lines: lines,
        });
        id
    }

    pub fn mark(
        &mut self,
        now: Duration,
        kind: MarkKind,
        at: Position,
        params: &str,
        terminal: &mut Terminal,
    ) -> Step {
        let started = self.open().map(|command| command.start.is_some());
        match (kind, started) {
            (MarkKind::Output, None | Some(false)) => {
                if started.is_none() {
                    self.prompt.get_or_insert(at);
                    self.submit(now, 0);
                }
                self.prompt = None;
                let command = self.list.back_mut().expect("one is open");
                command.text = read(terminal, command.typed_at..at);
                (command.began, command.start) = (now, Some(at));
                Step::Started(command.text.clone())
            }
            (MarkKind::End, Some(_)) => {
                self.prompt = None;
                let code = params.split(';').next().and_then(|code| code.parse().ok());
                self.finish(at, code)
            }
            (MarkKind::End, None) => {
                self.prompt = None;
                Step::Nothing
            }
            (MarkKind::Input, _) => {
                let moved_on = self.prompt.replace(at).is_some_and(|old| at.line > old.line);
                match started {
                    // Bash prompts again with no end mark when history expansion fails.
                    Some(started) if started || moved_on => {
                        self.finish(Position::start_of(at.line), None)
                    }
                    None if moved_on => Step::EmptyLine,
                    _ => Step::Nothing,
                }
            }
            _ => Step::Nothing,
        }
    }

    fn finish(&mut self, at: Position, exit_code: Option<i32>) -> Step {
        let earlier_code = self.list.iter().rev().nth(1).and_then(|earlier| earlier.exit_code);
        let command = self.list.back_mut().expect("one is open");
        (command.end, command.exit_code) = (Some(at), exit_code);
        if command.start.is_none() {
            let mut start = Position::start_of(command.typed_at.line + command.echo_lines).min(at);
            // A new code proves a complaint, even if a theme has shrunk the prompt above it.
            if exit_code.is_some_and(|code| code != 0 && Some(code) != earlier_code) {
                start = start.min(Position::start_of(at.line.saturating_sub(1)));
            }
            (command.start, command.rejected) = (Some(start), true);
            // With no complaint either, the line was a comment, and the code is an earlier command's.
            command.exit_code = exit_code.filter(|code| start < at && *code != 0);
        }
        self.finished = command.id;
        Step::Finished(command.clone())
    }

    /// The running command has wiped the lines before `first_line`, so they are not missed.
    pub(super) fn cleared(&mut self, first_line: u64) {
        if let Some(command) = self.list.back_mut().filter(|command| command.end.is_none()) {
            command.delivered = command.delivered.max(Position::start_of(first_line));
        }
    }

    /// The shell itself has ended, as `exit 3` makes it.
    pub(super) fn shell_exited(&mut self, code: Option<i32>, terminal: &mut Terminal) {
        self.prompt = None;
        if self.open().is_some() {
            self.finish(terminal.cursor_position(), code);
        }
    }
}

/// The start of the text in `range`, on one line.
fn read(terminal: &mut Terminal, range: Range<Position>) -> String {
    let transcript = terminal.transcript();
    let end = (range.end.line + u64::from(range.end.col > 0)).min(range.start.line + 4);
    let lines = transcript.lines(range.start.line..end).map(|(number, line)| {
        let from = if number == range.start.line { line.offset_of(range.start.col) } else { 0 };
        // A wide gap sets off the right prompt.
        line.text()[from..].trim().split("      ").next().unwrap_or_default().to_owned()
    });
    one_line(lines.collect::<Vec<_>>().join(" ").trim(), 200)
}
