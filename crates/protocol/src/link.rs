//! A viewer's connection, and going on with the next host when one has ended.

use std::io::{self, BufReader};
use std::time::{Duration, Instant};

use crate::endpoint::SharedStream;
use crate::handshake::Role;
use crate::viewer::{ToHost, ToViewer};
use crate::{Error, Home, packet, start_host};

/// After this many short connections in a row, the viewer itself may be what ends the hosts. It then
/// pauses before each.
const MAX_SHORT_LIVES: u32 = 3;
const SHORT_LIFE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(250);

/// Connects as a [`Role::Window`] or [`Role::Attach`], starting the host if need be.
pub fn connect(home: &Home, role: Role) -> Result<(Sender, Receiver), Error> {
    let connection = start_host::connect(home, role)?;
    connection.set_patience(None);
    let sender = Sender { stream: connection.writer, unsent: Vec::new() };
    let home = home.clone();
    let began = Instant::now();
    Ok((sender, Receiver { stream: connection.reader, home, role, began, short_lives: 0 }))
}

/// The sending half of a viewer's connection.
pub struct Sender {
    stream: SharedStream,
    /// The packets that came too late for this host, and that the next can take.
    unsent: Vec<u8>,
}

impl Sender {
    /// Sends a message. It fails only if that is too large. If the host has gone, the [`Receiver`]
    /// tells, and input and the like wait for [`Sender::go_on_with`].
    pub fn send(&mut self, message: &ToHost) -> io::Result<()> {
        let bytes = packet::encode(message);
        if bytes.len() > packet::MAX_TO_HOST {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "that is too much to send"));
        }
        let has_room = self.unsent.len() < packet::MAX_TO_HOST;
        if self.stream.write_all(&bytes).is_err() && suits_any_host(message) && has_room {
            self.unsent.extend(bytes);
        }
        Ok(())
    }

    /// Takes the next host's connection, and sends it what waits.
    pub fn go_on_with(&mut self, next: Self) {
        self.stream = next.stream;
        // If this host has gone too, it may have read some, so none is sent again.
        let _ = self.stream.write_all(&std::mem::take(&mut self.unsent));
    }
}

/// Whether a message concerns only sessions or settings, and has no answer that the viewer waits for.
fn suits_any_host(message: &ToHost) -> bool {
    use ToHost::{ClearHistory, Input, Raw, SetAccess, Share};
    matches!(message, Input { .. } | Raw { .. } | Share { .. } | SetAccess(_) | ClearHistory(_))
}

/// The receiving half, for a thread of its own.
pub struct Receiver {
    stream: BufReader<SharedStream>,
    home: Home,
    role: Role,
    began: Instant,
    short_lives: u32,
}

impl Receiver {
    /// Waits for a message. It fails when the host has gone.
    pub fn receive(&mut self) -> io::Result<ToViewer> {
        packet::read(&mut self.stream, packet::MAX_TO_CLIENT)
    }

    /// Connects to the next host, starting it if need be. It opens as the first did.
    pub fn reconnect(&mut self) -> Result<Sender, Error> {
        let short_lives = if self.began.elapsed() < SHORT_LIFE { self.short_lives + 1 } else { 0 };
        if short_lives > MAX_SHORT_LIVES {
            std::thread::sleep(PAUSE);
        }
        let (sender, receiver) = connect(&self.home, self.role)?;
        *self = Self { short_lives, ..receiver };
        Ok(sender)
    }
}
