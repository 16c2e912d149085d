//! Connecting and disconnecting a machine, as the person asks.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use oriel_link::Ssh;
use oriel_protocol::handshake::ClientId;
use oriel_protocol::{Error, ErrorCode, MachineName};

use super::attempt::end_master;
use super::keep_linked::keep_linked;
use crate::state::{Host, LinkState, Machine, Retry, machine_file, not_connected};
use crate::{blocking, lock};

/// How long the person waits for the first link. Their own request gives up a little later.
const PATIENCE: Duration = Duration::from_secs(25);

/// Links to the machine of a profile, and gives its running sessions their old places, or tabs.
pub(crate) async fn connect(
    host: &Arc<Host>,
    name: MachineName,
    env: Vec<(OsString, OsString)>,
) -> Result<Arc<Machine>, Error> {
    let Some(remote) = host.settings.current().remote_profile(name).cloned() else {
        return Err(ErrorCode::InvalidRequest.with(format!("there is no SSH profile {name}")));
    };
    let home = host.home.clone();
    let ssh = blocking(move || Ssh::new(&home, name, remote.ssh_arguments, env)).await;
    let is_moved = |known: Arc<Machine>| lock(&known.ssh).arguments() != ssh.arguments();
    if host.machines.get(name).is_some_and(is_moved) {
        disconnect(host, name).await?;
        // The other machine's sessions only share their numbers with those.
        host.viewers.arrange(|windows| windows.rejoin(name, &[]));
    }
    let known = host.machines.get(name);
    let is_new = known.is_none();
    let machine = known
        .unwrap_or_else(|| Arc::new(Machine::new(name, ClientId(fastrand::u64(..)), ssh.clone())));
    *lock(&machine.ssh) = ssh;
    host.machines.add(machine.clone());
    if machine.route.down().is_some() {
        start(host, &machine);
    }
    let mut state = machine.route.state.subscribe();
    let has_tried =
        |state: &LinkState| !matches!(state, LinkState::Down { retry: Retry::First, .. });
    let _ = tokio::time::timeout(PATIENCE, state.wait_for(has_tried)).await;
    if let Some(reason) = machine.route.down() {
        if is_new {
            disconnect(host, name).await?;
        }
        return Err(ErrorCode::MachineUnavailable.with(format!("cannot link to {name}: {reason}")));
    }
    let running = machine.sessions().into_iter().filter(|session| !session.has_exited());
    let running: Vec<_> = running.map(|session| session.id).collect();
    host.viewers.arrange(|windows| windows.rejoin(name, &running));
    for session in running {
        if host.viewers.state().windows.holding(session).is_none() {
            host.viewers.offer(session);
        }
    }
    machine_file::save(host).await;
    Ok(machine)
}

/// Ends the link to a machine, and forgets its sessions, which run on there.
pub(crate) async fn disconnect(host: &Arc<Host>, name: MachineName) -> Result<(), Error> {
    let machine = host.machines.remove(name).ok_or_else(|| not_connected(name.as_str()))?;
    machine.replace_task(None);
    let reason = "the person has disconnected it".into();
    host.set_link(&machine, LinkState::Down { reason, retry: Retry::NeedsPerson });
    host.viewers.arrange(|windows| windows.part_from(name));
    for session in machine.sessions() {
        host.forget_remote(&machine, session.id.number);
    }
    host.changes.send_replace(());
    machine_file::save(host).await;
    end_master(&machine).await;
    Ok(())
}

/// Links again to the machines that an earlier host had.
pub(crate) fn reconnect_all(host: &Arc<Host>) {
    for machine in host.machines.all() {
        start(host, &machine);
    }
}

fn start(host: &Arc<Host>, machine: &Arc<Machine>) {
    host.set_link(machine, LinkState::connecting());
    let task = tokio::spawn(keep_linked(host.clone(), machine.clone()));
    machine.replace_task(Some(task.abort_handle()));
}
