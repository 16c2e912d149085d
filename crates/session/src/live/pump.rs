//! The session's thread: it decodes the terminal's bytes once, feeds the model, and keeps its timers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use oriel_keeper::Landing;
use oriel_protocol::tools::Ended;
use oriel_pty::Read;
use oriel_replay::Decoder;

use super::Session;
use super::backup::Backlog;
use super::image_files::ImageFiles;
use super::state::State;
use crate::model::Observation;

const READ_BYTES: usize = 64 << 10;
const PAUSE_AFTER_PANIC: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
enum Output<'a> {
    AsRead(&'a str),
    /// It has images in place of the files that the program named, so the backup lacks it.
    Resolved(&'a str),
}

pub(super) fn run(
    session: &Session,
    mut landing: Option<Landing>,
    mut decoder: Decoder,
    mut backlog: Option<Backlog>,
) {
    let mut own_buffer = vec![0; if landing.is_some() { 0 } else { READ_BYTES }];
    let mut image_files = ImageFiles::default();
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
        let resolved = image_files.resolve(text, session);
        let mut state = session.state.blocking_lock();
        backlog = backlog.and_then(|backlog| state.follow_backlog(backlog, read));
        let now = state.now();
        if let Read::Data(length) = read
            && let Some(landing) = &mut landing
        {
            state.back_up_output(now, landing, length, resolved.is_some());
        }
        let output = resolved.as_deref().map_or(Output::AsRead(text), Output::Resolved);
        timeout = catch_unwind(AssertUnwindSafe(|| state.step(now, output))).unwrap_or_else(|_| {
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
            state.publish();
            state.shrink_backup(now);
            return;
        }
    }
}

impl State {
    /// Takes output, does what is due, and gives the time until something next is.
    fn step(&mut self, now: Duration, output: Output) -> Option<Duration> {
        let (Output::AsRead(text) | Output::Resolved(text)) = output;
        if !text.is_empty() {
            let progress =
                |state: &Self| (state.model.phase(), state.model.commands().ended_count());
            let before = progress(self);
            match output {
                Output::Resolved(_) if self.plumbing.is_none() => self.show(now, text),
                _ => self.take_output(now, text),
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
        let due = [plumbing_ends, next_reply, next_in_model, next_checkpoint, self.next_probe(now)];
        self.wakes_at = due.into_iter().flatten().min();
        self.wakes_at.map(|due| due.saturating_sub(now))
    }
}
