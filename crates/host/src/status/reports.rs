//! What programs report of themselves (OSC 7501).

use oriel_protocol::{Status, WaitKind};
use termstate_core::{Kind, Message, State};
use termstate_store::{Record, Store};

use super::Verdict;

/// The state of a program that reports, without its children's.
pub(crate) type Reported = State;

#[derive(Debug, Default)]
pub(super) struct Reports {
    store: Store,
    /// Counts reports of anything but `idle`: evidence that a prompt was taken.
    pub stirrings: u64,
}

impl Reports {
    pub fn observe(&mut self, body: &str) {
        let Ok(message) = termstate_core::parse_body(body.as_bytes()) else { return };
        if matches!(&message, Message::Report(report) if report.state != State::Idle) {
            self.stirrings += 1;
        }
        self.store.apply(&message);
    }

    pub fn clear(&mut self) {
        self.store.reset();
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
