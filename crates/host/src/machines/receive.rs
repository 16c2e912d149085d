//! Acting on a remote host's messages. Each can concern only that machine's own sessions.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use oriel_link::message::{FromRemote, RECEIVED_EVERY, SessionState, ToRemote};
use oriel_link::packet::{self, MAX_FROM_REMOTE};
use oriel_link::{Link, MaybeLost, inflate};
use oriel_protocol::viewer::ClipboardKind;
use oriel_protocol::{Error, ErrorCode};
use oriel_session::Event;
use tokio::io::AsyncBufRead;

use super::history::History;
use super::untrusted;
use crate::state::{Host, LinkState, Machine};
use crate::{blocking, lock};

/// The most sessions of one machine, and the most memory that their mirrors take together.
const MAX_SESSIONS: usize = 2048;
const MAX_MEMORY_BYTES: usize = 2 << 30;
const MAX_CLIPBOARD_BYTES: usize = 8 << 20;
/// The least time between two refusals that the person is shown.
const REFUSAL_GAP: Duration = Duration::from_secs(1);

pub(super) struct Receiver<'a> {
    host: &'a Arc<Host>,
    machine: &'a Machine,
    link: &'a Arc<Link>,
    history: &'a History,
    release: String,
    /// Until [`FromRemote::Synced`], the sessions from before that have not been told of again.
    untold: Option<BTreeSet<u64>>,
    /// How many running sessions have been found to be gone because others have their numbers.
    replaced: usize,
    refusal_shown: Option<Instant>,
}

impl<'a> Receiver<'a> {
    pub fn new(
        host: &'a Arc<Host>,
        machine: &'a Machine,
        link: &'a Arc<Link>,
        history: &'a History,
        release: String,
    ) -> Self {
        let untold = Some(machine.sessions().iter().map(|session| session.id.number).collect());
        Self { host, machine, link, history, release, untold, replaced: 0, refusal_shown: None }
    }

    /// Reads until the stream ends, or says what is wrong with it.
    pub async fn receive_all(
        mut self,
        reader: &mut (impl AsyncBufRead + Unpin),
        heard: impl Fn(),
    ) -> Result<(), String> {
        let mut received = 0;
        let mut told = 0;
        loop {
            let packet = match packet::read(reader, MAX_FROM_REMOTE, &heard).await {
                Ok(Some(packet)) => packet,
                Err(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                    return Err(error.to_string());
                }
                Ok(None) | Err(_) => return Ok(()),
            };
            let message = packet.message.map_err(|_| self.machine.route.garbled().message)?;
            self.handle(message, packet.payload).await?;
            received += packet.bytes as u64;
            if received - told >= RECEIVED_EVERY {
                told = received;
                self.link.tell(&ToRemote::Received { bytes: received });
                self.check_memory()?;
            }
            // Packets that are already buffered would otherwise keep every other task waiting.
            tokio::task::consume_budget().await;
        }
    }

    fn check_memory(&self) -> Result<(), String> {
        let sessions = self.machine.sessions();
        if sessions.iter().map(|session| session.memory_bytes()).sum::<usize>() > MAX_MEMORY_BYTES {
            return Err("its sessions' screens and histories take too much memory".into());
        }
        Ok(())
    }

