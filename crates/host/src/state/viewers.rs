//! Every viewer, and what the rest of the host asks of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use oriel_protocol::handshake::Role;
use oriel_protocol::layout::{Edit, Movable, Place};
use oriel_protocol::tools::EventKind;
use oriel_protocol::viewer::{Activity, ClipboardKind, ToViewer, Unseen};
use oriel_protocol::{Access, Error, MachineName, SessionId};
use oriel_screen::Size;
use oriel_session::launch::Environment;
use oriel_session::{EndCause, Event};
use tokio::sync::Notify;

use super::client::Client;
use super::lost_pane::LostPane;
use super::sessions::PaneFate;
use super::viewer::{Appearance, Viewer, ViewerId};
use super::windowless::EndedWindowless;
use super::windows::Windows;
use crate::lock;

/// The least time between two lights for the same activity.
const ACTIVITY_GAP: Duration = Duration::from_millis(200);
/// The time that viewers get to hear that the host stops.
const STOPPING_TIME: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct ViewersState {
    /// The one that the person used last comes last.
    pub viewers: Vec<Arc<Viewer>>,
    pub windows: Windows,
    pub unseen: BTreeMap<SessionId, Unseen>,
    /// The sessions whose panes stay when they have exited, as `--hold` asks.
    pub held: BTreeSet<SessionId>,
    pub ended_windowless: EndedWindowless,
    /// The sessions whose loss of input a viewer has been told of.
    pub told_of_loss: HashSet<SessionId>,
    viewers_joined: u64,
    pub(super) calls_made: u64,
    /// The viewer that typed last in each session.
    typists: HashMap<SessionId, ViewerId>,
    /// When each indicator was last lit.
    lit: HashMap<(SessionId, Activity), Instant>,
    /// The environment of the latest window, which may have closed.
    pub(super) desktop: Option<Environment>,
    /// Sessions that have asked for the clipboard or the primary selection.
    pub clipboard_requests: HashMap<SessionId, ClipboardKind>,
}

pub(crate) struct Viewers {
    state: Mutex<ViewersState>,
    /// Told when the stored layouts may be out of date.
    pub unsaved: Notify,
    /// Told when the windows have changed.
    pub rearranged: Notify,
}

