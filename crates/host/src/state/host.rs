//! What the host holds, and the changes that concern several of its parts.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use oriel_config::Settings;
use oriel_link::message::LatestNotice;
use oriel_protocol::tools::{Ended, EventKind};
use oriel_protocol::viewer::{Notice, Unseen};
use oriel_protocol::{AccessChange, Error, ErrorCode, Home, Owner, SessionId};
use oriel_session::{CommandId, EndCause, Event};
use tokio::sync::{Mutex, Notify, watch};

use super::attention::{Attention, exit_notice};
use super::checkouts::Checkouts;
use super::events::EventLog;
use super::hosted::Hosted;
use super::journal::Journal;
use super::journal_file::JournaledCommand;
use super::keepers::Keepers;
use super::layout_file;
use super::lost_pane::LostPane;
use super::machines::Machines;
use super::notes::Reader;
use super::notices::Notices;
use super::pane_text::PaneText;
use super::session_ids::SessionIds;
use super::sessions::{PaneFate, Reservation, Sessions};
use super::settings::{LiveSettings, Reload};
use super::store_failure::StoreFailure;
use super::viewers::Viewers;
use super::windows::Windows;
use crate::blocking;

/// How long an exited session stays readable.
const EXITED_KEPT: Duration = Duration::from_secs(3600);
/// How long a client waits for sessions that are starting. One may be stuck on a dead file system.
const LONGEST_START: Duration = Duration::from_secs(2);

pub(crate) struct Host {
    pub home: Home,
    pub settings: LiveSettings,
    pub events: EventLog,
    pub journal: Journal,
    pub viewers: Viewers,
    pub pane_text: PaneText,
    pub checkouts: Checkouts,
    pub machines: Machines,
    pub notices: Notices,
    pub attention: Attention,
    /// Told when access, sharing or the set of sessions changes.
    pub changes: watch::Sender<()>,
    /// Set once this host has begun to make way for another.
    pub restarting: watch::Sender<bool>,
    pub keepers: Keepers,
    /// Told when a session has been forgotten.
    pub(super) freed: Notify,
    pub(super) sessions: Sessions,
    pub session_ids: SessionIds,
    /// What the layout file holds. It is locked while that file is written.
    pub(super) stored_layouts: Arc<Mutex<Windows>>,
    pub(super) layout_failure: StoreFailure,
    pub(super) text_failure: StoreFailure,
    pub(super) machines_failure: StoreFailure,
    /// Locked while the sessions that were in no window are started again.
    pub reviving: Mutex<()>,
    /// Locked while the settings file is read or written.
    settings_file: Arc<Mutex<()>>,
}

impl Host {
    /// Reads the stored files, so call it before any connection is served.
    pub fn new(home: Home, keepers: Keepers) -> io::Result<Arc<Self>> {
        let windows = layout_file::load(&home);
        let host = Self {
            settings: LiveSettings::new(home.clone()),
            events: EventLog::default(),
            journal: Journal::start(home.clone())?,
            viewers: Viewers::new(windows.clone()),
            pane_text: PaneText::default(),
            checkouts: Checkouts::default(),
            machines: Machines::default(),
            notices: Notices::default(),
            attention: Attention::default(),
            changes: watch::Sender::new(()),
            restarting: watch::Sender::new(false),
            keepers,
            freed: Notify::new(),
            sessions: Sessions::default(),
            session_ids: SessionIds::new(
                &home,
                windows.stored_sessions().into_iter().rfind(|id| id.machine.is_none()),
            ),
            stored_layouts: Arc::new(Mutex::new(windows)),
            layout_failure: StoreFailure::new("the layout"),
            text_failure: StoreFailure::new("the panes' text"),
            machines_failure: StoreFailure::new("the list of connected machines"),
            reviving: Mutex::default(),
            settings_file: Arc::default(),
            home,
        };
        host.settings.reload(Reload::IfChanged);
        Ok(Arc::new(host))
    }

    /// Puts the settings file in force, if it has changed.
    pub async fn refresh(self: &Arc<Self>) {
        self.with_settings_file(|host| host.reload(Reload::IfChanged)).await;
    }

    /// Puts the settings file in force whenever it is saved. Never returns.
    pub async fn follow_settings(self: Arc<Self>) {
        let watcher = self.settings.watch().await;
        // The file may have changed before the watch began.
        self.refresh().await;
        loop {
            watcher.saved().await;
            self.with_settings_file(|host| host.reload(Reload::Always)).await;
        }
    }

    /// Withdraws at once what `change` withdraws. The future stores it, and puts the rest in force.
    pub fn set_access(
        self: &Arc<Self>,
        change: AccessChange,
    ) -> impl Future<Output = Result<(), Error>> + use<> {
        self.settings.withdraw(change);
        self.reach_changed();
        let host = self.clone();
        async move { host.with_settings_file(move |host| host.store_access(change)).await }
    }

    async fn with_settings_file<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> T {
        let turn = self.settings_file.clone().lock_owned().await;
        let host = self.clone();
        blocking(move || {
            let _turn = turn;
            work(&host)
        })
        .await
    }

