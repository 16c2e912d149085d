//! The local host's end of one connection: its messages, and the requests that await answers.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use oriel_protocol::agent::{Receipt, RequestId};
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::text::one_line;
use serde_json::Value;
use tokio::io::AsyncWrite;
use tokio::sync::mpsc;

use crate::backlog::Backlog;
use crate::message::{CommandNews, Request, ToRemote};
use crate::{lock, packet};

/// While this much waits to be written, nothing more is taken.
const MAX_BACKLOG: usize = 64 << 20;
/// The most that the answers which have come in part may take together.
const MAX_PARTS_BYTES: usize = 256 << 20;
const MAX_ERROR_BYTES: usize = 2000;

/// The answer to a request.
pub struct Answer {
    /// Its value.
    pub value: Value,
    /// Its payload.
    pub payload: Vec<u8>,
}

/// What has become of a request.
pub enum Progress {
    /// A call has acted, and now waits.
    Acted {
        /// With this, it can go on over another link.
        receipt: Receipt,
        /// The command that it has typed.
        command: Option<CommandNews>,
    },
    /// It has ended.
    Answered(Result<Answer, Error>),
    /// The link has ended first.
    Lost,
}

struct Waiting {
    /// It has room for one [`Progress::Acted`] and the answer.
    progress: mpsc::Sender<Progress>,
    payload: Vec<u8>,
}

#[derive(Default)]
struct Requests {
    count: u64,
    waiting: HashMap<RequestId, Waiting>,
    has_ended: bool,
}

/// One connection to a remote host.
#[derive(Default)]
pub struct Link {
    backlog: Backlog,
    requests: Mutex<Requests>,
    /// Something has been sent that the person or an agent waits on.
    was_used: AtomicBool,
}

impl Link {
    /// Queues a message, unless too much waits already.
    pub fn send(&self, message: &ToRemote, payload: &[u8]) -> Result<(), Error> {
        let packet = packet::encode(message, payload);
        match message {
            ToRemote::Input { .. } | ToRemote::Ask { .. } => self.send_awaited(&packet),
            _ => self.push(&packet),
        }
    }

    /// The same, for a packet that the person or an agent waits on.
    pub(crate) fn send_awaited(&self, packet: &[u8]) -> Result<(), Error> {
        self.push(packet)?;
        self.was_used.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn push(&self, packet: &[u8]) -> Result<(), Error> {
        if self.backlog.len() + packet.len() > MAX_BACKLOG {
            return Err(ErrorCode::LimitExceeded
                .with("too much waits to go to the other machine. Nothing was sent."));
        }
        self.backlog.push(packet);
        Ok(())
    }

    /// Queues a small message. If the link is so far behind that it has no room, it is about to end.
    pub fn tell(&self, message: &ToRemote) {
        let _ = self.send(message, &[]);
    }

    /// Whether input or a request has been sent since the last call.
    pub fn take_was_used(&self) -> bool {
        self.was_used.swap(false, Ordering::Relaxed)
    }

    /// Writes the messages, until that fails.
    pub async fn write_to(&self, writer: impl AsyncWrite + Unpin) -> io::Error {
        self.backlog.write_to(writer).await
    }

    /// Sends a request.
    pub fn ask(self: &Arc<Self>, request: Request, payload: &[u8]) -> Result<Asked, Error> {
        let (progress, receiver) = mpsc::channel(2);
        let mut requests = lock(&self.requests);
        requests.count += 1;
        let id = RequestId(requests.count);
        let is_call = matches!(request, Request::Call(_));
        self.send(&ToRemote::Ask { id, request }, payload)?;
        if !requests.has_ended {
            requests.waiting.insert(id, Waiting { progress, payload: Vec::new() });
        }
        Ok(Asked { link: self.clone(), id, receiver, is_call, was_told: false })
    }

    /// Takes the news that a call has acted.
    pub fn acted(&self, id: RequestId, receipt: Receipt, command: Option<CommandNews>) {
        if let Some(Waiting { progress, .. }) = lock(&self.requests).waiting.get(&id)
            && progress.capacity() == progress.max_capacity()
        {
            let _ = progress.try_send(Progress::Acted { receipt, command });
        }
    }

    /// Takes a piece of an answer's payload.
    pub fn part(&self, id: RequestId, piece: &[u8]) {
        let waiting = &mut lock(&self.requests).waiting;
        let held: usize = waiting.values().map(|waiting| waiting.payload.len()).sum();
        if held + piece.len() <= MAX_PARTS_BYTES {
            if let Some(waiting) = waiting.get_mut(&id) {
                waiting.payload.extend_from_slice(piece);
            }
        } else if let Some(waiting) = waiting.remove(&id) {
            let error = ErrorCode::LimitExceeded.with("the other machine's answer is too large.");
            let _ = waiting.progress.try_send(Progress::Answered(Err(error)));
            self.tell(&ToRemote::Cancel { id });
        }
    }

    /// Takes the end of an answer.
    pub fn answered(&self, id: RequestId, result: Result<Value, Error>, last_piece: &[u8]) {
        self.part(id, last_piece);
        let Some(Waiting { progress, payload }) = lock(&self.requests).waiting.remove(&id) else {
            return;
        };
        let answer = match result {
            Ok(value) => Ok(Answer { value, payload }),
            Err(error) => Err(error.code.with(one_line(&error.message, MAX_ERROR_BYTES))),
        };
        let _ = progress.try_send(Progress::Answered(answer));
    }

    /// The connection has ended, so every request is lost.
    pub fn end(&self) {
        let mut requests = lock(&self.requests);
        requests.has_ended = true;
        requests.waiting.clear();
    }
}

/// A request that has been sent. Dropping it cancels it.
pub struct Asked {
    link: Arc<Link>,
    id: RequestId,
    receiver: mpsc::Receiver<Progress>,
    /// What a call's answer tells its caller is held on the remote side until we say what became of it.
    is_call: bool,
    was_told: bool,
}

impl Asked {
    /// Waits for what next becomes of it.
    pub async fn next(&mut self) -> Progress {
        self.receiver.recv().await.unwrap_or(Progress::Lost)
    }

    /// Waits for its answer. It gives `None` if the link ends first.
    pub async fn answer(mut self) -> Option<Result<Answer, Error>> {
        loop {
            match self.next().await {
                Progress::Acted { .. } => {}
                Progress::Answered(answer) => return Some(answer),
                Progress::Lost => return None,
            }
        }
    }

    /// The call's answer goes to its caller, who has then been told what it says.
    pub fn pass_on(mut self) {
        self.was_told = true;
    }
}

impl Drop for Asked {
    fn drop(&mut self) {
        let id = self.id;
        let was_waiting = lock(&self.link.requests).waiting.remove(&id).is_some();
        if self.was_told {
            self.link.tell(&ToRemote::Told { id });
        } else if was_waiting || self.is_call {
            self.link.tell(&ToRemote::Cancel { id });
        }
    }
}
