//! One-shot requests to the host: its status, setting access, stopping it.

use std::io;

use serde::{Deserialize, Serialize};

use crate::endpoint::{BlockingConnection, host_unreachable};
use crate::handshake::{Role, VERSION};
use crate::{Access, AccessChange, Conversation, Error, Home, packet, platform, start_host};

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
}

/// The running host's status; `None` if none runs.
pub fn status(home: &Home) -> Result<Option<HostStatus>, Error> {
    let Some(connection) = BlockingConnection::open(home, Role::Control)? else { return Ok(None) };
    ask(&mut connection.admitted()?, Request::Status).map(Some)
}

/// Changes access, at once. It goes through the host, which is started if need be, because only
/// the host can tell that the caller runs inside an agent's session.
pub fn set_access(home: &Home, change: AccessChange) -> Result<Access, Error> {
    let mut connection = start_host::connect(home, Role::Control)?;
    ask(&mut connection, Request::SetAccess(change)).map(|status| status.access)
}

/// Tells the host of a conversation. If none runs, the agent is in no pane, so none is started.
pub fn report_conversation(home: &Home, conversation: Conversation) -> Result<(), Error> {
    let Some(connection) = BlockingConnection::open(home, Role::Control)? else { return Ok(()) };
    ask(&mut connection.admitted()?, Request::Conversation(conversation)).map(drop)
}

/// Stops the host, of any version, and waits until it has gone. Gives its process id, or `None` if
/// none ran.
pub fn stop(home: &Home) -> Result<Option<u32>, Error> {
    let Some(mut connection) = BlockingConnection::open(home, Role::Control)? else {
        return Ok(None);
    };
    let host = connection.host;
    if host.version == VERSION {
        connection = connection.admitted()?;
        ask(&mut connection, Request::Stop)?;
    } else {
        platform::end_process(host.pid).map_err(host_unreachable)?;
    }
    // The host keeps this connection open until its process ends.
    let _ = io::copy(&mut connection.reader, &mut io::sink());
    Ok(Some(host.pid))
}

fn ask(connection: &mut BlockingConnection, request: Request) -> Result<HostStatus, Error> {
    connection.writer.write_all(&packet::encode(&request)).map_err(host_unreachable)?;
    packet::read(&mut connection.reader, packet::MAX_TO_CLIENT).map_err(host_unreachable)?
}
