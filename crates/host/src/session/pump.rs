//! The session's thread: PTY to text, text to recorder and emulator, and the emulator's events on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use oriel_protocol::Status;
use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::NoticeKind;
use oriel_pty::{Exit, Read};
use oriel_replay::{Decoder, Entry, UPDATE_DEADLINE};
use oriel_screen::{MarkKind, Position};
use oriel_vt::{Event, Terminal};

use super::commands::{Step, code_text};
use super::{News, Session, State};
use crate::one_line;
use crate::status::{Note, is_spinner};

/// Answers to queries are dropped while this much input waits: the program is not reading them.
const MAX_UNREAD_REPLIES: usize = 2 << 20;

pub(super) fn run(session: &Session) {
    let mut buffer = vec![0; 64 << 10];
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
        let step = AssertUnwindSafe(|| {
            if !text.is_empty() {
                state.output(text);
            }
            state.tick()
        });
        timeout = catch_unwind(step).unwrap_or_else(|_| {
            state.recover();
            Some(Duration::from_millis(100))
        });
        if let Read::Exited(exit) = read {
            return state.exited(exit);
        }
    }
}

impl State {
    fn output(&mut self, text: &str) {
        let now = self.now();
        self.record(now, Entry::Output(text));
        self.answer();
        self.judge.output(now);
        self.schedule.output(now);
        for event in self.terminal.take_events() {
            self.event(now, event);
        }
        self.changes.send_replace(());
    }

    /// Sends the program what the emulator has to tell it.
    pub(super) fn answer(&mut self) {
        let replies = self.terminal.take_replies();
        if !replies.is_empty() && self.answer_queries && self.pty.unwritten() < MAX_UNREAD_REPLIES {
            // A program that has ended needs no answer.
            let _ = self.pty.write(&replies);
        }
    }

    fn event(&mut self, now: Duration, event: Event) {
        let own_mark = self.judge.event(&event);
        match event {
            Event::Mark { kind, at, params } if own_mark => self.mark(now, kind, at, &params),
            Event::Mark { .. } | Event::Report(_) | Event::Reset => self.assess(now),
            Event::Bell(count) => {
                (0..count).for_each(|_| self.tell(now, News::Event(EventKind::Bell)))
            }
            Event::Title(title) => self.retitle(title),
            Event::Directory(url) => {
                if let Some(cwd) = directory(&url) {
                    self.summarize(|summary| summary.cwd = cwd);
                }
            }
            Event::Progress(progress) => {
                self.progress = progress;
                self.assess(now);
            }
            Event::Notification { title, body } => {
                let (title, body) = (one_line(&title, 200), one_line(&body, 1000));
                self.tell(now, News::Notice(NoticeKind::Program, title.clone(), body.clone()));
                self.tell(now, News::Event(EventKind::Notification { title, body }));
            }
            Event::ClipboardStore { primary, text } => {
                self.tell(now, News::SetClipboard(primary, text))
            }
            Event::ClipboardLoad { primary } => self.tell(now, News::ReadClipboard(primary)),
            Event::ResizeRequest(size) => self.resized(now, size),
            // A program's `clear` keeps the recording: what it wiped is often what one wants to see.
            Event::HistoryCleared => {
                self.commands.cleared(self.terminal.transcript().range().start)
            }
        }
    }

    /// A turn of a title's spinner is no news: twenty agents would wake the window all the time.
    fn retitle(&mut self, title: String) {
        let old = self.summary.borrow().title.strip_prefix(is_spinner).map(str::to_owned);
        if old.is_some() && old.as_deref() == title.strip_prefix(is_spinner) {
            self.summary.send_modify(|summary| summary.title = title);
        } else {
            self.summarize(|summary| summary.title = title);
        }
    }

    fn mark(&mut self, now: Duration, kind: MarkKind, at: Position, params: &str) {
        self.schedule.stimulate(now);
        let step = self.commands.mark(now, kind, at, params, &mut self.terminal);
        step.label().into_iter().for_each(|label| self.marker(&label));
        match step {
            // The shell replaces itself with another, and will never mark this command's end.
            Step::Started(text)
                if text.strip_prefix("exec ").is_some_and(crate::launch::starts_shell) =>
            {
                self.note(now, Note::Shell { key: self.judge.key() });
            }
            Step::Nothing | Step::Started(_) => {}
            Step::Finished(command) => {
                // Fish leaves a line that it has refused at the prompt.
                if !command.rejected {
                    self.typing.line_taken();
                }
                if kind == MarkKind::Input {
                    self.judge.prompt_returned();
                }
                let seconds = (now - command.began).as_millis() as f64 / 1e3;
                let (command_id, exit_code) = (command.id, command.exit_code);
                self.tell(
                    now,
                    News::Event(EventKind::CommandFinished { command_id, exit_code, seconds }),
                );
                if seconds >= 1.0 {
                    let title = format!("Finished with exit code {}", code_text(exit_code));
                    self.tell(now, News::Notice(NoticeKind::Command(seconds), title, command.text));
                }
            }
            Step::EmptyLine => {
                self.typing.line_taken();
                self.judge.prompt_returned();
            }
        }
        if kind == MarkKind::Input {
            self.follow_directory();
        }
        self.assess(now);
    }

