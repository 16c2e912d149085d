//! All that `attach` waits for, on one channel: the outer terminal and the host.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use oriel_input::{Decoder, Meaning};
use oriel_protocol::viewer::{Receiver, Sender, ToViewer};
use oriel_screen::Palette;

use super::Error;
use super::outer_colors::OuterColors;
use crate::full_screen::FullScreen;
use crate::tty::{self, Event};

/// How long a new session's start waits for a terminal that does not answer.
const COLOR_WAIT: Duration = Duration::from_millis(300);

pub enum Message {
    Terminal(Event),
    Host(Box<ToViewer>),
    /// The host has ended. This is the connection to the next, or why there is none.
    Reconnected(Result<Sender, oriel_protocol::Error>),
}

pub struct Inbox {
    sender: mpsc::Sender<Message>,
    messages: mpsc::Receiver<Message>,
    /// What came before the loop began.
    early: std::collections::VecDeque<Message>,
}

impl Inbox {
    pub fn listen_to_terminal() -> Result<Self, Error> {
        let (sender, messages) = mpsc::channel();
        let keys = sender.clone();
        tty::listen(move |event| _ = keys.send(Message::Terminal(event)))
            .map_err(Error::Terminal)?;
        Ok(Self { sender, messages, early: Default::default() })
    }

    /// Asks for the terminal's colours. All that comes meanwhile is kept for the loop, replies too.
    pub fn ask_for_colors(&mut self, outer: &FullScreen) -> Result<Option<Palette>, Error> {
        outer.write(&OuterColors::question()).map_err(Error::Terminal)?;
        let deadline = Instant::now() + COLOR_WAIT;
        let mut decoder = Decoder::default();
        let mut colors = OuterColors::default();
        let mut is_answered = false;
        while !is_answered
            && let Ok(message) =
                self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            if let Message::Terminal(Event::Input(bytes)) = &message {
                for token in
                    decoder.push(bytes).iter().filter(|token| token.meaning == Meaning::Reply)
                {
                    is_answered |= colors.take(&token.bytes);
                }
            }
            self.early.push_back(message);
        }
        Ok(colors.palette())
    }

    pub fn listen_to_host(&self, receiver: Receiver) {
        let sender = self.sender.clone();
        thread::spawn(move || listen_to_hosts(receiver, &sender));
    }

    pub fn next(&mut self, timeout: Duration) -> Result<Message, RecvTimeoutError> {
        self.early.pop_front().map_or_else(|| self.messages.recv_timeout(timeout), Ok)
    }
}

/// Passes on the messages of one host after the other, until one is told to stop.
fn listen_to_hosts(mut receiver: Receiver, messages: &mpsc::Sender<Message>) {
    loop {
        let message = match receiver.receive() {
            Ok(message) => Message::Host(message.into()),
            Err(_) => Message::Reconnected(receiver.reconnect()),
        };
        let is_last = match &message {
            Message::Host(message) => matches!(**message, ToViewer::Stopping),
            other => matches!(other, Message::Reconnected(Err(_))),
        };
        if messages.send(message).is_err() || is_last {
            return;
        }
    }
}
