//! The settings in force, kept in step with the file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::{RecursiveMode, Watcher};
use oriel_config::Settings;
use oriel_protocol::{Access, AccessChange};
use tokio::sync::Notify;

use crate::lock;

/// Editors save in several steps, and the file may be empty between them.
const SAVE_TIME: Duration = Duration::from_millis(40);

/// What tells one version of the file from another.
type Stamp = Option<(u64, Option<SystemTime>, std::fs::Permissions)>;

/// One reading of the file.
#[derive(Clone, Default)]
pub(crate) struct Current {
    /// The last settings that could be read.
    pub settings: Arc<Settings>,
    /// Why the file cannot be read now, if it cannot.
    pub mistake: Option<Arc<str>>,
    /// Off unless it can be read now.
    pub access: Access,
}

pub(crate) struct LiveSettings {
    path: PathBuf,
    current: Mutex<(Stamp, Current)>,
}

impl LiveSettings {
    /// The defaults, until the first [`LiveSettings::reload`].
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), current: Mutex::default() }
    }

    pub fn current(&self) -> Current {
        lock(&self.current).1.clone()
    }

    /// Reads the file if it has changed, and says whether it had.
    pub fn reload(&self) -> bool {
        let metadata = self.path.metadata().ok();
        let stamp = metadata.map(|file| (file.len(), file.modified().ok(), file.permissions()));
        let (known, current) = &mut *lock(&self.current);
        if *known == stamp {
            return false;
        }
        *known = stamp;
        current.access = Access::load(&self.path);
        match Settings::load(&self.path) {
            Ok(settings) => (current.settings, current.mistake) = (Arc::new(settings), None),
            Err(error) => current.mistake = Some(error.to_string().into()),
        }
        true
    }

    /// Makes the next [`LiveSettings::reload`] read the file, whatever its stamp.
    pub fn distrust(&self) {
        lock(&self.current).0.iter_mut().for_each(|stamp| stamp.1 = None);
    }

    /// Writes a change of access to the file. If that fails, what it withdraws is withdrawn anyway.
    pub fn store_access(&self, change: AccessChange) -> Result<(), oriel_config::Error> {
        let before = self.current().access;
        let wanted = change.applied_to(before);
        let stored = wanted.store(&self.path);
        if stored.is_ok() {
            self.distrust();
        } else {
            lock(&self.current).1.access = Access {
                observe: wanted.observe.min(before.observe),
                act: wanted.act.min(before.act),
                export: wanted.export && before.export,
            };
        }
        stored
    }

    /// Calls `changed` whenever the file may have changed. Never returns.
    pub async fn watch(&self, changed: impl Fn()) {
        let touched = Arc::new(Notify::new());
        let _watcher = self.watcher(touched.clone()).inspect_err(|error| {
            eprintln!("cannot watch the settings, so changes apply at the next request: {error}");
        });
        loop {
            touched.notified().await;
            tokio::time::sleep(SAVE_TIME).await;
            self.distrust();
            changed();
        }
    }

    fn watcher(&self, touched: Arc<Notify>) -> notify::Result<impl Watcher + use<>> {
        // Editors replace the file, so watch its directory; and its target's, if it is a link.
        let files = [self.path.clone(), self.path.canonicalize().unwrap_or(self.path.clone())];
        let names = files.clone().map(|file| file.file_name().map(ToOwned::to_owned));
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                let ours =
                    |path: &PathBuf| names.iter().any(|name| name.as_deref() == path.file_name());
                if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(ours))
                {
                    touched.notify_one();
                }
            })?;
        for directory in files.iter().filter_map(|file| file.parent()) {
            std::fs::create_dir_all(directory)?;
            watcher.watch(directory, RecursiveMode::NonRecursive)?;
        }
        Ok(watcher)
    }
}
