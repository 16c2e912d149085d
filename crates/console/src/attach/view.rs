//! The loop that joins the host's frames to the outer terminal, and its keys to the host.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_protocol::viewer::{Activity, Frame, Receiver, Scroll, ToHost, ToViewer};
use oriel_protocol::{SessionId, Status};
use oriel_screen::{Input, MouseTracking, Snapshot};

use super::controls::{Action, Controls, Mode};
use super::link::Link;
use super::{Error, Options, Parting};
use crate::keys::{self, Meaning, Tokenizer};
use crate::mirror::Mirror;
use crate::paint::Label;
use crate::stage::Stage;
use crate::tty::{self, Event};

/// The least time between frames, so that a flood does not fill a slow line.
const FRAME: Duration = Duration::from_millis(12);
const NOTICE: Duration = Duration::from_secs(2);

enum News {
    Terminal(Event),
    /// `None` when the connection has ended.
    Host(Option<ToViewer>),
}

/// What the loop waits for, besides news.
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
    link: Link,
    stage: Stage,
    session: SessionId,
    /// `None` until the session's first frame.
    screen: Option<Snapshot>,
    /// How many lines above the live screen the view is, when it is scrolled.
    scrolled: Option<u64>,
    tokenizer: Tokenizer,
    controls: Controls,
    wheel: bool,
    notice: String,
    timers: Timers,
    last_ready: Instant,
    stale: bool,
    parting: Option<Parting>,
}

impl View {
    pub fn run(
        link: Link,
        mut receiver: Receiver,
        session: SessionId,
        options: Options,
    ) -> Result<Parting, Error> {
        let (sender, news) = mpsc::channel();
        let keys = sender.clone();
        tty::listen(move |event| _ = keys.send(News::Terminal(event))).map_err(Error::Terminal)?;
        thread::spawn(move || {
            while let Ok(message) = receiver.receive() {
                _ = sender.send(News::Host(Some(message)));
            }
            _ = sender.send(News::Host(None));
        });
        let mut view = Self {
            link,
            stage: Stage::enter().map_err(Error::Terminal)?,
            session,
            screen: None,
            scrolled: None,
            tokenizer: Tokenizer::default(),
            controls: Controls { prefix: options.prefix, mode: Mode::Live },
            wheel: options.wheel,
            notice: String::new(),
            timers: Timers::default(),
            last_ready: Instant::now(),
            stale: false,
            parting: None,
        };
        view.show(session)?;
        loop {
            match news.recv_timeout(view.patience()) {
                Ok(News::Terminal(Event::Input(bytes))) => view.typed(&bytes)?,
                Ok(News::Terminal(Event::Resized)) => view.resized()?,
                Ok(News::Terminal(Event::Ended(_))) => return Ok(Parting::Detached(view.session)),
                Ok(News::Host(Some(message))) => view.told(message)?,
                Ok(News::Host(None)) | Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Lost);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(parting) = view.parting.take() {
                return Ok(parting);
            }
            view.run_timers()?;
            view.draw()?;
        }
    }

    fn show(&mut self, session: SessionId) -> Result<(), Error> {
        if session != self.session {
            self.link.send(ToHost::Input(self.session, Input::Focus(false)))?;
            (self.session, self.screen, self.scrolled) = (session, None, None);
        }
        self.notify(format!("{session} · {} then d detaches", self.controls.prefix));
        self.resized()?;
        self.link.send(ToHost::Input(session, Input::Focus(true)))
    }

    fn resized(&mut self) -> Result<(), Error> {
        self.stage.resized();
        self.stale = true;
        let cell_pixels = tty::cell_pixels().unwrap_or(oriel_vt::Options::default().cell_pixels);
        self.link.send(ToHost::View { panes: vec![(self.session, self.stage.size())], cell_pixels })
    }

    fn notify(&mut self, text: String) {
        (self.notice, self.timers.notice, self.stale) = (text, Some(Instant::now() + NOTICE), true);
    }

