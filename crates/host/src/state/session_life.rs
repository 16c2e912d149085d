//! A session's life in the host: it is taken on, it exits or is closed, and it is forgotten.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::Ended;
use oriel_protocol::viewer::Unseen;
use oriel_protocol::{Owner, SessionId};
use oriel_session::EndCause;

use super::attention::exit_notice;
use super::host::Host;
use super::hosted::Hosted;
use super::lost_pane::LostPane;
use super::sessions::{PaneFate, Reservation};

/// How long an exited session stays readable.
const EXITED_KEPT: Duration = Duration::from_secs(3600);

impl Host {
    /// Takes on a session, and forgets it some time after it has exited. One without a reservation is
    /// from an earlier host.
    pub(super) fn adopt(
        self: &Arc<Self>,
        hosted: &Arc<Hosted>,
        reservation: Option<Arc<Reservation>>,
    ) {
        let id = hosted.id;
        let is_inherited = reservation.is_none();
        let since = if is_inherited { hosted.session.now() } else { Duration::ZERO };
        self.events.open(id, hosted.exposure.clone());
        let removed = self.sessions.add(hosted.clone(), reservation);
        hosted.exposure.follow_access(self.settings.current().access.observe, since);
        self.viewers.session_changed(id);
        // The stored layout may name it, if it is from an earlier host.
        self.viewers.forget_windowless(id);
        self.checkouts.stale.notify_one();
        self.changes.send_replace(());

        let host = self.clone();
        let hosted = hosted.clone();
        // An earlier host has seen such an end, and the machine has gone on since.
        let had_ended = is_inherited && hosted.session.summary().ended().is_some();
        let clean_up = async move {
            host.journal.settle(&hosted).await;
            let ended = hosted.session.ended().await;
            host.journal.settle(&hosted).await;
            if hosted.exposure.is_private() {
                host.viewers.forget_windowless(id);
                return host.forget(id);
            }
            hosted.exposure.ended(host.settings.current().access.observe);
            let cause = hosted.session.end_cause().await;
            let memory_bytes = hosted.session.memory_bytes().await;
            // If it has a pane even so, the person has wanted that.
            let is_held = host.viewers.is_held(id)
                || had_ended && host.viewers.state().windows.holding(id).is_some();
            let fate = if is_held { PaneFate::Stays } else { host.pane_fate(&hosted, cause) };
            for older in host.sessions.mark_exited(id, memory_bytes, fate) {
                host.forget(older);
            }
            if cause != EndCause::Input && hosted.session.summary().status.failed {
                host.viewers.mark_unseen(id, Unseen::Finished);
            }
            if cause != EndCause::Input && !had_ended && !host.attention.is_closing(id) {
                let time = hosted.session.now();
                host.pass_on(id, time, exit_notice(time, ended));
            }
            host.viewers.session_ended(id, cause, LostPane::of(&hosted), fate);
            if had_ended || host.session(id).is_none() {
                host.viewers.forget_windowless(id);
            }
            tokio::time::sleep(EXITED_KEPT).await;
            // The person may have given it a pane again, to read what it left.
            while host.viewers.state().windows.holding(id).is_some() {
                tokio::time::sleep(EXITED_KEPT).await;
            }
            host.viewers.forget_windowless(id);
            host.forget(id);
        };
        tokio::spawn(async {
            tokio::select! {
                () = clean_up => {}
                _ = removed => {}
            }
        });
    }

    /// One of a profile's `panes` stays if its command has failed, unless keys such as Ctrl+C ended it.
    fn pane_fate(&self, hosted: &Hosted, cause: EndCause) -> PaneFate {
        let settings = self.settings.current().settings;
        let part = hosted.profile.as_ref().filter(|name| !settings.profiles.contains_key(*name));
        let command = part.and_then(|name| settings.profile(name)?.argv());
        let has_failed = cause != EndCause::Input && hosted.session.summary().status.failed;
        if has_failed && command.is_some() && hosted.exposure.owner == Owner::Person {
            PaneFate::Stays
        } else {
            PaneFate::Closes
        }
    }

    /// Whether the host has the session, and has not noted its exit.
    pub fn is_live(&self, id: SessionId) -> bool {
        let is_live_elsewhere =
            || self.machines.session(id).is_some_and(|remote| !remote.has_exited());
        self.sessions.is_live(id) || is_live_elsewhere()
    }

    /// A new session can exit before it has its pane, so call this after giving it one.
    pub fn remove_pane_if_exited(&self, id: SessionId) {
        if !self.is_live(id) && !self.sessions.keeps_pane(id) && !self.viewers.is_held(id) {
            self.viewers.remove_pane(id);
        }
    }

    fn forget(&self, id: SessionId) {
        if let Some(hosted) = self.sessions.remove(id) {
            hosted.exposure.ended(self.settings.current().access.observe);
            if let Some(claim) = &hosted.claim {
                claim.release();
            }
            self.freed.notify_one();
        }
        self.events.close(id);
        self.attention.forget(id);
        self.viewers.clear_unseen(id);
        self.notices.forget(id);
        self.checkouts.stale.notify_one();
        self.viewers.remove_pane(id);
        self.viewers.session_changed(id);
        self.changes.send_replace(());
    }

    /// Ends a session and forgets it. It goes on if the caller does not wait.
    pub fn close(self: &Arc<Self>, hosted: Arc<Hosted>) -> impl Future<Output = Ended> + use<> {
        let host = self.clone();
        self.attention.closing(hosted.id);
        self.viewers.remove_pane(hosted.local_id());
        let closing = tokio::spawn(async move {
            let ended = hosted.session.terminate().await;
            let id = hosted.local_id();
            host.journal.settle(&hosted).await;
            host.forget(id);
            host.viewers.forget_windowless(id);
            ended
        });
        async { closing.await.unwrap_or_default() }
    }
}
