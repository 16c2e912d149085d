//! Closing a session for the person, unless that would end a job.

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
