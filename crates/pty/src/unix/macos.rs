//! macOS: waiting with `kqueue`, and looking at processes through `libproc`.

use std::ffi::{OsString, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::ptr::{null, null_mut, with_exposed_provenance};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use rustix::io::Errno;
use rustix::process::Pid;

use super::Ready;
use super::jobs::{self, Process};
use super::tty::Tty;
use crate::Blocked;

pub const LINE_LIMIT: usize = 1023;
pub const MAX_FILES: u64 = 10_240;

pub struct Waiter {
    queue: OwnedFd,
    /// The kernel announces an exit once, a moment before its status can be collected.
    exiting: AtomicBool,
}

fn event(ident: usize, filter: i16, flags: u16, fflags: u32) -> libc::kevent {
    libc::kevent { ident, filter, flags, fflags, data: 0, udata: null_mut() }
}

impl Waiter {
    pub fn new() -> io::Result<Self> {
        // SAFETY: takes nothing, and a result that is not negative is a new descriptor that we own.
        let queue = unsafe {
            Some(libc::kqueue()).filter(|&fd| fd >= 0).map(|fd| OwnedFd::from_raw_fd(fd))
        };
        let waiter = Self {
            queue: queue.ok_or_else(io::Error::last_os_error)?,
            exiting: AtomicBool::new(false),
        };
        waiter.kevent(
            &[event(0, libc::EVFILT_USER, libc::EV_ADD | libc::EV_CLEAR, 0)],
            &mut [],
            None,
        )?;
        Ok(waiter)
    }

    pub fn watch(&mut self, pid: u32) {
        let exit = event(pid as usize, libc::EVFILT_PROC, libc::EV_ADD, libc::NOTE_EXIT);
        // Refused when the child has ended already.
        self.exiting = AtomicBool::new(self.kevent(&[exit], &mut [], None).is_err());
    }

    pub fn interrupt(&self) {
        _ = self.kevent(&[event(0, libc::EVFILT_USER, 0, libc::NOTE_TRIGGER)], &mut [], None);
    }

    pub(super) fn wait(
        &self,
        master: &OwnedFd,
        wants_room: bool,
        timeout: Option<Duration>,
    ) -> Ready {
        let exiting = self.exiting.load(Ordering::Relaxed);
        let timeout = if exiting { Some(Duration::from_millis(1)) } else { timeout };
        let master = master.as_raw_fd() as usize;
        let room = if wants_room { libc::EV_ENABLE } else { libc::EV_DISABLE };
        let changes = [
            event(master, libc::EVFILT_READ, libc::EV_ADD, 0),
            event(master, libc::EVFILT_WRITE, libc::EV_ADD | room, 0),
        ];
        let mut events = [event(0, 0, 0, 0); 4];
        let count = self.kevent(&changes, &mut events, timeout).unwrap_or(0);
        let fired = |filter| events[..count].iter().any(|event| event.filter == filter);
        let exit = exiting || fired(libc::EVFILT_PROC);
        self.exiting.store(exit, Ordering::Relaxed);
        Ready { output: fired(libc::EVFILT_READ), room: fired(libc::EVFILT_WRITE), exit }
    }

    fn kevent(
        &self,
        changes: &[libc::kevent],
        out: &mut [libc::kevent],
        wait: Option<Duration>,
    ) -> io::Result<usize> {
        let wait = wait.map(|wait| libc::timespec {
            tv_sec: wait.as_secs().min(86_400) as libc::time_t,
            tv_nsec: wait.subsec_nanos().into(),
        });
        let queue = self.queue.as_raw_fd();
        let wait = wait.as_ref().map_or(null(), std::ptr::from_ref);
        // SAFETY: each pointer comes with its slice's length, and the timeout is null or outlives the call.
        let count = unsafe {
            libc::kevent(
                queue,
                changes.as_ptr(),
                changes.len() as c_int,
                out.as_mut_ptr(),
                out.len() as c_int,
                wait,
            )
        };
        usize::try_from(count).map_err(|_| io::Error::last_os_error())
    }
}

/// Calls `execute` in a new process. It returns only to say why it could not execute a program.
///
/// # Safety
///
/// `execute` runs after a fork, so it must do nothing but make system calls.
pub unsafe fn in_child(execute: &dyn Fn() -> Errno) -> io::Result<Pid> {
    // The standard library forks and brings back the error; it never gets as far as its own exec.
    let address = (&raw const execute).expose_provenance();
    let mut command = Command::new("/");
    // SAFETY: `execute` outlives `command`, and the caller vouches for what it does.
    unsafe {
        command.pre_exec(move || {
            Err((*with_exposed_provenance::<&dyn Fn() -> Errno>(address))().into())
        });
    }
    Pid::from_raw(command.spawn()?.id() as i32).ok_or(Errno::SRCH.into())
}

/// macOS has no single call for this.
pub fn close_all_on_exec() -> bool {
    false
}

/// Asks `proc_pidinfo` for one of its plain C structures.
///
/// # Safety
///
/// `T` must be the structure that belongs to `flavor`.
unsafe fn pid_info<T>(pid: u32, flavor: c_int) -> Option<T> {
    let mut info = MaybeUninit::<T>::zeroed();
    let size = size_of::<T>() as c_int;
    // SAFETY: the buffer has the size that we state, and is read only if the kernel filled it.
    unsafe {
        (libc::proc_pidinfo(pid as c_int, flavor, 0, info.as_mut_ptr().cast(), size) == size)
            .then(|| info.assume_init())
    }
}

fn until_zero(text: &[c_char]) -> Vec<u8> {
    text.iter().map(|&c| c as u8).take_while(|&byte| byte != 0).collect()
}

pub fn all_pids() -> Vec<u32> {
    // SAFETY: with no buffer, the call only counts.
    let count = unsafe { libc::proc_listallpids(null_mut(), 0) };
    let mut pids = vec![0u32; count.max(0) as usize + 64];
    // SAFETY: the buffer has as many bytes as we state.
    let count = unsafe {
        libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int)
    };
    pids.truncate(count.max(0) as usize);
    // To `getsid`, 0 means the caller.
    pids.retain(|&pid| pid > 0);
    pids
}

