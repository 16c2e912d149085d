//! What lists say of a session: those of agents and hooks, and those of viewers.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use oriel_link::message::SessionState;
use oriel_protocol::tools::{Ended, SessionEntry};
use oriel_protocol::viewer::SessionInfo;
use oriel_protocol::{Level, Status};
use oriel_screen::text::one_line;

use super::any_session::AnySession;
use super::checkouts::{Directories, HeadWatcher};
use super::host::Host;
use super::hosted::Hosted;
use super::windows::Placement;
use crate::blocking;

/// The least time between two readings of the checkouts that nobody has asked for.
const READING_GAP: Duration = Duration::from_millis(200);

/// What lists show of one of this machine's sessions.
pub(crate) fn local_state(host: &Host, hosted: &Hosted) -> SessionState {
    let summary = hosted.session.summary();
    SessionState {
        session: hosted.id.number,
        nonce: hosted.nonce,
        name: hosted.name.clone(),
        owner: hosted.exposure.owner,
        age: hosted.session.now(),
        status: summary.status,
        reported: summary.reported,
        since: summary.since,
        maybe_earlier: summary.maybe_earlier,
        caption: summary.caption,
        title: summary.title,
        cwd: summary.cwd.display().to_string(),
        inner_cwd: summary.inner_cwd,
        checkout: host.checkouts.of(hosted.id),
        size: summary.size,
        progress: summary.progress,
        notice: host.notices.of(hosted.id),
        replaces: None,
    }
}

/// The same for any session. That of another machine is what its host has said.
pub(crate) fn state(host: &Host, session: &AnySession) -> SessionState {
    match session {
        AnySession::Local(hosted) => local_state(host, hosted),
        AnySession::Remote(remote) => remote.state(),
    }
}

/// A session as `list_sessions` gives it to a caller that does not run in it.
pub(crate) fn entry(host: &Host, session: &AnySession) -> SessionEntry {
    let id = session.id();
    let state = state(host, session);
    SessionEntry {
        session: id,
        name: state.name,
        title: one_line(&state.title, 200),
        cwd: state.inner_cwd.unwrap_or(state.cwd),
        branch: state.checkout.as_ref().and_then(|checkout| checkout.branch()).map(str::to_owned),
        repository: state.checkout.map(|checkout| checkout.repository),
        machine: id.machine.map(String::from),
        cols: state.size.cols,
        rows: state.size.rows,
        owner: state.owner,
        visible: host.viewers.is_visible(id),
        is_caller: false,
        status: state.status,
    }
}

/// A session as viewers are told of it.
pub(crate) fn info(host: &Host, session: &AnySession, placement: Placement) -> SessionInfo {
    let state = state(host, session);
    let unseen = host.viewers.state().unseen.get(&session.id()).copied();
    let status = state.status;
    let ended = Ended { exit_code: status.exit_code, signal: status.signal };
    SessionInfo {
        id: session.id(),
        name: state.name,
        exit_code: ended.shell_code().filter(|_| status.status == Status::Exited),
        title: state.title,
        foreground: status.foreground.unwrap_or_default(),
        cwd: state.cwd,
        owner: state.owner,
        shared: session.exposure().reached_from(Level::Shared).is_some(),
        in_window: placement.in_open_window,
        tab_name: placement.tab_name,
        unseen,
        status: status.status,
        reported: state.reported,
        kind: status.kind,
        link_down: session.remote().and_then(|remote| remote.route.down()),
        upload: session.remote().and_then(|remote| remote.uploads.progress()),
        progress: state.progress,
        since: time_ago(session.now().saturating_sub(state.since)),
        maybe_earlier: state.maybe_earlier,
        message: status.message.or(state.caption),
        failed: status.failed,
        checkout: state.checkout,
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
