//! What the host and a keeper say to each other: packets, some with descriptors.
//!
//! A keeper lives as long as its sessions, so every later host must speak to it. These messages
//! therefore never change. A new request goes at the end, for keepers of a higher [`VERSION`].

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use oriel_protocol::{Inheritance, packet};
use oriel_pty::{Ends, Exit, WindowSize};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(3));
#[cfg(target_os = "linux")]
const RECEIVE_FLAGS: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const RECEIVE_FLAGS: RecvFlags = RecvFlags::empty();

/// Names a session in one keeper. None is used twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(pub u64);

/// A keeper's first message. One [`Listed`] follows for each of its sessions.
#[derive(Serialize, Deserialize)]
pub struct Welcome {
    pub version: u32,
    pub pid: u32,
    pub inheritance: Inheritance,
    pub note: String,
    pub sessions: usize,
}

/// A session. Its packet carries the memory, and then the terminal's master and slave.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub key: Key,
    pub pid: u32,
    pub age: Duration,
    pub label: String,
    pub exit: Option<Exit>,
    /// The keeper is its parent. If not, it came from a keeper that was killed.
    pub is_child: bool,
    pub has_memory: bool,
    pub has_terminal: bool,
}

/// What to start.
#[derive(Serialize, Deserialize)]
pub struct Start {
    pub argv: Vec<OsString>,
    pub cwd: OsString,
    pub env: Vec<(OsString, OsString)>,
    pub size: WindowSize,
    pub inheritance: Option<Inheritance>,
    pub label: String,
    pub memory_bytes: u64,
}

/// What the host sends. A request has an answer only where that is said.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The answer is a `Result<Listed, String>`.
    Start(Box<Start>),
    /// Asks how a session's process has ended. The answer is an `Option<Exit>`.
    Reap(Key),
    /// The last output has been read.
    CloseTerminal(Key),
    /// Forgets a session, which hangs up on it.
    Release(Key),
    /// Replaces the note for the next host.
    SetNote(String),
    /// The keeper's socket may have been deleted. The answer is its path now, as an `OsString`.
    ListenAgain,
    /// Hangs up on every session, and exits.
    Quit,
    /// Takes a session whose keeper was killed. The answer is an `Option<Key>`.
    Hold(Listed),
}

pub fn send(
    mut stream: &UnixStream,
    message: &impl Serialize,
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    let bytes = packet::encode(message);
    let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let parts = [IoSlice::new(&bytes)];
    let sent = retry_on_intr(|| sendmsg(stream, &parts, &mut control, SendFlags::empty()))?;
    stream.write_all(&bytes[sent..])
}

/// A message and its descriptors. Those for which this process has no room are missing.
pub fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut start = [0; 4];
    let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut parts = [IoSliceMut::new(&mut start)];
    let received = retry_on_intr(|| recvmsg(stream, &mut parts, &mut control, RECEIVE_FLAGS))?;
    let mut descriptors = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            descriptors.extend(rights);
        }
    }
    let mut whole = start[..received.bytes].chain(stream);
    Ok((packet::read(&mut whole, packet::MAX_TO_CLIENT)?, descriptors))
}

/// What comes with a [`Listed`].
pub struct Descriptors {
    pub memory: Option<File>,
    pub terminal: Option<Ends>,
}

impl Descriptors {
    /// Fails if this process had no room for some that `listed` was sent with.
    pub fn received(listed: &Listed, descriptors: Vec<OwnedFd>) -> io::Result<Self> {
        let mut descriptors = descriptors.into_iter();
        let mut next = || descriptors.next().ok_or(Errno::MFILE);
        let memory = listed.has_memory.then(&mut next).transpose()?.map(File::from);
        let mut terminal = None;
        if listed.has_terminal {
            terminal = Some(Ends { master: next()?, slave: next()? });
        }
        Ok(Self { memory, terminal })
    }
}

/// The descriptors to send with a [`Listed`].
pub fn descriptors<'a>(
    memory: Option<&'a File>,
    terminal: Option<&'a Ends>,
) -> Vec<BorrowedFd<'a>> {
    let ends = terminal.into_iter().flat_map(|ends| [ends.master.as_fd(), ends.slave.as_fd()]);
    memory.map(File::as_fd).into_iter().chain(ends).collect()
}
