//! Closing a session for the person, unless that would end a job.

use std::sync::Arc;

use oriel_protocol::Status;

use crate::blocking;
use crate::state::{Host, Hosted};

/// Closes the session if nothing would be lost. Otherwise gives the name of its job.
pub(super) async fn close_if_idle(host: &Arc<Host>, hosted: Arc<Hosted>) -> Option<String> {
    let job = job(hosted.clone()).await;
    if job.is_none() {
        drop(host.close(hosted));
    }
    job
}

async fn job(hosted: Arc<Hosted>) -> Option<String> {
    let mut state = hosted.session.lock().await;
    state.probe();
    let status = state.status();
    let reports = state.judge.report().is_some();
    // A shell that is still starting has marked nothing yet, and has nothing to lose.
    let starting = state.commands.latest().is_none() && state.typing.last.is_none();
    drop(state);
    match status.status {
        Status::Exited => None,
        _ if hosted.shell.is_some() && starting => None,
        Status::Idle if hosted.shell.is_some() && !reports => {
            let has_jobs = blocking(move || hosted.session.pty().has_jobs()).await;
            has_jobs.then(|| "a background job".into())
        }
        _ => Some(status.foreground.unwrap_or_else(|| "a job".into())),
    }
}
