//! What a keeper holds of each session.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use oriel_pty::{Ends, Exit, Launch};

use super::wire::{Key, Listed, Start};

struct Session {
    pid: u32,
    began: Instant,
    label: String,
    exit: Option<Exit>,
    memory: Option<File>,
    terminal: Option<Ends>,
}

#[derive(Default)]
pub struct Sessions {
    held: BTreeMap<Key, Session>,
    last_key: Key,
    /// Children that were released before they had ended.
    unreaped: Vec<u32>,
}

impl Sessions {
    pub fn keys(&self) -> Vec<Key> {
        self.held.keys().copied().collect()
    }

    pub fn start(&mut self, start: Start) -> Result<Key, String> {
        let Start { argv, cwd, env, size, inheritance, label, memory_bytes } = start;
        let launch = Launch { argv, cwd: cwd.into(), env, size };
        let inherit = || {
            if let Some(inheritance) = &inheritance {
                inheritance.assume();
            }
        };
        // SAFETY: `assume` only makes system calls.
        let started = unsafe { oriel_pty::start_child(&launch, &inherit) };
        let (pid, terminal) = started.map_err(|error| error.to_string())?;
        // Without memory the session still runs, and its process outlives the host.
        let memory = memory(memory_bytes).ok();
        let began = Instant::now();
        let session = Session { pid, began, label, exit: None, memory, terminal: Some(terminal) };
        self.last_key.0 += 1;
        self.held.insert(self.last_key, session);
        Ok(self.last_key)
    }

    /// What the host is told of a session that is held, and the descriptors that it is given.
    pub fn listing(&self, key: Key) -> (Listed, Vec<BorrowedFd<'_>>) {
        let session = &self.held[&key];
        let mut descriptors = Vec::new();
        descriptors.extend(session.memory.as_ref().map(File::as_fd));
        if let Some(Ends { master, slave }) = &session.terminal {
            descriptors.extend([master.as_fd(), slave.as_fd()]);
        }
        let listed = Listed {
            key,
            pid: session.pid,
            age: session.began.elapsed(),
            label: session.label.clone(),
            exit: session.exit,
            has_memory: session.memory.is_some(),
            has_terminal: session.terminal.is_some(),
        };
        (listed, descriptors)
    }

    /// A child is reaped only when the host asks. Until then its id cannot be reused, so the host
    /// never takes another process for it.
    pub fn reap(&mut self, key: Key) -> Option<Exit> {
        let Some(session) = self.held.get_mut(&key) else { return Some(Exit::default()) };
        session.exit = session.exit.or_else(|| oriel_pty::reap(session.pid));
        session.exit
    }

    pub fn close_terminal(&mut self, key: Key) {
        if let Some(session) = self.held.get_mut(&key) {
            session.terminal = None;
        }
    }

    pub fn release(&mut self, key: Key) {
        if let Some(session) = self.held.remove(&key).filter(|session| session.exit.is_none()) {
            self.unreaped.push(session.pid);
        }
        self.unreaped.retain(|&pid| oriel_pty::reap(pid).is_none());
    }
}

fn memory(bytes: u64) -> io::Result<File> {
    let file = File::from(unnamed_memory()?);
    file.set_len(bytes)?;
    Ok(file)
}

#[cfg(target_os = "linux")]
fn unnamed_memory() -> io::Result<OwnedFd> {
    Ok(rustix::fs::memfd_create("oriel-session", rustix::fs::MemfdFlags::CLOEXEC)?)
}

#[cfg(not(target_os = "linux"))]
fn unnamed_memory() -> io::Result<OwnedFd> {
    use rustix::shm::{self, Mode, OFlags};
    let name = format!("/oriel-{}", std::process::id());
    let flags = OFlags::CREATE | OFlags::EXCL | OFlags::RDWR;
    let memory = shm::open(name.as_str(), flags, Mode::RUSR | Mode::WUSR)?;
    shm::unlink(name.as_str())?;
    Ok(memory)
}
