//! Keeping the stored layouts in step with the windows.

use std::sync::Arc;
use std::time::Duration;

use super::host::Host;
use super::layout_file;
use super::lost_pane::LostPane;
use super::windows::Windows;
use crate::blocking;

/// The least time between two saves.
const PAUSE: Duration = Duration::from_millis(200);

/// Stores the layouts whenever they change. Never returns.
pub(crate) async fn keep_saved(host: Arc<Host>) {
    loop {
        host.viewers.unsaved.notified().await;
        save(&host).await;
        tokio::time::sleep(PAUSE).await;
    }
}

/// Stores the layouts now, unless the file has them already.
pub(crate) async fn save(host: &Arc<Host>) {
    let mut stored = host.stored_layouts.clone().lock_owned().await;
    let host = host.clone();
    blocking(move || {
        let windows = restorable(&host);
        if windows == *stored {
            return;
        }
        match layout_file::write(&host.home, windows.clone()) {
            Ok(()) => *stored = windows,
            Err(error) => tracing::warn!("cannot store the layout: {error}"),
        }
    })
    .await;
}

/// The person has stopped the host, so the next window starts afresh.
pub(crate) async fn forget(host: &Arc<Host>) {
    host.viewers.state().windows = Windows::default();
    save(host).await;
}

/// The layouts as they would be restored: the person's panes, each with its directory.
fn restorable(host: &Host) -> Windows {
    let mut windows = host.viewers.state().windows.clone();
    windows.windows.retain(|window| !window.for_command);
    for window in &mut windows.windows {
        window.viewer = None;
        window.claimed_by = None;
        if let Some(whole) = window.before_exits.take() {
            window.layout = whole;
        }
    }
    for hosted in windows.stored_sessions().into_iter().filter_map(|id| host.session(id)) {
        match LostPane::of(&hosted) {
            Some(pane) => _ = windows.lost.insert(hosted.id, pane),
            None => windows.remove(hosted.id),
        }
    }
    windows
}
