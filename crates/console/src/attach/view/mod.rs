//! The loop that joins the host's frames to the outer terminal, and its keys to the host.

mod draw;
mod host;

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use oriel_input::{CopyKeys, Decoder, Meaning, Token};
use oriel_protocol::viewer::{INPUT_LOST, Scroll, Sender, ToHost};
use oriel_protocol::{SessionId, Status};
use oriel_screen::copy::CopyView;
use oriel_screen::{Input, Snapshot};

use super::connection::Connection;
use super::controls::{Action, Controls, Mode};
use super::inbox::{Inbox, Message};
use super::outer_colors::OuterColors;
use super::{Ending, Error, Options};
use crate::full_screen::FullScreen;
use crate::tty::{self, Event};

const NOTICE_TIME: Duration = Duration::from_secs(2);
/// How long an unfinished sequence waits for its rest before it is passed on as it is.
const SEQUENCE_WAIT: Duration = Duration::from_millis(50);
/// The same for a reply of the terminal, which must never reach the program as typing.
const REPLY_WAIT: Duration = Duration::from_secs(2);

/// What the loop waits for, besides messages.
#[derive(Default)]
struct Timers {
    /// When to ask for the next frame.
    ready: Option<Instant>,
    /// When to give up on an unfinished key.
    flush: Option<Instant>,
    /// When to take the notice down.
    notice: Option<Instant>,
    /// When to show the next frame of an animated image.
    image_frame: Option<Instant>,
}

pub struct View {
    connection: Connection,
    outer: FullScreen,
    session: SessionId,
    /// `None` until the session's first frame.
    screen: Option<Snapshot>,
    /// How many lines above the live screen the view is, when it is scrolled.
    scrolled: Option<u64>,
    colors: OuterColors,
    /// The outer terminal has lost the focus.
    is_away: bool,
    /// What copy mode shows, while the session is in it.
    copy: Option<CopyView>,
    /// What was copied last, since not every terminal takes it into its clipboard.
    copied: String,
    /// The session whose text a pager or an editor was started on, and to go back to after that.
    reading: Option<SessionId>,
    decoder: Decoder,
    controls: Controls,
    wheel: bool,
    notice: String,
    timers: Timers,
    last_ready: Instant,
    needs_drawing: bool,
    ending: Option<Ending>,
}

impl View {
    pub fn run(
        connection: Connection,
        outer: FullScreen,
        mut inbox: Inbox,
        session: SessionId,
        options: Options,
    ) -> Result<Ending, Error> {
        let mut view = Self {
            connection,
            outer,
            session,
            screen: None,
            scrolled: None,
            decoder: Decoder::default(),
            controls: Controls {
                prefix: options.prefix,
                mode: Mode::Live,
                copy_keys: CopyKeys::default(),
            },
            colors: OuterColors::default(),
            is_away: false,
            copy: None,
            copied: String::new(),
            reading: None,
            wheel: options.wheel,
            notice: String::new(),
            timers: Timers::default(),
            last_ready: Instant::now(),
            needs_drawing: false,
            ending: None,
        };
        view.show(session)?;
        loop {
            match inbox.next(view.time_to_next_timer()) {
                Ok(Message::Terminal(Event::Input(bytes))) => view.handle_input(&bytes)?,
                Ok(Message::Terminal(Event::Resized)) => view.resized()?,
                Ok(Message::Terminal(Event::Ended(_))) => {
                    return Ok(Ending::Detached(view.session));
                }
                Ok(Message::Host(message)) => view.handle_host_message(*message)?,
                Ok(Message::Reconnected(sender)) => view.go_on_with(sender?)?,
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Lost),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(ending) = view.ending.take() {
                return Ok(ending);
            }
            view.run_timers()?;
            view.draw()?;
        }
    }

    fn show(&mut self, session: SessionId) -> Result<(), Error> {
        if session != self.session {
            self.connection
                .send(ToHost::Input { session: self.session, input: Input::Focus(false) })?;
            self.session = session;
            self.screen = None;
            self.scrolled = None;
        }
        self.notify(format!("{session} · {} then d detaches", self.controls.prefix));
        self.resized()?;
        self.connection.send(ToHost::Input { session, input: Input::Focus(true) })
    }

    fn go_on_with(&mut self, sender: Sender) -> Result<(), Error> {
        let had_exited = self
            .connection
            .sessions
            .remove(&self.session)
            .filter(|info| info.status == Status::Exited);
        self.connection.go_on_with(sender);
        // An exit that is known already must not be taken for news.
        self.connection.sessions.extend(had_exited.map(|info| (info.id, info)));
        self.timers.ready = None;
        self.controls.mode = Mode::Live;
        if let Some(palette) = self.colors.palette() {
            self.connection.send(ToHost::Theme(palette))?;
        }
        self.resized()
    }

    fn resized(&mut self) -> Result<(), Error> {
        self.outer.resized();
        self.needs_drawing = true;
        let cell_pixels = tty::cell_pixels().unwrap_or(oriel_vt::Options::default().cell_pixels);
        self.connection
            .send(ToHost::View { panes: vec![(self.session, self.outer.size())], cell_pixels })
    }

    fn notify(&mut self, text: String) {
        self.notice = text;
        self.timers.notice = Some(Instant::now() + NOTICE_TIME);
        self.needs_drawing = true;
    }

