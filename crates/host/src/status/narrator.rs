//! The commands and status changes in a recording that has no markers of ours.

use std::time::Duration;

use oriel_protocol::Confidence;
use oriel_vt::{Event, Terminal};

use super::Judge;
use crate::session::Commands;

/// Tells what marks and reports prove. It makes no guesses, since it cannot ask the kernel.
#[derive(Default)]
pub struct Narrator {
    judge: Judge,
    commands: Commands,
    told: String,
}

impl Narrator {
    /// Takes the terminal's events, and gives the labels of the markers that a session would write.
    pub fn follow(&mut self, time: Duration, terminal: &mut Terminal) -> Vec<String> {
        let mut labels = Vec::new();
        for event in terminal.take_events() {
            if let (true, Event::Mark { kind, at, params }) = (self.judge.event(&event), &event) {
                labels.extend(self.commands.mark(time, *kind, *at, params, terminal).label());
            }
            let verdict = self.judge.verdict(time);
            if verdict.confidence == Confidence::Heuristic {
                self.told.clear();
            } else if self.told != verdict.label() {
                self.told = verdict.label();
                labels.push(self.told.clone());
            }
        }
        labels
    }
}
