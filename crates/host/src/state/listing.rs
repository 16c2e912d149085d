//! What lists say of a session: those of agents and hooks, and those of viewers.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use oriel_protocol::Level;
use oriel_protocol::tools::SessionEntry;
use oriel_protocol::viewer::SessionInfo;
use oriel_screen::text::one_line;

use super::checkouts::{Directories, HeadWatcher};
use super::host::Host;
use super::hosted::Hosted;
use super::windows::Placement;
use crate::blocking;

/// The least time between two readings of the checkouts that nobody has asked for.
const READING_GAP: Duration = Duration::from_millis(200);

/// A session as `list_sessions` gives it to a caller that does not run in it.
pub(crate) fn entry(host: &Host, hosted: &Hosted) -> SessionEntry {
    let summary = hosted.session.summary();
    let checkout = host.checkouts.of(hosted.id);
    SessionEntry {
        session: hosted.id,
        name: hosted.name.clone(),
        title: one_line(&summary.title, 200),
        cwd: summary.shown_cwd(),
        branch: checkout.as_ref().and_then(|checkout| checkout.branch()).map(str::to_owned),
        repository: checkout.map(|checkout| checkout.repository),
        machine: None,
        cols: summary.size.cols,
        rows: summary.size.rows,
        owner: hosted.exposure.owner,
        visible: host.viewers.is_visible(hosted.id),
        is_caller: false,
        status: summary.status,
    }
}

/// A session as viewers are told of it.
pub(crate) fn info(host: &Host, hosted: &Hosted, placement: Placement) -> SessionInfo {
    let summary = hosted.session.summary();
    let unseen = host.viewers.state().unseen.get(&hosted.id).copied();
    SessionInfo {
        id: hosted.id,
        name: hosted.name.clone(),
        exit_code: summary.ended().and_then(|ended| ended.shell_code()),
        title: summary.title,
        foreground: summary.status.foreground.unwrap_or_default(),
        cwd: summary.cwd.display().to_string(),
        owner: hosted.exposure.owner,
        shared: hosted.exposure.reached_from(Level::Shared).is_some(),
        in_window: placement.in_open_window,
        tab_name: placement.tab_name,
        unseen,
        status: summary.status.status,
        reported: summary.reported,
        kind: summary.status.kind,
        progress: summary.progress,
        since: time_ago(hosted.session.now().saturating_sub(summary.since)),
        message: summary.status.message.or(summary.caption),
        failed: summary.status.failed,
        checkout: host.checkouts.of(hosted.id),
    }
}

/// In whole milliseconds, so that a viewer is given the same time for the same moment.
fn time_ago(age: Duration) -> SystemTime {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    UNIX_EPOCH + Duration::from_millis(now.saturating_sub(age).as_millis() as u64)
}

/// Brings every session's checkout up to date.
pub(crate) async fn read_checkouts(host: &Host) {
    for session in host.checkouts.read(|| local_directories(host)).await {
        host.viewers.session_changed(session);
    }
}

fn local_directories(host: &Host) -> Directories {
    let mut directories = Directories::new();
    for hosted in host.sessions().iter().filter(|hosted| hosted.ssh_profile.is_none()) {
        if let Some(cwd) = hosted.session.summary().local_cwd() {
            directories.entry(cwd.to_owned()).or_default().push(hosted.id);
        }
    }
    directories
}

/// Reads the checkouts whenever they may have changed. Never returns.
pub(crate) async fn follow_checkouts(host: Arc<Host>) {
    let stale = host.checkouts.stale.clone();
    let mut watcher = HeadWatcher::new(stale.clone())
        .inspect_err(|error| tracing::warn!("cannot watch for changes of branch: {error}"))
        .ok();
    loop {
        stale.notified().await;
        read_checkouts(&host).await;
        let git_dirs = host.checkouts.git_dirs();
        if let Some(mut outdated) = watcher.take_if(|watcher| watcher.watched != git_dirs) {
            let watching = blocking(move || {
                outdated.watch(git_dirs);
                outdated
            });
            watcher = Some(watching.await);
            // A branch may have changed before its watch began.
            stale.notify_one();
        }
        tokio::time::sleep(READING_GAP).await;
    }
}
