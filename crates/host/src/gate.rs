//! The one judge of what an agent may reach.

use std::sync::Mutex;
use std::time::Duration;

use oriel_protocol::tools::Needs;
use oriel_protocol::{Error, ErrorCode, Level, Owner};

use crate::host::Hosted;
use crate::lock;
use crate::settings::Current;

/// Whose a session is, and since when it has been shared. Its events keep this after it has gone.
pub(crate) struct Exposure {
    pub owner: Owner,
    shared_since: Mutex<Option<Duration>>,
}

impl Exposure {
    pub fn new(owner: Owner) -> Self {
        Self { owner, shared_since: Mutex::new((owner == Owner::Agent).then_some(Duration::ZERO)) }
    }

    /// Shares a person's session from `now` on, or stops. An agent's session is always shared.
    pub fn share(&self, on: bool, now: Duration) {
        if self.owner == Owner::Person {
            let mut since = lock(&self.shared_since);
            *since = on.then(|| since.unwrap_or(now));
        }
    }

    /// The session's time from which `level` reaches it, if it does at all.
    pub fn reached_from(&self, level: Level) -> Option<Duration> {
        match level {
            Level::Off => None,
            Level::Shared => *lock(&self.shared_since),
            Level::All => Some(Duration::ZERO),
        }
    }
}

/// Allows a kind of call at all.
pub(crate) fn allow(current: &Current, needs: Needs) -> Result<(), Error> {
    let access = current.access;
    match needs {
        _ if access.observe == Level::Off => Err(Error::observe_disabled()),
        Needs::Act if access.act == Level::Off => Err(ErrorCode::ActDisabled.with(
            "agents may look but not act. Ask the person to run `oriel access act=shared` in their \
             own terminal.",
        )),
        Needs::Export if !access.export => Err(ErrorCode::ExportDisabled.with(
            "exports and reads of the past are off. Ask the person to run `oriel access export=on` \
             in their own terminal.",
        )),
        _ => Ok(()),
    }
}

/// Whether the session exists for agents.
pub(crate) fn sees(current: &Current, session: &Hosted) -> bool {
    session.exposure.reached_from(current.access.observe).is_some()
}

/// Allows a kind of call on a session, which the caller named `name`.
pub(crate) fn allow_on(
    current: &Current,
    needs: Needs,
    session: &Hosted,
    name: &str,
) -> Result<(), Error> {
    allow(current, needs)?;
    if !sees(current, session) {
        return Err(not_found(name));
    }
    if needs != Needs::Act {
        return Ok(());
    }
    if session.exposure.reached_from(current.access.act).is_none() {
        return Err(ErrorCode::ActDisabled.with(format!(
            "{} is the person's and is not shared. Ask them to share that pane, or spawn a session \
             of your own.",
            session.id
        )));
    }
    session.ssh_profile.iter().try_for_each(|profile| allow_ssh(current, profile))
}

/// Allows acting on an SSH profile. One that is gone, or cannot be read, is not allowed.
pub(crate) fn allow_ssh(current: &Current, name: &str) -> Result<(), Error> {
    let profile = current.settings.profiles.get(name).filter(|_| current.mistake.is_none());
    if profile.is_some_and(|profile| profile.allow_agents) {
        return Ok(());
    }
    Err(ErrorCode::ProfileNotAllowed.with(format!(
        "the SSH profile {name:?} is closed to agents. The person can open it with `allow_agents = \
         true` in that profile, in a settings file without mistakes."
    )))
}

/// The same answer for a session that is hidden as for one that never was.
pub(crate) fn not_found(name: &str) -> Error {
    let name = crate::one_line(name, 80);
    ErrorCode::SessionNotFound
        .with(format!("there is no session {name:?}. Call list_sessions for the ids."))
}
