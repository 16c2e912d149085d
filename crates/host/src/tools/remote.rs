//! The tools on a session of another machine: what each needs from this side.

use std::io::Write;
use std::sync::Arc;

use oriel_protocol::tools::{CaptureMode, Request};
use oriel_protocol::{Error, ErrorCode, Format};
use oriel_screen::Size;

use super::context::{Context, Outcome, invalid};
use super::forward::{Forward, Forwarded};
use super::{capture, lifecycle};
use crate::blocking;
use crate::state::outputs::OutputKind;
use crate::state::{AnySession, RemoteSession};

/// The remote session that a call is about, if its host is to carry the call out. The other tools
/// serve both kinds of session themselves.
pub(super) fn target(
    context: &Context,
    request: &Request,
) -> Result<Option<Arc<RemoteSession>>, Error> {
    let name = match request {
        Request::GetSessionStatus(arguments) => &arguments.session,
        Request::ReadScreen(arguments) => &arguments.session,
        Request::ReadMetadata(arguments) => &arguments.session,
        Request::ReadScrollback(arguments) => &arguments.session,
        Request::RunCommand(arguments) => &arguments.session,
        Request::SendInput(arguments) => &arguments.session,
        Request::PromptAgent(arguments) => &arguments.session,
        Request::ResizeSession(arguments) => &arguments.session,
        Request::CloseSession(arguments) => &arguments.session,
        Request::CaptureScreen(arguments) => &arguments.session,
        Request::ExportReplay(arguments) => &arguments.session,
        Request::ListSessions(_)
        | Request::WaitForEvents(_)
        | Request::WaitFor(_)
        | Request::GenerateInput(_)
        | Request::SpawnSession(_) => return Ok(None),
    };
    let AnySession::Remote(session) = context.find(name)? else { return Ok(None) };
    context.any_session(name)?;
    Ok(Some(session))
}

pub(super) async fn call(
    context: &Context<'_>,
    session: Arc<RemoteSession>,
    request: Request,
) -> Outcome {
    let reads_past = match &request {
        Request::ReadScreen(arguments) => arguments.at.is_some(),
        Request::CaptureScreen(arguments) => arguments.at.is_some(),
        other => matches!(other, Request::ExportReplay(_)),
    };
    if types(&request) && context.acted.earlier().is_none() && session.uploads.progress().is_some()
    {
        return Err(ErrorCode::SessionBusy.with(
            "the person is uploading a file, whose path will go into their line. Nothing was typed.",
        ));
    }
    let any = AnySession::Remote(session.clone());
    let mut forward = Forward::of(context);
    forward.access_from =
        if reads_past { context.past_from(&any)? } else { context.access_of(&any)? };
    match &request {
        Request::RunCommand(run) => forward.deadline = Some(context.deadline(run.timeout_ms)?),
        Request::SendInput(send) => forward.deadline = Some(context.deadline(send.timeout_ms)?),
        Request::PromptAgent(turn) => forward.deadline = Some(context.deadline(turn.timeout_ms)?),
        Request::ReadMetadata(_) => forward.format = Format::Json,
        Request::ResizeSession(resize) if context.host.viewers.is_visible(session.id) => {
            let size = Size::checked(resize.cols, resize.rows).map_err(invalid)?;
            session.route.link()?;
            lifecycle::resize_window(context, session.id, size).await?;
        }
        Request::CaptureScreen(arguments) if arguments.mode == Some(CaptureMode::Live) => {
            let subject =
                format!("{}, revision {}", session.id, revision(context, &session).await?);
            return capture::capture_live(context, session.id, subject, arguments.clone()).await;
        }
        _ => {}
    }
    let mut forwarded = forward.on(context, &session).await?;
    match request {
        Request::ReadMetadata(_) => {
            let focused = context.host.viewers.is_focused(session.id);
            forwarded.result.insert("focused".into(), focused.into());
            forwarded.text = serde_json::to_string_pretty(&forwarded.result).unwrap_or_default();
        }
        Request::CaptureScreen(_) => {
            store_file(context, &session, OutputKind::Capture, &mut forwarded).await?;
        }
        Request::ExportReplay(_) => {
            store_file(context, &session, OutputKind::Export, &mut forwarded).await?;
        }
        _ => {}
    }
    forwarded.reply(context)
}

/// Whether a call gives the session input, and does not only wait on.
fn types(request: &Request) -> bool {
    match request {
        Request::RunCommand(run) => run.command.is_some(),
        Request::PromptAgent(turn) => turn.prompt.is_some(),
        other => matches!(other, Request::SendInput(_)),
    }
}

async fn revision(context: &Context<'_>, session: &RemoteSession) -> Result<u64, Error> {
    let forward = Forward {
        tool: "read_screen".into(),
        arguments: [("max_bytes".to_owned(), 100.into())].into_iter().collect(),
        format: Format::Json,
        ..Forward::of(context)
    };
    let result = forward.on(context, session).await?.result;
    result
        .get("revision")
        .and_then(|revision| revision.as_u64())
        .ok_or_else(|| session.route.garbled())
}

/// Stores the file that has come with a result, at a path of our choosing, and makes the result name that.
async fn store_file(
    context: &Context<'_>,
    session: &RemoteSession,
    kind: OutputKind,
    forwarded: &mut Forwarded,
) -> Result<(), Error> {
    let home = context.host.home.clone();
    let id = session.id;
    let bytes = std::mem::take(&mut forwarded.file);
    let stored = blocking(move || kind.add(&home, id, |file| file.write_all(&bytes))).await;
    let (path, ()) = stored.map_err(|error| {
        ErrorCode::LimitExceeded
            .with(format!("cannot save the file: {error}. Free some disk space."))
    })?;
    let path = path.display().to_string();
    // The text is a heading, the path, and perhaps details.
    let mut lines: Vec<_> = forwarded.text.splitn(3, '\n').collect();
    *lines.get_mut(1).ok_or_else(|| session.route.garbled())? = &path;
    forwarded.text = lines.join("\n");
    forwarded.result.insert("path".into(), path.into());
    Ok(())
}
