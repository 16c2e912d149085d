//! The host's side: finding keepers, and asking things of one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use oriel_protocol::{Home, Inheritance};
use oriel_pty::{Ends, Exit, Launch, Parent, Pty, SpawnError};
use rustix::io::Errno;
use serde::de::DeserializeOwned;

use super::wire::{self, Key, Listed, Request, Start, Welcome};
use crate::{Found, Kept, Memory, StartError};

/// How long a keeper may take to greet a host, and to exit.
const PATIENCE: Duration = Duration::from_secs(3);

/// A connection to a keeper. Dropping it leaves the keeper and its sessions as they are.
pub struct Keeper {
    stream: UnixStream,
    /// Held from a request until its answer. It is taken before `sending`.
    asking: Mutex<()>,
    sending: Mutex<()>,
    socket: Mutex<PathBuf>,
    inheritance: Inheritance,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Keeper {
    /// Connects to each keeper of `home` that is not among the `known`. Only the elected host may.
    pub fn find_all(home: &Home, known: &[Arc<Self>]) -> io::Result<Vec<Found>> {
        oriel_pty::prepare_process();
        let mut found = Vec::new();
        for socket in home.keeper_sockets()? {
            if known.iter().any(|keeper| *lock(&keeper.socket) == socket) {
                continue;
            }
            let connected = UnixStream::connect(&socket);
            match connected.and_then(|stream| Self::take_over(stream, socket.clone())) {
                Ok(keeper) => found.push(keeper),
                Err(error) => match error.kind() {
                    // There is none, or it is just exiting.
                    ErrorKind::NotFound | ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => {
                    }
                    ErrorKind::ConnectionRefused => _ = fs::remove_file(&socket),
                    _ => {
                        let why = format!("the keeper at {socket:?} cannot be used: {error}");
                        return Err(io::Error::new(error.kind(), why));
                    }
                },
            }
        }
        Ok(found)
    }

    fn take_over(stream: UnixStream, socket: PathBuf) -> io::Result<Found> {
        stream.set_read_timeout(Some(PATIENCE))?;
        let (welcome, _): (Welcome, _) = wire::receive(&stream)?;
        if welcome.pid_namespace != wire::pid_namespace() {
            return Err(io::Error::other("one of us runs in a sandbox that hides the other"));
        }
        let keeper = Arc::new(Self {
            stream,
            asking: Mutex::default(),
            sending: Mutex::default(),
            socket: Mutex::new(socket),
            inheritance: welcome.inheritance,
        });
        let mut sessions = Vec::new();
        for _ in 0..welcome.sessions {
            let (listed, descriptors) = wire::receive(&keeper.stream)?;
            sessions.push(keeper.kept(listed, descriptors)?);
        }
        keeper.stream.set_read_timeout(None)?;
        Ok(Found { keeper, sessions, note: welcome.note })
    }

    fn kept(self: &Arc<Self>, listed: Listed, descriptors: Vec<OwnedFd>) -> io::Result<Kept> {
        let Listed { key, pid, age, label, exit, has_memory, has_terminal } = listed;
        let mut descriptors = descriptors.into_iter();
        let mut next = || descriptors.next().ok_or(Errno::MFILE);
        let file = has_memory.then(&mut next).transpose()?;
        let memory = file.and_then(|file| Memory::map(&File::from(file)).ok());
        let ends = if has_terminal { Some(Ends { master: next()?, slave: next()? }) } else { None };
        let claim = Arc::new(Claim { keeper: self.clone(), key });
        let pty = Pty::adopt(pid, ends, exit, claim.clone())?;
        Ok(Kept { pty, memory, label, age, claim })
    }

    /// What it was started with, and hands on to sessions that ask for nothing else.
    pub fn inheritance(&self) -> &Inheritance {
        &self.inheritance
    }

    /// Whether its process still runs. This does not wait.
    pub fn is_alive(&self) -> bool {
        // Writing nothing fails just as writing something would.
        rustix::io::write(&self.stream, &[]) != Err(Errno::PIPE)
    }

    /// Starts a session, and waits until its program has been executed.
    pub fn start(
        self: &Arc<Self>,
        launch: &Launch,
        inheritance: Option<&Inheritance>,
        label: String,
    ) -> Result<Kept, StartError> {
        let Launch { argv, cwd, env, size } = launch.clone();
        let inheritance = inheritance.cloned();
        let memory_bytes = Memory::BYTES;
        let start = Start { argv, cwd: cwd.into(), env, size, inheritance, label, memory_bytes };
        let (answer, descriptors): (Result<Listed, String>, _) =
            self.ask(&Request::Start(Box::new(start))).map_err(StartError::Gone)?;
        let listed = answer.map_err(StartError::Refused)?;
        let key = listed.key;
        self.kept(listed, descriptors).map_err(|error| {
            self.tell(&Request::Release(key));
            StartError::Refused(SpawnError::Exhausted(error).to_string())
        })
    }

    /// Leaves a note for the next host, in place of the last.
    pub fn set_note(&self, note: String) {
        self.tell(&Request::SetNote(note));
    }

    /// Has it open a new socket, if its own has been deleted.
    pub fn listen_again(&self) {
        if let Ok((socket, _)) = self.ask::<OsString>(&Request::ListenAgain) {
            *lock(&self.socket) = socket.into();
        }
    }

    /// Has it hang up on its sessions and exit, and waits for that.
    pub fn quit(&self) {
        let _ = self.stream.set_read_timeout(Some(PATIENCE));
        // The answer is the end of the connection.
        let _ = self.ask::<()>(&Request::Quit);
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> io::Result<(T, Vec<OwnedFd>)> {
        let _asking = lock(&self.asking);
        self.tell(request);
        wire::receive(&self.stream)
    }

    /// This fails only if the keeper has gone, and then it holds nothing to tell it about.
    fn tell(&self, request: &Request) {
        let _sending = lock(&self.sending);
        let _ = wire::send(&self.stream, request, &[]);
    }
}

/// A session's place in a keeper.
pub struct Claim {
    keeper: Arc<Keeper>,
    key: Key,
}

impl Claim {
    /// Whether the keeper still runs, so that the session would outlive this host.
    pub fn is_held(&self) -> bool {
        self.keeper.is_alive()
    }

    /// Has the keeper forget the session, so that no later host finds it. This does not wait.
    pub fn release(&self) {
        self.keeper.tell(&Request::Release(self.key));
    }
}

impl Parent for Claim {
    fn reap(&self) -> io::Result<Option<Exit>> {
        self.keeper.ask(&Request::Reap(self.key)).map(|(exit, _)| exit)
    }

    fn close_terminal(&self) {
        self.keeper.tell(&Request::CloseTerminal(self.key));
    }
}