    /// Does what is due, and gives the time until something next is.
    fn tick(&mut self) -> Option<Duration> {
        let now = self.now();
        let frame = self.frame_deadline(now);
        if self.next_probe(now).is_some_and(|due| due <= now) {
            self.probe();
        } else if self.judge.verdict(now) != self.verdict {
            self.assess(now);
        }
        let running = self.verdict.status == Status::Running;
        let silent_since = self.schedule.last_output().max(self.verdict_since);
        let mut stall =
            (running && self.stalled != Some(silent_since)).then(|| silent_since + self.stall);
        if stall.take_if(|due| *due <= now).is_some() {
            self.stalled = Some(silent_since);
            self.tell(now, News::Event(EventKind::Stalled { seconds: self.stall.as_secs_f64() }));
        }
        self.wakes_at = [frame, self.next_probe(now), stall].into_iter().flatten().min();
        self.wakes_at.map(|due| due.saturating_sub(now))
    }

    /// Gives up on a synchronized update that has been open too long, or says when it will.
    fn frame_deadline(&mut self, now: Duration) -> Option<Duration> {
        let number = self.terminal.open_frame()?.number;
        if self.frame.0 != number {
            self.frame = (number, now + UPDATE_DEADLINE);
        }
        if self.frame.1 > now {
            return Some(self.frame.1);
        }
        self.publish();
        None
    }

    /// After a panic: starts a blank screen, and keeps the process.
    fn recover(&mut self) {
        let now = self.now();
        self.terminal = Terminal::new(self.terminal.size(), self.terminal.options().clone());
        self.terminal
            .feed("[Oriel lost this screen to an internal error. The program still runs.]\r\n");
        self.recorder.restart(now, &mut self.terminal);
        self.revisions.touch();
        self.typing.since = Default::default();
        self.changes.send_replace(());
    }

    fn exited(&mut self, exit: Exit) {
        let now = self.now();
        let ended = Ended { exit_code: exit.code, signal: exit.signal };
        self.publish();
        self.commands.shell_exited(ended.shell_code(), &mut self.terminal);
        self.ended = Some(ended);
        self.judge.exit();
        self.assess(now);
        self.record(now, Entry::Exit(ended.shell_code().unwrap_or(1)));
        self.tell(now, News::Event(EventKind::SessionExited(ended)));
        self.tap = None;
    }
}

/// The path in an OSC 7 URL.
fn directory(url: &str) -> Option<PathBuf> {
    let (_scheme, rest) = url.split_once("://")?;
    let path = percent_encoding::percent_decode_str(&rest[rest.find('/')?..]).decode_utf8_lossy();
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { &path };
    (path.len() <= 4096).then(|| path.into())
}

#[cfg(all(test, unix))]
mod tests {
    use oriel_pty::{Launch, WindowSize};
    use oriel_screen::Input;
    use tokio::time::Instant;

    use super::*;
    use crate::session::{Options, Typist, Watch};

    #[tokio::test]
    async fn a_panic_in_handling_output_costs_the_screen_and_not_the_process() {
        let launch = Launch {
            argv: vec!["cat".into()],
            cwd: "/".into(),
            env: std::env::vars_os().collect(),
            size: WindowSize { cols: 80, rows: 24, cell_pixels: (0, 0) },
        };
        let faulty =
            |_, entry: Entry| assert!(!matches!(entry, Entry::Output(text) if text.contains('!')));
        let options = Options { tap: Some(Box::new(faulty)), ..Options::default() };
        let session = Session::spawn(&launch, options).unwrap();
        for (typed, shown, times) in [("!\x15", "lost this screen", 1), ("alive\n", "alive", 2)] {
            session.send(Typist::Agent, &[Input::Text(typed.into())], |_| Ok(())).await.unwrap();
            let shows = |state: &mut State| {
                (state.snapshot().text().matches(shown).count() == times).then_some(())
            };
            let deadline = Instant::now() + Duration::from_secs(20);
            assert!(Watch::new(&session).until(deadline, shows).await.is_some(), "{shown}");
        }
        assert_eq!(session.terminate().await.signal, Some(1));
    }
}
