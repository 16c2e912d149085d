//! Named pipes that only their owner can open.

use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io};

pub(crate) use interprocess::local_socket::traits::StreamCommon as Socket;
use interprocess::local_socket::{GenericNamespaced, ListenerOptions, Name, ToNsName};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;

use crate::{Home, Inheritance};

/// `DETACHED_PROCESS` and `CREATE_NEW_PROCESS_GROUP`.
const DETACHED: u32 = 0x8 | 0x200;
const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x0100_0000;

/// A directory in the user's profile inherits an access list for that user only.
pub(crate) fn private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub(crate) fn private_file() -> fs::OpenOptions {
    fs::OpenOptions::new()
}

pub(crate) fn permission_bits(file: &fs::Metadata) -> u32 {
    file.permissions().readonly().into()
}

/// Pipe names are shared by all users, so the name holds a secret from the state directory: nobody
/// else can guess it and listen there first.
pub(crate) fn address(home: &Home, endpoint: &str) -> io::Result<Name<'static>> {
    use std::hash::{BuildHasher, RandomState};
    home.prepare()?;
    let path = home.state().join("pipe-name");
    if !path.exists() {
        let draft = path.with_extension(std::process::id().to_string());
        fs::write(&draft, format!("{:x}", RandomState::new().hash_one(home.digest())))?;
        // A link fails if another client was first, and then that client's secret stands.
        let _ = fs::hard_link(&draft, &path);
        fs::remove_file(draft)?;
    }
    format!("oriel-{}-{endpoint}", fs::read_to_string(path)?).to_ns_name::<GenericNamespaced>()
}

pub(crate) fn dir_for_socket(_: &Home, _: usize) -> io::Result<PathBuf> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn keeper_sockets(_: &Home) -> io::Result<Vec<PathBuf>> {
    Ok(Vec::new())
}

/// A pipe cannot be deleted.
pub(crate) fn is_in_place(_: &Home, _: &str) -> bool {
    true
}

pub(crate) fn boot_id() -> Option<Vec<u8>> {
    None
}

pub(crate) fn is_listening(_: &Path) -> bool {
    false
}

/// A pipe cannot be half closed.
pub(crate) fn stop_reading(_: &crate::endpoint::Stream) {}

pub(crate) fn user_runtime_dir() -> Option<PathBuf> {
    None
}

pub(crate) fn kill_process(pid: u32) -> io::Result<()> {
    end_process(pid)
}

pub(crate) fn inheritance() -> Option<Inheritance> {
    None
}

pub(crate) fn listen(name: Name<'static>) -> io::Result<ListenerOptions<'static>> {
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    Ok(ListenerOptions::new().name(name).security_descriptor(owner_only))
}

/// The pipe's access list has checked the user already.
pub(crate) fn peer(stream: &impl Socket) -> io::Result<Option<u32>> {
    stream.peer_creds().map(|found| found.pid())
}

pub(crate) fn detach(command: &mut Command) {
    command.creation_flags(DETACHED | CREATE_BREAKAWAY_FROM_JOB).current_dir(std::env::temp_dir());
}

/// A job that ends with our client would take the host along, but not every job may be left.
pub(crate) fn start(command: &mut Command) -> io::Result<Child> {
    command.spawn().or_else(|_| command.creation_flags(DETACHED).spawn())
}

pub(crate) fn end_process(pid: u32) -> io::Result<()> {
    let ended = Command::new("taskkill").args(["/F", "/PID", &pid.to_string()]).output()?;
    if ended.status.success() { Ok(()) } else { Err(io::Error::other("taskkill failed")) }
}
