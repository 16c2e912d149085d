//! The person's input to one remote session.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use oriel_link::message::ToRemote;
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::{Input, Size};
use oriel_session::{ends_line, is_typing};
use oriel_vt::{Options, Terminal};

use super::link_state::Route;
use crate::lock;

/// Once a key has been refused, so is each that follows sooner than this. Otherwise someone who does
/// not look up would enter a line that lacks its middle.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(1);

/// What `input` is to a program that has set no modes. Only its own host encodes it for the real one.
pub(super) fn plain_bytes(input: &Input) -> Vec<u8> {
    thread_local! {
        static PLAIN: Terminal = Terminal::new(Size { cols: 2, rows: 1 }, Options::default());
    }
    PLAIN.with(|terminal| terminal.encode(input))
}

/// Why keys are refused.
#[derive(Clone, Copy)]
enum Refusal {
    LinkDown,
    UploadFailed,
}

pub(crate) struct Keyboard {
    route: Arc<Route>,
    session: u64,
    /// Why and when the latest key was refused.
    refused: Mutex<Option<(Refusal, Instant)>>,
    lines_ended: AtomicU64,
}

impl Keyboard {
    pub(super) fn new(route: Arc<Route>, session: u64) -> Self {
        Self { route, session, refused: Mutex::default(), lines_ended: AtomicU64::new(0) }
    }

    /// How many times the person has entered a line, or given one up.
    pub fn lines_ended(&self) -> u64 {
        self.lines_ended.load(Ordering::Relaxed)
    }

    /// The line that is being typed will lack a path, so no more of it is sent.
    pub fn upload_failed(&self) {
        *lock(&self.refused) = Some((Refusal::UploadFailed, Instant::now()));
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
        self.count_line(std::slice::from_ref(&input), &plain_bytes(&input));
        self.send_typing(|number| ToRemote::Input { session, input, number: Some(number) }, &[])
    }

    /// The same, for bytes that another terminal has encoded.
    pub fn send_raw(&self, bytes: &[u8]) -> Result<(), Error> {
        self.count_line(&[], bytes);
        self.send_typing(|number| ToRemote::Raw { session: self.session, number }, bytes)
    }

    fn count_line(&self, inputs: &[Input], bytes: &[u8]) {
        self.lines_ended.fetch_add(ends_line(inputs, bytes).into(), Ordering::Relaxed);
    }

    fn send_typing(
        &self,
        numbered: impl FnOnce(u64) -> ToRemote,
        payload: &[u8],
    ) -> Result<(), Error> {
        let mut refused = lock(&self.refused);
        let lasting = refused.filter(|(_, time)| time.elapsed() < PAUSE_AFTER_REFUSAL);
        let refusal = match (self.route.link(), lasting) {
            (Ok(link), None) => return lock(&self.route.typing).send(&link, numbered, payload),
            (Ok(_), Some((refusal, _))) => refusal,
            (Err(_), _) => {
                self.route.hurry.notify_one();
                Refusal::LinkDown
            }
        };
        *refused = Some((refusal, Instant::now()));
        let why = match refusal {
            Refusal::LinkDown => {
                format!("the link to {} went down. Once it is back, pause", self.route.machine)
            }
            Refusal::UploadFailed => "the line lacks the path of the upload. Pause".into(),
        };
        Err(ErrorCode::MachineUnavailable.with(format!(
            "Your keys were dropped, because {why} for a second and check the line."
        )))
    }
}
