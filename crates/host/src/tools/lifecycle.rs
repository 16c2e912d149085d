//! Spawning, resizing and closing sessions.

use std::time::Duration;

use oriel_protocol::tools::{CloseSession, ResizeSession, Resized, SpawnSession, Spawned};
use oriel_protocol::viewer::ViewerCall;
use oriel_protocol::{Error, ErrorCode, Owner, SessionId, Status};
use oriel_pty::Blocked;
use oriel_screen::Size;
use tokio::time::Instant;

use super::context::invalid;
use super::{Context, Outcome, text};
use crate::gate;
use crate::session::{self, State, Watch};
use crate::state::{Hosted, Spawn};
use crate::status::Phase;

const DEFAULT_SIZE: Size = Size { cols: 120, rows: 40 };
const MAX_NAME: usize = 64;
/// How long a shell may take to show its first prompt, and another program to come to rest.
const SHELL_START: Duration = Duration::from_secs(10);
const PROGRAM_START: Duration = Duration::from_secs(1);
/// The silence after which a program has started, or has redrawn itself.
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
    name.iter().try_for_each(|name| check_name(name))?;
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

    started(&hosted).await;
    context.reply(
        Spawned { session: hosted.id, status: hosted.session.summary().status },
        |spawned| {
            let next = match spawned.status.status {
                Status::Exited => "read_screen shows its output",
                _ if hosted.shell.as_ref().is_some_and(|shell| shell.key.is_some()) => {
                    "run_command runs commands in it"
                }
                _ => "use read_screen, send_input and wait_for",
            };
            text::result(
                &format!("spawned {}, {}; {next}", spawned.session, text::status(&spawned.status)),
                spawned.status.kind,
                "",
            )
        },
    )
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

/// Waits until the session can take input.
async fn started(hosted: &Hosted) {
    let mut watch = Watch::new(&hosted.session);
    let (is_shell, is_remote) = (hosted.shell.is_some(), hosted.ssh_profile.is_some());
    let deadline = Instant::now() + if is_shell || is_remote { SHELL_START } else { PROGRAM_START };
    loop {
        let read = |state: &mut State| {
            let quiet = match state.status().status {
                Status::Exited => Duration::ZERO,
                _ if state.judge.phase() == Phase::Prompting => SHELL_START,
                Status::Idle | Status::AwaitingInput => Duration::ZERO,
                _ if is_shell || is_remote && state.last_output().is_zero() => SHELL_START,
                _ if is_remote => PROGRAM_START,
                // One that polls the terminal has set it up; one that sleeps may never read it.
                _ if state.judge.probe().facts.blocked == Blocked::Polling => SETTLED / 4,
                _ => SETTLED,
            };
            (state.last_output() + quiet).saturating_sub(state.now())
        };
        let left = watch.look(read).await.seen;
        if left.is_zero() || Instant::now() >= deadline {
            return;
        }
        watch.changed(deadline.min(Instant::now() + left)).await;
    }
}

pub(super) async fn resize_session(context: &Context<'_>, arguments: ResizeSession) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let size = Size::checked(arguments.cols, arguments.rows).map_err(invalid)?;
    let (viewers, session) = (&context.host.viewers, &hosted.session);
    if session.summary().ended().is_some() {
        return Err(session::exited());
    }
    let (mut watch, deadline) = (Watch::new(session), Instant::now() + LONGEST_RESIZE);
    if viewers.is_visible(hosted.id) {
        viewers
            .call(hosted.id, ViewerCall::Resize { session: hosted.id, size }, LONGEST_RESIZE)
            .await
            .map_err(|reason| {
                ErrorCode::ResizeUnavailable
                    .with(format!("{reason}. Spawn a session with the size that you need."))
            })?;
        context.journal("ok");
        watch.until(deadline, |state| (state.terminal.size() == size).then_some(())).await;
    } else {
        session.lock().await.resize(size);
        context.journal("ok");
    }
    watch.silence(SETTLED, deadline.max(Instant::now() + SETTLED)).await;
    let got = session.pty().size();
    let result = Resized {
        cols: got.cols,
        rows: got.rows,
        exact: (got.cols, got.rows) == (size.cols, size.rows),
    };
    context.reply(result, |resized| {
        let note = if resized.exact { "" } else { ", which is as near as the window came" };
        format!("[{} is now {}x{}{note}]", hosted.id, resized.cols, resized.rows)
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
    context.reply(ended, |ended| format!("[closed {}; it exited{}]", hosted.id, text::ended(ended)))
}
