//! Starting what the person asks for: one session, or each pane of a profile.

use std::path::PathBuf;
use std::sync::Arc;

use oriel_config::{Panes, Split};
use oriel_protocol::layout::{Axis, Node, Tab};
use oriel_protocol::viewer::Launch;
use oriel_protocol::{Error, Owner, SessionId};
use oriel_screen::Size;

use super::remote::start_on;
use crate::blocking;
use crate::state::{self, Host, Machine, Spawn, Viewer, Visibility};

/// A tab that is in no window yet.
pub(super) struct Started {
    pub tab: Tab,
    /// Why some of its panes are missing.
    pub failures: Vec<Error>,
}

impl Started {
    fn one(session: SessionId) -> Self {
        Self { tab: Tab::of(session), failures: Vec::new() }
    }
}

/// The connected machine that `launch` is for: its profile's, or that of the session beside it.
fn machine_of(host: &Host, launch: &Launch, keeps_machine: bool) -> Option<Arc<Machine>> {
    let name = match &launch.profile {
        _ if !launch.command.is_empty() => return None,
        Some(profile) => profile.parse().ok()?,
        None => launch.beside.filter(|_| keeps_machine)?.machine?,
    };
    host.machines.get(name)
}

/// The current directory of one of this machine's sessions.
pub(crate) async fn directory_of(host: &Host, session: Option<SessionId>) -> Option<PathBuf> {
    let hosted = host.session(session?)?;
    let reported = hosted.session.summary().cwd;
    blocking(move || if reported.is_dir() { Some(reported) } else { hosted.session.pty().cwd() })
        .await
}

/// Fails only if nothing could be started.
pub(super) async fn start(
    host: &Arc<Host>,
    viewer: &Viewer,
    launch: Launch,
    keeps_machine: bool,
    visibility: Visibility,
) -> Result<Started, Error> {
    host.viewers.used(viewer, None);
    host.refresh().await;
    if let Some(machine) = machine_of(host, &launch, keeps_machine) {
        return start_on(host, &machine, launch).await.map(Started::one);
    }
    let inherited_cwd = directory_of(host, launch.beside).await;
    let spawn = Spawn {
        owner: Owner::Person,
        command: launch.command,
        profile: launch.profile,
        cwd: launch.cwd.map(Into::into),
        inherited_cwd,
        env: Vec::new(),
        size: Size::clamped(launch.size.cols.into(), launch.size.rows.into()),
        name: None,
        visibility,
        restored: None,
    };
    let settings = host.settings.current().settings;
    let profile = spawn.profile.as_ref().and_then(|name| settings.profile(name));
    let Some(panes) = profile.and_then(|profile| profile.panes.as_ref()) else {
        return start_one(host, viewer, spawn).await.map(Started::one);
    };
    let mut failures = Vec::new();
    let Some(root) = start_panes(host, viewer, &spawn, panes, &mut failures).await else {
        let reasons: Vec<_> = failures.iter().map(|failure| failure.message.as_str()).collect();
        return Err(failures[0].code.with(reasons.join("; ")));
    };
    let tab = Tab { focus: root.sessions()[0], root, zoomed: false, title: spawn.profile };
    Ok(Started { tab, failures })
}

async fn start_one(host: &Arc<Host>, viewer: &Viewer, spawn: Spawn) -> Result<SessionId, Error> {
    Ok(state::spawn(host, &viewer.client, spawn).await?.id)
}

/// Starts the panes into which `whole` is split. Each is known by its own profile, such as `shop/2`,
/// so that it comes back as itself after a reboot.
async fn start_panes(
    host: &Arc<Host>,
    viewer: &Viewer,
    whole: &Spawn,
    Panes { split, panes }: &Panes,
    failures: &mut Vec<Error>,
) -> Option<Node> {
    let total: u64 = panes.iter().map(|pane| u64::from(pane.size)).sum();
    let mut parts = Vec::new();
    for (number, pane) in (1..).zip(panes) {
        let share = |length: u16| u64::from(length) * u64::from(pane.size) / total;
        let Size { cols, rows } = whole.size;
        let below = |base: PathBuf| match &pane.profile.cwd {
            Some(cwd) => base.join(cwd),
            None => base,
        };
        let is_free = |name: &String| host.find(name).is_none_or(|other| !host.is_live(other.id()));
        let part = Spawn {
            profile: whole.profile.as_ref().map(|profile| format!("{profile}/{number}")),
            cwd: whole.cwd.clone().map(below),
            size: match split {
                Split::Right => Size::clamped(share(cols), rows.into()),
                Split::Down => Size::clamped(cols.into(), share(rows)),
            },
            name: pane.name.clone().filter(is_free),
            ..whole.clone()
        };
        let node = match &pane.profile.panes {
            Some(inner) => Box::pin(start_panes(host, viewer, &part, inner, failures)).await,
            None => {
                let profile = part.profile.clone().unwrap_or_default();
                let named =
                    |error: Error| error.code.with(format!("Pane {profile}: {}", error.message));
                let started = start_one(host, viewer, part).await;
                started.map_err(|error| failures.push(named(error))).ok().map(Node::Pane)
            }
        };
        parts.extend(node.map(|node| (node, f32::from(pane.size))));
    }
    let axis = if *split == Split::Right { Axis::Horizontal } else { Axis::Vertical };
    let joined = parts.into_iter().rev().reduce(|(rest, rest_size), (first, size)| {
        let ratio = (size / (size + rest_size)).clamp(0.05, 0.95);
        (Node::Split { axis, ratio, children: Box::new([first, rest]) }, size + rest_size)
    });
    joined.map(|(node, _)| node)
}
