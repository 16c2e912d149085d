//! Resizing and closing sessions.

use std::time::Duration;

use oriel_protocol::tools::{CloseSession, ResizeSession, Resized};
use oriel_protocol::viewer::ViewerCall;
use oriel_protocol::{Error, ErrorCode, Owner, SessionId};
use oriel_screen::Size;
use tokio::time::Instant;

use super::context::invalid;
use super::{Context, Outcome, text};

/// The silence after which a program has redrawn itself.
const SETTLED: Duration = Duration::from_millis(100);
const LONGEST_RESIZE: Duration = Duration::from_secs(2);

pub(super) async fn resize_session(context: &Context<'_>, arguments: ResizeSession) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let size = Size::checked(arguments.cols, arguments.rows).map_err(invalid)?;
    let session = &hosted.session;
    if session.summary().ended().is_some() {
        return Err(oriel_session::exited());
    }
    let deadline = Instant::now() + LONGEST_RESIZE;
    if context.host.viewers.is_visible(hosted.local_id()) {
        // The host of another machine has asked its own window.
        if context.linked.is_none() {
            resize_window(context, hosted.id, size).await?;
        }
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

/// Asks the window that shows a session to give its pane this size.
pub(super) async fn resize_window(
    context: &Context<'_>,
    session: SessionId,
    size: Size,
) -> Result<(), Error> {
    let call = ViewerCall::Resize { session, size };
    let answer = context.host.viewers.call(session, call, LONGEST_RESIZE).await;
    answer.map(drop).map_err(|reason| {
        ErrorCode::ResizeUnavailable
            .with(format!("{reason}. Spawn a session with the size that you need."))
    })
}

pub(super) async fn close_session(context: &Context<'_>, arguments: CloseSession) -> Outcome {
    let hosted = context.session(&arguments.session)?;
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
