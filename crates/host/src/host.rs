//! What the host holds: its sessions, and everything that they share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use oriel_config::Settings;
use oriel_protocol::tools::Ended;
use oriel_protocol::{Access, AccessChange, Error, ErrorCode, Home, Owner, SessionId};
use tokio::sync::watch;
use tokio::task::AbortHandle;

use crate::events::Ring;
use crate::gate::Exposure;
use crate::journal::Journal;
use crate::session::{News, Typist};
use crate::settings::LiveSettings;
use crate::viewers::Desk;
use crate::{Session, lock};

/// How long an exited session stays readable, and how many do.
const EXITED_KEPT: Duration = Duration::from_secs(3600);
const MAX_EXITED: usize = 256;

/// A session with what the host knows about it.
pub(crate) struct Hosted {
    pub id: SessionId,
    pub name: Option<String>,
    pub profile: Option<String>,
    /// The profile's name, if it was an SSH profile when the session started.
    pub ssh_profile: Option<String>,
    /// Whether its process is an interactive shell, and whether that was given our integration.
    pub shell: Option<crate::launch::Shell>,
    pub exposure: Arc<Exposure>,
    pub session: Arc<Session>,
}

struct Slot {
    hosted: Arc<Hosted>,
    /// The task that tidies up after its exit.
    undertaker: AbortHandle,
    exited: Option<Instant>,
}

pub(crate) struct Host {
    pub home: Home,
    pub settings: LiveSettings,
    pub events: Ring,
    pub journal: Mutex<Journal>,
    pub desk: Desk,
    sessions: Mutex<BTreeMap<SessionId, Slot>>,
    /// Told when access, sharing or the set of sessions changes.
    pub changes: watch::Sender<()>,
}

impl Host {
    pub fn new(home: Home) -> Arc<Self> {
        let host = Self {
            settings: LiveSettings::new(home.settings()),
            events: Ring::new(),
            journal: Mutex::new(Journal::new(home.clone())),
            desk: Desk::new(&home),
            sessions: Mutex::default(),
            changes: watch::Sender::new(()),
            home,
        };
        host.settings.reload();
        Arc::new(host)
    }

    /// Puts the settings file in force, if it has changed.
    pub fn refresh(&self) {
        let before = self.settings.current();
        if !self.settings.reload() {
            return;
        }
        let current = self.settings.current();
        self.desk.settings_changed(current.access);
        self.changes.send_replace(());
        if current.settings == before.settings {
            return;
        }
        for hosted in self.sessions() {
            let settings = current.settings.clone();
            tokio::spawn(async move {
                let mut state = hosted.session.lock().await;
                state.configure(|options| apply_settings(options, &settings));
                state.set_stall(Duration::from_secs_f64(settings.stall_seconds));
            });
        }
    }

    pub fn set_access(&self, change: AccessChange) -> Result<Access, Error> {
        self.refresh();
        let stored = self.settings.store_access(change);
        self.refresh();
        let access = self.settings.current().access;
        self.desk.access_changed(access);
        self.changes.send_replace(());
        stored.map(|()| access).map_err(|error| {
            ErrorCode::HostUnavailable.with(format!("{error}. Access is now {access}."))
        })
    }

    pub fn sessions(&self) -> Vec<Arc<Hosted>> {
        lock(&self.sessions).values().map(|slot| slot.hosted.clone()).collect()
    }

    pub fn has_sessions(&self) -> bool {
        !lock(&self.sessions).is_empty()
    }

    pub fn session(&self, id: SessionId) -> Option<Arc<Hosted>> {
        lock(&self.sessions).get(&id).map(|slot| slot.hosted.clone())
    }

    /// The session with this id, or the newest with this name.
    pub fn find(&self, name: &str) -> Option<Arc<Hosted>> {
        if let Ok(id) = name.parse() {
            return self.session(id);
        }
        let sessions = lock(&self.sessions);
        let named = sessions.values().rfind(|slot| slot.hosted.name.as_deref() == Some(name));
        named.map(|slot| slot.hosted.clone())
    }

    pub fn adopt(self: &Arc<Self>, hosted: Hosted) -> Arc<Hosted> {
        let hosted = Arc::new(hosted);
        let (host, id, session) = (self.clone(), hosted.id, hosted.session.clone());
        let undertaker = tokio::spawn(async move {
            session.ended().await;
            host.mourn(id);
            tokio::time::sleep(EXITED_KEPT).await;
            host.forget(id);
        });
        let slot =
            Slot { hosted: hosted.clone(), undertaker: undertaker.abort_handle(), exited: None };
        lock(&self.sessions).insert(id, slot);
        self.desk.session_changed(id);
        self.changes.send_replace(());
        hosted
    }

    fn mourn(&self, id: SessionId) {
        self.desk.remove_pane(id);
        let mut sessions = lock(&self.sessions);
        sessions.entry(id).and_modify(|slot| slot.exited = Some(Instant::now()));
        let exited = || sessions.iter().filter_map(|(id, slot)| Some((slot.exited?, *id)));
        let oldest = exited().min().filter(|_| exited().count() > MAX_EXITED);
        drop(sessions);
        oldest.into_iter().for_each(|(_, id)| self.forget(id));
    }

    fn forget(&self, id: SessionId) {
        if let Some(slot) = lock(&self.sessions).remove(&id) {
            slot.undertaker.abort();
        }
        self.desk.remove_pane(id);
        self.desk.session_changed(id);
        self.changes.send_replace(());
    }

    /// Ends a session and forgets it. It goes on if the caller does not wait.
    pub fn close(self: &Arc<Self>, hosted: Arc<Hosted>) -> impl Future<Output = Ended> + use<> {
        let host = self.clone();
        self.desk.remove_pane(hosted.id);
        let closing = tokio::spawn(async move {
            let ended = hosted.session.terminate().await;
            host.forget(hosted.id);
            ended
        });
        async { closing.await.unwrap_or_default() }
    }

    /// Passes on a session's news. It runs on that session's thread.
    pub fn hear(&self, id: SessionId, exposure: &Arc<Exposure>, time: Duration, news: News) {
        self.desk.hear(id, &news);
        if let News::Event(event) = news {
            self.events.push(id, exposure, time, event);
        }
    }

    /// Refuses, and journals, a person's request from a process in a session that an agent controls:
    /// one that it spawned, or was the last to type in.
    pub async fn refuse_agents(&self, pid: Option<u32>, what: &str) -> Result<(), Error> {
        let lineage = pid.map(oriel_pty::lineage).unwrap_or_default();
        for hosted in self.sessions() {
            let session = &hosted.session;
            if lineage.contains(&session.pty().pid())
                && (hosted.exposure.owner == Owner::Agent
                    || session.lock().await.typing.last == Some(Typist::Agent))
            {
                let code = ErrorCode::ActDisabled;
                let caller = format!("{}[{}]", hosted.id, pid.unwrap_or_default());
                if self.settings.current().access.observe != oriel_protocol::Level::Off {
                    lock(&self.journal).add(
                        &caller,
                        what,
                        &hosted.id.to_string(),
                        &code.to_string(),
                    );
                }
                return Err(code.with(format!(
                    "refused, because this process runs in {}, which an agent controls. The person \
                     can do it from a terminal of their own.",
                    hosted.id
                )));
            }
        }
        Ok(())
    }
}

/// Sets the emulator's options that come from the settings.
pub(crate) fn apply_settings(options: &mut oriel_vt::Options, settings: &Settings) {
    options.history_lines = settings.scrollback_lines;
    options.test_reports = settings.vt.test_reports;
    options.clipboard_read = settings.vt.clipboard_read;
}
