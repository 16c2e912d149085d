//! All that is known of a session, with no I/O, clock or thread.
//!
//! [`Model::observe`] is the only way in. Each module beside this one holds one part of the state,
//! or the methods for one kind of observation.

mod adoption;
mod assess;
mod caption;
mod command_ends;
mod command_steps;
mod commands;
mod departures;
mod directory;
mod ending;
mod event;
mod line_times;
mod mark;
mod observation;
mod output;
mod person_line;
mod prompt;
mod reading;
mod resume;
mod revisions;
mod saved;
mod shells;
mod turn;
mod typing;
mod unattended;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use adoption::Prospect;
pub use adoption::{Adoption, ShellPlace};
pub use command_ends::SUSPENDED_CODES;
pub(crate) use commands::Commands;
pub use commands::{Command, CommandEnd, CommandId, exit_code_text};
pub(crate) use departures::PromptId;
pub use ending::EndCause;
pub use event::{Event, Summary};
pub(crate) use line_times::LineTimes;
pub(crate) use observation::is_release;
pub use observation::{Note, Observation, Probe, Typist, is_typing};
use oriel_protocol::Owner;
use oriel_protocol::tools::{Ended, EventKind};
use oriel_replay::{Entry, Recorder, UpdateTimer, marker};
use oriel_screen::Size;
use oriel_vt::Terminal;
pub(crate) use prompt::Readiness;
pub(crate) use resume::Reporter;
#[cfg(all(test, unix))]
pub(crate) use saved::walk_saved;
pub use saved::{
    READABLE_VERSIONS, RELEASED_SAVED_VERSION, RestoreError, SAVED_VERSION, SavedModel,
};
pub(crate) use saved::{after_version, damaged, exact_path};
use serde::{Deserialize, Serialize};
pub(crate) use shells::Phase;
pub(crate) use turn::{Turn, scrolls_up};
pub(crate) use typing::{TypingSummary, ends_with_enter};
pub use typing::{ends_line, interrupts};
pub(crate) use unattended::Unattended;

use self::assess::Assessment;
use self::resume::Resume;
use self::revisions::Revisions;
use self::shells::{Shell, Shells};
use self::typing::Typing;
use crate::resume::Token;
use crate::status::Evidence;

/// The least that the recorder keeps, whatever it may export: commands' output is read from it.
const MIN_RECORDER_BYTES: usize = 1 << 20;
/// Half of a session's allowance is for the terminal's images, and half for the recorder's. With this
/// much, each keeps all that it ever does.
pub(crate) const FULL_IMAGE_ALLOWANCE: usize = 2 * oriel_vt::MAX_GALLERY_BYTES;

/// Where a model's observations come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// A running program. After each command, the model repairs the terminal with output of its own.
    #[default]
    Live,
    /// One of our recordings, which holds that output already.
    Recording,
    /// Another program's recording. It has no notes, so no guessed status gets a marker.
    ForeignRecording,
}

/// What a model takes from its surroundings.
#[derive(Clone, Debug)]
pub struct ModelOptions {
    /// Where the observations come from.
    pub source: Source,
    /// The emulator's options.
    pub terminal: oriel_vt::Options,
    /// The flight recorder's bound.
    pub recorder_bytes: usize,
    /// The bytes that images may take, in the terminal and the recorder together.
    pub image_allowance: usize,
    /// How long a running job may be silent before it counts as stalled.
    pub stall: Duration,
    /// This machine's name, to tell its directories from another's.
    pub host_name: String,
    /// For whom the program was started.
    pub owner: Owner,
    /// What the programs in a new session sign their resume reports with.
    pub resume_token: Option<Token>,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self {
            source: Source::default(),
            terminal: oriel_vt::Options::default(),
            recorder_bytes: MIN_RECORDER_BYTES,
            image_allowance: FULL_IMAGE_ALLOWANCE,
            stall: Duration::from_secs(30),
            host_name: String::new(),
            owner: Owner::Person,
            resume_token: None,
        }
    }
}

/// A session's terminal, recording, shells, commands and status.
pub struct Model {
    options: ModelOptions,
    terminal: Terminal,
    recorder: Recorder,
    update_timer: UpdateTimer,
    revisions: Revisions,
    known: Knowledge,
    /// The emulator's answers that have not been taken.
    replies: Vec<u8>,
    events: Vec<(Duration, Event)>,
    /// Grows whenever anything that a reader could see may have changed.
    changes: u64,
}

/// The plain data in a model.
#[derive(Serialize, Deserialize)]
struct Knowledge {
    /// The name of the session's own process.
    program: String,
    shells: Shells,
    commands: Commands,
    typing: Typing,
    evidence: Evidence,
    assessment: Assessment,
    summary: Summary,
    line_times: LineTimes,
    unattended: Unattended,
    resume: Resume,
    last_output: Duration,
    ended: Option<Ended>,
    /// The person keeps the history before this line from agents.
    #[serde(default)]
    withheld_before: u64,
}