impl Viewers {
    pub fn new(windows: Windows) -> Self {
        let state = ViewersState { windows, ..Default::default() };
        Self { state: Mutex::new(state), unsaved: Notify::new(), rearranged: Notify::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, ViewersState> {
        lock(&self.state)
    }

    pub fn join(&self, role: Role, client: Client) -> Arc<Viewer> {
        let mut state = self.state();
        state.viewers_joined += 1;
        if role == Role::Window {
            state.desktop = Some(client.environment.clone());
        }
        let viewer = Arc::new(Viewer::new(ViewerId(state.viewers_joined), role, client));
        state.viewers.push(viewer.clone());
        viewer
    }

    pub fn leave(&self, viewer: &Viewer) {
        self.state().viewers.retain(|other| other.id != viewer.id);
        self.arrange(|windows| windows.release(viewer.id));
    }

    /// Keeps the layout of a viewer that left while its window was opening.
    pub fn release_if_gone(&self, id: ViewerId) {
        if self.state().viewers.iter().all(|viewer| viewer.id != id) {
            self.arrange(|windows| windows.release(id));
        }
    }

    /// The sessions in all tabs of a viewer's window.
    pub fn sessions_in_window(&self, id: ViewerId) -> Vec<SessionId> {
        self.state().windows.of(id).map(|window| window.layout.sessions()).unwrap_or_default()
    }

    /// The person has turned to this viewer, and typed in `typed_in` if given. Says whether that
    /// session has a new typist.
    pub fn used(&self, viewer: &Viewer, typed_in: Option<SessionId>) -> bool {
        let mut state = self.state();
        state.viewers.sort_by_key(|other| other.id == viewer.id);
        if typed_in.is_some() && state.ended_windowless.clear() {
            self.unsaved.notify_one();
        }
        if typed_in.is_some() && state.windows.accept_exits(viewer.id) {
            self.unsaved.notify_one();
            self.rearranged.notify_one();
        }
        typed_in.is_some_and(|session| state.typists.insert(session, viewer.id) != Some(viewer.id))
    }

    /// Changes the layouts, and tells whoever is concerned.
    pub fn arrange<T>(&self, change: impl FnOnce(&mut Windows) -> T) -> T {
        let state = &mut *self.state();
        let before = state.windows.clone();
        let value = change(&mut state.windows);
        let were = before.placements();
        let are = state.windows.placements();
        let moved: Vec<_> =
            were.keys().chain(are.keys()).filter(|id| were.get(id) != are.get(id)).collect();
        for viewer in &state.viewers {
            for session in &moved {
                viewer.session_changed(**session);
            }
            let layout = state.windows.of(viewer.id).map(|window| &window.layout);
            if let Some(layout) =
                layout.filter(|_| layout != before.of(viewer.id).map(|window| &window.layout))
            {
                viewer.send(ToViewer::Layout(layout.clone()));
            }
        }
        self.unsaved.notify_one();
        self.rearranged.notify_one();
        value
    }

    /// The size and appearance that a session should take: those of the viewer that typed in it last, or
    /// else of the first to come among those that show it.
    pub fn fit_of(&self, session: SessionId) -> Option<(Size, Appearance)> {
        let state = self.state();
        let typist = state.typists.get(&session);
        let showing = state.viewers.iter().filter(|viewer| viewer.shows(session));
        let viewer = showing.min_by_key(|viewer| (Some(&viewer.id) != typist, viewer.id))?.state();
        Some((viewer.panes.get(&session)?.size, viewer.appearance.clone()))
    }

    /// The window that holds a session, or else the one that the person used last.
    pub(super) fn window_for(&self, session: SessionId) -> Option<Arc<Viewer>> {
        let state = self.state();
        let holder = state.windows.holding(session).and_then(|window| window.viewer);
        let windows = state.viewers.iter().filter(|viewer| viewer.role == Role::Window);
        windows.max_by_key(|viewer| Some(viewer.id) == holder).cloned()
    }

    fn broadcast(&self, message: &ToViewer) {
        for viewer in &self.state().viewers {
            viewer.send(message.clone());
        }
    }

    pub fn count(&self) -> usize {
        self.state().viewers.len()
    }

    /// Whether some viewer has the session on screen.
    pub fn is_visible(&self, session: SessionId) -> bool {
        self.state().viewers.iter().any(|viewer| viewer.shows(session))
    }

    pub fn is_focused(&self, session: SessionId) -> bool {
        self.state().viewers.iter().any(|viewer| viewer.state().focus == Some(session))
    }

    /// Completes an environment from that of the latest window.
    pub fn lend_desktop(&self, environment: &mut Environment) {
        if let Some(desktop) = &self.state().desktop {
            environment.borrow_desktop(desktop);
        }
    }

    /// The appearance of the `attach` or the link that asks for a session, or else of the latest window.
    pub fn appearance_for(&self, client: &Client) -> Appearance {
        let state = self.state();
        let is_asker = |viewer: &&Arc<Viewer>| {
            viewer.role != Role::Window && viewer.client.id == client.link.unwrap_or(client.id)
        };
        let asker = state.viewers.iter().find(is_asker).cloned();
        drop(state);
        asker.map_or_else(|| self.window_appearance(), |viewer| viewer.state().appearance.clone())
    }

    /// The appearance of the latest window.
    pub fn window_appearance(&self) -> Appearance {
        let state = self.state();
        let window = state.viewers.iter().rfind(|viewer| viewer.role == Role::Window);
        window.map(|viewer| viewer.state().appearance.clone()).unwrap_or_default()
    }

    /// The environment of the latest window, if there has been one.
    pub(super) fn desktop_environment(&self) -> Option<Environment> {
        self.state().desktop.clone()
    }

    /// Gives an agent's session a background tab in the window that the person used last.
    pub fn offer(&self, session: SessionId) {
        let viewers: Vec<_> = self.state().viewers.iter().rev().map(|viewer| viewer.id).collect();
        if !viewers.is_empty() {
            self.arrange(|windows| windows.offer(&viewers, session));
        }
    }

    /// Brings a session to the front of its open window. If it has none, its tab goes to the window
    /// that the person used last.
    pub fn bring_to_front(&self, session: SessionId) {
        if self.raise(session, None) {
            return;
        }
        let latest =
            self.state().viewers.iter().rfind(|viewer| viewer.role == Role::Window).cloned();
        if let Some(window) = latest {
            self.edit(window.id, Edit::Move { what: Movable::Tab(session), place: Place::Tab });
        }
    }

    /// Edits a viewer's layout for the person.
    pub fn edit(&self, viewer: ViewerId, edit: Edit) {
        self.arrange(|windows| {
            windows.accept_exits(viewer);
            windows.edit(viewer, edit);
        });
    }

    /// Shows a session in the open window that holds it, and brings that to the front. Says whether
    /// there is such a window.
    pub fn raise(&self, session: SessionId, activation: Option<String>) -> bool {
        let state = self.state();
        let holder = state.windows.holding(session).and_then(|window| window.viewer);
        let window = state.viewers.iter().find(|viewer| Some(viewer.id) == holder).cloned();
        drop(state);
        let Some(window) = window else { return false };
        self.edit(window.id, Edit::Focus(session));
        window.send(ToViewer::Raise { activation });
        true
    }

    pub fn is_held(&self, session: SessionId) -> bool {
        self.state().held.contains(&session)
    }

    /// Takes a session that has ended out of its window, if that is its `fate`. If a shutdown may have
    /// ended it, `pane` stays stored.
    pub(super) fn session_ended(
        &self,
        session: SessionId,
        cause: EndCause,
        pane: Option<LostPane>,
        fate: PaneFate,
    ) {
        if let Some(pane) = pane.filter(|_| cause != EndCause::Input) {
            let is_in_window = self.state().windows.holding(session).is_some();
            if !is_in_window {
                self.state().ended_windowless.add(session, cause, pane);
            } else if fate == PaneFate::Closes {
                self.arrange(|windows| windows.remove_for_now(session, cause, pane));
            }
        }
        if fate == PaneFate::Closes {
            self.remove_pane(session);
        }
        self.unsaved.notify_one();
    }

    /// A session in no window is no longer stored as one that has gone.
    pub fn forget_windowless(&self, session: SessionId) {
        let mut state = self.state();
        state.ended_windowless.remove(session);
        if state.windows.windowless.remove(&session) {
            state.windows.lost.remove(&session);
            self.rearranged.notify_one();
        }
        self.unsaved.notify_one();
    }

    /// Takes a session out of its window for good.
    pub fn remove_pane(&self, session: SessionId) {
        let mut state = self.state();
        state.held.remove(&session);
        state.typists.remove(&session);
        state.lit.retain(|(lit, _), _| *lit != session);
        for viewer in &state.viewers {
            viewer.state().tops.remove(&session);
            viewer.set_copy_mode(session, None);
        }
        let is_in_window = state.windows.holding(session).is_some();
        drop(state);
        if is_in_window {
            self.arrange(|windows| windows.remove(session));
        }
    }

    pub fn session_changed(&self, session: SessionId) {
        for viewer in &self.state().viewers {
            viewer.session_changed(session);
        }
    }

    /// Shows a problem in every open window.
    pub fn warn(&self, problem: Error) {
        let state = self.state();
        for viewer in state.viewers.iter().filter(|viewer| state.windows.of(viewer.id).is_some()) {
            viewer.send(ToViewer::Failed(problem.clone()));
        }
    }

    /// The same, and also in each `attach` that shows a session of `machine`.
    pub fn warn_about(&self, machine: MachineName, problem: Error) {
        let state = self.state();
        for viewer in &state.viewers {
            let shows_machine = viewer.shown().iter().any(|id| id.machine == Some(machine));
            if shows_machine || state.windows.of(viewer.id).is_some() {
                viewer.send(ToViewer::Failed(problem.clone()));
            }
        }
    }

    /// Tells the window that has a remote session's pane that it is about to go unasked.
    pub fn tell_of_vanishing(&self, session: SessionId) {
        let state = self.state();
        let holder = state.windows.holding(session).and_then(|window| window.viewer);
        for viewer in state.viewers.iter().filter(|viewer| Some(viewer.id) == holder) {
            viewer.send(ToViewer::Vanished(session));
        }
    }

    pub fn settings_changed(&self, access: Access) {
        self.broadcast(&ToViewer::Access(access));
        self.broadcast(&ToViewer::SettingsChanged);
    }

    /// Lights the indicator for an agent's use of a session.
    pub fn activity(&self, session: SessionId, activity: Activity) {
        let mut state = self.state();
        if state.viewers.is_empty()
            || state.lit.get(&(session, activity)).is_some_and(|lit| lit.elapsed() < ACTIVITY_GAP)
        {
            return;
        }
        state.lit.insert((session, activity), Instant::now());
        drop(state);
        self.broadcast(&ToViewer::Activity { session, activity });
    }

    /// Passes on what a session's thread has to tell.
    pub fn pass_on(&self, session: SessionId, event: &Event) {
        let showing = || self.state().viewers.iter().rfind(|viewer| viewer.shows(session)).cloned();
        let (viewer, message) = match event {
            Event::SummaryChanged => return self.session_changed(session),
            Event::ForAgents(EventKind::Bell) => {
                (showing().or_else(|| self.window_for(session)), ToViewer::Bell(session))
            }
            Event::DirectoryChanged | Event::ResumeChanged => return self.unsaved.notify_one(),
            Event::ForAgents(_) | Event::Notice { .. } => return,
            // Only what the person has on screen may touch their clipboard.
            Event::SetClipboard { kind, text } => {
                (showing(), ToViewer::SetClipboard { clipboard: *kind, text: text.clone() })
            }
            Event::ReadClipboard(kind) => {
                if let Some(viewer) = showing() {
                    self.state().clipboard_requests.insert(session, *kind);
                    viewer.wake.notify_one();
                }
                return;
            }
        };
        if let Some(viewer) = viewer {
            viewer.send(message);
        }
    }

    /// Tells viewers that the host is about to stop, so that they do not start another.
    pub async fn stopping(&self) {
        self.broadcast(&ToViewer::Stopping);
        if self.count() > 0 {
            tokio::time::sleep(STOPPING_TIME).await;
        }
    }
}
