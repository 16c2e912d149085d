//! How a connection opens.
//!
//! Each side first sends a [`Greeting`], whose 16 bytes never change, so that any release can tell
//! any other that they cannot talk. The client follows its greeting with a [`Hello`] packet, and the
//! host follows its own with a `Result<Admission, Error>` packet.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode, Inheritance, Release, flatpak, handover, packet};

/// The protocol's version. It grows with any change to a released message.
pub const VERSION: u32 = 2;

/// How long a host may be silent when it should answer at once.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

const MAGIC: &[u8; 8] = b"ORIELIPC";

/// `ORIELIPC`, then the version and the sender's process id as little-endian `u32`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Greeting {
    /// The protocol version that the sender speaks.
    pub version: u32,
    /// The sender's process id.
    pub pid: u32,
}

impl Greeting {
    /// The length on the wire.
    pub const LEN: usize = 16;

    /// This process's greeting, followed by the packet of `message`.
    pub fn with(message: &impl Serialize) -> Vec<u8> {
        Self::of_version(VERSION, message)
    }

    pub(crate) fn of_version(version: u32, message: &impl Serialize) -> Vec<u8> {
        let mut out =
            [&MAGIC[..], &version.to_le_bytes(), &std::process::id().to_le_bytes()].concat();
        packet::append(&mut out, message);
        out
    }

    /// Reads the peer's greeting.
    pub fn parse(bytes: [u8; Self::LEN]) -> io::Result<Self> {
        match bytes.strip_prefix(MAGIC).map(|rest| rest.as_chunks().0) {
            Some(&[version, pid]) => {
                Ok(Self { version: u32::from_le_bytes(version), pid: u32::from_le_bytes(pid) })
            }
            _ => Err(io::Error::new(io::ErrorKind::InvalidData, "not Oriel's protocol")),
        }
    }

    /// Refuses a peer that speaks another version.
    pub fn check(self) -> Result<(), Error> {
        if self.version == VERSION {
            return Ok(());
        }
        let advice = if self.version < handover::FIRST_VERSION {
            "That release cannot hand its sessions over. They are still running: finish them with \
             it, then run `oriel host stop` and try again."
        } else if self.version < VERSION {
            "`oriel host restart` upgrades the host and keeps its sessions, or says why it cannot."
        } else {
            "This program is the older one: start it again from the new release. To go back to this \
             release instead, run `oriel host stop`, which ends every session."
        };
        Err(ErrorCode::VersionMismatch.with(format!(
            "the other side (process {}) speaks protocol {} and this one {VERSION}. {advice}",
            self.pid, self.version
        )))
    }
}

/// The refusal for a host that has not answered in time.
pub(crate) fn silent(pid: Option<u32>) -> Error {
    let process = pid.map(|pid| format!(" (process {pid})")).unwrap_or_default();
    ErrorCode::HostUnavailable.with(format!(
        "Oriel's host{process} has not answered for {} seconds. `oriel host restart` replaces it and \
         keeps its sessions.",
        PATIENCE.as_secs()
    ))
}

/// What the host tells a client that it serves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Admission {
    /// The host's release. A newer client replaces the host.
    pub release: Release,
    /// The host runs under restrictions that the client's sessions must not inherit, so the client
    /// is to start a keeper for them, and connect again.
    pub needs_keeper: bool,
}

/// Names a client from one connection to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u64);

impl ClientId {
    pub(crate) fn random() -> Self {
        Self(RandomState::new().hash_one(std::process::id()))
    }
}

/// What a client is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// `oriel mcp` or `oriel ctl`, on the agent endpoint.
    Agent,
    /// A window.
    Window,
    /// `oriel attach`.
    Attach,
    /// One [`control`](crate::control) request.
    Control,
    /// The host of another machine, through `oriel host link`. What follows the handshake is the
    /// protocol of `oriel_link`.
    Link,
}

/// A client's first packet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    /// What it is.
    pub role: Role,
    /// Which one it is.
    pub id: ClientId,
    /// Its directory, for the sessions that it asks for.
    pub cwd: Option<OsString>,
    /// Its environment, for the same.
    pub env: Vec<(OsString, OsString)>,
    /// Its umask, priority, limits and namespaces, for the same.
    pub inheritance: Option<Inheritance>,
}

impl Hello {
    /// This process, in `role`.
    pub fn new(role: Role) -> Self {
        let env = match role {
            Role::Control => Vec::new(),
            _ => flatpak::environment().unwrap_or_else(|| std::env::vars_os().collect()),
        };
        // A Flatpak's sessions run outside its sandbox, and take none of its restrictions.
        let inheritance =
            Inheritance::current().filter(|_| role != Role::Control && !flatpak::is_inside());
        let cwd = std::env::current_dir().ok().map(Into::into);
        Self { role, id: ClientId::random(), cwd, env, inheritance }
    }
}
