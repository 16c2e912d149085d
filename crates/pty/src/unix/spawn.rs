//! Starting a child that inherits its terminal and environment, and nothing else.
//!
//! `portable-pty`'s own spawn is not used: it closes the pipe that reports a failed exec, resets only
//! some signals, and replaces a missing directory with the home directory. Like the standard
//! library's, it also forks, which takes longer with every session and stalls all of them meanwhile.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

use super::os;
use crate::{Launch, SpawnError};

/// The descriptor limit that this process began with. Children get it back: `select` breaks above 1,024.
static FIRST_FILE_LIMIT: OnceLock<Rlimit> = OnceLock::new();

/// Once: makes room for many sessions, makes sure that exit statuses are kept for us, and makes a
/// write past `ulimit -f` an error rather than the end of this process.
pub fn prepare_process() {
    FIRST_FILE_LIMIT.get_or_init(|| {
        let limit = getrlimit(Resource::Nofile);
        let wanted = limit.maximum.map_or(os::MAX_FILES, |maximum| maximum.min(os::MAX_FILES));
        if limit.current.is_some_and(|current| current < wanted) {
            _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
        }
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: zeros are a valid `sigaction`, and neither action runs any code of ours.
        unsafe {
            libc::sigaction(libc::SIGCHLD, std::ptr::null(), action.as_mut_ptr());
            if action.assume_init().sa_sigaction == libc::SIG_IGN {
                libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            }
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
        limit
    });
}

/// Starts the program, and gives its process id once it has been executed.
///
/// # Safety
///
/// `prepare` runs in the child, and must do nothing but make system calls.
pub unsafe fn start(
    program: &OsString,
    launch: &Launch,
    terminal: &OwnedFd,
    prepare: &dyn Fn(),
) -> Result<Pid, SpawnError> {
    try_start(program, launch, terminal, prepare).map_err(|source| match source.raw_os_error() {
        Some(libc::ENOENT) => SpawnError::NotFound(program.clone()),
        Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM) => {
            SpawnError::Exhausted(source)
        }
        _ => SpawnError::Program { program: program.clone(), source },
    })
}

fn try_start(
    program: &OsStr,
    launch: &Launch,
    terminal: &OwnedFd,
    prepare: &dyn Fn(),
) -> io::Result<Pid> {
    // The child may not allocate, so everything is made ready here.
    let file = c_string(locate(program, launch)?)?;
    let arguments = launch.argv.iter().map(c_string).collect::<io::Result<Vec<_>>>()?;
    // Of two values for one name, the later counts.
    let env: BTreeMap<_, _> = launch.env.iter().map(|(name, value)| (&**name, &**value)).collect();
    let env = env.iter().map(|(name, value)| c_string([*name, *value].join(OsStr::new("="))));
    let env = env.collect::<io::Result<Vec<_>>>()?;
    let argv = pointers(&arguments);
    let envp = pointers(&env);
    let as_script = [&[c"sh".as_ptr(), file.as_ptr()], &argv[1..]].concat();
    let cwd = c_string(&launch.cwd)?;
    let execute = || {
        if let Err(error) = detach(terminal, &cwd) {
            return error;
        }
        prepare();
        // SAFETY: the strings and the arrays end as C wants them to, and outlive the calls.
        unsafe {
            libc::execve(file.as_ptr(), argv.as_ptr(), envp.as_ptr());
            // As in a shell, a file without a `#!` line is a shell script.
            if io::Error::last_os_error().raw_os_error() == Some(libc::ENOEXEC) {
                libc::execve(c"/bin/sh".as_ptr(), as_script.as_ptr(), envp.as_ptr());
            }
        }
        Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::INVAL)
    };
    // SAFETY: `execute` only makes system calls. It neither allocates, locks, panics nor writes our memory.
    unsafe { os::in_child(&execute) }
}

fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    Ok(CString::new(text.as_ref().as_bytes())?)
}

fn pointers(strings: &[CString]) -> Vec<*const libc::c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

/// The file that a program's name means, by the launch's own `PATH` and directory.
fn locate(program: &OsStr, launch: &Launch) -> Result<PathBuf, Errno> {
    if program.as_bytes().contains(&b'/') {
        return Ok(program.into());
    }
    let path = launch.env.iter().rfind(|(name, _)| name == "PATH");
    let path = path.map_or(OsStr::new("/usr/local/bin:/usr/bin:/bin"), |(_, value)| value);
    let mut error = Errno::NOENT;
    for file in std::env::split_paths(path).map(|directory| directory.join(program)) {
        let from_here = launch.cwd.join(&file);
        if from_here.is_file() {
            match rustix::fs::access(&from_here, rustix::fs::Access::EXEC_OK) {
                Ok(()) => return Ok(file),
                Err(refused) => error = refused,
            }
        }
    }
    Err(error)
}

/// Runs in the child, before it executes the program.
fn detach(terminal: &OwnedFd, cwd: &CStr) -> Result<(), Errno> {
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
    rustix::process::ioctl_tiocsctty(terminal)?;
    rustix::process::chdir(cwd)?;
    // Rust keeps 0 to 2 open in this process, so the terminal is none of them.
    rustix::stdio::dup2_stdin(terminal)?;
    rustix::stdio::dup2_stdout(terminal)?;
    rustix::stdio::dup2_stderr(terminal)?;
    // Marked rather than closed, because one of them may have to tell the parent if exec fails.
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
