//! The loop that joins the host's frames to the outer terminal, and its keys to the host.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_input::{Decoder, Meaning, Token};
use oriel_protocol::viewer::{
    Activity, ClipboardKind, Frame, INPUT_LOST, Receiver, Scroll, Sender, ToHost, ToViewer,
};
use oriel_protocol::{SessionId, Status};
use oriel_screen::{Input, MouseTracking, Snapshot};

use super::connection::Connection;
use super::controls::{Action, Controls, Mode};
use super::{Ending, Error, Options};
use crate::full_screen::FullScreen;
use crate::outer_modes::OuterModes;
use crate::paint::Label;
use crate::tty::{self, Event};

/// The least time between frames, so that a flood does not fill a slow line.
const FRAME_INTERVAL: Duration = Duration::from_millis(12);
const NOTICE_TIME: Duration = Duration::from_secs(2);
/// How long an unfinished sequence waits for its rest before it is passed on as it is.
const SEQUENCE_WAIT: Duration = Duration::from_millis(50);

enum Message {
    Terminal(Event),
    Host(Box<ToViewer>),
    /// The host has ended. This is the connection to the next, or why there is none.
    Reconnected(Result<Sender, oriel_protocol::Error>),
}

/// What the loop waits for, besides messages.
#[derive(Default)]
struct Timers {
    /// When to ask for the next frame.
    ready: Option<Instant>,
    /// When to give up on an unfinished key.
    flush: Option<Instant>,
    /// When to take the notice down.
    notice: Option<Instant>,
}

pub struct View {
    connection: Connection,
    outer: FullScreen,
    session: SessionId,
    /// `None` until the session's first frame.
    screen: Option<Snapshot>,
    /// How many lines above the live screen the view is, when it is scrolled.
    scrolled: Option<u64>,
    decoder: Decoder,
    controls: Controls,
    wheel: bool,
    notice: String,
    timers: Timers,
    last_ready: Instant,
    needs_drawing: bool,
    ending: Option<Ending>,
}

/// Passes on the messages of one host after the other, until one is told to stop.
fn listen_to_hosts(mut receiver: Receiver, messages: &mpsc::Sender<Message>) {
    loop {
        let message = match receiver.receive() {
            Ok(message) => Message::Host(message.into()),
            Err(_) => Message::Reconnected(receiver.reconnect()),
        };
        let is_last = match &message {
            Message::Host(message) => matches!(**message, ToViewer::Stopping),
            other => matches!(other, Message::Reconnected(Err(_))),
        };
        if messages.send(message).is_err() || is_last {
            return;
        }
    }
}

impl View {
    pub fn run(
        connection: Connection,
        receiver: Receiver,
        session: SessionId,
        options: Options,
    ) -> Result<Ending, Error> {
        let (sender, messages) = mpsc::channel();
        let keys = sender.clone();
        tty::listen(move |event| _ = keys.send(Message::Terminal(event)))
            .map_err(Error::Terminal)?;
        thread::spawn(move || listen_to_hosts(receiver, &sender));
        let mut view = Self {
            connection,
            outer: FullScreen::enter().map_err(Error::Terminal)?,
            session,
            screen: None,
            scrolled: None,
            decoder: Decoder::default(),
            controls: Controls { prefix: options.prefix, mode: Mode::Live },
            wheel: options.wheel,
            notice: String::new(),
            timers: Timers::default(),
            last_ready: Instant::now(),
            needs_drawing: false,
            ending: None,
        };
        view.show(session)?;
        loop {
            match messages.recv_timeout(view.time_to_next_timer()) {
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
        let Timers { ready, flush, notice } = self.timers;
        let next = [ready, flush, notice].into_iter().flatten().min();
        next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now()))
    }

    fn run_timers(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let due = |timer: &mut Option<Instant>| timer.take_if(|time| *time <= now).is_some();
        self.needs_drawing |= due(&mut self.timers.notice);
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
        self.timers.flush = self.decoder.is_waiting().then(|| Instant::now() + SEQUENCE_WAIT);
        self.handle_tokens(tokens)
    }

