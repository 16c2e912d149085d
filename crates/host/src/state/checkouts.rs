//! The repository and branch of each session, kept up to date without polling.
//!
//! They are read again when a session's status or directory changes, and when a `HEAD` is written.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use oriel_protocol::{Checkout, SessionId};
use tokio::sync::Notify;

use super::git_files::{WorkingTree, working_tree};
use crate::{blocking, lock};

/// How long a reading may take before its directory counts as being on a dead file system.
const LONGEST_READING: Duration = Duration::from_secs(1);

/// The sessions that are in each directory.
pub(super) type Directories = HashMap<PathBuf, Vec<SessionId>>;
type Trees = HashMap<SessionId, WorkingTree>;

#[derive(Default)]
pub(crate) struct Checkouts {
    trees: Mutex<Trees>,
    /// Told when they may be out of date.
    pub(super) stale: Arc<Notify>,
    /// Held from a reading until its result is stored, so that no older one replaces a newer.
    turn: tokio::sync::Mutex<()>,
    /// The directories that some thread is reading. One that an earlier reading hangs in is passed over.
    being_read: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Checkouts {
    /// As of the latest reading.
    pub fn of(&self, session: SessionId) -> Option<Checkout> {
        lock(&self.trees).get(&session).map(|tree| tree.checkout.clone())
    }

    /// Reads the files, and gives the sessions whose checkouts have changed.
    pub(super) async fn read(&self, directories: impl Fn() -> Directories) -> Vec<SessionId> {
        let _turn = self.turn.lock().await;
        let trees = loop {
            let directories = directories();
            let being_read = self.being_read.clone();
            let reading = blocking(move || read_all(directories, &being_read));
            if let Ok(trees) = tokio::time::timeout(LONGEST_READING, reading).await {
                break trees;
            }
        };
        let mut known = lock(&self.trees);
        let sessions = known.keys().chain(trees.keys()).copied();
        let changed = sessions.filter(|session| known.get(session) != trees.get(session)).collect();
        *known = trees;
        changed
    }

    pub(super) fn git_dirs(&self) -> BTreeSet<PathBuf> {
        lock(&self.trees).values().map(|tree| tree.git_dir.clone()).collect()
    }
}

fn read_all(directories: Directories, being_read: &Mutex<BTreeSet<PathBuf>>) -> Trees {
    let mut trees = Trees::new();
    for (directory, sessions) in directories {
        if !lock(being_read).insert(directory.clone()) {
            continue;
        }
        let tree = working_tree(&directory);
        lock(being_read).remove(&directory);
        if let Some(tree) = tree {
            trees.extend(sessions.into_iter().map(|session| (session, tree.clone())));
        }
    }
    trees
}

/// Watches the `HEAD` of some working trees.
pub(super) struct HeadWatcher {
    watcher: RecommendedWatcher,
    pub watched: BTreeSet<PathBuf>,
}

impl HeadWatcher {
    pub fn new(written: Arc<Notify>) -> notify::Result<Self> {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_head = |path: &PathBuf| path.ends_with("HEAD");
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_head)) {
                written.notify_one();
            }
        })?;
        Ok(Self { watcher, watched: BTreeSet::new() })
    }

    /// Watches these from now on. Git replaces the file, so it is their directories. This blocks.
    pub fn watch(&mut self, git_dirs: BTreeSet<PathBuf>) {
        for gone in self.watched.difference(&git_dirs) {
            // The watch of a directory that was removed has ended by itself.
            let _ = self.watcher.unwatch(gone);
        }
        for new in git_dirs.difference(&self.watched) {
            if let Err(error) = self.watcher.watch(new, RecursiveMode::NonRecursive) {
                tracing::warn!("cannot watch a repository for changes of branch: {error}");
            }
        }
        self.watched = git_dirs;
    }
}
