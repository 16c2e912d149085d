//! What the host does when a remote session, or the link to its machine, changes.

use std::sync::Arc;
use std::time::Duration;

use oriel_link::message::{SessionState, ToRemote, View};
use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::{NoticeKind, Unseen};
use oriel_protocol::{Owner, SessionId, Status, StatusReport};
use oriel_session::Event;

use super::attention::is_question;
use super::exposure::Exposure;
use super::host::Host;
use super::machines::{LinkState, Machine, RemoteSession};
use crate::lock;

/// The person has asked for an end by this signal, with Ctrl+C.
const INTERRUPT_SIGNAL: i32 = 2;

impl Host {
    /// Takes on a session of `machine`.
    pub fn add_remote(
        &self,
        machine: &Machine,
        state: SessionState,
        exposure: Exposure,
    ) -> Arc<RemoteSession> {
        let current = self.settings.current();
        let history_lines = current.settings.scrollback_lines;
        let route = machine.route.clone();
        let session = Arc::new(RemoteSession::new(route, state, exposure, history_lines));
        self.events.open(session.id, session.exposure.clone());
        machine.add(session.clone());
        // An agent's own session is its own from the start, though we hear of it a moment later.
        let is_agents = session.exposure.owner == Owner::Agent && machine.route.down().is_none();
        let since = if is_agents { Duration::ZERO } else { session.now() };
        session.exposure.follow_access(current.access.observe, since);
        self.remote_listed(&session);
        session
    }

    /// Takes what the host of `machine` says of one of its sessions.
    pub fn hear_of_remote(self: &Arc<Self>, machine: &Machine, state: SessionState) {
        let has_exited = state.status.status == Status::Exited;
        let has_failed = state.status.failed;
        let was_killed = state.status.signal.is_some_and(|signal| signal != INTERRUPT_SIGNAL);
        let session = match machine.session(state.session) {
            Some(session) => {
                // A name that agents here rely on must not come to mean another session.
                let name = session.last_heard().name;
                let before = session.hear(SessionState { name, ..state });
                self.pass_on(session.id, session.now(), Event::SummaryChanged);
                self.pass_on_notice(&session);
                if has_exited && has_failed && before.status.status != Status::Exited {
                    self.viewers.mark_unseen(session.id, Unseen::Finished);
                }
                session
            }
            None => {
                let SessionState { owner, replaces, .. } = state;
                let session = self.add_remote(machine, state, Exposure::new(owner));
                let is_from_before_link = machine.route.down().is_some();
                // After `connect`, events begin with the link.
                if lock(&machine.events_after).is_none() {
                    self.events.note_loss(session.id, session.now());
                }
                let old_pane = replaces
                    .map(|number| SessionId { number, ..session.id })
                    .filter(|old| self.viewers.state().windows.holding(*old).is_some());
                if let Some(old) = old_pane {
                    self.viewers.arrange(|windows| windows.replace(old, session.id));
                } else if (owner == Owner::Agent || is_from_before_link) && !has_exited {
                    self.viewers.offer(session.id);
                }
                session
            }
        };
        if has_exited {
            session.exposure.ended(self.settings.current().access.observe);
            self.machines.unsaved.notify_one();
            if !self.viewers.is_held(session.id) {
                if was_killed {
                    self.viewers.tell_of_vanishing(session.id);
                }
                self.viewers.remove_pane(session.id);
            }
        }
    }

    /// Passes on an event of a remote session.
    pub fn pass_on_remote(&self, session: &RemoteSession, time: Duration, event: EventKind) {
        match event {
            EventKind::StatusChanged { status, input_kind, .. } => {
                *lock(&session.announced) = Some((status, input_kind));
            }
            EventKind::SessionExited(_) => *lock(&session.announced) = Some((Status::Exited, None)),
            _ => {}
        }
        self.pass_on(session.id, time, Event::ForAgents(event));
    }

