//! The settings in force, kept in step with the file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use oriel_config::Settings;
use oriel_protocol::{Access, AccessChange, Home, SettingsStamp};
use tokio::sync::Notify;

use crate::{blocking, lock};

/// Editors save in several steps, and the file may be empty between them.
const SAVE_TIME: Duration = Duration::from_millis(40);

/// One reading of the file.
#[derive(Clone, Default)]
pub(crate) struct Current {
    /// The last settings that could be read.
    pub settings: Arc<Settings>,
    /// Why the file cannot be read now, if it cannot.
    pub mistake: Option<Arc<str>>,
    /// Off unless it can be read now.
    pub access: Access,
    /// The version of the file that was read.
    stamp: SettingsStamp,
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
        Self { home, current: Mutex::default() }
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
        let stamp = self.home.settings_stamp();
        if when == Reload::IfChanged && self.is_at(stamp) {
            return false;
        }
        let access = Access::load(self.home.settings());
        let loaded = Settings::load(self.home.settings());
        let mut current = lock(&self.current);
        current.stamp = stamp;
        current.access = access;
        match loaded {
            Ok(settings) => {
                current.settings = Arc::new(settings);
                current.mistake = None;
            }
            Err(error) => current.mistake = Some(error.to_string().into()),
        }
        true
    }

    /// Takes away the access that `change` takes away, and grants none, until the next reading.
    pub(super) fn withdraw(&self, change: AccessChange) {
        let access = &mut lock(&self.current).access;
        let wanted = change.applied_to(*access);
        access.observe = access.observe.min(wanted.observe);
        access.act = access.act.min(wanted.act);
        access.export &= wanted.export;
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
