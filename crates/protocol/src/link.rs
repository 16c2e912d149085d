//! A viewer's connection, and going on with the next host when one has ended.
//!
//! A host that is killed may have been sent keys that it has not written. Nobody knows which, so none
//! is sent again. But both ends count the typing, and if the counts differ the person is told.

use std::io::{self, BufReader};
use std::sync::{Arc, Mutex};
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
    let typing_sent = Arc::<Mutex<u64>>::default();
    let sender = Sender {
        stream: connection.writer,
        typing_sent: typing_sent.clone(),
        follows_loss: false,
        unsent: Vec::new(),
        unsent_bytes: 0,
    };
    let receiver = Receiver {
        stream: connection.reader,
        home: home.clone(),
        role,
        began: Instant::now(),
        short_lives: 0,
        typing_sent,
        typing_done: 0,
        has_untold_loss: false,
    };
    Ok((sender, receiver))
}

/// The sending half of a viewer's connection.
pub struct Sender {
    stream: SharedStream,
    /// How many messages of typing this host has been sent. It is locked while one is written.
    typing_sent: Arc<Mutex<u64>>,
    /// The host before this one may have lost typing.
    follows_loss: bool,
    /// The messages that came too late for this host, and that the next can take.
    unsent: Vec<ToHost>,
    unsent_bytes: usize,
}

impl Sender {
    /// Sends a message. It fails only if that is too much. If the host has gone, the [`Receiver`]
    /// tells, and input and the like wait for [`Sender::go_on_with`].
    pub fn send(&mut self, message: &ToHost) -> io::Result<()> {
        let too_much = || io::Error::new(io::ErrorKind::InvalidInput, "that is too much to send");
        let bytes = packet::encode(message);
        if bytes.len() > packet::MAX_TO_HOST {
            return Err(too_much());
        }
        let mut typing_sent = self.typing_sent.lock().expect("no holder panics");
        if self.stream.write_all(&bytes).is_ok() {
            *typing_sent += u64::from(message.is_typing());
        } else if suits_any_host(message) {
            if self.unsent_bytes >= packet::MAX_TO_HOST {
                return Err(too_much());
            }
            self.unsent_bytes += bytes.len();
            self.unsent.push(message.clone());
        }
        Ok(())
    }

    /// Ends the connection, for the [`Receiver`] too. On Windows only dropping both does.
    pub fn hang_up(self) {
        self.stream.shut_down();
    }

    /// Takes the next host's connection, and sends it what waits.
    pub fn go_on_with(&mut self, next: Self) {
        let mut unsent = std::mem::replace(self, next).unsent;
        if self.follows_loss {
            // Without the keys before them, these could run something that nobody meant.
            unsent.retain(|message| !message.is_typing());
        }
        for message in unsent {
            // It has been found to fit before.
            let _ = self.send(&message);
        }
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
    /// The [`Sender`]'s count, and how much of that the host is known to have carried out.
    typing_sent: Arc<Mutex<u64>>,
    typing_done: u64,
    /// The last host may have lost typing, and the viewer has yet to hear of it.
    has_untold_loss: bool,
}

impl Receiver {
    /// Waits for a message. It fails when the host has gone.
    pub fn receive(&mut self) -> io::Result<ToViewer> {
        if std::mem::take(&mut self.has_untold_loss) {
            return Ok(ToViewer::InputLost);
        }
        loop {
            match ToViewer::read(&mut self.stream)? {
                ToViewer::Typed(count) => self.typing_done = count,
                ToViewer::Leaving => self.typing_done = u64::MAX,
                message => return Ok(message),
            }
        }
    }

    /// Connects to the next host, starting it if need be. It opens as the first did.
    pub fn reconnect(&mut self) -> Result<Sender, Error> {
        let short_lives = if self.began.elapsed() < SHORT_LIFE { self.short_lives + 1 } else { 0 };
        if short_lives > MAX_SHORT_LIVES {
            std::thread::sleep(PAUSE);
        }
        let (sender, receiver) = connect(&self.home, self.role)?;
        let is_lost = *self.typing_sent.lock().expect("no holder panics") > self.typing_done;
        *self = Self { short_lives, has_untold_loss: is_lost, ..receiver };
        Ok(Sender { follows_loss: is_lost, ..sender })
    }
}
