//! One connection to the agent endpoint, and the task that carries its calls and their results.
//!
//! Only that task touches the stream, so a call that is dropped never leaves half a packet.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Notify, mpsc, oneshot};

use super::{FromAgent, MAX_CALLS, Receipt, Reply, RequestId, ToAgent};
use crate::endpoint::{Endpoint, Stream, host_unreachable};
use crate::handshake::{self, Admission, ClientId, Greeting, Hello, PATIENCE, Role};
use crate::start_host::Care;
use crate::{Error, Home, packet};

/// How often a host that owes results and says nothing is asked whether it still runs.
const PING_INTERVAL: Duration = Duration::from_secs(1);

/// What became of a call.
pub(super) enum Delivery {
    Answered(Result<Reply, Error>),
    /// The host never got all of it, so it is safe to send again.
    NotSent,
    /// The host closed the connection without reading it, because access went off.
    AccessOff,
    /// The host has made way for another, and has not acted on it unless there is a receipt.
    HandedOver,
    /// The connection ended after it was sent.
    Lost,
    /// It was sent, and the host has stopped answering.
    Unanswered,
}

/// A call that has not ended.
struct Awaited {
    result: oneshot::Sender<Delivery>,
    receipt: Arc<OnceLock<Receipt>>,
}

/// A call on its way to the connection's task.
struct Outgoing {
    id: RequestId,
    packet: Vec<u8>,
    awaited: Awaited,
    /// Set once the whole packet has been written.
    sent: Arc<AtomicBool>,
}

/// A handle to a connection, which closes when the last handle is dropped.
#[derive(Clone)]
pub(super) struct Connection {
    calls: mpsc::Sender<Outgoing>,
    /// Each entry stems from a call that had a place in `calls`, which bounds this too.
    cancellations: mpsc::UnboundedSender<RequestId>,
}

impl Connection {
    /// Connects to the agent endpoint; `None` if it is closed, or its host is just exiting.
    pub async fn open(home: &Home, id: ClientId) -> Result<Option<Self>, Error> {
        loop {
            let greeted = tokio::time::timeout(PATIENCE, greet(home, id)).await;
            let Some((stream, host, admission)) =
                greeted.map_err(|_| handshake::silent(None))??
            else {
                return Ok(None);
            };
            if let Some(care) = Care::for_host(host, &admission) {
                let home = home.clone();
                if tokio::task::spawn_blocking(move || care.give(&home)).await.unwrap_or_default() {
                    continue;
                }
            }
            return admission.map(|_| Some(Self::over(stream)));
        }
    }

    fn over(stream: Stream) -> Self {
        let (calls, queued_calls) = mpsc::channel(MAX_CALLS);
        let (cancellations, queued_cancellations) = mpsc::unbounded_channel();
        let carrier = Carrier {
            stream,
            awaited: Mutex::default(),
            heard: AtomicBool::new(false),
            has_calls: Notify::new(),
            wants_ping: Notify::new(),
        };
        tokio::spawn(async move {
            tokio::select! {
                () = carrier.write(queued_calls, queued_cancellations) => {}
                () = carrier.read() => {}
                () = carrier.silence() => carrier.end_all(|| Delivery::Unanswered),
            }
        });
        Self { calls, cancellations }
    }

    pub fn is_open(&self) -> bool {
        !self.calls.is_closed()
    }

    /// Sends the packet of a call, and waits for its result. Dropping the future cancels the call.
    pub async fn call(
        &self,
        id: RequestId,
        packet: Vec<u8>,
        receipt: Arc<OnceLock<Receipt>>,
    ) -> Delivery {
        let (result, received) = oneshot::channel();
        let sent = Arc::new(AtomicBool::new(false));
        let awaited = Awaited { result, receipt };
        if self.calls.send(Outgoing { id, packet, awaited, sent: sent.clone() }).await.is_err() {
            return Delivery::NotSent;
        }
        let mut call = CancelOnDrop { id, received, cancellations: &self.cancellations };
        match (&mut call.received).await {
            Ok(delivery) => delivery,
            Err(_) if sent.load(Ordering::Acquire) => Delivery::Lost,
            Err(_) => Delivery::NotSent,
        }
    }
}

