//! What a keeper holds of each session.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::Instant;

use oriel_pty::{Ends, Exit, Launch};
use rustix::termios::tcgetsid;

use super::wire::{self, Descriptors, Key, Listed, Start};

struct Session {
    pid: u32,
    began: Instant,
    label: String,
    is_child: bool,
    exit: Option<Exit>,
    memory: Option<File>,
    terminal: Option<Ends>,
}

impl Session {
    /// How its process has ended, if it has. Only a parent is told the status.
    fn find_exit(&self) -> Option<Exit> {
        if self.is_child {
            return oriel_pty::reap(self.pid);
        }
        // Its id may be another process's by now, but no other can lead this terminal's session.
        let leader = self.terminal.as_ref().and_then(|ends| tcgetsid(&ends.master).ok());
        leader.is_none_or(|leader| leader.as_raw_pid() as u32 != self.pid).then(Exit::default)
    }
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
        let terminal = Some(terminal);
        Ok(self.add(Session { pid, began, label, is_child: true, exit: None, memory, terminal }))
    }

    /// Takes a session whose keeper was killed, unless there is no room for its descriptors.
    pub fn hold(&mut self, listed: Listed, descriptors: Vec<OwnedFd>) -> Option<Key> {
        let Descriptors { memory, terminal } = Descriptors::received(&listed, descriptors).ok()?;
        let Listed { pid, age, label, exit, .. } = listed;
        let began = Instant::now().checked_sub(age)?;
        Some(self.add(Session { pid, began, label, is_child: false, exit, memory, terminal }))
    }

    fn add(&mut self, session: Session) -> Key {
        self.last_key.0 += 1;
        self.held.insert(self.last_key, session);
        self.last_key
    }

    /// Finds those that are not our children and have ended, since nothing keeps their ids from use.
    pub fn check_orphans(&mut self) {
        for session in self.held.values_mut().filter(|session| !session.is_child) {
            session.exit = session.find_exit();
        }
    }

    /// What the host is told of a session that is held, and the descriptors that it is given.
    pub fn listing(&self, key: Key) -> (Listed, Vec<BorrowedFd<'_>>) {
        let session = &self.held[&key];
        let descriptors = wire::descriptors(session.memory.as_ref(), session.terminal.as_ref());
        let listed = Listed {
            key,
            pid: session.pid,
            age: session.began.elapsed(),
            label: session.label.clone(),
            exit: session.exit,
            is_child: session.is_child,
            has_memory: session.memory.is_some(),
            has_terminal: session.terminal.is_some(),
        };
        (listed, descriptors)
    }

    /// A child is reaped only when the host asks. Until then its id cannot be reused, so the host
    /// never takes another process for it.
    pub fn reap(&mut self, key: Key) -> Option<Exit> {
        let Some(session) = self.held.get_mut(&key) else { return Some(Exit::default()) };
        session.exit = session.exit.or_else(|| session.find_exit());
        session.exit
    }

    pub fn close_terminal(&mut self, key: Key) {
        if let Some(session) = self.held.get_mut(&key) {
            session.terminal = None;
        }
    }

    pub fn release(&mut self, key: Key) {
        if let Some(session) = self.held.remove(&key)
            && session.is_child
            && session.exit.is_none()
        {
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
