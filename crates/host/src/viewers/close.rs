//! Closing a session for the person, unless that would lose something.

use std::sync::Arc;

use oriel_link::message::Request;
use oriel_protocol::Error;

use crate::state::{AnySession, Host, Hosted};

/// Ends a session. One whose link is down only leaves its window, and runs on.
pub(super) fn close(host: &Arc<Host>, session: AnySession) {
    let remote = match session {
        AnySession::Local(hosted) => return drop(host.close(hosted)),
        AnySession::Remote(remote) => remote,
    };
    host.viewers.remove_pane(remote.id);
    // The remote host goes on closing it though nobody waits for the answer.
    if let Ok(link) = remote.route.link() {
        let _ = link.ask(Request::Close { session: remote.id.number }, &[]);
    }
}

/// Closes the session if nothing would be lost. Otherwise gives the name of its job.
pub(super) async fn close_if_idle(
    host: &Arc<Host>,
    session: AnySession,
) -> Result<Option<String>, Error> {
    let job = session.job().await?;
    if job.is_none() {
        close(host, session);
    }
    Ok(job)
}

/// Closes a session along with its window, unless it has a job or part of a line is typed in it.
pub(super) async fn close_if_untouched(host: Arc<Host>, hosted: Arc<Hosted>) {
    if !hosted.session.has_unfinished_line().await {
        // Only a session of another machine can fail to say what its job is.
        let _ = close_if_idle(&host, AnySession::Local(hosted)).await;
    }
}
