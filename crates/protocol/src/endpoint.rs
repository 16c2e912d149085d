//! Listening on the two local endpoints, and connecting to them. Both sides check the peer's user.

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::traits::tokio::{Listener as _, Stream as _};
use interprocess::local_socket::{self, Name, tokio as async_socket};

use crate::handshake::{Admission, Greeting, PATIENCE};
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
    fn name(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Agent => "agent",
        }
    }

    fn address(self, home: &Home) -> io::Result<Name<'static>> {
        platform::address(home, self.name())
    }

    /// Whether clients can find it, if it is open. Its socket may have been deleted.
    pub fn is_in_place(self, home: &Home) -> bool {
        platform::is_in_place(home, self.name())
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

/// Makes the peer's further writes fail. What it has written so far can still be read, to the end.
pub fn stop_reading(stream: &Stream) {
    platform::stop_reading(stream);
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
    fn set_patience(&self, patience: Option<Duration>) {
        // Windows has no timeouts on pipes.
        let _ = self.0.set_recv_timeout(patience);
        let _ = self.0.set_send_timeout(patience);
    }

    pub fn shut_down(&self) {
        platform::shut_down(&self.0);
    }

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

/// What a client finds at the viewer endpoint.
pub(crate) enum Reached {
    Host(BlockingConnection),
    /// No host listens, or it is just exiting.
    Nobody,
    /// A host has not greeted in time. This is its process id, where the system tells it.
    Silent(Option<u32>),
}

impl BlockingConnection {
    /// Connects, sends `opening`, and reads the host's greeting.
    pub fn reach(home: &Home, opening: &[u8]) -> Result<Reached, Error> {
        let connect =
            || check_peer(home, local_socket::Stream::connect(Endpoint::Viewer.address(home)?));
        let Some(stream) = connect().map_err(host_unreachable)? else { return Ok(Reached::Nobody) };
        let writer = SharedStream(Arc::new(stream));
        writer.set_patience(Some(PATIENCE));
        let mut reader = BufReader::with_capacity(64 << 10, writer.clone());
        let mut greeting = [0; Greeting::LEN];
        // A host of another version may hang up before it has read the hello, yet it has greeted.
        let _ = writer.write_all(opening);
        match reader.read_exact(&mut greeting) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                return Ok(Reached::Silent(platform::peer(&*writer.0).map_err(host_unreachable)?));
            }
            Err(_) => return Ok(Reached::Nobody),
        }
        let host = Greeting::parse(greeting).map_err(host_unreachable)?;
        Ok(Reached::Host(Self { host, reader, writer }))
    }

    /// Finishes the handshake.
    pub fn admission(&mut self) -> Result<Admission, Error> {
        self.host.check()?;
        packet::read(&mut self.reader, packet::MAX_TO_CLIENT).map_err(host_unreachable)?
    }

    /// Sets how long a read or a write may take.
    pub fn set_patience(&self, patience: Option<Duration>) {
        self.writer.set_patience(patience);
    }
}

/// The refusal for a connection that could not be made, or that broke.
pub(crate) fn host_unreachable(error: io::Error) -> Error {
    ErrorCode::HostUnavailable
        .with(format!("cannot talk to Oriel's host ({error}). Try again, or run `oriel doctor`."))
}
