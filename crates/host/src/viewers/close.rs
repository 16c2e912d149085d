//! Closing a session for the person, unless that would lose something.

use std::sync::Arc;

use crate::state::{Host, Hosted};

/// Closes the session if nothing would be lost. Otherwise gives the name of its job.
pub(super) async fn close_if_idle(host: &Arc<Host>, hosted: Arc<Hosted>) -> Option<String> {
    let job = hosted.session.job().await;
    if job.is_none() {
        drop(host.close(hosted));
    }
    job
}

/// Closes a session along with its window, unless it has a job or part of a line is typed in it.
pub(super) async fn close_if_untouched(host: Arc<Host>, hosted: Arc<Hosted>) {
    if !hosted.session.has_unfinished_line().await {
        close_if_idle(&host, hosted).await;
    }
}
