//! The session's thread: it decodes the terminal's bytes once, feeds the model, and keeps its timers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use oriel_protocol::tools::Ended;
use oriel_pty::Read;
use oriel_replay::Decoder;

use super::Session;
use super::state::State;
use crate::model::Observation;

const READ_BYTES: usize = 64 << 10;
const PAUSE_AFTER_PANIC: Duration = Duration::from_millis(100);

pub(super) fn run(session: &Session) {
    let mut buffer = vec![0; READ_BYTES];
    let mut decoder = Decoder::default();
    let mut timeout = Some(Duration::ZERO);
    loop {
        let read = session.pty.read(&mut buffer, timeout);
        let text = match read {
            Read::Data(length) => decoder.decode(&buffer[..length]),
            Read::Idle => "",
            Read::Exited(_) => decoder.finish(),
        };
        let mut state = session.state.blocking_lock();
        timeout = catch_unwind(AssertUnwindSafe(|| state.step(text))).unwrap_or_else(|_| {
            let now = state.now();
            state.model.recover(now);
            state.changes.send_replace(());
            Some(PAUSE_AFTER_PANIC)
        });
        if let Read::Exited(exit) = read {
            state.end_plumbing();
            state.observe(Observation::Exit(Ended { exit_code: exit.code, signal: exit.signal }));
            state.model.take_replies();
            state.publish();
            return;
        }
    }
}

impl State {
    /// Takes output, does what is due, and gives the time until something next is.
    fn step(&mut self, text: &str) -> Option<Duration> {
        let now = self.now();
        if !text.is_empty() {
            let progress =
                |state: &Self| (state.model.phase(), state.model.commands().ended_count());
            let before = progress(self);
            self.take_output(now, text);
            self.probing.schedule.output(now);
            self.take_resume_reports();
            if progress(self) != before {
                self.shell_moved_on(now);
            }
        }
        let plumbing_ends = self.end_late_plumbing(now);
        self.probe_if_due(now);
        let next_reply = self.deliver_replies(now);
        let next_in_model = self.model.advance(now);
        self.publish();
        let due = [plumbing_ends, next_reply, next_in_model, self.next_probe(now)];
        self.wakes_at = due.into_iter().flatten().min();
        self.wakes_at.map(|due| due.saturating_sub(now))
    }
}
