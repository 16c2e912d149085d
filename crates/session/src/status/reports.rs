//! What programs report of themselves (OSC 7501).

use oriel_protocol::{Status, WaitKind};
use serde::{Deserialize, Serialize};
use termstate_core::{Kind, Message, State};
use termstate_store::{Record, Store};

use super::Verdict;

/// The state of a program that reports, without its children's.
pub(crate) type ReportedState = State;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub(super) struct Reports {
    store: Store,
    saved: Saved,
}

/// What the store is rebuilt from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Saved {
    /// The report behind each record, oldest first.
    standing: Vec<StandingReport>,
    /// Counts reports of anything but `idle`.
    active_reports: u64,
    /// How the program said that its latest work ended. It may have reported `idle` since.
    conclusion: Option<Conclusion>,
    /// The program has reported `done`, so it tells finished work from work that was stopped.
    reports_done: bool,
}

/// How a program said that its work ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Conclusion {
    Done,
    Error,
}

impl Saved {
    /// Takes a state of the program itself, and not of one of its children.
    fn follow(&mut self, state: State) {
        self.reports_done |= state == State::Done;
        self.conclusion = match state {
            State::Done => Some(Conclusion::Done),
            State::Error => Some(Conclusion::Error),
            State::Working | State::Blocked => None,
            State::Idle => self.conclusion,
        };
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StandingReport {
    id: Option<String>,
    body: String,
}

impl From<Saved> for Reports {
    fn from(saved: Saved) -> Self {
        let mut reports = Self::default();
        for report in &saved.standing {
            reports.observe(&report.body);
        }
        Self { saved, ..reports }
    }
}

impl From<Reports> for Saved {
    fn from(reports: Reports) -> Self {
        reports.saved
    }
}

impl Reports {
    pub fn observe(&mut self, body: &str) {
        let Ok(message) = termstate_core::parse_body(body.as_bytes()) else { return };
        self.store.apply(&message);
        if let Message::Report(report) = &message
            && report.id.is_none()
        {
            self.saved.follow(report.state);
        }
        let standing = &mut self.saved.standing;
        if let Message::Report(report) = &message {
            let id = report.id.map(|id| id.as_str().to_owned());
            standing.retain(|older| older.id != id);
            standing.push(StandingReport { id, body: body.to_owned() });
            self.saved.active_reports += u64::from(report.state != State::Idle);
        }
        if standing.len() > self.store.len() {
            standing.retain(|report| self.store.get(report.id.as_deref()).is_some());
        }
    }

    pub fn clear(&mut self) {
        self.store.reset();
        self.saved = Saved { active_reports: self.saved.active_reports, ..Saved::default() };
    }

    pub fn active_reports(&self) -> u64 {
        self.saved.active_reports
    }

    pub fn conclusion(&self) -> Option<Conclusion> {
        self.saved.conclusion
    }

    pub fn reports_done(&self) -> bool {
        self.saved.reports_done
    }

    /// The record that decides: any that is blocked, else any at work, else the outermost.
    pub fn deciding(&self) -> Option<&Record> {
        let records = || self.store.iter().map(|(_, record)| record);
        let in_state = |state| records().find(|record| record.state == state);
        in_state(State::Blocked).or_else(|| in_state(State::Working)).or_else(|| records().next())
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let record = self.deciding()?;
        Some(match record.state {
            State::Working => Verdict::precise(Status::Running, "the program reports working"),
            State::Idle => Verdict::precise(Status::Idle, "the program reports idle"),
            State::Done => Verdict::precise(Status::Idle, "the program reports done"),
            State::Error => Verdict::precise(Status::Idle, "the program reports an error"),
            State::Blocked => Verdict {
                kind: Some(match record.kind {
                    Some(Kind::Permission) => WaitKind::Permission,
                    Some(Kind::Question) => WaitKind::Question,
                    Some(Kind::Auth) => WaitKind::Auth,
                    None => WaitKind::Input,
                }),
                ..Verdict::precise(Status::AwaitingInput, "the program reports blocked")
            },
        })
    }
}