    fn patience(&self) -> Duration {
        let Timers { ready, flush, notice } = self.timers;
        let next = [ready, flush, notice].into_iter().flatten().min();
        next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now()))
    }

    fn run_timers(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let due = |timer: &mut Option<Instant>| timer.take_if(|time| *time <= now).is_some();
        self.stale |= due(&mut self.timers.notice);
        if due(&mut self.timers.flush) {
            let bytes = self.tokenizer.flush();
            self.act(vec![(Meaning::Other, bytes)])?;
        }
        if due(&mut self.timers.ready) {
            self.last_ready = now;
            self.link.send(ToHost::Ready)?;
        }
        Ok(())
    }

    fn typed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let tokens = self.tokenizer.feed(bytes);
        self.timers.flush = self.tokenizer.is_waiting().then(|| Instant::now() + keys::PATIENCE);
        self.act(tokens)
    }

    fn act(&mut self, tokens: Vec<(Meaning, Vec<u8>)>) -> Result<(), Error> {
        let screen = self.screen.clone().unwrap_or_else(|| Snapshot::blank(self.stage.size()));
        let mode = self.controls.mode;
        // Neighbouring keys go in one message, so that the program gets them in one read.
        let mut raw = Vec::new();
        for (mut meaning, bytes) in tokens {
            match &mut meaning {
                Meaning::Mouse(event) => {
                    event.row = event.row.saturating_add(self.stage.first_row())
                }
                Meaning::Key(..) => self.stale |= self.timers.notice.take().is_some(),
                _ => {}
            }
            let action = self.controls.decide(meaning, &screen);
            if !matches!(action, Action::Forward) {
                self.forward(&mut raw)?;
            }
            match action {
                Action::Nothing => {}
                Action::Forward => raw.extend(bytes),
                Action::Send(input) => self.link.send(ToHost::Input(self.session, input))?,
                Action::Scroll(scroll) => self.link.send(ToHost::Scroll(self.session, scroll))?,
                Action::Switch(step) => self.switch(step)?,
                Action::NewShell => self.link.spawn(Vec::new(), Some(self.session))?,
                Action::Detach => {
                    self.parting = Some(Parting::Detached(self.session));
                    break;
                }
            }
        }
        self.stale |= mode != self.controls.mode;
        self.forward(&mut raw)
    }

    fn forward(&mut self, raw: &mut Vec<u8>) -> Result<(), Error> {
        if raw.is_empty() {
            return Ok(());
        }
        if self.scrolled.is_some() {
            self.link.send(ToHost::Scroll(self.session, Scroll::Bottom))?;
        }
        self.link.send(ToHost::Raw(self.session, std::mem::take(raw)))
    }

    fn switch(&mut self, step: isize) -> Result<(), Error> {
        let mut ring = self.link.live();
        let here = ring.binary_search(&self.session).unwrap_or_else(|place| {
            ring.insert(place, self.session);
            place
        });
        self.show(ring[(here as isize + step).rem_euclid(ring.len() as isize) as usize])
    }

    fn told(&mut self, message: ToViewer) -> Result<(), Error> {
        let was_running = self.link.exit_code(self.session).is_none();
        self.link.note(&message);
        let session = self.session;
        match message {
            ToViewer::Frames(frames) => {
                self.timers.ready = Some(self.last_ready + FRAME);
                frames.into_iter().filter(|f| f.session == session).for_each(|f| self.frame(f));
            }
            ToViewer::Session(info) if info.id == session && info.status == Status::Exited => {
                self.parting = was_running.then_some(Parting::Exited(session, info.exit_code));
            }
            ToViewer::Gone(id) if id == session => self.parting = Some(Parting::Exited(id, None)),
            ToViewer::Stopping => self.parting = Some(Parting::HostStopped),
            ToViewer::Spawned(id) => self.show(id)?,
            ToViewer::Failed(error) => self.notify(error.message),
            ToViewer::Activity(id, activity) if id == session => self.notify(
                if activity == Activity::Read {
                    "an agent read this"
                } else {
                    "an agent typed here"
                }
                .into(),
            ),
            ToViewer::Bell(id) if id == session => {
                self.stage.write("\x07").map_err(Error::Terminal)?
            }
            ToViewer::SetClipboard { primary, text } => {
                let (target, data) =
                    (if primary { 'p' } else { 'c' }, BASE64_STANDARD.encode(text));
                self.stage
                    .write(&format!("\x1b]52;{target};{data}\x07"))
                    .map_err(Error::Terminal)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn frame(&mut self, frame: Frame) {
        let screen = frame.screen.apply(self.screen.as_ref());
        self.scrolled = frame.scrolled.then(|| frame.history.end.saturating_sub(screen.top.line));
        (self.screen, self.stale) = (Some(screen), true);
    }

    fn label(&self) -> Option<String> {
        let prefix = self.controls.prefix;
        Some(match (self.controls.mode, self.scrolled, self.link.exit_code(self.session)) {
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
        let Some(screen) = self.screen.as_ref().filter(|_| self.stale) else { return Ok(()) };
        self.stale = false;
        let mut mirror = Mirror::of(screen);
        let modes = &mut mirror.modes;
        modes.focus_reports = true;
        if self.wheel && modes.mouse == MouseTracking::Off && !modes.alternate_screen {
            modes.mouse = MouseTracking::Click;
        }
        let label = self.label().map(Label::Corner);
        self.stage.show(screen, mirror, label.as_ref()).map_err(Error::Terminal)
    }
}
