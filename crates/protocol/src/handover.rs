//! How a new host asks the running one to make way.
//!
//! It connects to the viewer endpoint, and sends a [`Greeting`] whose version is [`SUCCESSOR`] and a
//! packet of a [`Successor`]. The running host answers with its own greeting and an [`Answer`], and
//! exits if that is `Ok`. Hosts of different protocols do this, so it never changes.

use std::io;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::endpoint::{BlockingConnection, Reached};
use crate::handshake::{self, Greeting};
use crate::{Election, Home, Release, packet};

/// The version in a successor's greeting.
pub const SUCCESSOR: u32 = u32::MAX;
/// The first protocol whose hosts make way.
pub(crate) const FIRST_VERSION: u32 = 2;

/// What a new host says of itself.
#[derive(Serialize, Deserialize)]
pub struct Successor {
    /// Its release.
    pub release: Release,
    /// The versions of a session's backup that it can go on from.
    pub readable: RangeInclusive<u32>,
}

/// The error says why the host stays, and what to do.
pub type Answer = Result<(), String>;

/// How long the running host may take to make way.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Has the running host make way, if there is one, and takes its post.
pub fn take_post(home: &Home, successor: &Successor) -> io::Result<Election> {
    let _succession = Election::claim_succession(home)?;
    let began = Instant::now();
    let mut has_asked = false;
    loop {
        if let Some(election) = Election::try_take(home)? {
            return Ok(election);
        }
        if began.elapsed() > LONGEST_WAIT {
            return Err(io::Error::other("the running host has not made way"));
        }
        // A host that has only just been elected does not listen yet.
        has_asked = has_asked || ask(home, successor).map_err(io::Error::other)?;
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Says whether a host has agreed.
fn ask(home: &Home, successor: &Successor) -> Result<bool, String> {
    let request = Greeting::of_version(SUCCESSOR, successor);
    let reached = BlockingConnection::reach(home, &request).map_err(|error| error.message)?;
    let mut connection = match reached {
        Reached::Host(connection) => connection,
        Reached::Nobody => return Ok(false),
        Reached::Silent(pid) => return Err(handshake::silent(pid).message),
    };
    if connection.host.version < FIRST_VERSION {
        connection.host.check().map_err(|error| error.message)?;
    }
    match packet::read::<Answer>(&mut connection.reader, packet::MAX_TO_CLIENT) {
        Ok(answer) => answer.map(|()| true),
        Err(_) => Ok(false),
    }
}
