//! Unix sockets in a directory that only this user can enter.

use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io};

use interprocess::local_socket::traits::StreamCommon;
use interprocess::local_socket::{self, GenericFilePath, ListenerOptions, Name, ToFsName};
use rustix::process::{self, Pid, Signal};

use crate::Home;

/// What fits in `sun_path` on every Unix.
const MAX_SOCKET_PATH: usize = 103;
const MAX_KEEPERS: usize = 8;

pub(crate) fn private_dir(path: &Path) -> io::Result<()> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("{path:?}: {error}"));
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(named)?;
    // Check both the name and what it leads to, because in /tmp someone else could plant a link.
    let found = fs::metadata(path).map_err(named)?;
    let user = process::geteuid().as_raw();
    if found.uid() != user || fs::symlink_metadata(path).map_err(named)?.uid() != user {
        return Err(named(io::Error::other("it belongs to another user")));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(0o700)).map_err(named)?;
    }
    Ok(())
}

pub(crate) fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    options.mode(0o600);
    options
}

pub(crate) fn permission_bits(file: &fs::Metadata) -> u32 {
    file.mode()
}

/// No endpoint's or keeper's socket has a longer name than the viewer endpoint's.
fn socket_dir(home: &Home) -> io::Result<PathBuf> {
    dir_for_socket(home, "viewer.sock".len())
}

/// The directory for a socket whose name has this length.
pub(crate) fn dir_for_socket(home: &Home, name_bytes: usize) -> io::Result<PathBuf> {
    let mut dir = home.state().to_owned();
    if dir.as_os_str().len() + 1 + name_bytes > MAX_SOCKET_PATH {
        dir = PathBuf::from(format!("/tmp/oriel-{}-{:x}", process::geteuid(), home.digest()));
        private_dir(&dir)?;
    }
    Ok(dir)
}

fn socket_path(home: &Home, endpoint: &str) -> io::Result<PathBuf> {
    Ok(socket_dir(home)?.join(format!("{endpoint}.sock")))
}

pub(crate) fn address(home: &Home, endpoint: &str) -> io::Result<Name<'static>> {
    socket_path(home, endpoint)?.to_fs_name::<GenericFilePath>()
}

pub(crate) fn is_in_place(home: &Home, endpoint: &str) -> bool {
    socket_path(home, endpoint).is_ok_and(|path| path.exists())
}

pub(crate) fn is_listening(socket: &Path) -> bool {
    UnixStream::connect(socket).is_ok()
}

pub(crate) fn stop_reading(stream: &local_socket::tokio::Stream) {
    let local_socket::tokio::Stream::UdSocket(socket) = stream;
    let _ = rustix::net::shutdown(socket, rustix::net::Shutdown::Read);
}

pub(crate) fn shut_down(stream: &local_socket::Stream) {
    let _ = rustix::net::shutdown(stream.descriptor(), rustix::net::Shutdown::Both);
}

pub(crate) fn keeper_sockets(home: &Home) -> io::Result<Vec<PathBuf>> {
    let dir = socket_dir(home)?;
    Ok((0..MAX_KEEPERS).map(|number| dir.join(format!("keep{number}.sock"))).collect())
}

/// Only the elected host listens, so a socket file that is in the way is stale.
pub(crate) fn listen(name: Name<'static>) -> io::Result<ListenerOptions<'static>> {
    Ok(ListenerOptions::new().name(name).try_overwrite(true))
}

/// Checks that the peer is this user, and gives its process id where the system tells it.
pub(crate) fn peer(stream: &impl Socket) -> io::Result<Option<u32>> {
    let Credentials { user, pid } = credentials(stream)?;
    if user != Some(process::geteuid().as_raw()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the peer is another user"));
    }
    Ok(pid.and_then(|pid| pid.try_into().ok()).filter(|pid| *pid != 0))
}

/// A blocking or an async connection.
pub(crate) trait Socket: StreamCommon {
    fn descriptor(&self) -> BorrowedFd<'_>;
}

impl Socket for local_socket::Stream {
    fn descriptor(&self) -> BorrowedFd<'_> {
        let Self::UdSocket(socket) = self;
        socket.as_fd()
    }
}

