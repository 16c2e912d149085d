//! The one place that decides what an agent may reach.

use oriel_protocol::tools::Needs;
use oriel_protocol::{Error, ErrorCode, Level, Owner};
use oriel_screen::text::one_line;
use oriel_session::Typist;

use crate::state::{AnySession, Client, Current, Host, Hosted};

/// Allows a kind of call at all.
pub(crate) fn allow(current: &Current, needs: Needs) -> Result<(), Error> {
    let access = current.access;
    match needs {
        _ if access.observe == Level::Off => {
            Err(Error::observe_disabled(current.access_mistake.as_deref()))
        }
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
pub(crate) fn sees(current: &Current, session: &AnySession) -> bool {
    session.exposure().reached_from(current.access.observe).is_some()
}

/// Allows a kind of call on a session, which the caller named `name`.
pub(crate) fn allow_on(
    current: &Current,
    needs: Needs,
    session: &AnySession,
    name: &str,
) -> Result<(), Error> {
    allow(current, needs)?;
    if !sees(current, session) {
        return Err(not_found(name));
    }
    if needs != Needs::Act {
        return Ok(());
    }
    if session.exposure().reached_from(current.access.act).is_none() {
        return Err(ErrorCode::ActDisabled.with(format!(
            "{} is the person's and is not shared. Ask them to share that pane, or spawn a session \
             of your own.",
            session.id()
        )));
    }
    match session.ssh_profile() {
        Some(profile) => allow_ssh(current, profile),
        None => Ok(()),
    }
}

/// Allows acting on an SSH profile. One that is gone, or cannot be read, is not allowed.
pub(crate) fn allow_ssh(current: &Current, name: &str) -> Result<(), Error> {
    let profile = current.settings.profile(name).filter(|_| current.mistake.is_none());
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
    let name = one_line(name, 80);
    ErrorCode::SessionNotFound
        .with(format!("there is no session {name:?}. Call list_sessions for the ids."))
}

/// Allows a request that only the person may make. One from a process in a session that an agent
/// spawned, or was the last to type in, is refused and journaled as `what`.
pub(crate) async fn allow_person(host: &Host, client: &Client, what: &str) -> Result<(), Error> {
    let lineage = client.lineage().await;
    for hosted in host.sessions() {
        let pty = hosted.session.pty();
        let is_inside = lineage.contains(&pty.pid()) || client.runs_in(pty);
        if !is_inside || !agent_controls(&hosted).await {
            continue;
        }
        let id = hosted.id;
        let code = ErrorCode::ActDisabled;
        if host.settings.current().access.observe != Level::Off {
            let caller = format!("{id}[{}]", client.pid.unwrap_or_default());
            host.journal.add(&caller, what, &id.to_string(), &code.to_string());
            host.journal.written().await;
        }
        return Err(code.with(format!(
            "refused, because this process runs in {id}, which an agent controls. The person can do \
             it from a terminal of their own."
        )));
    }
    Ok(())
}

async fn agent_controls(hosted: &Hosted) -> bool {
    hosted.exposure.owner == Owner::Agent
        || hosted.session.last_typist().await == Some(Typist::Agent)
}
