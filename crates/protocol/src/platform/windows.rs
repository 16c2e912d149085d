//! Named pipes that only their owner can open.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io};

pub(crate) use interprocess::local_socket::traits::StreamCommon as Socket;
use interprocess::local_socket::{GenericNamespaced, ListenerOptions, Name, ToNsName};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, DETACHED_PROCESS, OpenProcess, PROCESS_TERMINATE, TerminateProcess,
};

use crate::{Home, Inheritance};

/// Handles are multiples of four. Those below this are kept from a detached process.
const HANDLE_LIMIT: usize = 0x4000;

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

/// A client's pipe ends only with its last handle.
pub(crate) fn shut_down(_: &interprocess::local_socket::Stream) {}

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

/// Leaves the command no console and none of our handles. It gets no process group of its own,
/// because then it and every session would ignore Ctrl+C.
pub(crate) fn detach(command: &mut Command) {
    // Whoever reads our output waits until every copy of that pipe is closed. Our starter's own pipes
    // may have come down to us too, under any number. `Command` copies the handles that it passes on.
    let standard = [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    let others = (4..HANDLE_LIMIT).step_by(4).map(std::ptr::without_provenance_mut);
    for handle in standard.into_iter().chain(others) {
        // SAFETY: this changes one flag, and refuses a number that is no handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB);
    command.current_dir(std::env::temp_dir());
}

/// A job that ends with our client would take the host along, but not every job may be left.
pub(crate) fn start(command: &mut Command) -> io::Result<Child> {
    command.spawn().or_else(|_| command.creation_flags(DETACHED_PROCESS).spawn())
}

pub(crate) fn end_process(pid: u32) -> io::Result<()> {
    // SAFETY: the result is null or a new handle that we own.
    let process = unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_TERMINATE, 0, pid)) };
    let process = OwnedHandle::try_from(process).map_err(|_| io::Error::last_os_error())?;
    // SAFETY: the handle is open.
    let ended = unsafe { TerminateProcess(process.as_raw_handle(), 1) };
    if ended == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
