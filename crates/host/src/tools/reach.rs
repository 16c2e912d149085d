//! The sessions that a call names, as far as the gate lets it reach them.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::Needs;
use oriel_protocol::viewer::Activity;
use oriel_protocol::{Call, Error, ErrorCode, SessionId};

use super::context::Context;
use crate::state::{AnySession, Hosted, not_connected};
use crate::{gate, lock};

impl Context<'_> {
    /// The session that the caller names, whether or not the gate allows anything on it.
    pub fn find(&self, name: &str) -> Result<AnySession, Error> {
        let found = match self.linked {
            Some(linked) => linked.find(self.host, name).map(AnySession::Local),
            None => self.host.find(name),
        };
        found.ok_or_else(|| match name.parse().map(|id: SessionId| id.machine) {
            Ok(Some(machine))
                if self.linked.is_none() && self.host.machines.get(machine).is_none() =>
            {
                not_connected(machine.as_str())
            }
            _ => self.with_namesake(gate::not_found(name), name),
        })
    }

    /// The same, if the gate allows this call on it. A hidden session is refused as an absent one is.
    pub fn find_allowed(&self, name: &str) -> Result<AnySession, Error> {
        let session = self.find(name)?;
        let allowed = gate::allow_on(&self.current(), self.needs, &session, name);
        allowed.map_err(|error| self.with_namesake(error, name))?;
        Ok(session)
    }

    /// Lists show the name of a remote session that does not answer to the name alone. If `error`
    /// denies that there is such a session, this says what to call it.
    fn with_namesake(&self, error: Error, name: &str) -> Error {
        if error.code != ErrorCode::SessionNotFound || self.linked.is_some() {
            return error;
        }
        let is_seen = |session: AnySession| gate::sees(&self.current(), &session);
        for machine in self.host.machines.all() {
            let full_name = format!("{}:{name}", machine.name);
            if self.host.find(&full_name).is_some_and(is_seen) {
                return error.code.with(format!(
                    "the session with that name is on {}. Call it {full_name:?}.",
                    machine.name
                ));
            }
        }
        error
    }

    /// The session that the caller names, if the gate allows this call on it.
    pub fn any_session(&self, name: &str) -> Result<AnySession, Error> {
        let session = self.reach(name)?;
        let id = session.id();
        if self.needs == Needs::Observe
            && self.linked.is_none()
            && !self.host.viewers.is_visible(id)
        {
            let Call { caller, tool, .. } = self.call;
            self.host.journal.add_read(caller, &self.journal_name(), tool, &id.to_string());
        }
        if let AnySession::Local(hosted) = &session
            && self.needs == Needs::Act
            && self.is_caller(hosted)
        {
            return Err(ErrorCode::OwnSession.with(format!(
                "{id} is the terminal that you run in. Spawn another session for this."
            )));
        }
        Ok(session)
    }

    /// The same, for a call that has not been passed to another machine.
    pub fn session(&self, name: &str) -> Result<Arc<Hosted>, Error> {
        match self.any_session(name)? {
            AnySession::Local(hosted)
                if self.acted.earlier().is_some() && hosted.session.loss().is_some() =>
            {
                Err(ErrorCode::HostUnavailable.with(
                    "Oriel's host was killed after this call had acted, and some of its input or \
                     output may be lost. Do not repeat it: read the session.",
                ))
            }
            AnySession::Local(hosted) => Ok(hosted),
            AnySession::Remote(_) => Err(gate::not_found(name)),
        }
    }

    /// The same, for a read that only a window can serve, and that is therefore never journaled.
    pub fn reach(&self, name: &str) -> Result<AnySession, Error> {
        let session = self.find_allowed(name)?;
        lock(&self.held).push((session.clone(), name.to_owned()));
        let activity = if self.needs == Needs::Act { Activity::Typed } else { Activity::Read };
        self.host.viewers.activity(session.id(), activity);
        Ok(session)
    }

    /// The session's time from which the caller may know what happened in it.
    pub fn access_from(&self, hosted: &Arc<Hosted>) -> Result<Duration, Error> {
        self.access_of(&AnySession::Local(hosted.clone()))
    }

    /// The same for any session.
    pub fn access_of(&self, session: &AnySession) -> Result<Duration, Error> {
        if let Some(linked) = self.linked {
            return Ok(linked.access_from);
        }
        let from = session.exposure().reached_from(self.current().access.observe);
        from.ok_or_else(|| gate::not_found(&session.id().to_string()))
    }

    /// The time from which the caller may replay it, if exports are allowed.
    pub fn past_from(&self, session: &AnySession) -> Result<Duration, Error> {
        gate::allow(&self.current(), Needs::Export)?;
        let access_on_since = session.exposure().access_on_since().unwrap_or(session.now());
        Ok(self.access_of(session)?.max(access_on_since))
    }
}