    fn store_access(&self, change: AccessChange) -> Result<(), Error> {
        self.reload(Reload::IfChanged);
        let current = self.settings.current();
        let wanted = change.applied_to(current.access);
        let is_stored = current.granted == Some(wanted);
        let stored = if is_stored { Ok(()) } else { wanted.store(self.home.settings()) };
        self.settings.set_limit(change);
        self.reload(Reload::Always);
        let Err(error) = stored else { return Ok(()) };
        let access = self.settings.current().access;
        let until = match self.settings.store_limit() {
            Ok(()) => "you change it with `oriel access`",
            Err(_) => "the host ends. Correct the file before then",
        };
        Err(ErrorCode::HostUnavailable.with(format!(
            "{error}. Access is now {access}, and what you withdrew stays so until {until}."
        )))
    }

    /// Access or sharing has changed.
    fn reach_changed(&self) {
        let observe = self.settings.current().access.observe;
        for session in self.all_sessions() {
            session.exposure().follow_access(observe, session.now());
        }
        self.machines.unsaved.notify_one();
        self.events.seal_hidden(observe);
        self.changes.send_replace(());
    }

    fn reload(&self, when: Reload) {
        let before = self.settings.current();
        if !self.settings.reload(when) {
            return;
        }
        let current = self.settings.current();
        self.viewers.settings_changed(current.access);
        self.reach_changed();
        if current.settings != before.settings {
            self.viewers.unsaved.notify_one();
            for hosted in self.sessions() {
                reconfigure(hosted, current.settings.clone());
            }
        }
    }

    /// Waits until this host begins to make way for another.
    pub async fn restart_begins(&self) {
        let _ = self.restarting.subscribe().wait_for(|restarting| *restarting).await;
    }

    pub fn sessions(&self) -> Vec<Arc<Hosted>> {
        self.sessions.all()
    }

    /// A program runs a moment before the host has its session. This waits out that moment, so that a
    /// client which the program starts is known to be in that session.
    pub async fn starts_ended(&self) {
        let _ = tokio::time::timeout(LONGEST_START, self.sessions.starts_ended()).await;
    }

    pub fn has_sessions(&self) -> bool {
        !self.sessions.is_empty()
    }

    pub fn session(&self, id: SessionId) -> Option<Arc<Hosted>> {
        self.sessions.get(id)
    }

    /// A reader has gone for good, so what it has been told no longer matters.
    pub fn forget_reader(&self, reader: Reader) {
        for hosted in self.sessions() {
            hosted.notes.forget(reader);
        }
    }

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
            let fate = host.pane_fate(&hosted, cause);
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
        if !self.is_live(id) && !self.sessions.keeps_pane(id) {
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

    /// Shares a person's session with agents, or stops.
    pub fn share(&self, id: SessionId, shared: bool) {
        if let Some(session) = self.any_session(id) {
            session.exposure().share(shared, session.now());
            self.viewers.session_changed(id);
            self.reach_changed();
        }
    }

    /// Passes on a session's event. It runs on that session's thread.
    pub fn pass_on(&self, id: SessionId, time: Duration, event: Event) {
        self.viewers.follow_unseen(id, &event, &self.settings.current().settings.notifications);
        self.viewers.pass_on(id, &event);
        if let (Event::Notice { kind, title, body }, None) = (&event, id.machine) {
            let notice =
                LatestNotice { time, kind: *kind, title: title.clone(), body: body.clone() };
            self.notices.set(id, notice);
            self.viewers.session_changed(id);
        }
        if matches!(
            event,
            Event::DirectoryChanged | Event::ForAgents(EventKind::StatusChanged { .. })
        ) {
            self.checkouts.stale.notify_one();
        }
        if let Event::Notice { kind, title, body } = event {
            self.attention.add(Notice { session: id, kind, title, body }, &self.viewers);
        } else if let Event::ForAgents(kind) = event {
            // Another machine's events may come after its newer state.
            if let EventKind::StatusChanged { .. } = kind
                && self.any_session(id).is_some_and(|session| !session.may_await_input())
            {
                self.attention.answered(id);
            }
            if let EventKind::CommandFinished { command_id, exit_code, .. } = kind {
                let command = JournaledCommand { session: id, id: CommandId(command_id) };
                self.journal.end_command(command, exit_code);
            }
            self.events.push(id, time, kind);
        }
    }
}

/// Gives a running session new settings.
pub(super) fn reconfigure(hosted: Arc<Hosted>, settings: Arc<Settings>) {
    tokio::spawn(async move {
        hosted.session.configure(|options| apply_settings(options, &settings)).await;
        hosted.session.set_stall(Duration::from_secs_f64(settings.stall_seconds)).await;
    });
}

/// Sets the emulator's options that come from the settings.
pub(super) fn apply_settings(options: &mut oriel_vt::Options, settings: &Settings) {
    options.history_lines = settings.scrollback_lines;
    options.test_reports = settings.vt.test_reports;
    options.clipboard_read = settings.vt.clipboard_read;
}