pub fn process(pid: u32) -> Option<Process> {
    // Only the short form is given for another user's process, which `sudo` is.
    // SAFETY: the structure belongs to the flavour.
    let info: libc::proc_bsdshortinfo = unsafe { pid_info(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;
    let started = start_time(pid)?;
    (info.pbsi_status != libc::SZOMB).then(|| Process {
        pid,
        parent: info.pbsi_ppid,
        group: info.pbsi_pgid,
        started,
        stopped: info.pbsi_status == libc::SSTOP,
        threads: 1,
        command: String::from_utf8_lossy(&until_zero(&info.pbsi_comm)).into_owned(),
    })
}

/// In microseconds since 1970. The short form lacks it, but `sysctl` tells it of every user's process.
fn start_time(pid: u32) -> Option<u64> {
    // A `kinfo_proc`, which `libc` does not define. It starts with this time, as a `timeval`.
    let mut area = [0u8; 1024];
    let mut name = [libc::CTL_KERN, libc::KERN_PROC, libc::KERN_PROC_PID, pid as c_int];
    let info = sysctl(&mut name, &mut area)?;
    let (&seconds, rest) = info.split_first_chunk()?;
    let micros = u32::from_ne_bytes(*rest.first_chunk()?);
    Some(u64::from_ne_bytes(seconds) * 1_000_000 + u64::from(micros))
}

/// Reads a value of the kernel's into `area`, and gives the part that it fills.
fn sysctl<'a>(name: &mut [c_int], area: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut length = area.len();
    let parts = name.len() as u32;
    // SAFETY: the name has as many parts, and the buffer as many bytes, as we state.
    let failed = unsafe {
        libc::sysctl(name.as_mut_ptr(), parts, area.as_mut_ptr().cast(), &mut length, null_mut(), 0)
    };
    (failed == 0).then(|| &area[..length])
}

pub fn group(session: u32, group: u32) -> Vec<Process> {
    jobs::session(session).into_iter().filter(|process| process.group == group).collect()
}

/// macOS does not tell an ordinary user what a thread sleeps on.
pub fn blocked<'a>(_: &'a [Process], _: &Tty) -> (Blocked, Option<&'a Process>) {
    (Blocked::Unknown, None)
}

/// Nor does it tell which threads run.
pub fn is_working(_: u32) -> bool {
    false
}

/// Only the members of the terminal's session are known to be able to print to it.
pub fn prints_to(_: u32, _: &Tty) -> bool {
    false
}

/// The command line, which is all that tells one program from the next here.
pub fn image(pid: u32) -> Option<Vec<u8>> {
    Some(arguments(pid)).filter(|arguments| !arguments.is_empty())
}

/// A moment among the starts of processes.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Epoch {
    micros: u64,
}

impl Epoch {
    /// The present.
    pub fn now() -> Self {
        Self { micros: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64) }
    }

    /// How long ago it was.
    pub fn age(self) -> Duration {
        Duration::from_micros(Self::now().micros.saturating_sub(self.micros))
    }

    /// Whether a process has started since.
    pub(crate) fn precedes(self, process: &Process) -> bool {
        process.started >= self.micros
    }

    /// The processes that have started since, apart from those in a job that is older. The group of
    /// `shell` is no job.
    pub(crate) fn newer_processes(self, shell: u32) -> Vec<Process> {
        let is_newer = |process: &Process| self.precedes(process);
        let in_newer_job = |member: &Process| {
            member.group == shell || process(member.group).is_none_or(|leader| is_newer(&leader))
        };
        all_pids().into_iter().filter_map(process).filter(is_newer).filter(in_newer_job).collect()
    }
}

/// The start of the command line, each word ended by a zero byte.
pub fn arguments(pid: u32) -> Vec<u8> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid as c_int];
    let mut area = vec![0u8; 256 << 10];
    let found = sysctl(&mut name, &mut area).unwrap_or_default();
    // The count of arguments, the executable's path, padding, the arguments, then the environment.
    let Some((&count, rest)) = found.split_first_chunk() else { return Vec::new() };
    let words = rest.split(|&byte| byte == 0).skip(1).skip_while(|word| word.is_empty());
    words.take(u32::from_ne_bytes(count) as usize).collect::<Vec<_>>().join(&0)
}

pub use self::arguments as all_arguments;

pub fn cwd(pid: u32) -> Option<PathBuf> {
    // SAFETY: the structure belongs to the flavour.
    let info: libc::proc_vnodepathinfo = unsafe { pid_info(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Some(PathBuf::from(OsString::from_vec(until_zero(info.pvi_cdir.vip_path.as_flattened()))))
        .filter(|path| path.is_dir())
}
