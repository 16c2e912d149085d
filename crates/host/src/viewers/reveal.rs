//! Bringing the person to a session, and a dragged pane to the window that it was dropped on.

use std::time::Duration;

use futures_util::future::join_all;
use oriel_protocol::SessionId;
use oriel_protocol::handshake::Role;
use oriel_protocol::layout::{Edit, Movable, Place};
use oriel_protocol::viewer::{ToViewer, ViewerCall};

use crate::state::{Host, Viewer};

/// How long other windows may take to say whether a pane was dropped on them.
const DROP_PATIENCE: Duration = Duration::from_secs(2);

/// Shows a session where it is. One that is in no window becomes a tab of the `asker`.
pub(super) fn reveal(host: &Host, asker: &Viewer, session: SessionId, activation: Option<String>) {
    if host.viewers.raise(session, activation.clone()) || host.any_session(session).is_none() {
        return;
    }
    let is_in_closed_window = host.viewers.state().windows.holding(session).is_some();
    if is_in_closed_window {
        asker.send(ToViewer::Reopen { session, activation });
    } else {
        host.viewers.edit(asker.id, Edit::Show { session, place: Place::Tab });
        asker.send(ToViewer::Raise { activation });
    }
}

/// Only the window under the pointer knows that it is there, so all are asked. If none takes what
/// was dropped, that gets a window of its own.
pub(super) async fn dropped_outside(host: &Host, source: &Viewer, what: Movable) {
    let mut others = host.viewers.state().viewers.clone();
    others.retain(|viewer| viewer.role == Role::Window && viewer.id != source.id);
    let ask = |viewer| host.viewers.ask(viewer, ViewerCall::Drop(what), DROP_PATIENCE);
    let answers = join_all(others.into_iter().map(ask)).await;
    let session = what.session();
    let is_taken = answers.iter().any(Result::is_ok);
    if !is_taken && !is_whole_window(host, what) && host.any_session(session).is_some() {
        host.viewers.edit(source.id, Edit::Move { what, place: Place::Window });
        reveal(host, source, session, None);
    }
}

fn is_whole_window(host: &Host, what: Movable) -> bool {
    let state = host.viewers.state();
    state.windows.holding(what.session()).is_some_and(|window| window.layout.is_whole(what))
}