    /// This waits until the link is up. Before that the session has no status to tell, and the events that
    /// were missed would take the notice's mark away.
    fn pass_on_notice(self: &Arc<Self>, session: &RemoteSession) {
        let state = session.last_heard();
        let Some(notice) = state.notice.filter(|_| session.route.down().is_none()) else { return };
        if lock(&session.noticed).replace(notice.time) == Some(notice.time) {
            return;
        }
        self.machines.unsaved.notify_one();
        let is_outdated = match state.status.status {
            Status::AwaitingInput => false,
            Status::Running if notice.kind == NoticeKind::Finished => true,
            _ => is_question(notice.kind),
        };
        if !is_outdated {
            let event = Event::Notice { kind: notice.kind, title: notice.title, body: notice.body };
            self.pass_on(session.id, notice.time, event);
        }
    }

    /// The session has gone while the link was down, as in a reboot. Nobody knows how it ended.
    pub fn remote_has_vanished(&self, machine: &Machine, number: u64) {
        if let Some(session) = machine.session(number).filter(|it| !it.is_known_to_have_ended()) {
            self.events.push(session.id, session.now(), EventKind::SessionExited(Ended::default()));
            self.viewers.tell_of_vanishing(session.id);
        }
        self.forget_remote(machine, number);
    }

    /// Another session has come in place of `old`, with the same number. Nothing passes on to it.
    pub fn replace_remote(self: &Arc<Self>, machine: &Machine, old: SessionId, new: SessionState) {
        self.forget_remote(machine, old.number);
        self.events.remove(old);
        self.hear_of_remote(machine, new);
        if let Some(session) = machine.session(old.number) {
            self.events.note_loss(session.id, session.now());
        }
    }

    /// The session no longer exists, or its machine is no longer connected.
    pub fn forget_remote(&self, machine: &Machine, number: u64) {
        let Some(session) = machine.remove(number) else { return };
        session.exposure.ended(self.settings.current().access.observe);
        self.events.close(session.id);
        self.viewers.clear_unseen(session.id);
        self.viewers.remove_pane(session.id);
        self.journal.keep_unfinished_of(|id| id != session.id);
        self.freed.notify_one();
        self.remote_listed(&session);
    }

    fn remote_listed(&self, session: &RemoteSession) {
        self.viewers.session_changed(session.id);
        self.machines.unsaved.notify_one();
        self.changes.send_replace(());
    }

    /// The link to `machine` has this state now.
    pub fn set_link(self: &Arc<Self>, machine: &Machine, state: LinkState) {
        let before = machine.route.down();
        machine.route.state.send_replace(state);
        let after = machine.route.down();
        if after == before {
            return;
        }
        for session in machine.sessions().iter().filter(|session| !session.has_exited()) {
            self.pass_on(session.id, session.now(), Event::SummaryChanged);
            let StatusReport { status, confidence, reason, kind, .. } = session.state().status;
            // The events that were missed come before the link is up, and may have told this already.
            let is_news = *lock(&session.announced) != Some((status, kind));
            if after.is_some() != before.is_some() && is_news {
                let event =
                    EventKind::StatusChanged { status, confidence, reason, input_kind: kind };
                self.pass_on_remote(session, session.now(), event);
            }
        }
        for session in machine.sessions() {
            self.pass_on_notice(&session);
        }
        self.tell_view(machine);
    }

    /// Tells the host of `machine` which of its sessions are on screen, and how, if that has changed.
    pub fn tell_view(&self, machine: &Machine) {
        let Ok(link) = machine.route.link() else { return };
        let mut view = View::default();
        for session in machine.sessions() {
            if let Some((size, appearance)) = self.viewers.fit_of(session.id) {
                view.panes.push((session.id.number, size));
                view.cell_pixels = appearance.cell_pixels.or(view.cell_pixels);
                view.palette = appearance.palette.or(view.palette);
            }
        }
        // A session that an agent starts there takes these colours too.
        let of_settings = || self.settings.current().settings.theme.colors(true).palette;
        let of_window = || self.viewers.window_appearance().palette;
        view.palette = Some(view.palette.or_else(of_window).unwrap_or_else(of_settings));
        if std::mem::replace(&mut *lock(&machine.view), view.clone()) != view {
            link.tell(&ToRemote::View(view));
        }
        machine.history_wanted.notify_one();
    }
}
