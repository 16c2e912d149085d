//! Output and resizes: feeding the emulator, and acting on what it finds.

use std::time::Duration;

use oriel_protocol::tools::EventKind;
use oriel_protocol::viewer::NoticeKind;
use oriel_replay::Entry;
use oriel_screen::Size;
use oriel_screen::text::one_line;
use oriel_vt::Terminal;

use super::mark::Mark;
use super::{Event, Model, Source};
use crate::programs::is_spinner;

/// Answers that nobody takes are dropped past this many bytes.
const MAX_REPLY_BYTES: usize = 256 << 10;

impl Model {
    pub(super) fn output(&mut self, time: Duration, text: &str) {
        self.update_timer.expire(time, &mut self.terminal);
        self.known.line_times.output(time, || self.terminal.cursor_position().line);
        self.known.evidence.output(time, self.phase());
        self.known.last_output = time;
        self.feed_marking_start(time, text);
        self.update_timer.follow(time, &self.terminal);
    }

    /// Feeds `text` mark by mark, so that each mark is dealt with in the state that it came in.
    pub(super) fn feed(&mut self, time: Duration, mut text: &str) {
        while !text.is_empty() {
            let taken = self.recorder.feed_some(time, text, &mut self.terminal);
            text = &text[taken..];
            self.screen_changed();
            self.collect_replies();
            for event in self.terminal.take_events() {
                self.terminal_event(time, event);
            }
        }
    }

    pub(super) fn resize(&mut self, time: Duration, size: Size) {
        self.record(time, Entry::Resize(size));
        // A shell may draw its prompt again further down.
        self.known.typing.guessed_prompt_line = None;
        self.screen_changed();
        self.collect_replies();
        self.summarize(time, |summary| summary.size = size);
    }

    fn collect_replies(&mut self) {
        let replies = self.terminal.take_replies();
        if self.replies.len() < MAX_REPLY_BYTES {
            self.replies.extend(replies);
        }
    }

    pub(crate) fn has_replies(&self) -> bool {
        !self.replies.is_empty()
    }

    /// The answers to the program's queries. Those that a command has not been given by its end are
    /// dropped, because the shell would take them for typing.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.replies)
    }

    fn terminal_event(&mut self, time: Duration, event: oriel_vt::Event) {
        use oriel_vt::Event as Found;
        match event {
            Found::Mark { kind, at, params } => self.mark(time, &Mark::parse(kind, at, &params)),
            Found::Report(body) => {
                if !self.reports() {
                    // The line that has started a program is no draft in its input box.
                    self.known.typing.may_have_draft &= self.is_mid_line();
                    self.known.typing.agent_box = None;
                }
                self.known.evidence.report(&body);
                self.assess(time);
            }
            Found::Resume(text) => self.known.resume.report_printed(&text),
            Found::Reset => {
                self.known.evidence.terminal_reset();
                self.assess(time);
            }
            Found::Bell(count) => {
                self.known.typing.bell_rang();
                for _ in 0..count {
                    self.emit(time, Event::ForAgents(EventKind::Bell));
                }
            }
            Found::Title(title) => self.retitle(time, title),
            Found::Directory(url) => self.directory_printed(time, &url),
            Found::DriveDirectory(path) if cfg!(windows) => self.set_directory(time, path.into()),
            Found::DriveDirectory(_) => {}
            Found::Progress(progress) => {
                self.known.assessment.progress = progress;
                self.assess(time);
            }
            Found::Notification { title, body } => self.notify(time, &title, &body),
            Found::ClipboardStore { kind, text } => {
                self.emit(time, Event::SetClipboard { kind, text })
            }
            Found::ClipboardLoad(kind) => self.emit(time, Event::ReadClipboard(kind)),
            Found::ResizeRequest(size) => self.resize(time, size),
            Found::ImageStored => self.trim_images(time),
            Found::HistoryCleared => {}
        }
    }

    /// This goes through the output, so that replays and mirrors forget the same images.
    fn trim_images(&mut self, time: Duration) {
        let max_bytes = self.options.image_allowance / 2;
        if self.options.source == Source::Live && self.terminal.image_bytes() > max_bytes {
            self.feed(time, &Terminal::trim_images(max_bytes));
        }
    }

    /// Sets how many bytes of images are kept from the next one on.
    pub(crate) fn allow_images(&mut self, bytes: usize) {
        self.options.image_allowance = bytes;
        self.recorder.allow_images(bytes / 2);
    }

    /// A turn of a title's spinner is no event: twenty agents would wake the window all the time.
    fn retitle(&mut self, time: Duration, title: String) {
        self.known.evidence.title(&title);
        let old = self.known.summary.title.strip_prefix(is_spinner);
        if old.is_some() && old == title.strip_prefix(is_spinner) {
            self.known.summary.title = title;
        } else {
            self.summarize(time, |summary| summary.title = title);
        }
    }

    fn notify(&mut self, time: Duration, title: &str, body: &str) {
        let title = one_line(title, 200);
        let body = one_line(body, 1000);
        self.set_caption(time, if body.is_empty() { &title } else { &body });
        let kind = NoticeKind::Program;
        self.emit(time, Event::Notice { kind, title: title.clone(), body: body.clone() });
        self.emit(time, Event::ForAgents(EventKind::Notification { title, body }));
    }

    /// Gives up on an open synchronized update.
    pub(crate) fn publish_update(&mut self) {
        self.terminal.publish();
        self.screen_changed();
    }

    /// Changes the emulator's options.
    pub(crate) fn configure(&mut self, change: impl FnOnce(&mut oriel_vt::Options)) {
        change(&mut self.options.terminal);
        self.terminal.set_options(self.options.terminal.clone());
        self.collect_replies();
    }

    /// Forgets the history, the commands' output and the recording.
    pub(crate) fn clear_history(&mut self, time: Duration) {
        self.terminal.clear_history();
        self.known.commands.forget_text();
        self.set_caption(time, "");
        self.recorder.restart(time, &mut self.terminal);
        self.screen_changed();
    }

    /// Starts a blank screen that says `why` the last one is gone.
    pub(crate) fn recover(&mut self, time: Duration, why: &str) {
        self.terminal = Terminal::new(self.terminal.size(), self.options.terminal.clone());
        let why = one_line(why, 300);
        self.terminal
            .feed(&format!("[Oriel lost this screen: {why}. The program still runs.]\r\n"));
        self.recorder.restart(time, &mut self.terminal);
        self.known.typing.since = Default::default();
        self.screen_changed();
    }
}
