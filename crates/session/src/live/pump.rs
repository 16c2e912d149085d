//! The session's thread: it decodes the terminal's bytes once, feeds the model, and keeps its timers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use oriel_keeper::Landing;
use oriel_protocol::tools::Ended;
use oriel_pty::Read;
use oriel_replay::Decoder;
use oriel_vt::{FileRequest, FileScanner};

use super::Session;
use super::backup::Backlog;
use super::state::State;
use crate::model::Observation;

const READ_BYTES: usize = 64 << 10;
const PAUSE_AFTER_PANIC: Duration = Duration::from_millis(100);

pub(super) fn run(
    session: &Session,
    mut landing: Option<Landing>,
    mut decoder: Decoder,
    mut backlog: Option<Backlog>,
) {
    let mut own_buffer = vec![0; if landing.is_some() { 0 } else { READ_BYTES }];
    let mut file_scanner = FileScanner::default();
    let mut timeout = Some(Duration::ZERO);
    // An earlier host may have read this much just before it ended.
    let mut unlogged = landing.as_ref().map(Landing::unlogged).filter(|length| *length > 0);
    loop {
        let buffer = landing.as_mut().map_or(&mut own_buffer[..], Landing::buffer);
        let read = unlogged.take().map_or_else(|| session.pty.read(buffer, timeout), Read::Data);
        let text = match read {
            Read::Data(length) => decoder.decode(&buffer[..length]),
            Read::Idle => "",
            Read::Exited(_) => decoder.finish(),
        };
        let requests = file_scanner.scan(text);
        let mut state = session.state.blocking_lock();
        backlog = backlog.and_then(|backlog| state.follow_backlog(backlog, read));
        let now = state.now();
        if let Read::Data(length) = read
            && let Some(landing) = &mut landing
        {
            state.back_up_output(now, landing, length, !requests.is_empty());
        }
        let step = AssertUnwindSafe(|| state.step(now, text, &requests));
        timeout = catch_unwind(step).unwrap_or_else(|_| {
            state.model.recover(now, "an internal error");
            state.restart_backup();
            state.changes.send_replace(());
            Some(PAUSE_AFTER_PANIC)
        });
        if backlog.is_some() {
            // Its end must be found before newer output is taken for part of it.
            timeout = Some(Duration::ZERO);
        }
        if let Read::Exited(exit) = read {
            state.end_plumbing();
            state.observe(Observation::Exit(Ended { exit_code: exit.code, signal: exit.signal }));
            state.end_backlog();
            state.model.take_replies();
            state.model.terminal().spare_pixels().clear();
            state.publish();
            state.shrink_backup(now);
            return;
        }
    }
}

impl State {
    /// Takes output and its `requests` for files, does what is due, and gives the time until
    /// something next is.
    fn step(&mut self, now: Duration, text: &str, requests: &[FileRequest]) -> Option<Duration> {
        if !text.is_empty() {
            let progress =
                |state: &Self| (state.model.phase(), state.model.commands().ended_count());
            let before = progress(self);
            if requests.is_empty() || self.plumbing.is_some() {
                self.take_output(now, text);
            } else {
                self.show_with_files(now, text, requests);
            }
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
        let next_checkpoint = self.checkpoint_if_due(now);
        let pixels_go = self.drop_unclaimed_pixels(now);
        let next_probe = self.next_probe(now);
        let due =
            [plumbing_ends, next_reply, next_in_model, next_checkpoint, pixels_go, next_probe];
        self.wakes_at = due.into_iter().flatten().min();
        self.wakes_at.map(|due| due.saturating_sub(now))
    }
}
