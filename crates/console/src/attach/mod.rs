//! `oriel attach`: a viewer that draws one of the host's sessions in the outer terminal.

mod connection;
mod controls;
mod inbox;
mod outer_colors;
mod overlay;
mod view;

use std::ffi::OsString;
use std::io;

pub use controls::Prefix;
use oriel_protocol::viewer::{SessionInfo, ToHost};
use oriel_protocol::{Home, SessionId};

use self::connection::Connection;
use self::inbox::Inbox;
use self::view::View;
use crate::full_screen::FullScreen;

/// Which session to show.
pub enum Target {
    /// The one with this id or name.
    Named(String),
    /// The newest that still runs on this machine, or else a new shell.
    Newest,
    /// A new one that runs this command, or the shell if it is empty.
    New(Vec<OsString>),
}

/// How to attach.
pub struct Options {
    /// The key that comes before each of our own.
    pub prefix: Prefix,
    /// Whether the wheel scrolls through history. That takes the mouse from the outer terminal.
    pub wheel: bool,
}

/// How attaching ended.
pub enum Ending {
    /// The person left, and the session runs on.
    Detached(SessionId),
    /// The session ended, with this exit code if it is known.
    Exited(SessionId, Option<i32>),
    /// The session was closed.
    Closed(SessionId),
    /// The host was told to stop.
    HostStopped,
}

/// Why attaching failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no usable terminal.
    #[error("attach needs a terminal: {0}")]
    Terminal(io::Error),
    /// The host refused.
    #[error(transparent)]
    Refused(#[from] oriel_protocol::Error),
    /// The host went away.
    #[error("lost the connection to Oriel's host")]
    Lost,
    /// The session went with it.
    #[error("Oriel's host ended unexpectedly, and {0} with it")]
    SessionLost(SessionId),
}

/// Every session, oldest first.
pub fn list(home: &Home) -> Result<Vec<SessionInfo>, Error> {
    let (connection, _) = Connection::connect(home)?;
    Ok(connection.sessions.into_values().collect())
}

/// Shows a session until the person detaches or it ends.
pub fn run(home: &Home, target: Target, options: Options) -> Result<Ending, Error> {
    FullScreen::require_terminal().map_err(Error::Terminal)?;
    let (mut connection, mut receiver) = Connection::connect(home)?;
    let named = matches!(target, Target::Named(_));
    let mut inbox = Inbox::listen_to_terminal()?;
    let outer = FullScreen::enter().map_err(Error::Terminal)?;
    // Before a new session starts, since its program may ask for the colours at once.
    if let Some(palette) = inbox.ask_for_colors(&outer)? {
        connection.send(ToHost::Theme(palette))?;
    }
    let session = connection.choose(target, &mut receiver)?;
    // Only a session that was asked for by name is shown after its end.
    if !named && let Some(info) = connection.exited(session) {
        return Ok(Ending::Exited(session, info.exit_code));
    }
    inbox.listen_to_host(receiver);
    View::run(connection, outer, inbox, session, options)
}
