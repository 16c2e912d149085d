//! Talking to a shell past the screen, so that the person sees their command and nothing else.
//!
//! While that lasts, output is held back from the model. If the shell does its part, what was held is
//! dropped, but for a background job's lines. If not, it is shown after all, since it is then some other program's answer.

use std::time::Duration;

use oriel_protocol::Error;
use oriel_screen::Input;
use oriel_vt::Terminal;

use super::backup::Step;
use super::bystanders::lines_of_jobs;
use super::send::enter;
use super::state::State;
use crate::launch::{Dialect, RemoteLogin, new_key, typed};
use crate::model::{Adoption, Model, Note, Observation, ShellPlace};
use crate::programs;

/// How long a shell has to answer the question, and to take a script or a command.
const ANSWER_PATIENCE: Duration = Duration::from_secs(3);
const LOAD_PATIENCE: Duration = Duration::from_secs(15);
/// How long a question that nothing has answered is remembered.
const LATEST_ANSWER: Duration = Duration::from_secs(600);
/// More than this is no echo of ours.
const MAX_HELD_BYTES: usize = 32 << 20;
/// No message is longer.
const MAX_MESSAGE_BYTES: usize = 256;
/// The end of any command, which means that the shell has given up on ours, or has gone.
const COMMAND_END: &str = "\x1b]133;D;";
/// Makes room for the prompt that an adopted shell draws again.
const ERASE_PROMPT: &str = "\r\x1b[K";

pub(super) struct Plumbing {
    /// What the shell's messages are signed with.
    key: String,
    exchange: Exchange,
    /// What has been typed for this step, whose echo is among what is held.
    typed: String,
    held: String,
    /// Takes what is held, to answer the queries in it.
    stand_in: Terminal,
    began: Duration,
}

/// What is known of a shell before it has answered. [`Adoption`] describes the fields.
#[derive(Clone, Copy)]
struct Candidate {
    place: ShellPlace,
    process: Option<u32>,
}

impl Candidate {
    fn adoption(self, key: &str, dialect: Dialect) -> Adoption {
        let Self { place, process } = self;
        Adoption { key: key.into(), dialect, place, round_trip_ms: 0, process }
    }
}

/// How far the talk has come.
enum Exchange {
    /// An SSH profile is logging in. Nothing is hidden yet.
    LoggingIn,
    /// The question has been typed.
    Asked(Candidate),
    /// Nothing has answered it. A shell that reads it later must not be left waiting. Nothing is hidden.
    Abandoned,
    /// The script has been sent.
    Loading(Adoption),
    /// A shell is reading this command, which was typed encoded.
    Passing(String),
}

/// Why no shell was adopted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unanswered {
    /// Nothing answered as a shell does.
    NoShell,
    /// A shell answered, but through a program that redraws its output.
    Redrawn,
    /// A shell answered, and did not take the script.
    NotLoaded,
}

impl Plumbing {
    fn new(key: String, exchange: Exchange, model: &Model, now: Duration) -> Self {
        let mut stand_in = Terminal::new(model.terminal().size(), Default::default());
        stand_in.feed(&model.terminal().dump_apart().output);
        stand_in.take_replies();
        Self { key, exchange, typed: String::new(), held: String::new(), stand_in, began: now }
    }

    pub fn for_login(login: RemoteLogin, model: &Model) -> Self {
        Self::new(login.key, Exchange::LoggingIn, model, Duration::ZERO)
    }

    /// The key of a login that has not come to its shell yet.
    pub fn login_key(&self) -> Option<String> {
        matches!(self.exchange, Exchange::LoggingIn).then(|| self.key.clone())
    }

    /// Whether other input would get mixed up with ours.
    pub fn needs_the_terminal(&self) -> bool {
        matches!(self.exchange, Exchange::Asked(_) | Exchange::Loading(_))
    }

    fn deadline(&self) -> Option<Duration> {
        match self.exchange {
            Exchange::LoggingIn => None,
            Exchange::Abandoned => Some(self.began + LATEST_ANSWER),
            // The script is the first thing that nushell can answer.
            Exchange::Asked(_) | Exchange::Loading(Adoption { dialect: Dialect::Nushell, .. }) => {
                Some(self.began + ANSWER_PATIENCE)
            }
            Exchange::Loading(_) | Exchange::Passing(_) => Some(self.began + LOAD_PATIENCE),
        }
    }

    /// Holds `text` up to the end of a message. If there is one, gives it and how much of `text` follows it.
    fn hold(&mut self, text: &str) -> Option<(String, usize)> {
        let from = self.held.floor_char_boundary(self.held.len().saturating_sub(MAX_MESSAGE_BYTES));
        self.held.push_str(text);
        let (_, rest) = self.held[from..].split_once(&typed::message_start(&self.key))?;
        let (message, after) = rest.split_once('\x07')?;
        let (message, after) = (message.to_owned(), after.len());
        self.held.truncate(self.held.len() - after);
        Some((message, after))
    }

