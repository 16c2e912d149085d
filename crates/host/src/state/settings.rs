//! The settings in force, kept in step with the file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use oriel_config::{Remote, Settings};
use oriel_protocol::{Access, AccessChange, AccessLimit, Home, MachineName, SettingsStamp};
use tokio::sync::Notify;

use crate::{blocking, lock};

/// The time that an editor gets to finish saving, before the file is read.
const SAVE_TIME: Duration = Duration::from_millis(40);
/// How much longer it gets if the file then seems half written. The old settings stay meanwhile.
const LONGEST_SAVE: Duration = Duration::from_secs(1);

/// What is in force.
#[derive(Clone, Default)]
pub(crate) struct Current {
    /// The last settings that could be read.
    pub settings: Arc<Settings>,
    /// Why the file cannot be read now, if it cannot.
    pub mistake: Option<Arc<str>>,
    /// Off unless it can be read now, and never more than the `limit`.
    pub access: Access,
    /// Why `[access]` cannot be read now, if it cannot.
    pub access_mistake: Option<Arc<oriel_config::Error>>,
    /// The file's `[access]`, if it has one that can be read.
    pub(super) granted: Option<Access>,
    /// What the person has withdrawn, for as long as the file does not say so.
    limit: AccessLimit,
    /// The version of the file that was read.
    stamp: SettingsStamp,
}

impl Current {
    /// The machine that the profile `name` reaches with `ssh`.
    pub fn remote_profile(&self, name: MachineName) -> Option<&Remote> {
        self.settings.profiles.get(name.as_str())?.remote.as_ref()
    }
}

/// One reading of the file.
struct Reading {
    stamp: SettingsStamp,
    access: Result<Option<Access>, oriel_config::Error>,
    settings: Result<Settings, oriel_config::Error>,
}

impl Reading {
    fn of(home: &Home) -> Self {
        Self {
            stamp: home.settings_stamp(),
            access: Access::load(home.settings()),
            settings: Settings::load(home.settings()),
        }
    }

    /// Editors empty or remove the file before they write it, and may write it in pieces.
    fn seems_half_written(&self, before: &Current) -> bool {
        let lost_access = before.granted.is_some() && !matches!(self.access, Ok(Some(_)));
        lost_access || self.stamp.is_empty() && !before.stamp.is_empty()
    }
}

/// When to read the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reload {
    IfChanged,
    /// Two versions that were written in quick succession can have the same stamp.
    Always,
}

pub(crate) struct LiveSettings {
    home: Home,
    current: Mutex<Current>,
}

impl LiveSettings {
    /// The defaults, until the first [`LiveSettings::reload`].
    pub(super) fn new(home: Home) -> Self {
        let current = Current { limit: AccessLimit::load(&home), ..Current::default() };
        Self { home, current: Mutex::new(current) }
    }

    pub fn current(&self) -> Current {
        lock(&self.current).clone()
    }

    /// Whether this version of the file is the one that was read last.
    pub fn is_at(&self, stamp: SettingsStamp) -> bool {
        lock(&self.current).stamp == stamp
    }

    /// Says whether it has read the file. It waits for the disk, and only one may run at a time.
    pub(super) fn reload(&self, when: Reload) -> bool {
        if when == Reload::IfChanged && self.is_at(self.home.settings_stamp()) {
            return false;
        }
        let reading = self.read_once_saved();
        let mut current = lock(&self.current);
        current.stamp = reading.stamp;
        current.granted = reading.access.clone().unwrap_or_default();
        current.access_mistake = reading.access.err().map(Arc::new);
        match reading.settings {
            Ok(settings) => {
                current.settings = Arc::new(settings);
                current.mistake = None;
            }
            Err(error) => current.mistake = Some(error.to_string().into()),
        }
        let old_limit = current.limit;
        if let Some(granted) = current.granted {
            current.limit = old_limit.lifted_by(granted);
        }
        current.access = current.granted.unwrap_or_default().within(current.limit.0);
        let was_lifted = current.limit != old_limit;
        drop(current);
        if was_lifted && let Err(error) = self.store_limit() {
            tracing::warn!("cannot store the limit on access: {error}");
        }
        true
    }

    fn read_once_saved(&self) -> Reading {
        let before = self.current();
        let deadline = Instant::now() + LONGEST_SAVE;
        loop {
            let reading = Reading::of(&self.home);
            if !reading.seems_half_written(&before) || Instant::now() >= deadline {
                return reading;
            }
            std::thread::sleep(SAVE_TIME / 2);
        }
    }

    /// Takes away at once the access that `change` takes away, and grants none.
    pub(super) fn withdraw(&self, change: AccessChange) {
        let mut current = lock(&self.current);
        current.limit.0 = current.limit.0.within(change.applied_to(Access::ALL));
        current.access = current.access.within(current.limit.0);
    }

    /// From the next reading on, the file may grant as much as `change` says, and no more.
    pub(super) fn set_limit(&self, change: AccessChange) {
        let limit = &mut lock(&self.current).limit;
        limit.0 = change.applied_to(limit.0);
    }

    /// Makes the limit outlast this host.
    pub(super) fn store_limit(&self) -> std::io::Result<()> {
        self.current().limit.store(&self.home)
    }

    /// Starts to watch the file.
    pub(super) async fn watch(&self) -> SettingsWatcher {
        let touched = Arc::new(Notify::new());
        let path = self.home.settings().to_owned();
        let told = touched.clone();
        let watcher = blocking(move || watch_file(&path, told)).await.inspect_err(|error| {
            tracing::warn!(
                "cannot watch the settings, so changes apply at the next request: {error}"
            );
        });
        SettingsWatcher { touched, _watcher: watcher.ok() }
    }
}

pub(super) struct SettingsWatcher {
    touched: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

impl SettingsWatcher {
    /// Waits until the file may have changed.
    pub async fn saved(&self) {
        self.touched.notified().await;
        tokio::time::sleep(SAVE_TIME).await;
    }
}

fn watch_file(path: &Path, touched: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    // Editors replace the file, so watch its directory; and its target's, if it is a link.
    let files = [path.to_owned(), path.canonicalize().unwrap_or(path.to_owned())];
    let names = files.clone().map(|file| file.file_name().map(ToOwned::to_owned));
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let ours = |path: &PathBuf| names.iter().any(|name| name.as_deref() == path.file_name());
        if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(ours)) {
            touched.notify_one();
        }
    })?;
    for directory in files.iter().filter_map(|file| file.parent()) {
        std::fs::create_dir_all(directory)?;
        watcher.watch(directory, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