impl Socket for local_socket::tokio::Stream {
    fn descriptor(&self) -> BorrowedFd<'_> {
        let Self::UdSocket(socket) = self;
        socket.as_fd()
    }
}

/// What the system says of the process at the other end of a socket.
struct Credentials {
    user: Option<u32>,
    pid: Option<i32>,
}

/// This asks the kernel directly, because `interprocess` fails on a peer in another PID namespace, whose id reads as 0.
#[cfg(target_os = "linux")]
fn credentials(stream: &impl Socket) -> io::Result<Credentials> {
    // SAFETY: this option writes a `ucred`.
    let found: libc::ucred = unsafe { socket_option(stream, libc::SOL_SOCKET, libc::SO_PEERCRED) }?;
    Ok(Credentials { user: Some(found.uid), pid: Some(found.pid) })
}

/// Here `interprocess` tells only the user.
#[cfg(target_os = "macos")]
fn credentials(stream: &impl Socket) -> io::Result<Credentials> {
    let user = stream.peer_creds()?.euid();
    // SAFETY: this option writes a process id.
    let pid = unsafe { socket_option(stream, libc::SOL_LOCAL, libc::LOCAL_PEERPID) };
    Ok(Credentials { user, pid: pid.ok() })
}

/// Reads an option of a socket.
///
/// # Safety
///
/// `T` must be the plain C type that belongs to the option.
unsafe fn socket_option<T>(stream: &impl Socket, level: i32, option: i32) -> io::Result<T> {
    let socket = stream.descriptor().as_raw_fd();
    let mut value = MaybeUninit::<T>::zeroed();
    let mut length = size_of::<T>() as libc::socklen_t;
    // SAFETY: `value` has `length` bytes, and is read only if the kernel has filled it.
    unsafe {
        match libc::getsockopt(socket, level, option, value.as_mut_ptr().cast(), &mut length) {
            0 => Ok(value.assume_init()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

/// Makes the command an orphan in a session of its own, with a bare environment and none of our
/// descriptors, so that nothing which ends its starter reaches it.
pub(crate) fn detach(command: &mut Command) {
    let kept = ["HOME", "PATH", "USER", "LOGNAME"];
    let kept = kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).current_dir("/");
    let orphan = || {
        process::setsid()?;
        // SAFETY: `fcntl`, `fork` and `_exit` are async-signal-safe and touch no memory of ours.
        unsafe {
            for descriptor in 3..1024 {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        }
    };
    // SAFETY: the closure neither allocates nor takes a lock.
    unsafe { command.pre_exec(orphan) };
}

pub(crate) fn start(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

pub(crate) fn end_process(pid: u32) -> io::Result<()> {
    signal(pid, Signal::TERM)
}

pub(crate) fn kill_process(pid: u32) -> io::Result<()> {
    signal(pid, Signal::KILL)
}

/// Continues the process at the other end of a socket, in case it has been stopped. It need not have
/// accepted the connection. This does nothing where the system does not tell its id.
pub fn continue_peer(stream: &UnixStream) -> io::Result<()> {
    let stream = local_socket::Stream::UdSocket(stream.try_clone()?.into());
    peer(&stream)?.map_or(Ok(()), |pid| signal(pid, Signal::CONT))
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn boot_id() -> Option<Vec<u8>> {
    fs::read("/proc/sys/kernel/random/boot_id").ok()
}

#[cfg(target_os = "macos")]
pub(crate) fn boot_id() -> Option<Vec<u8>> {
    let mut id = [0u8; 64];
    let mut length = id.len();
    let name = c"kern.bootsessionuuid".as_ptr();
    // SAFETY: `id` has room for `length` bytes, and no new value is given.
    let failed = unsafe {
        libc::sysctlbyname(name, id.as_mut_ptr().cast(), &mut length, std::ptr::null_mut(), 0)
    };
    (failed == 0).then(|| id[..length].to_vec())
}

fn signal(pid: u32, signal: Signal) -> io::Result<()> {
    let pid = pid.try_into().ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(process::kill_process(pid, signal)?)
}

/// Where systemd keeps this user's sockets. MCP clients strip the variable that names it.
pub(crate) fn user_runtime_dir() -> Option<PathBuf> {
    cfg!(target_os = "linux").then(|| format!("/run/user/{}", process::geteuid().as_raw()).into())
}
