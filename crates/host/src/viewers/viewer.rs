//! One viewer: what it has on screen, and what waits to be sent to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};

use oriel_protocol::SessionId;
use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{Answer, CallId, ToViewer};
use oriel_screen::{Palette, Position, Size};
use tokio::sync::{Notify, oneshot};

use crate::lock;
use crate::server::Client;

/// Past this many waiting messages, those that only say "something just happened" are dropped.
const MAX_FLEETING: usize = 256;

/// How a viewer draws, as far as programs can ask about it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub(super) palette: Option<Palette>,
    pub(super) cell_pixels: Option<(u16, u16)>,
}

impl Look {
    pub fn apply(self, options: &mut oriel_vt::Options) {
        options.palette = self.palette.unwrap_or(options.palette);
        options.cell_pixels = self.cell_pixels.unwrap_or(options.cell_pixels);
    }
}

/// A session on a viewer's screen.
pub(super) struct Pane {
    pub size: Size,
    /// Tells this showing of the session from earlier ones, which the viewer has forgotten.
    pub showing: u64,
}

#[derive(Default)]
pub(super) struct ViewerState {
    pub panes: BTreeMap<SessionId, Pane>,
    pub showings: u64,
    /// The top row of each session that is scrolled back. It outlasts a switch of tabs.
    pub tops: HashMap<SessionId, Position>,
    /// Panes whose frames must be made again though their sessions have not changed.
    pub moved: BTreeSet<SessionId>,
    pub focus: Option<SessionId>,
    pub look: Look,
    /// Frames have been sent that the viewer has not answered.
    pub drawing: bool,
    pub changed_sessions: BTreeSet<SessionId>,
    pub outbox: VecDeque<ToViewer>,
    pub calls: HashMap<CallId, oneshot::Sender<Result<Answer, String>>>,
}

pub(super) struct Viewer {
    pub id: u64,
    pub role: Role,
    pub client: Client,
    state: Mutex<ViewerState>,
    /// Told when there may be something to send.
    pub wake: Notify,
}

impl Viewer {
    pub fn new(id: u64, role: Role, client: Client) -> Self {
        Self { id, role, client, state: Mutex::default(), wake: Notify::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, ViewerState> {
        lock(&self.state)
    }

    pub fn shown(&self) -> Vec<SessionId> {
        self.state().panes.keys().copied().collect()
    }

    pub fn shows(&self, session: SessionId) -> bool {
        self.state().panes.contains_key(&session)
    }

    /// Queues a message. One that states the whole of something replaces its predecessor.
    pub fn send(&self, message: ToViewer) {
        use ToViewer::*;
        let outbox = &mut self.state().outbox;
        let same = |queued: &&mut ToViewer| match (&**queued, &message) {
            (Layout(_), Layout(_))
            | (Access(_), Access(_))
            | (SettingsChanged, SettingsChanged) => true,
            (SetClipboard { clipboard: a, .. }, SetClipboard { clipboard: b, .. }) => a == b,
            (Bell(a), Bell(b)) => a == b,
            _ => false,
        };
        let crowded = outbox.len() >= MAX_FLEETING;
        match outbox.iter_mut().find(same) {
            Some(queued) => *queued = message,
            None if crowded
                && matches!(message, Activity { .. } | Notice(_) | Bell(_) | Call { .. }) =>
            {
                return;
            }
            None => outbox.push_back(message),
        }
        self.wake.notify_one();
    }

    pub fn session_changed(&self, session: SessionId) {
        self.state().changed_sessions.insert(session);
        self.wake.notify_one();
    }

    /// Scrolls a pane to `top`, or to the live screen.
    pub fn scroll_to(&self, session: SessionId, top: Option<Position>) {
        let mut state = self.state();
        let before = match top {
            Some(top) => state.tops.insert(session, top),
            None => state.tops.remove(&session),
        };
        if before != top {
            state.moved.insert(session);
            self.wake.notify_one();
        }
    }
}
