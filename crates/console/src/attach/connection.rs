//! The connection to the host, and what it has told us of its sessions.

use std::collections::BTreeMap;
use std::ffi::OsString;

use oriel_protocol::handshake::Role;
use oriel_protocol::viewer::{self, Launch, Receiver, Sender, SessionInfo, ToHost, ToViewer};
use oriel_protocol::{ErrorCode, Home, MachineName, SessionId, Status};

use super::{Error, Target};
use crate::full_screen::FullScreen;

pub struct Connection {
    sender: Sender,
    pub sessions: BTreeMap<SessionId, SessionInfo>,
    /// The session that this process runs in. Showing it would feed our output back to us without end.
    own: Option<SessionId>,
}

impl Connection {
    /// Connects, and reads until every session is known.
    pub fn connect(home: &Home) -> Result<(Self, Receiver), Error> {
        let (sender, mut receiver) = viewer::connect(home, Role::Attach)?;
        let own = std::env::var("ORIEL_SESSION").ok().and_then(|id| id.parse().ok());
        let mut connection = Self { sender, sessions: BTreeMap::new(), own };
        while !matches!(connection.receive(&mut receiver)?, ToViewer::Synced) {}
        Ok((connection, receiver))
    }

    pub fn send(&mut self, message: ToHost) -> Result<(), Error> {
        self.sender.send(&message).map_err(|error| ErrorCode::LimitExceeded.with(error).into())
    }

    /// Goes on with the next host, which lists the sessions afresh.
    pub fn go_on_with(&mut self, sender: Sender) {
        self.sender.go_on_with(sender);
        self.sessions.clear();
    }

    /// Updates `sessions` with what `message` says about them.
    pub fn track_sessions(&mut self, message: &ToViewer) {
        match message {
            ToViewer::Session(info) => _ = self.sessions.insert(info.id, info.clone()),
            ToViewer::Gone(id) => _ = self.sessions.remove(id),
            _ => {}
        }
    }

    /// What is known of a session, once it has ended.
    pub fn exited(&self, session: SessionId) -> Option<&SessionInfo> {
        self.sessions.get(&session).filter(|info| info.has_exited())
    }

    /// The sessions that still run and can be shown here, oldest first.
    pub fn live(&self) -> Vec<SessionId> {
        let live = self.sessions.values().filter(|info| info.status != Status::Exited);
        live.map(|info| info.id).filter(|&id| Some(id) != self.own).collect()
    }

    /// Asks for a new session. The answer is `Spawned` or `Failed`.
    pub fn spawn(
        &mut self,
        command: Vec<OsString>,
        beside: Option<SessionId>,
    ) -> Result<(), Error> {
        let launch = Launch {
            command,
            profile: None,
            cwd: None,
            beside,
            size: FullScreen::terminal_size(),
            hold: false,
        };
        self.send(ToHost::Spawn { launch, place: None })
    }

    /// Finds the session that `target` means, and starts it if it is to be a new one.
    pub fn choose(&mut self, target: Target, receiver: &mut Receiver) -> Result<SessionId, Error> {
        let command = match (target, self.live().iter().rfind(|id| id.machine.is_none())) {
            (Target::Named(name), _) => return Ok(self.find(&name)?),
            (Target::Newest, Some(&newest)) => return Ok(newest),
            (Target::Newest, None) => Vec::new(),
            (Target::New(command), _) => command,
        };
        self.spawn(command, None)?;
        loop {
            if let ToViewer::Spawned(session) = self.receive(receiver)? {
                return Ok(session);
            }
        }
    }

    fn find(&self, name: &str) -> Result<SessionId, oriel_protocol::Error> {
        let by_id = name.parse().ok().and_then(|id| self.sessions.get(&id));
        let (machine, rest) = MachineName::split_off(name);
        let answers = |info: &&SessionInfo| match info.id.machine {
            None => info.name.as_deref() == Some(name),
            Some(_) => info.id.machine == machine && info.name.as_deref() == Some(rest),
        };
        let named = self.sessions.values().filter(answers);
        // A name is free again once its session has exited.
        match by_id.or(named.max_by_key(|info| (info.status != Status::Exited, info.id))) {
            Some(info) if Some(info.id) == self.own => Err(ErrorCode::OwnSession.with(format!(
                "this terminal is {}. Attach from another one, or unset ORIEL_SESSION if that is wrong.",
                info.id
            ))),
            Some(info) => Ok(info.id),
            None => Err(ErrorCode::SessionNotFound
                .with(format!("there is no session {name:?}. `oriel attach --list` names them."))),
        }
    }

    fn receive(&mut self, receiver: &mut Receiver) -> Result<ToViewer, Error> {
        match receiver.receive().map_err(|_| Error::Lost)? {
            ToViewer::Failed(error) => Err(error.into()),
            message => {
                self.track_sessions(&message);
                Ok(message)
            }
        }
    }
}
