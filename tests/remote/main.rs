//! Sessions on another machine, through a real `sshd` on loopback.
#![cfg(unix)]

mod connecting;
mod cuts;
mod gate;
mod images;
mod panes;
mod strangers;
mod tools;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{Launch, SessionInfo, ToViewer};
use oriel_test_support::Viewer;

/// Starts a session of the person's on the machine, and puts it on screen.
fn open_pane(viewer: &mut Viewer, place: Option<Place>) -> SessionId {
    let session =
        viewer.spawn(Launch { profile: Some("box".into()), ..Viewer::launch(&[]) }, place);
    viewer.view(session);
    session
}

/// Waits until the viewer is told something of `session` that is `wanted`.
#[track_caller]
fn wait_for_info(
    viewer: &mut Viewer,
    session: SessionId,
    wanted: impl Fn(&SessionInfo) -> bool,
) -> SessionInfo {
    viewer.receive(|_, message| match message {
        ToViewer::Session(info) if info.id == session && wanted(info) => Some(info.clone()),
        _ => None,
    })
}

/// A session's id on its own machine.
fn own_id(session: &str) -> &str {
    session.strip_prefix("box:").unwrap()
}
