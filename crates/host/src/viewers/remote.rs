//! Starting a session for the person on another machine.

use oriel_link::message::Request;
use oriel_protocol::viewer::Launch;
use oriel_protocol::{Error, SessionId};

use crate::state::{Host, Machine};

/// Starts a session on `machine`: beside one of its own, or else as its profile says.
pub(crate) async fn start_on(
    host: &Host,
    machine: &Machine,
    launch: Launch,
) -> Result<SessionId, Error> {
    let profile = host.settings.current().remote_profile(machine.name).cloned().unwrap_or_default();
    let beside =
        launch.beside.filter(|id| id.machine == Some(machine.name) && launch.profile.is_none());
    let command = profile.command.filter(|_| beside.is_none()).unwrap_or_default();
    let request = Request::Spawn {
        command,
        cwd: profile.cwd,
        beside: beside.map(|id| id.number),
        env: profile.env,
        size: launch.size,
    };
    let number = machine.route.ask_for(request).await?;
    Ok(SessionId { machine: Some(machine.name), number })
}
