//! One viewer: what it has on screen, and what waits to be sent to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard};

use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{Answer, CallId, ToViewer};
use oriel_protocol::{Error, SessionId};
use oriel_screen::{Palette, Position, Size};
use tokio::sync::{Notify, oneshot};

use super::client::Client;
use super::outbox::Outbox;
use super::pages::CopyMode;
use crate::lock;

/// The most panes that one viewer shows at once.
const MAX_PANES: usize = 1024;

/// Names one connection of a viewer. Later connections have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ViewerId(pub u64);

/// How a viewer draws, as far as programs can ask about it.
#[derive(Clone, Default)]
pub(crate) struct Appearance {
    pub palette: Option<Palette>,
    pub cell_pixels: Option<(u16, u16)>,
}

impl Appearance {
    pub fn apply(self, options: &mut oriel_vt::Options) {
        if let Some(palette) = self.palette {
            options.palette = palette;
        }
        options.cell_pixels = self.cell_pixels.unwrap_or(options.cell_pixels);
    }
}

/// A session on a viewer's screen.
pub struct Pane {
    pub size: Size,
    /// Tells this showing of the session from earlier ones, which the viewer has forgotten.
    pub showing: u64,
    /// Those who wait for the viewer to be sent the screen as it is now. Dropping one tells it.
    pub waiters: Vec<oneshot::Sender<()>>,
}

#[derive(Default)]
pub struct ViewerState {
    pub panes: BTreeMap<SessionId, Pane>,
    showings: u64,
    /// The top row of each session that is scrolled back. It outlasts a switch of tabs.
    pub tops: HashMap<SessionId, Position>,
    /// The panes that are in copy mode, which also outlasts a switch of tabs.
    pub copying: HashMap<SessionId, CopyMode>,
    /// Panes whose frames must be made again though their sessions have not changed.
    pub moved: BTreeSet<SessionId>,
    pub focus: Option<SessionId>,
    pub appearance: Appearance,
    /// Frames have been sent that the viewer has not answered.
    pub drawing: bool,
    /// How many of its messages of typing have been carried out.
    pub typing_done: u64,
    pub changed_sessions: BTreeSet<SessionId>,
    outbox: Outbox,
    pub calls: HashMap<CallId, oneshot::Sender<Result<Answer, String>>>,
}

pub struct Viewer {
    pub id: ViewerId,
    pub role: Role,
    pub client: Client,
    state: Mutex<ViewerState>,
    /// Told when there may be something to send.
    pub wake: Notify,
    /// Told when the outbox has been emptied.
    emptied: Notify,
}

impl Viewer {
    pub fn new(id: ViewerId, role: Role, client: Client) -> Self {
        Self {
            id,
            role,
            client,
            state: Mutex::default(),
            wake: Notify::new(),
            emptied: Notify::new(),
        }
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

    /// Puts these sessions on screen in place of the last ones, and gives the sessions of both.
    pub fn show(
        &self,
        panes: Vec<(SessionId, Size)>,
        cell_pixels: (u16, u16),
    ) -> BTreeSet<SessionId> {
        let state = &mut *self.state();
        let mut old = std::mem::take(&mut state.panes);
        state.showings += 1;
        for (id, size) in panes.into_iter().take(MAX_PANES) {
            let showing = old.get(&id).map_or(state.showings, |pane| pane.showing);
            let waiters = old.get_mut(&id).map(|pane| std::mem::take(&mut pane.waiters));
            let size = Size::clamped(size.cols.into(), size.rows.into());
            state.panes.insert(id, Pane { size, showing, waiters: waiters.unwrap_or_default() });
        }
        let (width, height) = cell_pixels;
        state.appearance.cell_pixels = (width > 0 && height > 0).then_some(cell_pixels);
        self.wake.notify_one();
        old.keys().chain(state.panes.keys()).copied().collect()
    }

    /// A session has gained or lost this viewer's keyboard.
    pub fn set_focus(&self, session: SessionId, focused: bool) {
        let focus = &mut self.state().focus;
        if focused {
            *focus = Some(session);
        } else if *focus == Some(session) {
            *focus = None;
        }
    }

    /// The viewer has drawn its frames, and can take the next.
    pub fn ready(&self) {
        self.state().drawing = false;
        self.wake.notify_one();
    }

    /// Waits until the viewer has been sent a session's present screen, or no longer shows it.
    pub async fn catch_up(&self, session: SessionId) {
        let (waiter, told) = oneshot::channel();
        {
            let state = &mut *self.state();
            let Some(pane) = state.panes.get_mut(&session) else { return };
            pane.waiters.retain(|waiter| !waiter.is_closed());
            pane.waiters.push(waiter);
            state.moved.insert(session);
        }
        self.wake.notify_one();
        let _ = told.await;
    }

    /// Hands the viewer's answer to the call that waits for it.
    pub fn answered(&self, id: CallId, answer: Result<Answer, String>) {
        if let Some(waiting) = self.state().calls.remove(&id) {
            // The caller may have given up.
            let _ = waiting.send(answer);
        }
    }

    /// Queues a message.
    pub fn send(&self, message: ToViewer) {
        self.state().outbox.push(message);
        self.wake.notify_one();
    }

    /// Has the person told, if a request has failed.
    pub fn report(&self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.send(ToViewer::Failed(error));
        }
    }

    /// Takes the messages that wait to be sent.
    pub fn take_messages(&self) -> VecDeque<ToViewer> {
        let messages = self.state().outbox.take();
        self.emptied.notify_waiters();
        messages
    }

    /// Nothing more can be sent.
    pub fn close_outbox(&self) {
        self.state().outbox.close();
        self.emptied.notify_waiters();
    }

    /// Waits while the viewer has left too many answers unread.
    pub async fn room_for_answers(&self) {
        loop {
            let emptied = self.emptied.notified();
            if self.state().outbox.has_room() {
                return;
            }
            emptied.await;
        }
    }

    pub fn session_changed(&self, session: SessionId) {
        self.state().changed_sessions.insert(session);
        self.wake.notify_one();
    }

    /// Puts a pane in this state of copy mode, or takes it out.
    pub fn set_copy_mode(&self, session: SessionId, mode: Option<CopyMode>) {
        let mut state = self.state();
        let before = state.copying.remove(&session);
        if before.is_some() || mode.is_some() {
            state.moved.insert(session);
            self.wake.notify_one();
        }
        if let Some(mode) = mode {
            state.copying.insert(session, mode);
        }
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
