//! Listening on the two local endpoints, and connecting to them. Both sides check the peer's user.

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;

use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::traits::tokio::{Listener as _, Stream as _};
use interprocess::local_socket::{self, Name, tokio as async_socket};

use crate::handshake::{Greeting, Hello, Role};
use crate::{Error, ErrorCode, Home, packet, platform};

/// A connection, for async code.
pub type Stream = async_socket::Stream;

/// One of the host's endpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// For the person: windows, `attach` and control requests.
    Viewer,
    /// For `mcp` and `ctl`.
    Agent,
}

impl Endpoint {
    fn address(self, home: &Home) -> io::Result<Name<'static>> {
        let name = match self {
            Self::Viewer => "viewer",
            Self::Agent => "agent",
        };
        platform::address(home, name)
    }

    /// Connects without a handshake; `None` if nothing listens.
    pub async fn connect(self, home: &Home) -> io::Result<Option<Stream>> {
        check_peer(home, Stream::connect(self.address(home)?).await)
    }

    /// Opens the endpoint until the listener is dropped. Only the elected host may call it.
    pub fn listen(self, home: &Home) -> io::Result<Listener> {
        platform::listen(self.address(home)?)?.create_tokio().map(Listener)
    }
}

/// An open endpoint.
pub struct Listener(async_socket::Listener);

impl Listener {
    /// The next connection from this user, with its process id where the system tells it.
    pub async fn accept(&self) -> io::Result<(Stream, Option<u32>)> {
        loop {
            let stream = self.0.accept().await?;
            if let Ok(pid) = platform::peer(&stream) {
                return Ok((stream, pid));
            }
        }
    }
}

/// A stream whose peer is this user; `None` if nothing listens.
fn check_peer<S: platform::Socket>(home: &Home, connected: io::Result<S>) -> io::Result<Option<S>> {
    use io::ErrorKind::{ConnectionRefused, NotFound};
    match connected {
        Ok(stream) => platform::peer(&stream).map(|_| Some(stream)),
        Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
        Err(error) => Err(io::Error::new(error.kind(), format!("{:?}: {error}", home.state()))),
    }
}

/// A blocking stream that one thread reads while another writes.
#[derive(Clone)]
pub(crate) struct SharedStream(Arc<local_socket::Stream>);

impl Read for SharedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl SharedStream {
    pub fn write_all(&self, bytes: &[u8]) -> io::Result<()> {
        (&*self.0).write_all(bytes)
    }
}

/// A blocking connection to the viewer endpoint whose greetings have been exchanged.
pub(crate) struct BlockingConnection {
    pub host: Greeting,
    pub reader: BufReader<SharedStream>,
    pub writer: SharedStream,
}

impl BlockingConnection {
    /// Connects to a running host; `None` if there is none, or it is just exiting.
    pub fn open(home: &Home, role: Role) -> Result<Option<Self>, Error> {
        let connect =
            || check_peer(home, local_socket::Stream::connect(Endpoint::Viewer.address(home)?));
        let Some(stream) = connect().map_err(host_unreachable)? else { return Ok(None) };
        let writer = SharedStream(Arc::new(stream));
        let mut reader = BufReader::with_capacity(64 << 10, writer.clone());
        let mut greeting = [0; Greeting::LEN];
        // A host of another version may hang up before it has read the hello, yet it has greeted.
        let _ = writer.write_all(&Greeting::with(&Hello::new(role)));
        if reader.read_exact(&mut greeting).is_err() {
            return Ok(None);
        }
        Ok(Some(Self {
            host: Greeting::parse(greeting).map_err(host_unreachable)?,
            reader,
            writer,
        }))
    }

    /// Finishes the handshake.
    pub fn admitted(mut self) -> Result<Self, Error> {
        self.host.check()?;
        let admission: Result<(), Error> =
            packet::read(&mut self.reader, packet::MAX_TO_CLIENT).map_err(host_unreachable)?;
        admission.map(|()| self)
    }
}

/// The refusal for a connection that could not be made, or that broke.
pub(crate) fn host_unreachable(error: io::Error) -> Error {
    ErrorCode::HostUnavailable
        .with(format!("cannot talk to Oriel's host ({error}). Try again, or run `oriel doctor`."))
}