    fn has_failed(&self, latest: &str) -> bool {
        // Nushell has yet to mark the end of the question that it has complained of.
        let expects_end =
            matches!(self.exchange, Exchange::Loading(Adoption { dialect: Dialect::Nushell, .. }));
        let has_given_up = latest.contains(COMMAND_END) && !expects_end;
        self.hides_output() && (has_given_up || self.held.len() > MAX_HELD_BYTES)
    }

    fn hides_output(&self) -> bool {
        !matches!(self.exchange, Exchange::LoggingIn | Exchange::Abandoned)
    }
}

impl State {
    /// Types the question that only a shell answers. The session's thread does the rest.
    pub fn ask_for_shell(&mut self) -> Result<(), Error> {
        let key = new_key();
        let foreground = self.model.evidence().probe().facts.foreground.clone();
        let candidate =
            Candidate { place: self.model.place_of_foreground(), process: self.pty.reader() };
        if programs::is_nushell(&foreground) {
            let (exchange, loader) = self.load_nushell(&key, candidate);
            self.begin_plumbing(key, exchange, loader);
            self.pty.wake();
            return Ok(());
        }
        let is_powershell = programs::is_powershell(&foreground, &self.model.cursor_text());
        let question =
            if is_powershell { typed::powershell_question(&key) } else { typed::question(&key) };
        let terminal = self.model.terminal();
        // The blank keeps the line out of most histories. Fish would drop one that is pasted.
        let (kill, blank) = if is_powershell { ("", "") } else { (typed::KILL_LINE, " ") };
        let bytes = [
            format!("{kill}{blank}").into_bytes(),
            terminal.encode(&Input::Paste(question.clone())),
            terminal.encode(&enter()),
        ]
        .concat();
        self.write(&bytes)?;
        self.begin_plumbing(key, Exchange::Asked(candidate), format!("{blank}{question}"));
        self.pty.wake();
        Ok(())
    }

    /// Nushell cannot answer the question, so it is sent its script at once. Also gives what was typed.
    fn load_nushell(&self, key: &str, candidate: Candidate) -> (Exchange, String) {
        let dialect = Dialect::Nushell;
        let loader = typed::loader(dialect, key, key, self.model.owner());
        self.write_plumbing(loader.as_bytes());
        (Exchange::Loading(candidate.adoption(key, dialect)), loader)
    }

    /// Hides the echo of a [`typed::encoded_command`], and shows `line` in its place.
    pub fn hide_encoded_command(&mut self, line: &str, encoded: String) {
        let key = self.model.shell_key().unwrap_or_default().to_owned();
        self.begin_plumbing(key, Exchange::Passing(line.into()), encoded);
    }

    fn begin_plumbing(&mut self, key: String, exchange: Exchange, typed: String) {
        let plumbing = Plumbing::new(key, exchange, &self.model, self.now());
        self.plumbing = Some(Box::new(Plumbing { typed, ..plumbing }));
    }

    fn load(&mut self, key: String, adoption: Adoption, loader: String) {
        self.write_plumbing(loader.as_bytes());
        self.begin_plumbing(key, Exchange::Loading(adoption), loader);
    }

    /// Gives the model all of `text` that is no part of a talk with a shell.
    pub fn take_output(&mut self, now: Duration, mut text: &str) {
        if self.plumbing.is_none() {
            // The backup has it already.
            return self.model.observe(now, Observation::Output(text));
        }
        while let Some(mut plumbing) = self.plumbing.take() {
            // An answer behind a command's end is too late, however the reads have cut the output.
            let length = text.find(COMMAND_END).map_or(text.len(), |at| at + COMMAND_END.len());
            let message = plumbing.hold(&text[..length]);
            let after = message.as_ref().map_or(0, |(_, after)| *after);
            let (ours, rest) = text.split_at(length - after);
            text = rest;
            if !plumbing.hides_output() {
                self.show(now, ours);
                let unneeded = plumbing.held.len().saturating_sub(MAX_MESSAGE_BYTES);
                plumbing.held.drain(..plumbing.held.floor_char_boundary(unneeded));
            } else {
                self.answer_hidden_queries(&mut plumbing, ours);
            }
            if let Exchange::Asked(candidate) = plumbing.exchange
                && programs::is_nushell_complaint(&plumbing.held)
            {
                let (exchange, loader) = self.load_nushell(&plumbing.key, candidate);
                plumbing.exchange = exchange;
                plumbing.typed += &loader;
                plumbing.began = now;
            }
            match message {
                Some((message, _)) => self.take_message(now, *plumbing, &message),
                None if plumbing.has_failed(ours) => self.give_up_plumbing(now, *plumbing),
                None if text.is_empty() => return self.plumbing = Some(plumbing),
                None => self.plumbing = Some(plumbing),
            }
        }
        self.show(now, text);
    }

