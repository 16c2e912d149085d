//! How a connection opens.
//!
//! Each side first sends a [`Greeting`], whose 16 bytes never change, so that any release can tell
//! any other that they cannot talk. The client follows its greeting with a [`Hello`] packet, and the
//! host follows its own with a `Result<(), Error>` packet.

use std::ffi::OsString;
use std::io;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode, packet};

/// The protocol's version. It grows with any change to a released message.
pub const VERSION: u32 = 2;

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
        let mut out =
            [&MAGIC[..], &VERSION.to_le_bytes(), &std::process::id().to_le_bytes()].concat();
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
        Err(ErrorCode::VersionMismatch.with(format!(
            "the other side (process {}) speaks protocol {} and this one {VERSION}. The host's \
             sessions are still running: finish them with the release that started it, then run \
             `oriel host stop` and try again.",
            self.pid, self.version
        )))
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
}

/// A client's first packet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    /// What it is.
    pub role: Role,
    /// Its directory, for the sessions that it asks for.
    pub cwd: Option<OsString>,
    /// Its environment, for the same.
    pub env: Vec<(OsString, OsString)>,
}

impl Hello {
    /// This process, in `role`.
    pub fn new(role: Role) -> Self {
        let env = match role {
            Role::Control => Vec::new(),
            _ => crate::flatpak::environment().unwrap_or_else(|| std::env::vars_os().collect()),
        };
        Self { role, cwd: std::env::current_dir().ok().map(Into::into), env }
    }
}
