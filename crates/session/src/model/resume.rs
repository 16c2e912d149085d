//! Which command would bring the session's program back after a reboot.
//!
//! A shutdown may end the program before its shell. So a command is dropped with its program only if
//! that was told to end; otherwise it stays until someone types in the session again.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::Status;
use serde::{Deserialize, Serialize};

use super::{Command, Event, Model, Phase};
use crate::resume::{Report, ResumeCommand, Token};

/// How many processes may have a command at once, and how many reports may wait to be checked.
const MAX_RECORDS: usize = 16;
/// How soon after a turn's start its agent runs the hook for it.
const NEW_TURN: Duration = Duration::from_secs(10);
/// How many characters at either end of a prompt are looked for on the screen.
const PROMPT_SAMPLE: usize = 60;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Resume {
    /// Without one, reports are ignored.
    token: Option<Token>,
    /// Oldest first.
    records: Vec<Record>,
    /// Signed reports whose time and process have yet to be checked.
    #[serde(skip)]
    unchecked: VecDeque<Report>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    source: Source,
    /// `None` once the process has withdrawn it.
    command: Option<Arc<ResumeCommand>>,
    since: Duration,
    /// When its program was found to have ended.
    ended: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Source {
    Process(Reporter),
    /// It comes from before a reboot, and stands at the prompt.
    Offer,
    /// That offer has been taken, and the program has not reported since.
    TakenOffer,
}

/// A process in the session that has a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reporter {
    pub pid: u32,
    /// The more ancestors it has, the greater.
    pub depth: usize,
    /// When it reported, in seconds since the Unix epoch.
    pub time: u64,
}

impl Resume {
    pub fn new(token: Option<Token>) -> Self {
        Self { token, ..Self::default() }
    }

    pub fn report_printed(&mut self, text: &str) {
        let Some(token) = &self.token else { return };
        self.unchecked.extend(Report::verify(text, token));
        if self.unchecked.len() > MAX_RECORDS {
            self.unchecked.pop_front();
        }
    }
}

impl Record {
    fn reporter(&self) -> Option<Reporter> {
        if let Source::Process(reporter) = self.source { Some(reporter) } else { None }
    }
}

impl Model {
    pub(crate) fn take_resume_report(&mut self) -> Option<Report> {
        self.known.resume.unchecked.pop_front()
    }

    /// All that is known of resuming, for [`Model::restore_resume`].
    pub(crate) fn saved_resume(&self) -> String {
        serde_json::to_string(&self.known.resume).expect("it is plain data")
    }

    pub(crate) fn restore_resume(&mut self, time: Duration, saved: &str) {
        if let Ok(resume) = serde_json::from_str(saved) {
            self.known.resume = resume;
            self.choose_resume(time);
        }
    }

    /// A process of the session has told its command, or withdrawn it.
    pub(crate) fn resume_reported(
        &mut self,
        time: Duration,
        reporter: Reporter,
        command: Option<ResumeCommand>,
    ) {
        let records = &mut self.known.resume.records;
        let mut earlier = records.iter().filter_map(Record::reporter);
        if earlier.any(|earlier| earlier.pid == reporter.pid && earlier.time > reporter.time) {
            return;
        }
        records.retain(|record| record.reporter().is_some_and(|other| other.pid != reporter.pid));
        if records.len() == MAX_RECORDS {
            // The oldest is the likeliest to be the outermost, so the newest gives way.
            records.pop();
        }
        let source = Source::Process(reporter);
        records.push(Record { source, command: command.map(Arc::new), since: time, ended: None });
        self.choose_resume(time);
    }

    /// A command from before a reboot is on offer, so it must outlast another reboot.
    pub(crate) fn resume_offered(&mut self, time: Duration, command: Arc<ResumeCommand>) {
        let offer =
            Record { source: Source::Offer, command: Some(command), since: time, ended: None };
        self.known.resume.records = vec![offer];
        self.choose_resume(time);
    }

    /// Someone has typed. `is_enter` says that it was Enter alone, which takes an offer.
    pub(super) fn resume_after_input(&mut self, time: Duration, is_enter: bool) {
        let records = &mut self.known.resume.records;
        if records.is_empty() {
            return;
        }
        for record in records.iter_mut().filter(|record| is_enter && record.source == Source::Offer)
        {
            record.source = Source::TakenOffer;
            record.since = time;
        }
        records.retain(|record| record.ended.is_none() && record.source != Source::Offer);
        self.choose_resume(time);
    }

    /// Finds the programs that have ended. `is_running` asks the kernel about a process.
    pub(crate) fn check_resume(&mut self, time: Duration, is_running: impl Fn(u32) -> bool) {
        if self.known.resume.records.is_empty() {
            return;
        }
        let mut records = std::mem::take(&mut self.known.resume.records);
        let shell_is_idle = self.status().status == Status::Idle && !self.reports();
        for record in records.iter_mut().filter(|record| record.ended.is_none()) {
            let has_ended = match record.source {
                Source::Process(reporter) => !is_running(reporter.pid),
                Source::Offer => false,
                Source::TakenOffer => shell_is_idle && self.status_since() > record.since,
            };
            record.ended = has_ended.then_some(time);
        }
        // Until its command ends, the shell has not told the exit code.
        if self.phase() != Phase::Command {
            let exit_code = self.latest_command().and_then(Command::exit_code);
            let last_input = self.known.typing.last_time;
            records.retain(|record| {
                let follows_input =
                    record.ended.is_some_and(|end| self.follows_input(end, exit_code));
                !(follows_input && last_input >= Some(record.since))
            });
        }
        self.known.resume.records = records;
        self.choose_resume(time);
    }

    /// Whether a coding agent's turn has just begun with `prompt`, and no command has come since.
    pub(crate) fn has_just_taken(&mut self, now: Duration, prompt: &str) -> bool {
        let began = self.status_since();
        let is_new_turn =
            self.reports() && self.status().status == Status::Running && now < began + NEW_TURN;
        let is_told = |record: &Record| record.reporter().is_some() && record.since >= began;
        if !is_new_turn || self.known.resume.records.iter().any(is_told) {
            return false;
        }
        // The agent wraps and indents the prompt, and a long one may have scrolled partly away.
        let visible = |c: &char| !c.is_whitespace();
        let shown: String = self.snapshot().text().chars().filter(visible).collect();
        let prompt: Vec<_> = prompt.chars().filter(visible).collect();
        let ends = [prompt.chunks(PROMPT_SAMPLE).next(), prompt.rchunks(PROMPT_SAMPLE).next()];
        ends.into_iter().flatten().any(|end| shown.contains(&String::from_iter(end)))
    }

    /// A program comes before those that it has started, and else the newest that still runs.
    fn choose_resume(&mut self, time: Duration) {
        let records = self.known.resume.records.iter().filter(|record| record.command.is_some());
        let chosen = records.min_by_key(|record| {
            let depth = record.reporter().map(|reporter| reporter.depth);
            (depth, record.ended.is_some(), Reverse(record.since))
        });
        let command = chosen.and_then(|record| record.command.clone());
        if command != self.known.summary.resume {
            self.known.summary.resume = command;
            self.emit(time, Event::ResumeChanged);
        }
    }
}
