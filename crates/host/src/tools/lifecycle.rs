//! Resizing and closing sessions.

use std::time::Duration;

use oriel_protocol::tools::{CloseSession, ResizeSession, Resized};
use oriel_protocol::viewer::ViewerCall;
use oriel_protocol::{ErrorCode, Owner};
use oriel_screen::Size;
use tokio::time::Instant;

use super::context::invalid;
use super::{Context, Outcome, text};

/// The silence after which a program has redrawn itself.
const SETTLED: Duration = Duration::from_millis(100);
const LONGEST_RESIZE: Duration = Duration::from_secs(2);

pub(super) async fn resize_session(context: &Context<'_>, arguments: ResizeSession) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let size = Size::checked(arguments.cols, arguments.rows).map_err(invalid)?;
    let viewers = &context.host.viewers;
    let session = &hosted.session;
    if session.summary().ended().is_some() {
        return Err(oriel_session::exited());
    }
    let deadline = Instant::now() + LONGEST_RESIZE;
    if viewers.is_visible(hosted.id) {
        viewers
            .call(hosted.id, ViewerCall::Resize { session: hosted.id, size }, LONGEST_RESIZE)
            .await
            .map_err(|reason| {
                ErrorCode::ResizeUnavailable
                    .with(format!("{reason}. Spawn a session with the size that you need."))
            })?;
        context.journal("ok");
        session.resized_to(size, deadline).await;
    } else {
        session.resize(size).await;
        context.journal("ok");
    }
    session.silence(SETTLED, deadline.max(Instant::now() + SETTLED)).await;
    let revision = session.revision().await;
    let got = session.pty().size();
    let result = Resized {
        cols: got.cols,
        rows: got.rows,
        exact: (got.cols, got.rows) == (size.cols, size.rows),
    };
    context.reply(result, |resized| {
        let note = if resized.exact { "" } else { ", which is as near as the window came" };
        let name = text::session(&hosted);
        format!("[{name} is now {}x{}{note}, revision {revision}]", resized.cols, resized.rows)
    })
}

pub(super) async fn close_session(context: &Context<'_>, arguments: CloseSession) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    if hosted.exposure.owner == Owner::Person && !arguments.force.unwrap_or_default() {
        return Err(ErrorCode::SessionBusy.with(format!(
            "{} is the person's. If they want it closed, call again with force.",
            hosted.id
        )));
    }
    context.journal("ok");
    let ended = context.host.close(hosted.clone()).await;
    let name = text::session_at(&hosted, hosted.session.revision().await);
    context.reply(ended, |ended| format!("[closed {name}; it exited{}]", text::ended(ended)))
}
