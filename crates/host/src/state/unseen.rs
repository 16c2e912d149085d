//! What has happened in sessions while the person was not looking. The host keeps it, so that every
//! window shows the same marks, and none is lost while there is no window.

use oriel_config::appearance::Notifications;
use oriel_protocol::tools::EventKind;
use oriel_protocol::viewer::{NoticeKind, Unseen};
use oriel_protocol::{SessionId, Status};
use oriel_session::Event;

use super::viewer::Viewer;
use super::viewers::{Viewers, ViewersState};

/// The end of a command that took this long is worth a mark.
const LONG_SECONDS: f64 = 5.0;

pub(super) fn is_long(seconds: f64, settings: &Notifications) -> bool {
    seconds >= LONG_SECONDS || settings.asks_for_command(seconds)
}

/// The mark that an event deserves.
fn mark_for(event: &Event, settings: &Notifications) -> Option<Unseen> {
    match event {
        Event::ForAgents(EventKind::Bell) if settings.bell => Some(Unseen::Rang),
        Event::Notice { kind, .. } => match *kind {
            NoticeKind::Program => Some(Unseen::Rang),
            NoticeKind::Finished => Some(Unseen::Finished),
            NoticeKind::Command(seconds) => is_long(seconds, settings).then_some(Unseen::Finished),
            NoticeKind::Blocked | NoticeKind::Question | NoticeKind::Exited(_) => None,
        },
        _ => None,
    }
}

impl Viewer {
    /// The sessions on its screen, if it has the keyboard.
    fn in_sight(&self) -> Vec<SessionId> {
        let has_keyboard = self.state().focus.is_some();
        if has_keyboard { self.shown() } else { Vec::new() }
    }
}

impl ViewersState {
    pub(super) fn is_in_sight(&self, session: SessionId) -> bool {
        self.viewers.iter().any(|viewer| viewer.in_sight().contains(&session))
    }
}

impl Viewers {
    /// Follows a session's event. New work outdates what came before.
    pub(super) fn follow_unseen(
        &self,
        session: SessionId,
        event: &Event,
        settings: &Notifications,
    ) {
        if let Event::ForAgents(EventKind::StatusChanged { status: Status::Running, .. }) = event {
            self.clear_unseen(session);
        } else if let Some(mark) = mark_for(event, settings) {
            self.mark_unseen(session, mark);
        }
    }

    /// Keeps a mark until the person has seen the session, unless they see it now.
    pub(super) fn mark_unseen(&self, session: SessionId, mark: Unseen) {
        let mut state = self.state();
        let is_in_sight = state.is_in_sight(session);
        if !is_in_sight && state.unseen.get(&session) < Some(&mark) {
            state.unseen.insert(session, mark);
            drop(state);
            self.unseen_changed(session);
        }
    }

    /// A viewer's focus or panes have changed.
    pub fn note_seen(&self, viewer: &Viewer) {
        for session in viewer.in_sight() {
            self.clear_unseen(session);
        }
    }

    pub(super) fn clear_unseen(&self, session: SessionId) {
        let cleared = self.state().unseen.remove(&session);
        if cleared.is_some() {
            self.unseen_changed(session);
        }
    }

    fn unseen_changed(&self, session: SessionId) {
        self.session_changed(session);
        // The next host gets the marks in the same note as the windows.
        self.rearranged.notify_one();
    }
}
