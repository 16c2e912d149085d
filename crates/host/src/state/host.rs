//! What the host holds, and which of its parts hear of a session's events.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use oriel_link::message::LatestNotice;
use oriel_protocol::tools::EventKind;
use oriel_protocol::viewer::Notice;
use oriel_protocol::{Home, SessionId};
use oriel_session::{CommandId, Event};
use tokio::sync::{Mutex, Notify, watch};

use super::attention::Attention;
use super::checkouts::Checkouts;
use super::events::EventLog;
use super::hosted::Hosted;
use super::journal::Journal;
use super::journal_file::JournaledCommand;
use super::keepers::Keepers;
use super::layout_file;
use super::machines::Machines;
use super::notes::Reader;
use super::notices::Notices;
use super::pane_text::PaneText;
use super::session_ids::SessionIds;
use super::sessions::Sessions;
use super::settings::{LiveSettings, Reload};
use super::store_failure::StoreFailure;
use super::viewers::Viewers;
use super::windows::Windows;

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
    pub(super) settings_file: Arc<Mutex<()>>,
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
