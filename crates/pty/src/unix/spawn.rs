//! Starting a child that inherits its terminal and environment, and nothing else.
//!
//! `portable-pty`'s own spawn is not used: it closes the pipe that reports a failed exec, resets only
//! some signals, and replaces a missing directory with the home directory.

use std::ffi::{CStr, OsStr, OsString};
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::os;
use super::tty::Tty;
use crate::{Launch, SpawnError};

/// The descriptor limit that this process began with. Children get it back: `select` breaks above 1,024.
static FIRST_FILE_LIMIT: OnceLock<Rlimit> = OnceLock::new();

/// Once: makes room for many sessions, and makes sure that exit statuses are kept for us.
pub fn prepare_process() {
    FIRST_FILE_LIMIT.get_or_init(|| {
        let limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.map_or(os::MAX_FILES, |maximum| maximum.min(os::MAX_FILES));
        if limit.current.is_some_and(|current| current < wanted) {
            _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
        }
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: zeros are a valid `sigaction`, and the default action runs no code of ours.
        unsafe {
            libc::sigaction(libc::SIGCHLD, std::ptr::null(), action.as_mut_ptr());
            if action.assume_init().sa_sigaction == libc::SIG_IGN {
                libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            }
        }
        limit
    });
}

pub fn start(program: &OsString, launch: &Launch, tty: &Tty) -> Result<Child, SpawnError> {
    let spawn = || {
        let terminal = tty.open_for_child()?;
        let mut command = Command::new(program);
        command
            .args(&launch.argv[1..])
            .current_dir(&launch.cwd)
            .env_clear()
            .envs(launch.env.iter().cloned());
        command.stdin(terminal.try_clone()?).stdout(terminal.try_clone()?).stderr(terminal);
        // SAFETY: `detach` makes only system calls that are safe after a fork, and neither allocates nor locks.
        unsafe { command.pre_exec(detach) }.spawn()
    };
    spawn().map_err(|source| match source.raw_os_error() {
        Some(libc::ENOENT) => SpawnError::NotFound(program.clone()),
        Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM) => {
            SpawnError::Exhausted(source)
        }
        _ => SpawnError::Program { program: program.clone(), source },
    })
}

/// Runs in the child, between fork and exec.
fn detach() -> io::Result<()> {
    let mut none = MaybeUninit::<libc::sigset_t>::uninit();
    // SAFETY: the set is initialized before it is read. Numbers that are no signal are refused harmlessly.
    unsafe {
        for signal in 1..=64 {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), std::ptr::null_mut());
    }
    rustix::process::setsid()?;
    rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
    // Marked rather than closed, because one of them tells the parent if exec fails.
    if !os::close_all_on_exec() {
        let end = getrlimit(Resource::Nofile)
            .current
            .map_or(os::MAX_FILES, |limit| limit.min(os::MAX_FILES));
        for fd in 3..end as libc::c_int {
            // SAFETY: only sets a flag, and fails harmlessly where nothing is open.
            unsafe { libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    if let Some(&limit) = FIRST_FILE_LIMIT.get() {
        _ = setrlimit(Resource::Nofile, limit);
    }
    Ok(())
}

/// The user's shell according to the password database, else `/bin/sh`.
pub fn login_shell() -> PathBuf {
    let mut entry = MaybeUninit::<libc::passwd>::uninit();
    let mut text = vec![0; 16 << 10];
    let mut found = std::ptr::null_mut();
    // SAFETY: the buffers are as long as we say. On success `found` points to `entry`, whose strings lie in `text`.
    let shell = unsafe {
        libc::getpwuid_r(
            libc::getuid(),
            entry.as_mut_ptr(),
            text.as_mut_ptr(),
            text.len(),
            &mut found,
        );
        found
            .as_ref()
            .filter(|entry| !entry.pw_shell.is_null())
            .map(|entry| CStr::from_ptr(entry.pw_shell))
    };
    let shell = shell.map(|shell| PathBuf::from(OsStr::from_bytes(shell.to_bytes())));
    // Service accounts, as in containers, name a program that only refuses.
    let usable = |shell: &PathBuf| {
        shell.is_file() && !shell.ends_with("nologin") && !shell.ends_with("false")
    };
    shell.filter(usable).unwrap_or_else(|| "/bin/sh".into())
}
