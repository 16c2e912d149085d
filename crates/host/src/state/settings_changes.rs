//! Putting changes of the settings, of access and of sharing in force.

use std::sync::Arc;
use std::time::Duration;

use oriel_config::Settings;
use oriel_protocol::{AccessChange, Error, ErrorCode, SessionId};

use super::host::Host;
use super::hosted::Hosted;
use super::settings::Reload;
use crate::blocking;

impl Host {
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

    /// Shares a person's session with agents, or stops.
    pub fn share(&self, id: SessionId, shared: bool) {
        if let Some(session) = self.any_session(id) {
            session.exposure().share(shared, session.now());
            self.viewers.session_changed(id);
            self.reach_changed();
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
