//! Spawning, resizing and closing sessions.

use std::time::Duration;

use oriel_protocol::tools::{CloseSession, ResizeSession, Resized, SpawnSession, Spawned};
use oriel_protocol::viewer::ViewerCall;
use oriel_protocol::{Error, ErrorCode, Owner, SessionId, Status};
use oriel_screen::Size;
use oriel_session::Startup;
use tokio::time::Instant;

use super::context::invalid;
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::gate;
use crate::state::Spawn;

const DEFAULT_SIZE: Size = Size { cols: 120, rows: 40 };
const MAX_NAME: usize = 64;
/// The silence after which a program has redrawn itself.
const SETTLED: Duration = Duration::from_millis(100);
const LONGEST_RESIZE: Duration = Duration::from_secs(2);

pub(super) async fn spawn_session(context: &Context<'_>, arguments: SpawnSession) -> Outcome {
    let SpawnSession { command, profile, cwd, env, cols, rows, name } = arguments;
    let host = context.host;
    let size = Size::checked(
        cols.unwrap_or(DEFAULT_SIZE.cols.into()),
        rows.unwrap_or(DEFAULT_SIZE.rows.into()),
    )
    .map_err(invalid)?;
    if command.as_ref().is_some_and(|argv| argv.is_empty() || profile.is_some()) {
        return Err(invalid(
            "give a `command` that names a program, or a `profile`, or neither for the user's shell",
        ));
    }
    let env: Vec<_> = env.into_iter().flatten().collect();
    if env
        .iter()
        .any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0'))
    {
        return Err(invalid(
            "a name in `env` is empty or holds `=`, or a name or value holds a NUL",
        ));
    }
    if let Some(name) = &name {
        check_name(name)?;
    }
    let current = host.settings.current();
    if let Some(name) = &profile
        && current.settings.profiles.get(name).is_some_and(|profile| profile.is_ssh())
    {
        gate::allow_ssh(&current, name)?;
    }
    let command = command.into_iter().flatten().map(Into::into).collect();
    let spawn = Spawn {
        owner: Owner::Agent,
        command,
        profile,
        cwd: cwd.map(Into::into),
        inherited_cwd: None,
        env,
        size,
        name,
    };
    let hosted = context.spawn(spawn).await?;

    let session = &hosted.session;
    session
        .started(if hosted.ssh_profile.is_some() { Startup::Remote } else { Startup::Local })
        .await;
    let revision = session.revision().await;
    context.reply(Spawned { session: hosted.id, status: session.summary().status }, |spawned| {
        let next = match spawned.status.status {
            Status::Exited => "read_screen shows its output",
            _ if session.has_integration() => "run_command runs commands in it",
            _ => "use read_screen, send_input and wait_for",
        };
        let name = text::session(&hosted);
        let status = text::status(&spawned.status);
        let heading = format!("spawned {name}, {status}, revision {revision}; {next}");
        Layout::new(&heading).asking(spawned.status.kind).body("")
    })
}

fn check_name(name: &str) -> Result<(), Error> {
    if name.trim().is_empty()
        || name.len() > MAX_NAME
        || name.contains(char::is_control)
        || name.parse::<SessionId>().is_ok()
    {
        return Err(invalid(format!(
            "a name is 1 to {MAX_NAME} bytes of plain text, and must not look like an id"
        )));
    }
    Ok(())
}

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
