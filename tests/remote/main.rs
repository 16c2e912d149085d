//! Sessions on another machine, through a real `sshd` on loopback.
#![cfg(unix)]

mod connecting;
mod cuts;
mod gate;
mod images;
mod layouts;
mod missing_text;
mod news;
mod panes;
mod strangers;
mod tools;
mod uploads;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{CopyPurpose, Launch, Selection, SessionInfo, ToHost, ToViewer};
use oriel_screen::Position;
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

/// Makes a request, and gives all that the viewer is sent until that has been carried out.
fn answers_to(viewer: &mut Viewer, request: &ToHost) -> Vec<ToViewer> {
    viewer.sync();
    viewer.send(request);
    viewer.send(&ToHost::Sync);
    let mut next = || viewer.receive(|_, message| Some(message.clone()));
    std::iter::repeat_with(&mut next)
        .take_while(|message| !matches!(message, ToViewer::Synced))
        .collect()
}

/// The text that a request has copied, and what the person is told with it.
fn copied_by(viewer: &mut Viewer, request: &ToHost) -> (String, String) {
    let (mut copied, mut told) = Default::default();
    for message in answers_to(viewer, request) {
        match message {
            ToViewer::Text { text, .. } => copied = text,
            ToViewer::Failed(error) => told = error.message,
            _ => {}
        }
    }
    (copied, told)
}

fn copy_all(session: SessionId) -> ToHost {
    let selection = Selection::Stream(Position::start_of(0)..Position::start_of(u64::MAX));
    ToHost::Text { session, selection, token: CopyPurpose::Clipboard }
}

/// Waits until the person is told of a failure.
fn next_failure(viewer: &mut Viewer) -> String {
    viewer.receive(|_, message| match message {
        ToViewer::Failed(error) => Some(error.message.clone()),
        _ => None,
    })
}

/// A session's id on its own machine.
fn own_id(session: &str) -> &str {
    session.strip_prefix("box:").unwrap()
}
