//! A session that runs on another machine: what its host has said of it, and a copy of its terminal.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use oriel_link::Mirror;
use oriel_link::message::{Request, SessionState};
use oriel_protocol::{Confidence, Error, ErrorCode, SessionId, Status, StatusReport, WaitKind};
use tokio::sync::watch;

use super::keyboard::Keyboard;
use super::link_state::Route;
use super::uploads::Uploads;
use crate::state::exposure::Exposure;
use crate::state::pages::Pages;
use crate::{blocking, lock};

/// The status of a session whose link is down.
pub(crate) fn unknown_status(reason: &str) -> StatusReport {
    StatusReport {
        status: Status::Unknown,
        confidence: Confidence::Precise,
        reason: format!("the link to its machine is down ({reason})"),
        kind: None,
        foreground: None,
        exit_code: None,
        exit_code_unknown: false,
        signal: None,
        message: None,
        failed: false,
    }
}

struct Heard {
    state: SessionState,
    at: Instant,
    /// When the session began, by this machine's time of day, which goes on while it sleeps.
    began: SystemTime,
}

/// When a session began whose host has just said that it is `age` old.
fn began_by(age: Duration) -> SystemTime {
    SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH)
}

pub(crate) struct RemoteSession {
    pub id: SessionId,
    /// Its [`SessionState::nonce`].
    pub nonce: u64,
    pub exposure: Arc<Exposure>,
    pub route: Arc<Route>,
    /// An agent of this host has given it its name, which therefore needs no machine before it.
    pub is_named_here: AtomicBool,
    /// Told whenever the mirror may have changed.
    pub changes: watch::Sender<()>,
    pub keyboard: Keyboard,
    pub uploads: Uploads,
    /// The status in its latest event.
    pub announced: Mutex<Option<(Status, Option<WaitKind>)>>,
    /// The time of the latest notice that has been passed on.
    pub noticed: Mutex<Option<Duration>>,
    heard: Mutex<Heard>,
    mirror: tokio::sync::Mutex<Mirror>,
    mirror_began: Instant,
    mirror_bytes: AtomicUsize,
}

impl RemoteSession {
    pub fn new(
        route: Arc<Route>,
        state: SessionState,
        exposure: Exposure,
        history_lines: usize,
    ) -> Self {
        Self {
            id: SessionId { machine: Some(route.machine), number: state.session },
            nonce: state.nonce,
            exposure: Arc::new(exposure),
            keyboard: Keyboard::new(route.clone(), state.session),
            uploads: Uploads::default(),
            announced: Mutex::default(),
            noticed: Mutex::new(state.notice.as_ref().map(|notice| notice.time)),
            route,
            is_named_here: AtomicBool::new(false),
            changes: watch::Sender::new(()),
            mirror: tokio::sync::Mutex::new(Mirror::new(state.size, history_lines)),
            mirror_began: Instant::now(),
            mirror_bytes: AtomicUsize::new(0),
            heard: Mutex::new(Heard { began: began_by(state.age), state, at: Instant::now() }),
        }
    }

    /// What its host said last, however long ago.
    pub fn last_heard(&self) -> SessionState {
        lock(&self.heard).state.clone()
    }

    /// Takes what its host says now, and gives what it had said before.
    pub fn hear(&self, state: SessionState) -> SessionState {
        let mut heard = lock(&self.heard);
        // A message that was held up must not set the session's clock back, since sharing starts by
        // that clock. Two machines' clocks drift apart far more slowly than this allows.
        let latest_start = heard.began + heard.at.elapsed() / 100;
        let began = began_by(state.age).min(latest_start);
        std::mem::replace(&mut *heard, Heard { state, at: Instant::now(), began }).state
    }

    /// When it began, by this machine's time of day.
    pub fn began(&self) -> SystemTime {
        lock(&self.heard).began
    }

    pub fn set_began(&self, began: SystemTime) {
        lock(&self.heard).began = began;
    }

    /// A new link has come up. Either machine may have slept since the last, so the next that is heard
    /// sets the session's clock.
    pub fn forget_clock(&self) {
        self.set_began(SystemTime::now());
    }

    /// What is known of it. While the link is down, that is not its status.
    pub fn state(&self) -> SessionState {
        let state = self.last_heard();
        match self.route.down().filter(|_| state.status.status != Status::Exited) {
            Some(reason) => SessionState {
                status: unknown_status(&reason),
                reported: false,
                caption: None,
                progress: None,
                ..state
            },
            None => state,
        }
    }

    pub fn has_exited(&self) -> bool {
        lock(&self.heard).state.status.status == Status::Exited
    }

    /// Whether its end is known, from its state or from an event.
    pub fn is_known_to_have_ended(&self) -> bool {
        self.has_exited() || *lock(&self.announced) == Some((Status::Exited, None))
    }

    /// The time since the session began.
    pub fn now(&self) -> Duration {
        self.began().elapsed().unwrap_or_default()
    }

    /// Changes the mirror, which is given the time, on another thread.
    pub async fn change_mirror(
        self: &Arc<Self>,
        change: impl FnOnce(&mut Mirror, Duration) + Send + 'static,
    ) {
        let session = self.clone();
        let new_deadline = blocking(move || {
            let mut mirror = session.mirror.blocking_lock();
            let before = mirror.update_deadline();
            change(&mut mirror, session.mirror_began.elapsed());
            session.mirror_bytes.store(mirror.memory_bytes(), Ordering::Relaxed);
            session.changes.send_replace(());
            mirror.update_deadline().filter(|deadline| Some(*deadline) != before)
        });
        if let Some(deadline) = new_deadline.await {
            tokio::spawn(self.clone().show_update_at(deadline));
        }
    }

    async fn show_update_at(self: Arc<Self>, deadline: Duration) {
        tokio::time::sleep_until((self.mirror_began + deadline).into()).await;
        self.mirror.lock().await.advance(deadline);
        self.changes.send_replace(());
    }

    /// The lines of its history that are still to be fetched.
    pub async fn lacking(&self) -> std::ops::Range<u64> {
        self.mirror.lock().await.lacking()
    }

    pub fn memory_bytes(&self) -> usize {
        self.mirror_bytes.load(Ordering::Relaxed)
    }

    pub async fn pages(&self) -> Pages {
        let mut mirror = self.mirror.lock().await;
        let (live, transcript) = mirror.snapshot_and_transcript();
        Pages { live: Arc::new(live), transcript, arrived: mirror.arrived() }
    }

    /// Forgets the history here and there. Only an answer shows that it has gone there.
    pub async fn clear_history(self: &Arc<Self>) -> Result<(), Error> {
        let unconfirmed = || {
            ErrorCode::MachineUnavailable.with(format!(
                "The history may still be on {}, because the link went down. Clear it again once \
                 that is back.",
                self.route.machine
            ))
        };
        let link = self.route.link().map_err(|_| unconfirmed())?;
        let asked = link.ask(Request::ClearHistory { session: self.id.number }, &[])?;
        self.change_mirror(|mirror, _| mirror.clear_history()).await;
        asked.answer().await.ok_or_else(unconfirmed)?.map(drop)
    }

    /// The output of its latest command.
    pub async fn last_output(&self) -> Result<String, Error> {
        let answer = self.route.ask(Request::LastOutput { session: self.id.number }, &[]).await?;
        Ok(blocking(move || String::from_utf8_lossy(&answer.payload).into_owned()).await)
    }
}
