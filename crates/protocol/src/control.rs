//! One-shot requests to the host: its status, setting access, restarting it, stopping it.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::background::{self, Task};
use crate::endpoint::{BlockingConnection, Reached, host_unreachable};
use crate::handshake::{self, Role, VERSION};
use crate::{
    Access, AccessChange, Conversation, Error, ErrorCode, Home, MachineName, MachineStatus,
    access_limit, boot, packet, platform, start_host,
};

/// How long a request may take. Stopping has to wait for every session's processes.
const LONGEST_REQUEST: Duration = Duration::from_secs(30);

/// The warning about a keeper that ended while no host was there to give its sessions to another.
pub const KILLED_KEEPER: &str = "a keeper was killed along with its host, so the sessions that it held \
    are lost. A process of theirs that ignores SIGHUP runs on without its terminal";

/// What a control client sends. The host answers with a `Result<HostStatus, Error>`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Changes nothing.
    Status,
    /// Stores the change and puts it in force.
    SetAccess(AccessChange),
    /// Ends every session and exits.
    Stop,
    /// Notes the conversation of the agent whose hook asks.
    Conversation(Conversation),
    /// Changes nothing, like `Status`, but is refused to a process that may not connect a machine.
    MayConnect,
    /// Joins a machine's sessions to this one's. The answer comes once the link is up.
    Connect {
        /// Its profile.
        machine: MachineName,
        /// The environment for `ssh`.
        env: Vec<(OsString, OsString)>,
        /// Whether to bring one of its sessions to the front of the window, or else a new shell there.
        opens_shell: bool,
    },
    /// Ends the link to a machine. Its sessions run on there.
    Disconnect(MachineName),
}

/// What the host says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostStatus {
    /// Its process id.
    pub pid: u32,
    /// Its release.
    pub version: String,
    /// Its sessions, exited ones included.
    pub sessions: usize,
    /// Its windows and attached terminals.
    pub viewers: usize,
    /// The access in force.
    pub access: Access,
    /// What has been lost or would be in a crash, in sentences for the person.
    pub warnings: Vec<String>,
    /// The machines that the person has connected.
    pub machines: Vec<MachineStatus>,
}

/// The running host's status; `None` if none runs.
pub fn status(home: &Home) -> Result<Option<HostStatus>, Error> {
    let try_once = || {
        let mut connection = match start_host::find(home, Role::Control)? {
            Reached::Host(connection) => connection,
            Reached::Nobody => return Ok(Ok(None)),
            Reached::Silent(pid) => return Err(handshake::silent(pid)),
        };
        connection.admission()?;
        Ok(ask(&mut connection, Request::Status).map(Some))
    };
    // The first host may have ended since it greeted.
    try_once()?.or_else(|_| try_once()?)
}

/// Whether a keeper listens. If no host runs, it holds sessions for the next.
pub fn has_keeper(home: &Home) -> bool {
    home.keeper_sockets().unwrap_or_default().iter().any(|path| platform::is_listening(path))
}

/// What to tell the person if no host runs, and a keeper has left its socket behind in this boot.
pub fn killed_keeper_warning(home: &Home) -> Option<&'static str> {
    let is_stale = |path: &PathBuf| path.exists() && !platform::is_listening(path);
    let has_stale = home.keeper_sockets().unwrap_or_default().iter().any(is_stale);
    (has_stale && !boot::is_new(home)).then_some(KILLED_KEEPER)
}

/// Changes access, at once. It goes through the host, which is started if need be, because only
/// the host can tell that the caller runs inside an agent's session. If no host can be reached, what
/// the change withdraws is withdrawn all the same.
pub fn set_access(home: &Home, change: AccessChange) -> Result<Access, Error> {
    match find_or_kill(home).and_then(|_| start_host::connect(home, Role::Control)) {
        Ok(mut host) => ask(&mut host, Request::SetAccess(change)).map(|status| status.access),
        Err(unreachable) => access_limit::withdraw_without_host(home, change, unreachable),
    }
}

/// Tells the host of a conversation. With neither a host nor a keeper, the agent is in no pane, so no
/// host is started.
pub fn report_conversation(home: &Home, conversation: Conversation) -> Result<(), Error> {
    if matches!(start_host::find(home, Role::Control)?, Reached::Nobody) && !has_keeper(home) {
        return Ok(());
    }
    request(home, Request::Conversation(conversation)).map(drop)
}

/// Makes a request of the host, which is started if need be.
pub fn request(home: &Home, request: Request) -> Result<HostStatus, Error> {
    ask(&mut start_host::connect(home, Role::Control)?, request)
}

/// Replaces the host with this program, and gives the new one's status. Sessions go on.
pub fn restart(home: &Home) -> Result<HostStatus, Error> {
    find_or_kill(home)?;
    background::start(home, Task::Successor).map_err(|error| {
        ErrorCode::HostUnavailable.with(format!("the host was not replaced: {error}"))
    })?;
    request(home, Request::Status)
}

/// Stops the host, of any version, and waits until it has gone. Gives its process id, or `None` if
/// none ran and no sessions were kept for one.
pub fn stop(home: &Home) -> Result<Option<u32>, Error> {
    let (mut connection, pid) = match find_or_kill(home)? {
        Reached::Host(mut connection) if connection.host.version == VERSION => {
            connection.admission()?;
            (connection, None)
        }
        Reached::Host(connection) => (connection, None),
        // Only a host can end the sessions that have been kept.
        Reached::Silent(pid) => (start_host::connect(home, Role::Control)?, pid),
        Reached::Nobody if has_keeper(home) => (start_host::connect(home, Role::Control)?, None),
        Reached::Nobody => return Ok(None),
    };
    let host = connection.host;
    if host.version == VERSION {
        ask(&mut connection, Request::Stop)?;
    } else {
        platform::end_process(host.pid).map_err(host_unreachable)?;
    }
    // The host keeps this connection open until its process ends.
    let _ = io::copy(&mut connection.reader, &mut io::sink());
    Ok(Some(pid.unwrap_or(host.pid)))
}

/// Finds the host, and kills it if it is silent. The keepers hold its sessions for the next.
fn find_or_kill(home: &Home) -> Result<Reached, Error> {
    let reached = start_host::find(home, Role::Control)?;
    if let Reached::Silent(pid) = reached {
        platform::kill_process(pid.ok_or_else(|| handshake::silent(pid))?)
            .map_err(host_unreachable)?;
    }
    Ok(reached)
}

fn ask(connection: &mut BlockingConnection, request: Request) -> Result<HostStatus, Error> {
    connection.set_patience(Some(LONGEST_REQUEST));
    connection.writer.write_all(&packet::encode(&request)).map_err(host_unreachable)?;
    packet::read(&mut connection.reader, packet::MAX_TO_CLIENT).map_err(host_unreachable)?
}
