//! Starting sessions for the person, and giving a new window its layout.

use std::sync::Arc;

use oriel_protocol::layout::{Edit, Place};
use oriel_protocol::viewer::{Launch, Restore, ToViewer};
use oriel_protocol::{Error, ErrorCode, SessionId};

use super::queue::Patience;
use super::restart::{restart, restart_windowless};
use super::start::{Started, start};
use crate::state::{Host, Viewer, Visibility};

/// Where a new pane goes. It takes the focus only if the person is still waiting for it.
pub(super) struct Spot {
    pub place: Place,
    pub patience: Patience,
}

/// Starts a session at `spot` in the viewer's window, or in none.
pub(super) async fn spawn(
    host: &Arc<Host>,
    viewer: &Viewer,
    launch: Launch,
    spot: Option<Spot>,
    visibility: Visibility,
) -> Result<SessionId, Error> {
    // A new tab is local, but `attach` has no other way to start a shell on the machine that it shows.
    let place = spot.as_ref().map(|spot| spot.place);
    let keeps_machine = matches!(place, None | Some(Place::Split { .. }));
    let Started { tab, failures } = start(host, viewer, launch, keeps_machine, visibility).await?;
    let session = tab.focus;
    let sessions = tab.root.sessions();
    if let Some(Spot { place, patience }) = spot {
        host.viewers.arrange(|windows| {
            let active = windows.of(viewer.id).and_then(|window| window.layout.active_tab());
            let kept_focus = active.map(|tab| tab.focus).filter(|_| patience.has_run_out());
            windows.add_tab(viewer.id, tab, place);
            if let Some(session) = kept_focus {
                windows.edit(viewer.id, Edit::Focus(session));
            }
        });
        for session in sessions {
            host.remove_pane_if_exited(session);
        }
    }
    viewer.send(ToViewer::Spawned(session));
    for error in failures {
        viewer.send(ToViewer::Failed(error));
    }
    Ok(session)
}

/// Gives a window the kept layout that `restore` names, or else one tab that runs `launch`.
pub(super) async fn open(
    host: &Arc<Host>,
    viewer: &Viewer,
    launch: Launch,
    restore: Restore,
) -> Result<(), Error> {
    let viewers = &host.viewers;
    if let Restore::Session(session) = restore
        && host.any_session(session).is_none()
    {
        return Err(ErrorCode::SessionNotFound.with(format!("there is no session {session}")));
    }
    // Claimed first, so that no other window takes it while its shells start.
    let kept = viewers.arrange(|windows| windows.claim(viewer.id, restore));
    if let Some(size) = kept.as_ref().and_then(|window| window.size) {
        viewer.send(ToViewer::Resize(size));
    }
    let kept_sessions = kept.map(|window| window.layout.sessions()).unwrap_or_default();
    let mut started = Vec::new();
    let mut failures = Vec::new();
    // A session that had exited before it was given its pane is there to be read, not run again.
    let is_lost = |id: &SessionId| {
        let is_stored = viewers.state().windows.lost.contains_key(id);
        !host.is_live(*id) && (is_stored || host.any_session(*id).is_none())
    };
    for old in kept_sessions.into_iter().filter(is_lost) {
        if old.machine.is_some() {
            viewers.arrange(|windows| windows.remove(old));
            continue;
        }
        match restart(host, viewer, old, launch.size).await {
            Ok(new) => {
                viewers.arrange(|windows| windows.replace(old, new));
                started.push(new);
            }
            Err(error) => {
                viewers.arrange(|windows| windows.remove(old));
                failures.push(error);
            }
        }
    }
    let window = match viewers.arrange(|windows| windows.open_claimed(viewer.id)) {
        Some(window) => window,
        None => {
            let for_command = !launch.command.is_empty();
            let hold = launch.hold;
            let new = start(host, viewer, launch, false, Visibility::ByAccess).await?;
            viewers.state().held.extend(hold.then_some(new.tab.focus));
            started.extend(new.tab.root.sessions());
            failures.extend(new.failures);
            viewers.arrange(|windows| windows.open_new(viewer.id, new.tab, for_command))
        }
    };
    let others = if restore == Restore::Any { viewers.state().windows.kept().count() } else { 0 };
    viewer.send(ToViewer::Opened { window, others });
    // Any sooner, the window would take one of these for its own failure to open.
    for error in failures {
        viewer.send(ToViewer::Failed(error));
    }
    for session in started {
        host.remove_pane_if_exited(session);
    }
    viewers.release_if_gone(viewer.id);
    if restore != Restore::No {
        restart_windowless(host, viewer).await;
    }
    Ok(())
}
