//! Putting back the state directory, or a socket or the lock in it, when that has been deleted.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use oriel_protocol::{Election, Home};
use tokio::sync::Notify;

use super::shared::Server;
use crate::state::{Host, layouts, succession};
use crate::{blocking, lock};

/// The calm after which whatever was deleting has finished. Any sooner, it would trip over our files.
const CALM: Duration = Duration::from_millis(50);

/// Heals whenever there may be a need. Never returns.
pub(super) async fn keep_whole(server: Arc<Server>, election: Arc<Mutex<Election>>) {
    let mut watcher = StateWatcher::start(&server.host.home).await;
    loop {
        watcher.concerned().await;
        let host = server.host.clone();
        let election = election.clone();
        if blocking(move || heal(&host, &election)).await {
            watcher = StateWatcher::start(&server.host.home).await;
        }
        server.check_endpoints.notify_one();
        layouts::save_if_deleted(&server.host).await;
    }
}

/// Says whether the directory may be a new one.
fn heal(host: &Arc<Host>, election: &Mutex<Election>) -> bool {
    let renewed = lock(election).renew(&host.home).inspect_err(|error| {
        tracing::warn!("cannot put the state directory back: {error}");
    });
    host.session_ids.store_if_deleted();
    host.keepers.search_again();
    succession::take_found_sessions(host);
    renewed.unwrap_or_default()
}

/// Watches the state directory that exists now.
struct StateWatcher {
    /// Told when a socket, a lock or the directory itself comes or goes.
    concerned: Arc<Notify>,
    /// Told when anything does.
    touched: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

impl StateWatcher {
    async fn start(home: &Home) -> Self {
        let concerned = Arc::new(Notify::new());
        let touched = Arc::new(Notify::new());
        let directory = home.state().to_owned();
        let handler = {
            let concerned = concerned.clone();
            let touched = touched.clone();
            let directory = directory.clone();
            move |event: notify::Result<notify::Event>| {
                touched.notify_waiters();
                for path in event.map(|event| event.paths).unwrap_or_default() {
                    let kind = path.extension().unwrap_or_default();
                    if kind == "sock" || kind == "lock" || path == directory {
                        concerned.notify_one();
                    }
                }
            }
        };
        let watch = move || {
            let kinds = EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
            let mut watcher =
                RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds))?;
            watcher.watch(&directory, RecursiveMode::NonRecursive).map(|()| watcher)
        };
        let watcher = blocking(watch).await.inspect_err(|error| {
            tracing::warn!("cannot watch the state directory, so it will not heal: {error}");
        });
        Self { concerned, touched, _watcher: watcher.ok() }
    }

    /// Waits until something may be missing.
    async fn concerned(&self) {
        self.concerned.notified().await;
        for _ in 0..20 {
            if tokio::time::timeout(CALM, self.touched.notified()).await.is_err() {
                break;
            }
        }
    }
}
