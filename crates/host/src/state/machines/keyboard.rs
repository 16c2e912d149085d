//! The person's input to one remote session.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use oriel_link::message::ToRemote;
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::{Input, Key, Mods};
use oriel_session::is_typing;

use super::link_state::Route;
use crate::lock;

/// Once a key has been refused, so is each that follows sooner than this. Otherwise someone who does
/// not look up would enter a line that lacks its middle.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(1);

pub(crate) struct Keyboard {
    route: Arc<Route>,
    session: u64,
    refused_at: Mutex<Option<Instant>>,
    lines_ended: AtomicU64,
}

impl Keyboard {
    pub(super) fn new(route: Arc<Route>, session: u64) -> Self {
        Self { route, session, refused_at: Mutex::default(), lines_ended: AtomicU64::new(0) }
    }

    /// How many times a window has sent Enter or Ctrl+C.
    pub fn lines_ended(&self) -> u64 {
        self.lines_ended.load(Ordering::Relaxed)
    }

    /// Sends one thing that the person did. Nothing is kept for a link that is down.
    pub fn send(&self, input: Input) -> Result<(), Error> {
        let session = self.session;
        if !is_typing(&input) {
            if let Ok(link) = self.route.link() {
                link.tell(&ToRemote::Input { session, input, number: None });
            }
            return Ok(());
        }
        if let Input::Key(key) = &input
            && [(Key::Enter, Mods::empty()), (Key::Char('c'), Mods::CTRL)]
                .contains(&(key.key, key.mods))
        {
            self.lines_ended.fetch_add(1, Ordering::Relaxed);
        }
        self.send_typing(|number| ToRemote::Input { session, input, number: Some(number) }, &[])
    }

    /// The same, for bytes that another terminal has encoded.
    pub fn send_raw(&self, bytes: &[u8]) -> Result<(), Error> {
        self.send_typing(|number| ToRemote::Raw { session: self.session, number }, bytes)
    }

    fn send_typing(
        &self,
        numbered: impl FnOnce(u64) -> ToRemote,
        payload: &[u8],
    ) -> Result<(), Error> {
        let mut refused_at = lock(&self.refused_at);
        let has_paused = refused_at.is_none_or(|time| time.elapsed() >= PAUSE_AFTER_REFUSAL);
        match self.route.link() {
            Ok(link) if has_paused => {
                return lock(&self.route.typing).send(&link, numbered, payload);
            }
            Ok(_) => {}
            Err(_) => self.route.hurry.notify_one(),
        }
        *refused_at = Some(Instant::now());
        Err(ErrorCode::MachineUnavailable.with(format!(
            "Your keys were dropped, because the link to {} went down. Once it is back, pause for a \
             second and check the line.",
            self.route.machine
        )))
    }
}