    fn time_to_next_timer(&self) -> Duration {
        let Timers { ready, flush, notice, image_frame } = self.timers;
        let next = [ready, flush, notice, image_frame].into_iter().flatten().min();
        next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now()))
    }

    fn run_timers(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let due = |timer: &mut Option<Instant>| timer.take_if(|time| *time <= now).is_some();
        self.needs_drawing |= due(&mut self.timers.notice);
        self.needs_drawing |= due(&mut self.timers.image_frame);
        if due(&mut self.timers.flush)
            && let Some(token) = self.decoder.flush()
        {
            self.handle_tokens(vec![token])?;
        }
        if due(&mut self.timers.ready) {
            self.last_ready = now;
            self.connection.send(ToHost::Ready)?;
        }
        Ok(())
    }

    fn handle_input(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let tokens = self.decoder.push_eagerly(bytes);
        let wait = if self.decoder.holds_reply() { REPLY_WAIT } else { SEQUENCE_WAIT };
        self.timers.flush = self.decoder.is_waiting().then(|| Instant::now() + wait);
        self.handle_tokens(tokens)
    }

    fn handle_tokens(&mut self, tokens: Vec<Token>) -> Result<(), Error> {
        let screen = self.screen.clone().unwrap_or_else(|| Snapshot::blank(self.outer.size()));
        let mode = self.controls.mode;
        // Neighbouring keys go in one message, so that the program gets them in one read.
        let mut raw = Vec::new();
        for mut token in tokens {
            match &mut token.meaning {
                Meaning::Reply => {
                    self.take_reply(&token.bytes)?;
                    continue;
                }
                // Its theme may have changed while the person was away.
                Meaning::Focus(true) if std::mem::take(&mut self.is_away) => {
                    self.outer.write(&OuterColors::question()).map_err(Error::Terminal)?
                }
                Meaning::Focus(false) => self.is_away = true,
                Meaning::Mouse(event) => {
                    event.row = event.row.saturating_add(self.outer.first_row())
                }
                // Whoever has lost keys is probably still typing.
                Meaning::Key(..) if self.notice == INPUT_LOST => {}
                Meaning::Key(..) => self.needs_drawing |= self.timers.notice.take().is_some(),
                _ => {}
            }
            let action = self.controls.decide(&token, &screen);
            if !matches!(action, Action::Forward) {
                self.forward(&mut raw)?;
            }
            match action {
                Action::Nothing => {}
                Action::Forward => raw.extend(token.bytes),
                Action::Send(input) => {
                    self.connection.send(ToHost::Input { session: self.session, input })?
                }
                Action::Scroll(scroll) => {
                    self.connection.send(ToHost::Scroll { session: self.session, scroll })?
                }
                Action::Copy(commands) => {
                    self.needs_drawing = true;
                    for command in commands {
                        self.connection.send(ToHost::Copy { session: self.session, command })?;
                    }
                }
                Action::Paste if self.copied.is_empty() => {
                    self.notify("nothing has been copied".into())
                }
                Action::Paste => {
                    let input = Input::Paste(self.copied.clone());
                    self.connection.send(ToHost::Input { session: self.session, input })?;
                }
                Action::Read(text, reader) => {
                    self.reading = Some(self.session);
                    let size = self.outer.size();
                    self.connection.send(ToHost::Read {
                        session: self.session,
                        text,
                        reader,
                        size,
                        place: None,
                    })?;
                }
                // Input of no bytes makes this the viewer that typed last.
                Action::Fit => self
                    .connection
                    .send(ToHost::Raw { session: self.session, bytes: Vec::new() })?,
                Action::Switch(step) => {
                    self.reading = None;
                    self.switch(step)?;
                }
                Action::NewShell => {
                    self.reading = None;
                    self.connection.spawn(Vec::new(), Some(self.session))?;
                }
                Action::Detach => {
                    self.ending = Some(Ending::Detached(self.session));
                    break;
                }
            }
        }
        self.needs_drawing |= mode != self.controls.mode;
        self.forward(&mut raw)
    }

    fn take_reply(&mut self, reply: &[u8]) -> Result<(), Error> {
        let is_last = self.colors.take(reply);
        let background = self.colors.palette().unwrap_or_default().background;
        self.needs_drawing |= self.outer.take_reply(reply, background);
        match self.colors.palette().filter(|_| is_last) {
            Some(palette) => self.connection.send(ToHost::Theme(palette)),
            None => Ok(()),
        }
    }

    fn forward(&mut self, raw: &mut Vec<u8>) -> Result<(), Error> {
        if raw.is_empty() {
            return Ok(());
        }
        if self.scrolled.is_some() {
            self.connection
                .send(ToHost::Scroll { session: self.session, scroll: Scroll::Bottom })?;
        }
        self.connection.send(ToHost::Raw { session: self.session, bytes: std::mem::take(raw) })
    }

    fn switch(&mut self, step: isize) -> Result<(), Error> {
        let mut sessions = self.connection.live();
        let here = sessions.binary_search(&self.session).unwrap_or_else(|place| {
            sessions.insert(place, self.session);
            place
        });
        let next = (here as isize + step).rem_euclid(sessions.len() as isize);
        self.show(sessions[next as usize])
    }
}
