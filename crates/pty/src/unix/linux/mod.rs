//! Linux: waiting with `poll`, and looking at processes through `/proc`.

mod blocked;
mod child;
mod epoch;

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::Ready;
use super::jobs::{self, Process};
pub use blocked::{blocked, is_working, prints_to};
pub use child::{close_all_on_exec, in_child};
pub use epoch::Epoch;

pub const LINE_LIMIT: usize = 4095;
pub const MAX_FILES: u64 = 65_536;

/// The most processes, and threads of each, that one look at a job takes in.
const MAX_TASKS: usize = 256;
/// How often to ask about the child where `pidfd_open` is missing or forbidden.
const EXIT_CHECK: Duration = Duration::from_millis(100);

pub struct Waiter {
    interrupt: OwnedFd,
    child: Option<OwnedFd>,
}

impl Waiter {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            interrupt: eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?,
            child: None,
        })
    }

    pub fn watch(&mut self, pid: u32) {
        self.child =
            Pid::from_raw(pid as i32).and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok());
    }

    pub fn interrupt(&self) {
        _ = rustix::io::write(&self.interrupt, &1u64.to_ne_bytes());
    }

    pub(super) fn wait(
        &self,
        master: &OwnedFd,
        wants_room: bool,
        timeout: Option<Duration>,
    ) -> Ready {
        let timeout = match self.child {
            Some(_) => timeout,
            None => Some(timeout.map_or(EXIT_CHECK, |timeout| timeout.min(EXIT_CHECK))),
        };
        let mut fds = [
            PollFd::new(
                master,
                if wants_room { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN },
            ),
            PollFd::new(&self.interrupt, PollFlags::IN),
            PollFd::new(self.child.as_ref().unwrap_or(&self.interrupt), PollFlags::IN),
        ];
        if poll(&mut fds, timeout.and_then(|timeout| Timespec::try_from(timeout).ok()).as_ref())
            .is_err()
        {
            return Ready::default();
        }
        let [master, interrupt, child] = fds.map(|fd| fd.revents());
        if !interrupt.is_empty() {
            _ = rustix::io::read(&self.interrupt, &mut [0; 8]);
        }
        if master == PollFlags::HUP && child.is_empty() {
            // After `vhangup` the master stays ready with nothing to read until the terminal is opened again.
            std::thread::sleep(Duration::from_millis(20));
        }
        Ready {
            output: master.contains(PollFlags::IN),
            room: master.contains(PollFlags::OUT),
            exit: self.child.is_none() || !child.is_empty(),
        }
    }
}

/// The start of a `/proc` file, in one read.
fn read_start(path: &str) -> io::Result<Vec<u8>> {
    let mut buffer = [0; 4096];
    let count = File::open(path)?.read(&mut buffer)?;
    Ok(buffer[..count].to_vec())
}

fn numbered_entries(directory: &str) -> impl Iterator<Item = u32> + use<> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

fn threads(pid: u32) -> impl Iterator<Item = u32> {
    numbered_entries(&format!("/proc/{pid}/task")).take(MAX_TASKS)
}

pub fn all_pids() -> Vec<u32> {
    numbered_entries("/proc").collect()
}

pub fn process(pid: u32) -> Option<Process> {
    let stat = read_start(&format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name may itself hold spaces and brackets.
    let (_, after_pid) = stat.split_once('(')?;
    let (command, rest) = after_pid.rsplit_once(") ")?;
    let fields: Vec<&str> = rest.split(' ').take(20).collect();
    let &[state, parent, group, .., thread_count, _, started] = &fields[..] else { return None };
    if matches!(state, "Z" | "X") && matches!(thread_count, "0" | "1") {
        return None;
    }
    Some(Process {
        pid,
        parent: parent.parse().ok()?,
        group: group.parse().ok()?,
        started: started.parse().ok()?,
        stopped: state == "T",
        threads: thread_count.parse().ok()?,
        command: command.into(),
    })
}

/// The members of a process group, parents first.
pub fn group(session: u32, group: u32) -> Vec<Process> {
    let mut members: Vec<Process> = Vec::new();
    // A pipeline's stages are siblings, so the walk starts at the parent of the group's leader.
    let root = process(group).filter(|_| group != session).map_or(session, |leader| leader.parent);
    let mut pids = vec![root];
    let mut next = 0;
    while next < MAX_TASKS
        && let Some(&pid) = pids.get(next)
    {
        next += 1;
        let member = process(pid).filter(|process| process.group == group);
        if member.is_some() || pid == root {
            pids.extend(children(pid));
        }
        if let Some(member) = member {
            members.push(member);
        }
    }
    if members.is_empty() {
        // The kernel has no `children` files, or the job has lost its parents.
        members =
            jobs::session(session).into_iter().filter(|process| process.group == group).collect();
    }
    members
}

fn children(pid: u32) -> Vec<u32> {
    let lists =
        threads(pid).filter_map(|tid| read_start(&format!("/proc/{pid}/task/{tid}/children")).ok());
    String::from_utf8_lossy(&lists.flatten().collect::<Vec<_>>())
        .split(' ')
        .filter_map(|pid| pid.parse().ok())
        .collect()
}

/// The start of the command line, each word ended by a zero byte.
pub fn arguments(pid: u32) -> Vec<u8> {
    read_start(&format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

/// The whole command line, in the same form.
pub fn all_arguments(pid: u32) -> Vec<u8> {
    fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

/// The vector that the kernel gave the program at its start, which holds addresses of its own.
pub fn image(pid: u32) -> Option<Vec<u8>> {
    read_start(&format!("/proc/{pid}/auxv")).ok().filter(|vector| !vector.is_empty())
}

pub fn cwd(pid: u32) -> Option<PathBuf> {
    let path = fs::read_link(format!("/proc/{pid}/cwd")).ok()?;
    if path.is_dir() {
        return Some(path);
    }
    // A process stays in a directory that has been removed.
    path.to_str()?.strip_suffix(" (deleted)").map(PathBuf::from)
}
