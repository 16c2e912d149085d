//! Keeping the stored layouts in step with the windows.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use oriel_config::RestoreAgents;
use oriel_protocol::SessionId;

use super::host::Host;
use super::lost_pane::LostPane;
use super::windows::Windows;
use super::{layout_file, windowless};
use crate::blocking;

/// The least time between two saves.
const PAUSE: Duration = Duration::from_millis(200);
/// The most time between two saves of a pane's text, if it changes.
const TEXT_PAUSE: Duration = Duration::from_secs(5);

/// Stores the layouts whenever they change. Never returns.
pub(crate) async fn keep_saved(host: Arc<Host>) {
    tokio::spawn(keep_text_saved(host.clone()));
    loop {
        // The first round stores what the last host could not.
        save_layouts(&host).await;
        host.pane_text.due.notify_one();
        tokio::time::sleep(PAUSE).await;
        host.layout_failure.next_try(&host.viewers.unsaved).await;
    }
}

/// Stores the layouts and the panes' text now.
pub(crate) async fn save(host: &Arc<Host>) {
    save_layouts(host).await;
    save_text(host).await;
}

async fn keep_text_saved(host: Arc<Host>) {
    loop {
        save_text(&host).await;
        let is_on = host.settings.current().settings.restore.text;
        tokio::select! {
            () = host.pane_text.due.notified() => {}
            () = tokio::time::sleep(TEXT_PAUSE), if is_on => {}
        }
    }
}

async fn save_text(host: &Host) {
    let current = host.settings.current();
    let is_on = current.settings.restore.text;
    let mut panes = BTreeSet::new();
    // With a mistake in the file the setting may only seem to be off, so what is stored stays.
    if is_on || current.mistake.is_some() {
        panes.extend(host.stored_layouts.lock().await.lost.keys());
    }
    let sessions: Vec<_> =
        panes.iter().filter(|_| is_on).filter_map(|id| host.session(*id)).collect();
    let stored = host.pane_text.store(&host.home, panes, &sessions).await;
    host.text_failure.note(stored);
}

async fn save_layouts(host: &Arc<Host>) {
    let mut stored = host.stored_layouts.clone().lock_owned().await;
    let host = host.clone();
    blocking(move || {
        let windows = restorable(&host);
        let mut written = Ok(());
        if windows != *stored {
            written = layout_file::write(&host.home, windows.clone()).map(|()| *stored = windows);
        }
        host.layout_failure.note(written);
    })
    .await;
}

/// Stores them again if the file has been deleted.
pub(crate) async fn save_if_deleted(host: &Arc<Host>) {
    let home = host.home.clone();
    if !blocking(move || layout_file::exists(&home)).await {
        *host.stored_layouts.lock().await = Windows::default();
        save(host).await;
    }
}

/// The person has stopped the host, so the next window starts afresh.
pub(crate) async fn forget(host: &Arc<Host>) {
    host.viewers.state().windows = Windows::default();
    host.viewers.state().ended_windowless.clear();
    save(host).await;
}

/// The layouts as they would be restored: the person's panes, each with its directory.
fn restorable(host: &Host) -> Windows {
    let mut windows = host.viewers.state().windows.clone();
    let for_command = windows.windows.extract_if(.., |window| window.for_command);
    let for_command: Vec<_> = for_command.flat_map(|window| window.layout.sessions()).collect();
    for window in &mut windows.windows {
        window.viewer = None;
        window.claimed_by = None;
        if let Some(before) = window.before_exits.take() {
            window.layout = before.layout;
        }
    }
    for hosted in windows.stored_sessions().into_iter().filter_map(|id| host.session(id)) {
        match LostPane::of(&hosted) {
            Some(pane) => _ = windows.lost.insert(hosted.id, pane),
            None => windows.remove(hosted.id),
        }
    }
    add_windowless(&mut windows, &for_command, host);
    if host.settings.current().settings.restore.agents == RestoreAgents::Off {
        for pane in windows.lost.values_mut() {
            pane.resume = None;
        }
    }
    windows
}

/// Adds the sessions in no window to what is about to be stored. `for_command` are the sessions of windows
/// that run one command, which come back only to be resumed. This asks the kernel.
fn add_windowless(windows: &mut Windows, for_command: &[SessionId], host: &Host) {
    let mut panes = host.viewers.state().ended_windowless.panes();
    let stored = windows.stored_sessions();
    for hosted in host.sessions() {
        if host.is_live(hosted.id) && !stored.contains(&hosted.id) {
            panes.extend(LostPane::of(&hosted).map(|pane| (hosted.id, pane)));
        }
    }
    panes.retain(|id, pane| pane.resume.is_some() || !for_command.contains(id));
    windows.windowless.extend(panes.keys());
    windows.lost.extend(panes);
    while windows.windowless.len() > windowless::MAX_STORED
        && let Some(oldest) = windows.windowless.pop_first()
    {
        windows.lost.remove(&oldest);
    }
}
