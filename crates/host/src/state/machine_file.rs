//! `machines.json`: the connected machines, for the next host and for after a reboot.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, SystemTime};

use oriel_files::Readers;
use oriel_link::message::SessionState;
use oriel_link::{AGENT_VARIABLE, Ssh, Unconfirmed};
use oriel_protocol::handshake::ClientId;
use oriel_protocol::{Home, MachineName, StatusReport};
use oriel_screen::Size;
use serde::{Deserialize, Serialize};

use super::exposure::Exposure;
use super::host::Host;
use super::machines::{Machine, RemoteSession, unknown_status};
use crate::{blocking, lock};

/// Of the environment that `ssh` was given, only these are stored. Any other may be a secret.
const STORED_VARIABLES: [&str; 4] =
    ["PATH", AGENT_VARIABLE, "KRB5CCNAME", "DBUS_SESSION_BUS_ADDRESS"];
/// The least time between two saves.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
struct StoredMachine {
    name: MachineName,
    client: ClientId,
    ssh_arguments: Vec<String>,
    env: Vec<(String, String)>,
    events_after: Option<u64>,
    /// The host has made way for another while some of the person's typing had not been confirmed.
    left_typing: bool,
    sessions: Vec<StoredSession>,
}

/// What only this side knows of a session, and enough to give it a pane until the link is up.
#[derive(Serialize, Deserialize)]
struct StoredSession {
    number: u64,
    nonce: u64,
    name: Option<String>,
    is_named_here: bool,
    /// Its age as last heard.
    age: Duration,
    began: SystemTime,
    size: Size,
    /// The time of the latest notice that has been passed on.
    noticed: Option<Duration>,
    exposure: Exposure,
    /// Its status, if that can no longer change.
    ended: Option<StatusReport>,
}

fn path(home: &Home) -> PathBuf {
    home.state().join("machines.json")
}

impl StoredMachine {
    fn of(host: &Host, machine: &Machine) -> Self {
        let ssh = lock(&machine.ssh).clone();
        let variables = ssh.env().iter().filter_map(|(name, value)| {
            let name = name.to_str().filter(|name| STORED_VARIABLES.contains(name))?;
            Some((name.to_owned(), value.to_str()?.to_owned()))
        });
        Self {
            name: machine.name,
            client: machine.client,
            ssh_arguments: ssh.arguments().to_vec(),
            env: variables.collect(),
            events_after: *lock(&machine.events_after),
            left_typing: *host.restarting.borrow() && !lock(&machine.route.typing).is_empty(),
            sessions: machine.sessions().iter().map(|session| StoredSession::of(session)).collect(),
        }
    }
}

impl StoredSession {
    fn of(session: &RemoteSession) -> Self {
        let state = session.last_heard();
        Self {
            number: state.session,
            nonce: state.nonce,
            name: state.name,
            is_named_here: session.is_named_here.load(Ordering::Relaxed),
            age: state.age,
            began: session.began(),
            size: state.size,
            noticed: *lock(&session.noticed),
            exposure: session.exposure.detached(),
            ended: session.has_exited().then_some(state.status),
        }
    }

    fn add_to(self, host: &Host, machine: &Machine) {
        let state = SessionState {
            session: self.number,
            nonce: self.nonce,
            name: self.name,
            owner: self.exposure.owner,
            age: self.age,
            status: self.ended.unwrap_or_else(|| unknown_status("connecting")),
            reported: false,
            since: self.age,
            maybe_earlier: false,
            caption: None,
            title: String::new(),
            cwd: String::new(),
            inner_cwd: None,
            checkout: None,
            size: self.size,
            progress: None,
            notice: None,
            replaces: None,
        };
        let session = host.add_remote(machine, state, self.exposure);
        session.set_began(self.began);
        *lock(&session.noticed) = self.noticed;
        session.is_named_here.store(self.is_named_here, Ordering::Relaxed);
    }
}

/// Gives the host the machines that the last one had, with their links down. This blocks.
pub(crate) fn load(host: &Host) {
    let bytes = fs::read(path(&host.home)).unwrap_or_default();
    for stored in serde_json::from_slice::<Vec<StoredMachine>>(&bytes).unwrap_or_default() {
        let env = stored.env.into_iter().map(|(name, value)| (name.into(), value.into()));
        let ssh = Ssh::new(&host.home, stored.name, stored.ssh_arguments, env.collect());
        let machine = Arc::new(Machine::new(stored.name, stored.client, ssh));
        *lock(&machine.events_after) = stored.events_after;
        if stored.left_typing {
            *lock(&machine.route.typing) = Unconfirmed::inherited();
        }
        host.machines.add(machine.clone());
        for session in stored.sessions {
            session.add_to(host, &machine);
        }
    }
}

/// Stores the machines whenever they change. Never returns.
pub(crate) async fn keep_saved(host: Arc<Host>) {
    loop {
        host.machines_failure.next_try(&host.machines.unsaved).await;
        save(&host).await;
        tokio::time::sleep(PAUSE).await;
    }
}

/// Stores them now.
pub(crate) async fn save(host: &Host) {
    let turn = host.machines.file.clone().lock_owned().await;
    let machines = host.machines.all();
    let stored: Vec<_> = machines.iter().map(|machine| StoredMachine::of(host, machine)).collect();
    let path = path(&host.home);
    let written = blocking(move || {
        let _turn = turn;
        let written = (!stored.is_empty()).then(|| write(&path, &stored));
        // An outdated file could share a session again, or connect a machine again.
        if !matches!(written, Some(Ok(()))) {
            let _ = fs::remove_file(path);
        }
        written.unwrap_or(Ok(()))
    })
    .await;
    host.machines_failure.note(written);
}

fn write(path: &Path, machines: &[StoredMachine]) -> io::Result<()> {
    let json = serde_json::to_vec(machines)?;
    oriel_files::replace(path, Readers::Owner, |file| file.write_all(&json))
}