/// Connects and shakes hands; `None` if nobody answers.
async fn greet(
    home: &Home,
    id: ClientId,
) -> Result<Option<(Stream, Greeting, Result<Admission, Error>)>, Error> {
    let Some(mut stream) = Endpoint::Agent.connect(home).await.map_err(host_unreachable)? else {
        return Ok(None);
    };
    // A host of another version may hang up before it has read the hello, yet it has greeted.
    let _ = stream.write_all(&Greeting::with(&Hello { id, ..Hello::new(Role::Agent) })).await;
    let mut greeting = [0; Greeting::LEN];
    if stream.read_exact(&mut greeting).await.is_err() {
        return Ok(None);
    }
    let host = Greeting::parse(greeting).map_err(host_unreachable)?;
    let admission = match host.check() {
        Ok(()) => packet::read_async(&mut stream, packet::MAX_TO_CLIENT)
            .await
            .map_err(host_unreachable)?,
        Err(mismatch) => Err(mismatch),
    };
    Ok(Some((stream, host, admission)))
}

struct CancelOnDrop<'a> {
    id: RequestId,
    received: oneshot::Receiver<Delivery>,
    cancellations: &'a mpsc::UnboundedSender<RequestId>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if !self.received.is_terminated() {
            // Closed first, so that a call which is still queued is never written.
            self.received.close();
            // If the connection has ended, that has cancelled the call.
            let _ = self.cancellations.send(self.id);
        }
    }
}

/// What the connection's task holds.
struct Carrier {
    stream: Stream,
    awaited: Mutex<HashMap<RequestId, Awaited>>,
    /// A message has come since this was last cleared.
    heard: AtomicBool,
    has_calls: Notify,
    wants_ping: Notify,
}

impl Carrier {
    fn awaited(&self) -> MutexGuard<'_, HashMap<RequestId, Awaited>> {
        self.awaited.lock().expect("no holder panics")
    }

    /// Writes calls and cancellations, until every handle has been dropped.
    async fn write(
        &self,
        mut calls: mpsc::Receiver<Outgoing>,
        mut cancellations: mpsc::UnboundedReceiver<RequestId>,
    ) {
        loop {
            let written = tokio::select! {
                biased;
                Some(id) = cancellations.recv() => self.write_cancellation(id).await,
                call = calls.recv() => match call {
                    Some(call) => self.write_call(call).await,
                    None => return,
                },
                () = self.wants_ping.notified() => {
                    (&self.stream).write_all(&packet::encode(&FromAgent::Ping)).await
                }
            };
            if written.is_err() {
                // Results that the host sent before it closed its end are still to be read.
                drop(calls);
                return std::future::pending().await;
            }
        }
    }

    async fn write_call(&self, call: Outgoing) -> std::io::Result<()> {
        if call.awaited.result.is_closed() {
            return Ok(());
        }
        self.awaited().insert(call.id, call.awaited);
        self.has_calls.notify_one();
        let written = (&self.stream).write_all(&call.packet).await;
        match written {
            Ok(()) => call.sent.store(true, Ordering::Release),
            Err(_) => drop(self.awaited().remove(&call.id)),
        }
        written
    }

    async fn write_cancellation(&self, id: RequestId) -> std::io::Result<()> {
        if self.awaited().remove(&id).is_none() {
            return Ok(());
        }
        (&self.stream).write_all(&packet::encode(&FromAgent::Cancel(id))).await
    }

    /// Ends when the host has owed results and said nothing for too long. Intervals are counted,
    /// rather than time, because this process may have been suspended too.
    async fn silence(&self) {
        let mut silent_for = Duration::ZERO;
        while silent_for < PATIENCE {
            if self.awaited().is_empty() {
                self.has_calls.notified().await;
                silent_for = Duration::ZERO;
            }
            tokio::time::sleep(PING_INTERVAL).await;
            if self.heard.swap(false, Ordering::Relaxed) {
                silent_for = Duration::ZERO;
            } else {
                silent_for += PING_INTERVAL;
                self.wants_ping.notify_one();
            }
        }
    }

    fn end_all(&self, delivery: impl Fn() -> Delivery) {
        for (_, call) in self.awaited().drain() {
            let _ = call.result.send(delivery());
        }
    }

    /// Hands each result to its call, until the connection ends.
    async fn read(&self) {
        let mut reader = BufReader::new(&self.stream);
        while let Ok(message) = packet::read_async(&mut reader, packet::MAX_TO_CLIENT).await {
            self.heard.store(true, Ordering::Relaxed);
            // A call that has been cancelled meanwhile no longer takes its result.
            match message {
                ToAgent::Result { id, result } => {
                    if let Some(call) = self.awaited().remove(&id) {
                        let _ = call.result.send(Delivery::Answered(result));
                    }
                }
                ToAgent::Acted { id, receipt } => {
                    if let Some(call) = self.awaited().get(&id) {
                        let _ = call.receipt.set(receipt);
                    }
                }
                ToAgent::AccessOff => return self.end_all(|| Delivery::AccessOff),
                ToAgent::Restarting => return self.end_all(|| Delivery::HandedOver),
                ToAgent::Pong => {}
            }
        }
    }
}