impl Model {
    /// A session in which `program` has just been started in `cwd`.
    pub fn new(program: &str, cwd: PathBuf, size: Size, options: ModelOptions) -> Self {
        let evidence = Evidence::default();
        let verdict = evidence.verdict(Duration::ZERO, Phase::Unmarked);
        let mut status = assess::status_report(verdict, &evidence, None);
        status.foreground = Some(program.to_owned());
        let title = String::new();
        let known = Knowledge {
            program: program.to_owned(),
            shells: Shells::default(),
            commands: Commands::default(),
            typing: Typing {
                agents_alone_from: (options.owner == Owner::Agent).then_some(0),
                ..Typing::default()
            },
            evidence,
            assessment: Assessment::default(),
            summary: Summary {
                status,
                reported: false,
                since: Duration::ZERO,
                maybe_earlier: false,
                caption: None,
                is_elsewhere: false,
                title,
                cwd,
                inner_cwd: None,
                size,
                progress: None,
                resume: None,
            },
            line_times: LineTimes::default(),
            unattended: Unattended::default(),
            resume: Resume::new(options.resume_token.clone()),
            withheld_before: 0,
            last_output: Duration::ZERO,
            ended: None,
        };
        let terminal = Terminal::new(size, options.terminal.clone());
        let recorder =
            Recorder::new(size, options.recorder_bytes).keeping_at_least(MIN_RECORDER_BYTES);
        let mut model = Self::from_parts(options, terminal, recorder, Revisions::new(size), known);
        model.emit(Duration::ZERO, Event::ForAgents(EventKind::SessionOpened));
        model
    }

    fn from_parts(
        options: ModelOptions,
        terminal: Terminal,
        recorder: Recorder,
        revisions: Revisions,
        known: Knowledge,
    ) -> Self {
        Self {
            options,
            terminal,
            recorder,
            update_timer: UpdateTimer::default(),
            revisions,
            known,
            replies: Vec::new(),
            events: Vec::new(),
            changes: 0,
        }
    }

    /// Takes an observation that was made at `time`, counted from the session's start.
    pub fn observe(&mut self, time: Duration, observation: Observation) {
        match observation {
            Observation::Output(text) => self.output(time, text),
            Observation::Resize(size) => self.resize(time, size),
            Observation::Note(note) => self.note(time, note),
            Observation::Marker(label) => self.record(time, Entry::Marker(label)),
            Observation::Exit(ended) => self.exit(time, ended),
            Observation::Typing { typist, inputs, bytes, continues } => {
                self.typed(time, &self.summarize_typing(typist, inputs, bytes, continues));
            }
            Observation::CommandLine(line) => self.command_line_typed(time, line),
            Observation::Reply => self.reply_written(time),
            Observation::Drained => self.drained(time),
            Observation::Directory(cwd) => self.kernel_directory(time, cwd),
        }
    }

    /// Takes a recording's entry as the observation that it was made from.
    pub fn play(&mut self, time: Duration, entry: Entry) {
        self.advance(time);
        let derived = [marker::COMMAND, marker::EXIT, marker::STATUS];
        let observation = match entry {
            Entry::Output(text) => Observation::Output(text),
            Entry::Resize(size) => Observation::Resize(size),
            Entry::CellPixels(_) => return self.record(time, entry),
            Entry::Marker(label) if derived.iter().any(|kind| label.starts_with(kind)) => return,
            Entry::Marker(label) => Observation::Marker(label),
            Entry::Exit(code) => Observation::Exit(Ended { exit_code: Some(code), signal: None }),
            Entry::Note(json) => match serde_json::from_str(json) {
                Ok(note) => Observation::Note(note),
                // A later release may write notes that this one does not know.
                Err(_) => return,
            },
        };
        self.observe(time, observation);
    }

    /// Lets time pass until `now`. Gives the time at which it next has something to do.
    pub fn advance(&mut self, now: Duration) -> Option<Duration> {
        if self.update_timer.expire(now, &mut self.terminal) {
            self.screen_changed();
        }
        if self.verdict(now) != self.known.assessment.verdict {
            self.assess(now);
        }
        self.caption_question(now);
        self.follow_guessed_prompt();
        let stall = self.check_stall(now);
        self.update_timer.deadline().into_iter().chain(stall).min()
    }

    /// The events since the last call, each with its time.
    pub fn take_events(&mut self) -> Vec<(Duration, Event)> {
        std::mem::take(&mut self.events)
    }

    fn note(&mut self, time: Duration, note: Note) {
        let json = serde_json::to_string(&note).expect("notes are plain data");
        self.record(time, Entry::Note(&json));
        match note {
            Note::Shell { key } => {
                self.replace_shell(time, 0, Shell::new(key));
                self.known.evidence.shell_started();
            }
            Note::Adopted(adoption) => self.adopt(time, adoption),
            Note::ShellEnded { key } => self.inner_shell_ended(time, &key),
            Note::JobEnded => self.known.evidence.job_ended(),
            Note::Probe(probe) => self.known.evidence.probed(time, probe, self.phase()),
            Note::Unattended { since } => self.was_unattended(time, since),
            Note::CaughtUp => self.caught_up(time),
            Note::Submitted => self.line_submitted(time),
            Note::Command => {
                self.open_command(time, Some(Typist::Agent));
                self.line_submitted(time);
            }
        }
        self.assess(time);
    }

    fn exit(&mut self, time: Duration, ended: Ended) {
        self.publish_update();
        self.notice_failure_at_work(time, ended.shell_code());
        self.shell_exited(time, ended);
        self.known.ended = Some(ended);
        self.known.evidence.exited();
        self.assess(time);
        if let Some(code) = ended.shell_code() {
            self.record(time, Entry::Exit(code));
        }
        self.emit(time, Event::ForAgents(EventKind::SessionExited(ended)));
    }

    /// Records an entry that is not output.
    fn record(&mut self, time: Duration, entry: Entry) {
        self.recorder.apply(time, entry, &mut self.terminal);
    }

    fn emit(&mut self, time: Duration, event: Event) {
        self.events.push((time, event));
    }

    fn screen_changed(&mut self) {
        self.revisions.touch();
        self.changes += 1;
    }

    fn summarize(&mut self, time: Duration, change: impl FnOnce(&mut Summary)) {
        let before = self.known.summary.clone();
        change(&mut self.known.summary);
        if self.known.summary != before {
            self.emit(time, Event::SummaryChanged);
            self.changes += 1;
        }
    }
}