    fn handle_tokens(&mut self, tokens: Vec<Token>) -> Result<(), Error> {
        let screen = self.screen.clone().unwrap_or_else(|| Snapshot::blank(self.outer.size()));
        let mode = self.controls.mode;
        // Neighbouring keys go in one message, so that the program gets them in one read.
        let mut raw = Vec::new();
        for Token { mut meaning, bytes } in tokens {
            match &mut meaning {
                Meaning::Mouse(event) => {
                    event.row = event.row.saturating_add(self.outer.first_row())
                }
                // Whoever has lost keys is probably still typing.
                Meaning::Key(..) if self.notice == INPUT_LOST => {}
                Meaning::Key(..) => self.needs_drawing |= self.timers.notice.take().is_some(),
                _ => {}
            }
            let action = self.controls.decide(meaning, &screen);
            if !matches!(action, Action::Forward) {
                self.forward(&mut raw)?;
            }
            match action {
                Action::Nothing => {}
                Action::Forward => raw.extend(bytes),
                Action::Send(input) => {
                    self.connection.send(ToHost::Input { session: self.session, input })?
                }
                Action::Scroll(scroll) => {
                    self.connection.send(ToHost::Scroll { session: self.session, scroll })?
                }
                Action::Switch(step) => self.switch(step)?,
                Action::NewShell => self.connection.spawn(Vec::new(), Some(self.session))?,
                Action::Detach => {
                    self.ending = Some(Ending::Detached(self.session));
                    break;
                }
            }
        }
        self.needs_drawing |= mode != self.controls.mode;
        self.forward(&mut raw)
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

    fn handle_host_message(&mut self, message: ToViewer) -> Result<(), Error> {
        let was_running = self.connection.exit_code(self.session).is_none();
        self.connection.track_sessions(&message);
        let session = self.session;
        match message {
            ToViewer::Frames(frames) => {
                self.timers.ready = Some(self.last_ready + FRAME_INTERVAL);
                for frame in frames {
                    if frame.session == session {
                        self.apply_frame(frame);
                    }
                }
            }
            ToViewer::Session(info) if info.id == session && info.status == Status::Exited => {
                self.ending = was_running.then_some(Ending::Exited(session, info.exit_code));
            }
            ToViewer::Gone(id) if id == session => self.ending = Some(Ending::Exited(id, None)),
            ToViewer::Synced if !self.connection.sessions.contains_key(&session) => {
                return Err(Error::SessionLost(session));
            }
            ToViewer::Stopping => self.ending = Some(Ending::HostStopped),
            ToViewer::Spawned(id) => self.show(id)?,
            ToViewer::InputLost => self.notify(INPUT_LOST.into()),
            ToViewer::Failed(error) => self.notify(error.message),
            ToViewer::Activity { session: id, activity } if id == session => {
                let notice = if activity == Activity::Read {
                    "an agent read this"
                } else {
                    "an agent typed here"
                };
                self.notify(notice.into());
            }
            ToViewer::Bell(id) if id == session => {
                self.outer.write("\x07").map_err(Error::Terminal)?
            }
            ToViewer::SetClipboard { clipboard, text } => {
                let target = if clipboard == ClipboardKind::Primary { 'p' } else { 'c' };
                let data = BASE64_STANDARD.encode(text);
                self.outer
                    .write(&format!("\x1b]52;{target};{data}\x07"))
                    .map_err(Error::Terminal)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn apply_frame(&mut self, frame: Frame) {
        let screen = frame.screen.apply(self.screen.as_ref());
        self.scrolled = frame.scrolled.then(|| frame.history.end.saturating_sub(screen.top.line));
        self.screen = Some(screen);
        self.needs_drawing = true;
    }

    fn label(&self) -> Option<String> {
        let prefix = self.controls.prefix;
        Some(match (self.controls.mode, self.scrolled, self.connection.exit_code(self.session)) {
            (Mode::Command, ..) => "d detach · [ history · n p other sessions · c new shell".into(),
            (Mode::History, up, _) => {
                format!("{} lines up · ↑↓ PgUp PgDn · q leaves", up.unwrap_or(0))
            }
            _ if self.timers.notice.is_some() => self.notice.clone(),
            (_, Some(up), _) => format!("{up} lines up"),
            (.., Some(code)) => format!("exited with {code} · {prefix} then d detaches"),
            _ => return None,
        })
    }

    fn draw(&mut self) -> Result<(), Error> {
        let Some(screen) = self.screen.as_ref().filter(|_| self.needs_drawing) else {
            return Ok(());
        };
        self.needs_drawing = false;
        let mut wanted = OuterModes::of(screen);
        let modes = &mut wanted.modes;
        modes.focus_reports = true;
        if self.wheel && modes.mouse == MouseTracking::Off && !modes.alternate_screen {
            modes.mouse = MouseTracking::Click;
        }
        let label = self.label().map(Label::Corner);
        self.outer.show(screen, wanted, label.as_ref()).map_err(Error::Terminal)
    }
}
