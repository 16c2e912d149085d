//! What a job is blocked on, from the system call in which each of its threads sleeps.
//!
//! `/proc` shows that to whoever may trace the process, as its ancestor normally may. It does not
//! for a program such as `sudo`; then the terminal itself still tells whether somebody reads it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};

use libc::c_long;

use super::super::jobs::Process;
use super::super::tty::Tty;
use super::{read_start, threads};
use crate::Blocked;

/// Calls whose first argument is the descriptor that they read.
const READS: &[c_long] = &[libc::SYS_read, libc::SYS_readv, libc::SYS_preadv2, libc::SYS_splice];

// Newer architectures have only the variants that take a signal mask.
const SELECTS: &[c_long] = &[
    libc::SYS_pselect6,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_select,
];
const POLLS: &[c_long] = &[
    libc::SYS_ppoll,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_poll,
];
const EPOLLS: &[c_long] = &[
    libc::SYS_epoll_pwait,
    libc::SYS_epoll_pwait2,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_epoll_wait,
];

/// The most descriptors of one wait that are looked at.
const MAX_WATCHED: usize = 1024;

/// What the job waits for, and the member that waits for the terminal if one does.
pub fn blocked<'a>(members: &'a [Process], tty: &Tty) -> (Blocked, Option<&'a Process>) {
    let device = rustix::fs::fstat(&tty.slave).map_or(0, |stat| stat.st_rdev);
    let most =
        members.iter().map(|process| (Inspector { pid: process.pid, device }.blocked(), process));
    match most.max_by_key(|&(blocked, _)| blocked) {
        Some((blocked @ (Blocked::Reading | Blocked::Polling), process)) => {
            (blocked, Some(process))
        }
        Some((Blocked::Elsewhere, _)) => (Blocked::Elsewhere, None),
        _ if has_reader(tty) => (Blocked::Reading, None),
        _ => (Blocked::Unknown, None),
    }
}

/// Whether any thread of a process runs, waits for a processor, or waits for a disk.
pub fn is_working(pid: u32) -> bool {
    threads(pid).any(|thread| {
        // The state follows the name, which is in parentheses and can hold any character.
        let stat = read_start(&format!("/proc/{pid}/task/{thread}/stat")).unwrap_or_default();
        let name_end = stat.iter().rposition(|&byte| byte == b')');
        matches!(name_end.and_then(|end| stat.get(end + 2)), Some(b'R' | b'D'))
    })
}

/// Whether a process's standard output or error is this terminal.
pub fn prints_to(pid: u32, tty: &Tty) -> bool {
    let Ok(terminal) = rustix::fs::fstat(&tty.slave) else { return false };
    [libc::STDOUT_FILENO, libc::STDERR_FILENO].iter().any(|fd| {
        let file = fs::metadata(format!("/proc/{pid}/fd/{fd}"));
        file.is_ok_and(|file| file.file_type().is_char_device() && file.rdev() == terminal.st_rdev)
    })
}

/// Whether some process is inside a `read` of the terminal. The kernel lets in one reader at a time,
/// so meanwhile a non-blocking read fails with `EAGAIN`, even if it asks for no bytes.
fn has_reader(tty: &Tty) -> bool {
    rustix::io::read(&tty.slave, &mut [0u8; 0]) == Err(rustix::io::Errno::AGAIN)
}

/// Looks at whether one process waits for the terminal that has this device number.
struct Inspector {
    pid: u32,
    device: u64,
}

impl Inspector {
    fn blocked(&self) -> Blocked {
        let each = threads(self.pid).map(|thread| match self.thread_blocked(thread) {
            Ok(blocked) => blocked,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Blocked::Unknown,
            Err(_) if !fs::exists("/proc/self/syscall").unwrap_or(false) => Blocked::Unknown,
            // It has ended or moved on since we looked.
            Err(_) => Blocked::Elsewhere,
        });
        each.max().unwrap_or(Blocked::Elsewhere)
    }