    /// Gives up on a shell that is late. Otherwise gives the time at which it would be.
    pub fn end_late_plumbing(&mut self, now: Duration) -> Option<Duration> {
        let deadline = self.plumbing.as_ref()?.deadline()?;
        if deadline > now {
            return Some(deadline);
        }
        self.end_plumbing();
        None
    }

    /// Shows whatever is held.
    pub fn end_plumbing(&mut self) {
        if let Some(plumbing) = self.plumbing.take().filter(|plumbing| plumbing.hides_output()) {
            self.give_up_plumbing(self.now(), *plumbing);
        }
    }

    /// The same, but a login goes on, since it holds nothing back.
    pub fn show_held_output(&mut self) {
        if self.plumbing.as_ref().is_some_and(|plumbing| plumbing.deadline().is_some()) {
            self.end_plumbing();
        }
    }

    pub fn show(&mut self, now: Duration, text: &str) {
        if !text.is_empty() {
            self.back_up_shown(now, text);
            self.model.observe(now, Observation::Output(text));
        }
    }

    fn answer_hidden_queries(&mut self, plumbing: &mut Plumbing, text: &str) {
        plumbing.stand_in.feed(text);
        plumbing.stand_in.take_events();
        let replies = plumbing.stand_in.take_replies();
        // What busybox asks while it takes a command is left over from its prompt, and would get in the way.
        let is_left_over =
            matches!(plumbing.exchange, Exchange::Passing(_)) && self.model.is_posix();
        if !replies.is_empty() && !is_left_over {
            self.write_plumbing(&replies);
        }
    }

    fn take_message(&mut self, now: Duration, plumbing: Plumbing, message: &str) {
        if plumbing.hides_output() {
            let screen = self.model.snapshot().lines().collect::<Vec<_>>().join("\n");
            self.show(now, &lines_of_jobs(&plumbing.held, &plumbing.typed, &screen));
        }
        let Plumbing { key, exchange, began, .. } = plumbing;
        let (name, own_key) = message.split_once(';').unwrap_or((message, ""));
        let dialect = Dialect::of_answer(name);
        let owner = self.model.owner();
        match exchange {
            Exchange::LoggingIn => {
                self.back_up(Step::Login(None));
                let loader = typed::login_loader(dialect, &key, owner);
                let adoption = Candidate { place: ShellPlace::LoggingIn, process: None }
                    .adoption(&key, dialect);
                self.load(key, adoption, loader);
            }
            Exchange::Asked(candidate) => {
                let lasting_key = if self.model.knows_key(own_key) { own_key } else { &key };
                let loader = typed::loader(dialect, &key, lasting_key, owner);
                let adoption = candidate.adoption(lasting_key, dialect);
                self.load(key, adoption, loader);
            }
            Exchange::Abandoned => self.write_plumbing(typed::empty_loader(dialect).as_bytes()),
            Exchange::Loading(adoption) => {
                let round_trip_ms = now.saturating_sub(began).as_millis() as u64;
                self.loaded(now, Adoption { round_trip_ms, ..adoption });
            }
            Exchange::Passing(line) => {
                self.show(now, &format!("{}\r\n", line.replace('\n', "\r\n")))
            }
        }
    }

    fn loaded(&mut self, now: Duration, adoption: Adoption) {
        self.changes.send_replace(());
        match adoption.place {
            ShellPlace::LoggingIn if adoption.dialect == Dialect::Posix => return,
            ShellPlace::LoggingIn => {}
            _ => self.show(now, ERASE_PROMPT),
        }
        if adoption.place == ShellPlace::OwnProcess {
            self.shell_was_adopted();
        }
        self.observe_at(now, Observation::Note(Note::Adopted(adoption)));
    }

    fn give_up_plumbing(&mut self, now: Duration, plumbing: Plumbing) {
        self.unanswered = match plumbing.exchange {
            Exchange::Asked(_) if plumbing.held.contains(&typed::plain_answer(&plumbing.key)) => {
                self.write_plumbing(typed::END_OF_INPUT.as_bytes());
                Some(Unanswered::Redrawn)
            }
            Exchange::Asked(_) => {
                self.begin_plumbing(plumbing.key, Exchange::Abandoned, String::new());
                // A shell that has yet to read the question would take the next command for its script.
                self.model.reset_key_written(now);
                self.back_up(Step::ResetKey);
                Some(Unanswered::NoShell)
            }
            Exchange::Loading(_) => Some(Unanswered::NotLoaded),
            Exchange::LoggingIn | Exchange::Abandoned | Exchange::Passing(_) => None,
        };
        self.show(now, &plumbing.held);
        // The stand-in has answered already.
        self.model.take_replies();
        self.back_up(Step::RepliesTaken);
        self.changes.send_replace(());
    }

    /// If this fails no message comes, and the deadline deals with that.
    fn write_plumbing(&self, bytes: &[u8]) {
        let _ = self.pty.write(bytes);
    }
}
