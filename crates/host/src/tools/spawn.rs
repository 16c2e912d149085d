//! `spawn_session`.

use std::sync::Arc;

use oriel_config::Profile;
use oriel_protocol::layout::Axis;
use oriel_protocol::tools::{Side, SpawnSession, Spawned};
use oriel_protocol::{Error, Owner, SessionId, Status, WaitKind};
use oriel_screen::Size;
use oriel_session::Startup;
use oriel_session::launch::withhold_credentials;

use super::context::invalid;
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::gate;
use crate::state::{Hosted, Spawn};

const DEFAULT_SIZE: Size = Size { cols: 120, rows: 40 };
const MAX_NAME: usize = 64;
/// An agent's split leaves each half at least this.
const SMALLEST_HALF: Size = Size { cols: 20, rows: 4 };

pub(super) async fn spawn_session(context: &Context<'_>, arguments: SpawnSession) -> Outcome {
    check(&arguments)?;
    let SpawnSession { command, profile, cwd, env, cols, rows, name, beside, side } = arguments;
    let cols = cols.unwrap_or(DEFAULT_SIZE.cols.into());
    let rows = rows.unwrap_or(DEFAULT_SIZE.rows.into());
    let size = Size::checked(cols, rows).map_err(invalid)?;
    let neighbour = beside.map(|name| find_neighbour(context, &name)).transpose()?;
    let current = context.host.settings.current();
    let from_settings = profile.as_ref().and_then(|name| current.settings.profiles.get(name));
    if let Some(name) = &profile
        && from_settings.is_some_and(Profile::is_ssh)
    {
        gate::allow_ssh(&current, name)?;
    }

    let env = env.unwrap_or_default();
    let mut kept = current.settings.agent_keeps_env.clone();
    // These get a value of their own, so the session does not lack them.
    kept.extend(env.keys().cloned());
    kept.extend(from_settings.into_iter().flat_map(|profile| profile.env.keys().cloned()));
    let argv = command.clone().or_else(|| from_settings?.argv()).unwrap_or_default();
    let mut client = context.client().clone();
    let withheld_env = withhold_credentials(&mut client.environment, &argv, &kept);

    let spawn = Spawn {
        owner: Owner::Agent,
        command: command.into_iter().flatten().map(Into::into).collect(),
        profile,
        cwd: cwd.map(Into::into),
        inherited_cwd: None,
        restored: None,
        env: env.into_iter().collect(),
        size,
        name,
    };
    let hosted = context.spawn(&client, spawn).await?;
    let side = side.unwrap_or_default();
    let split = neighbour.map(|neighbour| split(context, &neighbour, side, hosted.id));

    let session = &hosted.session;
    let startup = if hosted.ssh_profile.is_some() { Startup::Remote } else { Startup::Local };
    session.started(startup).await;
    let revision = session.revision().await;
    let status = session.summary().status;
    let result = Spawned { session: hosted.id, status, split, withheld_env };
    context.reply(result, |spawned| describe(&hosted, &spawned, revision))
}

fn check(arguments: &SpawnSession) -> Result<(), Error> {
    if arguments.command.is_some() && arguments.profile.is_some() {
        return Err(invalid("give a `command` or a `profile`, or neither for the user's shell"));
    }
    let is_bad_variable = |(name, value): (&String, &String)| {
        name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')
    };
    if arguments.env.iter().flatten().any(is_bad_variable) {
        return Err(invalid(
            "a name in `env` is empty or holds `=`, or a name or value holds a NUL",
        ));
    }
    let is_bad_name = |name: &String| {
        name.trim().is_empty()
            || name.len() > MAX_NAME
            || name.contains(char::is_control)
            || name.parse::<SessionId>().is_ok()
    };
    if arguments.name.as_ref().is_some_and(is_bad_name) {
        return Err(invalid(format!(
            "a `name` is 1 to {MAX_NAME} bytes of plain text, and must not look like an id"
        )));
    }
    Ok(())
}

/// The session to split. A split resizes it, so the caller must be allowed to act on it.
fn find_neighbour(context: &Context<'_>, name: &str) -> Result<Arc<Hosted>, Error> {
    let hosted = context.host.find(name).ok_or_else(|| gate::not_found(name))?;
    gate::allow_on(&context.host.settings.current(), context.needs, &hosted, name)?;
    Ok(hosted)
}

/// Shows a new session beside another, and says whether that could be done.
fn split(context: &Context<'_>, neighbour: &Hosted, side: Side, new: SessionId) -> bool {
    let size = neighbour.session.summary().size;
    let axis = match side {
        Side::Right if size.cols / 2 >= SMALLEST_HALF.cols => Axis::Horizontal,
        Side::Down if size.rows / 2 >= SMALLEST_HALF.rows => Axis::Vertical,
        _ => return false,
    };
    let host = context.host;
    let is_split = host.viewers.arrange(|windows| windows.offer_beside(neighbour.id, axis, new));
    host.remove_pane_if_exited(new);
    is_split
}

fn describe(hosted: &Hosted, spawned: &Spawned, revision: u64) -> String {
    let next = match spawned.status.status {
        Status::Exited => "read_screen shows its output",
        _ if spawned.status.kind == Some(WaitKind::Password) => "tell the person, then wait_for",
        _ if hosted.session.has_integration() => "run_command runs commands in it",
        _ => "use read_screen, send_input and wait_for",
    };
    let name = text::session(hosted);
    let status = text::status(&spawned.status);
    let mut heading = format!("spawned {name}, {status}, revision {revision}; {next}");
    if spawned.split == Some(false) {
        heading += "; not split, because `beside` is in no window or has no room";
    }
    if !spawned.withheld_env.is_empty() {
        let names = spawned.withheld_env.join(", ");
        heading += &format!("; left out of its environment: {names}");
    }
    Layout::new(&heading).asking(spawned.status.kind).body("")
}