    fn thread_blocked(&self, thread: u32) -> io::Result<Blocked> {
        // "running", or the call's number and then its arguments in hexadecimal.
        let line = read_start(&format!("/proc/{}/task/{thread}/syscall", self.pid))?;
        let line = String::from_utf8_lossy(&line);
        let mut words = line.split_ascii_whitespace();
        let call = words.next().and_then(|word| word.parse::<c_long>().ok());
        let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
        let (Some(call), Some(first), Some(second)) = (call, argument(), argument()) else {
            return Ok(Blocked::Elsewhere);
        };
        let (if_found, watched) = if READS.contains(&call) {
            (Blocked::Reading, vec![first as i32])
        } else if SELECTS.contains(&call) {
            (Blocked::Polling, self.select_set(second, first as u32 as usize)?)
        } else if POLLS.contains(&call) {
            (Blocked::Polling, self.poll_set(first, second as usize)?)
        } else if EPOLLS.contains(&call) {
            (Blocked::Polling, self.epoll_set(first as i32)?)
        } else if call == libc::SYS_restart_syscall && self.sleeps_in_poll(thread) {
            // A `poll` that goes on after a stop keeps its arguments.
            (Blocked::Polling, self.poll_set(first, second as usize)?)
        } else {
            return Ok(Blocked::Elsewhere);
        };
        Ok(if watched.into_iter().any(|fd| self.is_terminal(fd)) {
            if_found
        } else {
            Blocked::Elsewhere
        })
    }

    fn sleeps_in_poll(&self, thread: u32) -> bool {
        let place =
            read_start(&format!("/proc/{}/task/{thread}/wchan", self.pid)).unwrap_or_default();
        String::from_utf8_lossy(&place).contains("poll")
    }

    fn is_terminal(&self, fd: i32) -> bool {
        let controlling_terminal = rustix::fs::makedev(5, 0);
        fs::metadata(format!("/proc/{}/fd/{fd}", self.pid)).is_ok_and(|file| {
            file.file_type().is_char_device()
                && [self.device, controlling_terminal].contains(&file.rdev())
        })
    }

    fn memory(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; if address == 0 { 0 } else { length }];
        File::open(format!("/proc/{}/mem", self.pid))?.read_exact_at(&mut bytes, address)?;
        Ok(bytes)
    }

    /// The descriptors in an `fd_set`, which is a bitmap in machine words.
    fn select_set(&self, address: u64, count: usize) -> io::Result<Vec<i32>> {
        const BITS: usize = usize::BITS as usize;
        let count = count.min(MAX_WATCHED);
        let bytes = self.memory(address, count.div_ceil(BITS) * size_of::<usize>())?;
        let words = bytes.as_chunks().0;
        let is_set = |fd: &usize| {
            words.get(fd / BITS).is_some_and(|&w| usize::from_ne_bytes(w) >> (fd % BITS) & 1 == 1)
        };
        Ok((0..count).filter(is_set).map(|fd| fd as i32).collect())
    }

    /// The descriptors that an array of `pollfd` watches for input.
    fn poll_set(&self, address: u64, count: usize) -> io::Result<Vec<i32>> {
        let bytes = self.memory(address, count.min(MAX_WATCHED) * size_of::<libc::pollfd>())?;
        let watched = bytes.as_chunks().0.iter().filter_map(|&[a, b, c, d, e, f, _, _]| {
            (i16::from_ne_bytes([e, f]) & (libc::POLLIN | libc::POLLRDNORM) != 0)
                .then_some(i32::from_ne_bytes([a, b, c, d]))
        });
        Ok(watched.collect())
    }

    /// The descriptors that an epoll instance watches for input, from lines like `tfd: 17 events: 19 …`.
    fn epoll_set(&self, epoll: i32) -> io::Result<Vec<i32>> {
        let info = fs::read_to_string(format!("/proc/{}/fdinfo/{epoll}", self.pid))?;
        let watched = info.lines().filter_map(|line| {
            let mut words = line.strip_prefix("tfd:")?.split_ascii_whitespace();
            let fd = words.next()?.parse().ok()?;
            let events = u32::from_str_radix(words.nth(1)?, 16).ok()?;
            (events & libc::EPOLLIN as u32 != 0).then_some(fd)
        });
        Ok(watched.take(MAX_WATCHED).collect())
    }
}
