//! What the kernel knows of a process, and a PTY whose reader discards everything.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::ptr::{null, null_mut};

use oriel_test_support::Running;

/// The processor time that these processes have used, in milliseconds.
pub fn cpu(pids: &[u32]) -> f64 {
    let one = |&pid: &u32| {
        let mut clock = 0;
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: both calls only write to the variables that they are given.
        let failed = unsafe {
            libc::clock_getcpuclockid(pid as i32, &mut clock)
                | libc::clock_gettime(clock, &mut time)
        };
        assert_eq!(failed, 0, "process {pid} is gone");
        time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
    };
    pids.iter().map(one).sum()
}

/// The processor time that these processes use while `work` runs.
pub fn cpu_during(pids: &[u32], work: impl FnOnce()) -> f64 {
    let before = cpu(pids);
    work();
    cpu(pids) - before
}

/// The resident bytes of a process, with its shared memory but without those that files back.
pub fn memory(pid: u32) -> f64 {
    let status = super::read(format!("/proc/{pid}/status").as_ref());
    let kilobytes = |name: &str| {
        let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap()
    };
    (kilobytes("RssAnon:") + kilobytes("RssShmem:")) * 1024.0
}

/// Runs `command` to its end, without its output.
pub fn quietly(command: &mut Command) {
    let output =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Starts `command` on a 120x40 PTY. A thread reads and discards its output, and answers a cursor
/// query at the end of a read.
pub fn on_discarding_pty(command: &mut Command) -> Running {
    let size = libc::winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
    let (mut master, mut slave) = (0, 0);
    // SAFETY: on success, `openpty` gives two new descriptors that nothing else owns.
    let (mut master, slave) = unsafe {
        assert_eq!(libc::openpty(&mut master, &mut slave, null_mut(), null(), &size), 0);
        (File::from_raw_fd(master), OwnedFd::from_raw_fd(slave))
    };
    command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
    let take_terminal = || {
        // SAFETY: plain system calls, which are allowed between fork and exec.
        unsafe {
            libc::setsid();
            libc::ioctl(0, libc::TIOCSCTTY, 0);
        }
        Ok(())
    };
    // SAFETY: the closure makes only those calls.
    let child = Running::start(unsafe { command.pre_exec(take_terminal) });
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        let mut last = 0;
        while let Ok(len @ 1..) = master.read(&mut buffer) {
            // The query may be cut between two reads, so `last` carries the latest four bytes over.
            let tail = &buffer[len.saturating_sub(4)..len];
            last = tail.iter().fold(last, |last: u32, &byte| last << 8 | u32::from(byte));
            if last.to_be_bytes() == *b"\x1b[6n" {
                let _ = master.write_all(b"\x1b[1;1R");
            }
        }
    });
    child
}
