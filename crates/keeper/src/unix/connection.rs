//! The host's side: finding keepers, and asking things of one.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_protocol::{Home, Inheritance, boot, continue_peer};
use oriel_pty::{Launch, Pty, SpawnError};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;

use super::claim::Claim;
use super::wire::{self, Descriptors, Listed, Request, Start, Welcome};
use crate::{Found, Kept, Memory, Search, StartError, lock};

/// How long a keeper may take to greet a host, and to exit.
const PATIENCE: Duration = Duration::from_secs(3);

/// A connection to a keeper. Dropping it leaves the keeper and its sessions as they are.
pub struct Keeper {
    stream: UnixStream,
    pid: Option<Pid>,
    /// Held from a request until its answer. It is taken before `sending`.
    asking: Mutex<()>,
    sending: Mutex<()>,
    socket: Mutex<PathBuf>,
    inheritance: Inheritance,
}

impl Keeper {
    /// Connects to each keeper of `home` that is not among the `known`. Only the elected host may.
    pub fn find_all(home: &Home, known: &[Arc<Self>]) -> io::Result<Search> {
        oriel_pty::prepare_process();
        let mut search = Search::default();
        for socket in home.keeper_sockets()? {
            if known.iter().any(|keeper| *lock(&keeper.socket) == socket) {
                continue;
            }
            let connected = UnixStream::connect(&socket);
            match connected.and_then(|stream| Self::take_over(stream, socket.clone())) {
                Ok(keeper) => search.found.push(keeper),
                Err(error) => match error.kind() {
                    // There is none, or it is just exiting.
                    ErrorKind::NotFound | ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => {
                    }
                    ErrorKind::ConnectionRefused => {
                        search.met_killed |=
                            fs::remove_file(&socket).is_ok() && !boot::is_new(home);
                    }
                    _ => {
                        let why = format!("the keeper at {socket:?} cannot be used: {error}");
                        return Err(io::Error::new(error.kind(), why));
                    }
                },
            }
        }
        Ok(search)
    }

    fn take_over(stream: UnixStream, socket: PathBuf) -> io::Result<Found> {
        // One that has been stopped would never greet us. If this fails, so will the greeting.
        let _ = continue_peer(&stream);
        stream.set_read_timeout(Some(PATIENCE))?;
        let (welcome, _): (Welcome, _) = wire::receive(&stream)?;
        if !welcome.inheritance.shares_process_ids() {
            return Err(io::Error::other("one of us runs in a sandbox that hides the other"));
        }
        let keeper = Arc::new(Self {
            stream,
            pid: Pid::from_raw(welcome.pid as i32),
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
        let Descriptors { memory: file, terminal } = Descriptors::received(&listed, descriptors)?;
        let memory = file.as_ref().and_then(|file| Memory::map(file).ok());
        let claim = Arc::new(Claim::new(self.clone(), &listed, file));
        let Listed { pid, age, label, exit, .. } = listed;
        let pty = Pty::adopt(pid, terminal, exit, claim.clone())?;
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

    /// Waits until its process has ended.
    pub fn wait_for_end(&self) {
        while self.is_alive() {
            let _ = poll(&mut [PollFd::new(&self.stream, PollFlags::HUP)], None);
        }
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

    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        request: &Request,
    ) -> io::Result<(T, Vec<OwnedFd>)> {
        self.ask_with(request, &[])
    }

    pub(super) fn ask_with<T: DeserializeOwned>(
        &self,
        request: &Request,
        descriptors: &[BorrowedFd<'_>],
    ) -> io::Result<(T, Vec<OwnedFd>)> {
        let _asking = lock(&self.asking);
        self.send(request, descriptors)?;
        wire::receive(&self.stream)
    }

    /// This fails only if the keeper has gone, and then it holds nothing to tell it about.
    pub(super) fn tell(&self, request: &Request) {
        let _ = self.send(request, &[]);
    }

    fn send(&self, request: &Request, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let _sending = lock(&self.sending);
        // One that has been stopped would hold up whoever needs it, and `oriel host stop` too.
        if let Some(pid) = self.pid.filter(|_| self.is_alive()) {
            let _ = kill_process(pid, Signal::CONT);
        }
        wire::send(&self.stream, request, descriptors)
    }
}