    async fn handle(&mut self, message: FromRemote, payload: Vec<u8>) -> Result<(), String> {
        let Self { host, machine, link, .. } = *self;
        let session_of = |number| machine.session(number);
        match message {
            FromRemote::Session(state) => {
                if machine.session_count() >= MAX_SESSIONS && session_of(state.session).is_none() {
                    return Err(format!("it has more than {MAX_SESSIONS} sessions"));
                }
                self.hear_of(untrusted::state(*state));
            }
            FromRemote::Gone { session: number } => {
                if let Some(session) = session_of(number).filter(|it| !it.has_exited()) {
                    host.viewers.tell_of_vanishing(session.id);
                }
                host.forget_remote(machine, number);
            }
            FromRemote::Synced { events } => self.synced(events),
            FromRemote::Dump { session: number, size, first_line } => {
                let Some(session) = session_of(number) else { return Ok(()) };
                let dump = blocking(move || inflate(&payload)).await;
                let dump = dump.ok_or_else(|| machine.route.garbled().message)?;
                let restarting = session.change_mirror(move |mirror, time| {
                    mirror.restart(time, size, first_line, &dump);
                });
                restarting.await;
                self.history.dumped(machine, number);
            }
            FromRemote::Output { session } => {
                let Some(session) = session_of(session) else { return Ok(()) };
                let feeding = session.change_mirror(move |mirror, time| {
                    mirror.feed(time, &String::from_utf8_lossy(&payload));
                });
                feeding.await;
            }
            FromRemote::Resize { session, size } => {
                let Some(session) = session_of(session) else { return Ok(()) };
                session.change_mirror(move |mirror, _| mirror.resize(size)).await;
            }
            FromRemote::ImageData { session, is_first, is_last } => {
                let Some(session) = session_of(session) else { return Ok(()) };
                let adding = session.change_mirror(move |mirror, _| {
                    mirror.add_image_data(&payload, is_first, is_last);
                });
                adding.await;
            }
            FromRemote::CellPixels { session, pixels } => {
                let Some(session) = session_of(session) else { return Ok(()) };
                session.change_mirror(move |mirror, _| mirror.set_cell_pixels(pixels)).await;
            }
            FromRemote::Event { session, seq, time, what } => {
                *lock(&machine.events_after) = Some(seq);
                if let (Some(session), Ok(what)) =
                    (session_of(session), serde_json::from_value(what))
                {
                    host.pass_on_remote(&session, untrusted::time(time), untrusted::event(what));
                }
            }
            FromRemote::EventsLost => {
                for session in machine.sessions() {
                    host.events.note_loss(session.id, session.now());
                }
            }
            FromRemote::SetClipboard { clipboard } => self.set_clipboard(clipboard, payload),
            FromRemote::Typed(tally) => {
                let confirmed = lock(&machine.route.typing).confirm(tally);
                self.tell_of_loss(confirmed);
            }
            FromRemote::Failed { error } => self.show_refusal(error),
            FromRemote::Acted { id, receipt, command } => link.acted(id, receipt, command),
            FromRemote::Part { id } => link.part(id, &payload),
            FromRemote::Answer { id, result } => link.answered(id, result, &payload),
            FromRemote::Pong | FromRemote::Other => {}
        }
        Ok(())
    }

    fn hear_of(&mut self, state: SessionState) {
        let is_first_word =
            self.untold.as_mut().is_some_and(|untold| untold.remove(&state.session));
        match self.machine.session(state.session) {
            Some(known) if known.nonce != state.nonce => {
                self.replaced += usize::from(!known.has_exited());
                return self.host.replace_remote(self.machine, known.id, state);
            }
            Some(known) if is_first_word => known.forget_clock(),
            _ => {}
        }
        self.host.hear_of_remote(self.machine, state);
    }

    fn show_refusal(&mut self, error: Error) {
        if self.refusal_shown.is_none_or(|time| time.elapsed() >= REFUSAL_GAP) {
            self.refusal_shown = Some(Instant::now());
            let message = format!("{}: {}", self.machine.name, untrusted::line(&error.message));
            self.host.viewers.warn_about(self.machine.name, error.code.with(message));
        }
    }

    fn tell_of_loss(&self, typing: Result<(), MaybeLost>) {
        if typing.is_err() {
            let name = self.machine.name;
            let problem = ErrorCode::MachineUnavailable.with(format!(
                "What you typed just before the link to {name} dropped may not have arrived."
            ));
            self.host.viewers.warn_about(name, problem);
        }
    }

    /// Their panes have said that they run on, and are now replaced or removed.
    fn tell_of_vanished(&self, gone: &BTreeSet<u64>) {
        let name = self.machine.name;
        let vanished = gone.iter().filter_map(|&number| self.machine.session(number));
        let which = match self.replaced + vanished.filter(|session| !session.has_exited()).count() {
            0 => return,
            1 => "A session".into(),
            count => format!("{count} sessions"),
        };
        let mut message = format!("{which} on {name} ended while the link was down.");
        let sessions = self.machine.sessions();
        let mut replaced = sessions.iter().filter_map(|session| session.last_heard().replaces);
        if replaced.any(|number| gone.contains(&number)) {
            message += " Oriel has started afresh there, so your panes have new shells.";
        }
        self.host.viewers.warn_about(name, ErrorCode::MachineUnavailable.with(message));
    }

    fn synced(&mut self, events: u64) {
        let Some(gone) = self.untold.take() else { return };
        self.tell_of_vanished(&gone);
        for number in gone {
            self.host.remote_has_vanished(self.machine, number);
        }
        *lock(&self.machine.events_after) = Some(events);
        let sent = lock(&self.machine.route.typing).send_again(self.link, SystemTime::now());
        self.tell_of_loss(sent);
        let up = LinkState::Up { link: self.link.clone(), release: self.release.clone() };
        self.host.set_link(self.machine, up);
    }

    /// As for a local program, this works only while the person has one of the sessions on screen.
    fn set_clipboard(&self, kind: ClipboardKind, payload: Vec<u8>) {
        let mut sessions = self.machine.sessions().into_iter();
        if let Some(shown) = sessions.find(|session| self.host.viewers.is_visible(session.id))
            && payload.len() <= MAX_CLIPBOARD_BYTES
            && let Ok(text) = String::from_utf8(payload)
        {
            self.host.pass_on(shown.id, shown.now(), Event::SetClipboard { kind, text });
        }
    }
}
