//! The keeper's life: one thread that serves one host at a time.
//!
//! A host is accepted only when the last one's connection has closed, which is when its process has
//! ended. So two hosts never read one terminal.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use oriel_protocol::{Home, Inheritance, READY, boot};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGHUP, SIGTERM};
use signal_hook::iterator::Signals;

use super::sessions::Sessions;
use super::wire::{self, Listed, Request, Welcome};
use crate::lock;

/// While no host is connected, how often the keeper makes sure that one could find it.
const CHECK: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };
/// How many of those checks a keeper with no sessions waits for its first host.
const IDLE_CHECKS: u32 = 10;

/// Runs a keeper of `home`, until it is told to quit or has neither a host nor sessions. It first
/// prints [`READY`], or why it cannot start.
pub fn run(home: &Home) -> io::Result<()> {
    // The process that started us may have gone already.
    let say = |line: &str| drop(writeln!(io::stdout(), "{line}"));
    let inheritance = Inheritance::current().ok_or(io::ErrorKind::Unsupported)?;
    oriel_pty::prepare_process();
    let file = SharedFile::default();
    let opened = end_on_signals(file.clone()).and_then(|()| listen(home, &file));
    let listener = opened.inspect_err(|error| say(&error.to_string()))?;
    say(READY);
    let sessions = Sessions::default();
    let mut keeper = Process { home, listener, file, inheritance, sessions, note: String::new() };
    let mut idle_checks = 0;
    while idle_checks < IDLE_CHECKS {
        let host = accept(&keeper.listener);
        if host.as_ref().is_some_and(|host| keeper.serve(host).is_ok()) {
            // Until this process has ended, the host must not see its connection close.
            std::mem::forget(host);
            break;
        }
        if keeper.sessions.keys().is_empty() {
            idle_checks += if host.is_some() { IDLE_CHECKS } else { 1 };
        }
        keeper.listen_again();
    }
    lock(&keeper.file).remove();
    Ok(())
}

/// A shutdown sends these signals. The socket is then removed, because one that is left behind tells
/// the next host that the keeper was killed.
fn end_on_signals(file: SharedFile) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGHUP])?;
    let end = move || {
        signals.forever().next();
        // It stays locked, so that no new socket is opened.
        let file = lock(&file);
        file.remove();
        std::process::exit(0);
    };
    thread::Builder::new().name("signals".into()).spawn(end).map(drop)
}

struct Process<'a> {
    home: &'a Home,
    listener: UnixListener,
    file: SharedFile,
    inheritance: Inheritance,
    sessions: Sessions,
    note: String,
}

impl Process<'_> {
    /// Serves a host until it says to quit. A host that goes without saying so is an error.
    fn serve(&mut self, host: &UnixStream) -> io::Result<()> {
        self.welcome(host)?;
        loop {
            let (request, descriptors) = wire::receive(host)?;
            match request {
                Request::Start(start) => match self.sessions.start(*start) {
                    Ok(key) => {
                        let (listed, descriptors) = self.sessions.listing(key);
                        wire::send(host, &Ok::<_, String>(listed), &descriptors)?;
                    }
                    Err(reason) => wire::send(host, &Err::<Listed, _>(reason), &[])?,
                },
                Request::Reap(key) => wire::send(host, &self.sessions.reap(key), &[])?,
                Request::CloseTerminal(key) => self.sessions.close_terminal(key),
                Request::Release(key) => self.sessions.release(key),
                Request::SetNote(note) => self.note = note,
                Request::ListenAgain => {
                    self.listen_again();
                    let path = lock(&self.file).path.clone();
                    wire::send(host, &path.as_os_str(), &[])?;
                }
                Request::Hold(listed) => {
                    wire::send(host, &self.sessions.hold(listed, descriptors), &[])?;
                }
                Request::Quit => return Ok(()),
            }
        }
    }

    fn welcome(&mut self, host: &UnixStream) -> io::Result<()> {
        self.sessions.check_orphans();
        let keys = self.sessions.keys();
        let welcome = Welcome {
            version: wire::VERSION,
            pid: std::process::id(),
            inheritance: self.inheritance.clone(),
            note: self.note.clone(),
            sessions: keys.len(),
        };
        wire::send(host, &welcome, &[])?;
        for key in keys {
            let (listed, descriptors) = self.sessions.listing(key);
            wire::send(host, &listed, &descriptors)?;
        }
        Ok(())
    }

    /// Opens a new socket if this one has been deleted. On a failure it is tried again later.
    fn listen_again(&mut self) {
        let is_in_place = lock(&self.file).is_in_place();
        if !is_in_place && let Ok(listener) = listen(self.home, &self.file) {
            self.listener = listener;
        }
    }
}

/// Takes the first name that is free, and notes it in `file`. The host removes those of keepers that
/// have died.
fn listen(home: &Home, file: &SharedFile) -> io::Result<UnixListener> {
    let mut file = lock(file);
    home.prepare()?;
    boot::note(home);
    for path in home.keeper_sockets()? {
        match UnixListener::bind(&path) {
            Ok(listener) => {
                *file = SocketFile { inode: path.metadata()?.ino(), path };
                return Ok(listener);
            }
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("there are too many keepers already"))
}

/// The next host, unless none comes within one check's time.
fn accept(listener: &UnixListener) -> Option<UnixStream> {
    let mut waiting = [PollFd::new(listener, PollFlags::IN)];
    let has_come = poll(&mut waiting, Some(&CHECK)).is_ok_and(|count| count > 0);
    let (stream, _) = has_come.then(|| listener.accept())?.ok()?;
    Some(stream)
}

type SharedFile = Arc<Mutex<SocketFile>>;

/// It lies in a directory that only this user can enter.
#[derive(Default)]
struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl SocketFile {
    fn is_in_place(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.ino() == self.inode)
    }

    fn remove(&self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
