//! `spawn_session`.

use std::sync::atomic::Ordering;

use oriel_config::Profile;
use oriel_protocol::layout::Axis;
use oriel_protocol::tools::{Side, SpawnSession, Spawned};
use oriel_protocol::{Error, Format, Owner, SessionId, Status, WaitKind};
use oriel_screen::Size;
use oriel_session::Startup;
use oriel_session::launch::withhold_credentials;
use serde_json::json;

use super::context::invalid;
use super::forward::Forward;
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::gate;
use crate::state::{AnySession, Hosted, Spawn, Visibility, name_is_taken, not_connected};

const DEFAULT_SIZE: Size = Size { cols: 120, rows: 40 };
const NOT_SPLIT: &str = "not split, because `beside` is in no window or has no room";
const OTHER_NAMESPACES: &str =
    "it has the host's namespaces, not yours: one of you runs in a sandbox";
const MAX_NAME: usize = 64;
/// An agent's split leaves each half at least this.
const SMALLEST_HALF: Size = Size { cols: 20, rows: 4 };

pub(super) async fn spawn_session(context: &Context<'_>, arguments: SpawnSession) -> Outcome {
    check(&arguments)?;
    if arguments.machine.is_some() {
        return spawn_on_machine(context, arguments).await;
    }
    let SpawnSession { command, profile, cwd, env, cols, rows, name, beside, side, .. } = arguments;
    let cols = cols.unwrap_or(DEFAULT_SIZE.cols.into());
    let rows = rows.unwrap_or(DEFAULT_SIZE.rows.into());
    let size = Size::checked(cols, rows).map_err(invalid)?;
    // A split resizes its neighbour, so the caller must be allowed to act on that.
    let neighbour = beside.map(|name| context.find_allowed(&name)).transpose()?;
    let current = context.host.settings.current();
    let from_settings = profile.as_ref().and_then(|name| current.settings.profile(name));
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
        visibility: Visibility::ByAccess,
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
    let other_namespaces = client.inheritance.is_some_and(|own| !own.shares_process_ids());
    let result = Spawned { session: hosted.id, status, split, withheld_env, other_namespaces };
    context.reply(result, |spawned| {
        let mut text = describe(&hosted, &spawned, revision);
        if spawned.other_namespaces {
            text += &format!("\n[{OTHER_NAMESPACES}]");
        }
        text
    })
}

/// Has the host of another machine spawn the session. It gets nothing of the caller's environment.
async fn spawn_on_machine(context: &Context<'_>, arguments: SpawnSession) -> Outcome {
    let SpawnSession { machine, cwd, env, name, beside, side, .. } = arguments;
    let host = context.host;
    let named = machine.unwrap_or_default();
    let machine = named.parse().ok().and_then(|name| host.machines.get(name));
    let machine = machine.ok_or_else(|| not_connected(&named))?;
    let current = context.current();
    gate::allow_ssh(&current, &named)?;
    let neighbour = beside.map(|name| context.find_allowed(&name)).transpose()?;
    if let Some(name) = &name {
        // That host would refuse too, but with an id that means another session here.
        let holders = [host.find(name), host.find(&format!("{named}:{name}"))];
        let mut ids = holders.iter().flatten().map(AnySession::id);
        if let Some(holder) = ids.find(|&id| host.is_live(id)) {
            return Err(name_is_taken(&holder.to_string(), name));
        }
    }
    let mut profile = current.remote_profile(machine.name).cloned().unwrap_or_default();
    profile.env.extend(env.unwrap_or_default());
    let mut forward = Forward { format: Format::Both, ..Forward::of(context) };
    forward.arguments.retain(|key, _| !["machine", "beside", "side"].contains(&key.as_str()));
    forward.arguments.insert("cwd".into(), json!(cwd.or(profile.cwd)));
    forward.arguments.insert("env".into(), json!(profile.env));

    let mut forwarded = forward.send(context, &machine, None).await?;
    let id = forwarded.result.get("session").and_then(|id| id.as_str()?.parse::<SessionId>().ok());
    let session =
        id.and_then(|id| machine.session(id.number)).filter(|session| Some(session.id) == id);
    let session = session.ok_or_else(|| machine.route.garbled())?;
    if name.is_some() && session.last_heard().name == name {
        session.is_named_here.store(true, Ordering::Relaxed);
        host.machines.unsaved.notify_one();
    }
    context.spawned(AnySession::Remote(session.clone()))?;
    if let Some(neighbour) = neighbour {
        let is_split = split(context, &neighbour, side.unwrap_or_default(), session.id);
        forwarded.result.insert("split".into(), is_split.into());
        if !is_split {
            forwarded.text += &format!("\n[{NOT_SPLIT}]");
        }
    }
    forwarded.reply(context)
}

fn check(arguments: &SpawnSession) -> Result<(), Error> {
    if arguments.command.is_some() && arguments.profile.is_some() {
        return Err(invalid("give a `command` or a `profile`, or neither for the user's shell"));
    }
    if arguments.machine.is_some() && arguments.profile.is_some() {
        return Err(invalid("give a `machine` or a `profile`, not both"));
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

/// Shows a new session beside another, and says whether that could be done.
fn split(context: &Context<'_>, neighbour: &AnySession, side: Side, new: SessionId) -> bool {
    let size = neighbour.size();
    let axis = match side {
        Side::Right if size.cols / 2 >= SMALLEST_HALF.cols => Axis::Horizontal,
        Side::Down if size.rows / 2 >= SMALLEST_HALF.rows => Axis::Vertical,
        _ => return false,
    };
    let host = context.host;
    let is_split = host.viewers.arrange(|windows| windows.offer_beside(neighbour.id(), axis, new));
    host.remove_pane_if_exited(new);
    is_split
}

fn describe(hosted: &Hosted, spawned: &Spawned, revision: u64) -> String {
    let is_at_shell = spawned.status.status == Status::Idle && !hosted.session.summary().reported;
    let next = match spawned.status.status {
        Status::Exited => "read_screen shows its output",
        _ if spawned.status.kind == Some(WaitKind::Password) => "tell the person, then wait_for",
        _ if hosted.session.has_integration() => "run_command runs commands in it",
        _ if is_at_shell => "a shell seems to be at its prompt, so try run_command",
        _ => "use read_screen, send_input and wait_for",
    };
    let name = text::session(hosted);
    let status = text::status(&spawned.status);
    let mut heading = format!("spawned {name}, {status}, revision {revision}; {next}");
    if spawned.split == Some(false) {
        heading += &format!("; {NOT_SPLIT}");
    }
    if !spawned.withheld_env.is_empty() {
        let names = spawned.withheld_env.join(", ");
        heading += &format!("; left out of its environment: {names}");
    }
    Layout::new(&heading).asking(spawned.status.kind).body("")
}
