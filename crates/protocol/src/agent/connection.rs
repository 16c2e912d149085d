//! One connection to the agent endpoint, and the task that carries its calls and their results.
//!
//! Only that task touches the stream, so a call that is dropped never leaves half a packet.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use super::{FromAgent, MAX_CALLS, Reply, RequestId, ToAgent};
use crate::endpoint::{Endpoint, Stream, host_unreachable};
use crate::handshake::{Greeting, Hello, Role};
use crate::{Error, Home, packet};

type ResultSender = oneshot::Sender<Delivery>;

/// What became of a call.
pub(super) enum Delivery {
    Answered(Result<Reply, Error>),
    /// The host never got all of it, so it is safe to send again.
    NotSent,
    /// The host closed the connection without reading it, because access went off.
    AccessOff,
    /// The connection ended after it was sent.
    Lost,
}

/// A call on its way to the connection's task.
struct Outgoing {
    id: RequestId,
    packet: Vec<u8>,
    result: ResultSender,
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
    pub async fn open(home: &Home) -> Result<Option<Self>, Error> {
        let Some(mut stream) = Endpoint::Agent.connect(home).await.map_err(host_unreachable)?
        else {
            return Ok(None);
        };
        // A host of another version may hang up before it has read the hello, yet it has greeted.
        let _ = stream.write_all(&Greeting::with(&Hello::new(Role::Agent))).await;
        let mut greeting = [0; Greeting::LEN];
        if stream.read_exact(&mut greeting).await.is_err() {
            return Ok(None);
        }
        Greeting::parse(greeting).map_err(host_unreachable)?.check()?;
        let admitted: Result<(), Error> = packet::read_async(&mut stream, packet::MAX_TO_CLIENT)
            .await
            .map_err(host_unreachable)?;
        admitted?;

        let (calls, queued_calls) = mpsc::channel(MAX_CALLS);
        let (cancellations, queued_cancellations) = mpsc::unbounded_channel();
        let carrier = Carrier { stream, awaited: Mutex::default() };
        tokio::spawn(async move {
            tokio::select! {
                () = carrier.write(queued_calls, queued_cancellations) => {}
                () = carrier.read() => {}
            }
        });
        Ok(Some(Self { calls, cancellations }))
    }

    pub fn is_open(&self) -> bool {
        !self.calls.is_closed()
    }

    /// Sends the packet of a call, and waits for its result. Dropping the future cancels the call.
    pub async fn call(&self, id: RequestId, packet: Vec<u8>) -> Delivery {
        let (result, received) = oneshot::channel();
        let sent = Arc::new(AtomicBool::new(false));
        if self.calls.send(Outgoing { id, packet, result, sent: sent.clone() }).await.is_err() {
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
    awaited: Mutex<HashMap<RequestId, ResultSender>>,
}

impl Carrier {
    fn awaited(&self) -> MutexGuard<'_, HashMap<RequestId, ResultSender>> {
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
                Some(call) = calls.recv() => self.write_call(call).await,
                else => return,
            };
            if written.is_err() {
                // Results that the host sent before it closed its end are still to be read.
                drop(calls);
                return std::future::pending().await;
            }
        }
    }

    async fn write_call(&self, call: Outgoing) -> std::io::Result<()> {
        if call.result.is_closed() {
            return Ok(());
        }
        self.awaited().insert(call.id, call.result);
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

    /// Hands each result to its call, until the connection ends.
    async fn read(&self) {
        let mut reader = BufReader::new(&self.stream);
        while let Ok(message) = packet::read_async(&mut reader, packet::MAX_TO_CLIENT).await {
            // A call that has been cancelled meanwhile no longer takes its result.
            match message {
                ToAgent::Result { id, result } => {
                    if let Some(call) = self.awaited().remove(&id) {
                        let _ = call.send(Delivery::Answered(result));
                    }
                }
                ToAgent::AccessOff => {
                    for (_, call) in self.awaited().drain() {
                        let _ = call.send(Delivery::AccessOff);
                    }
                    return;
                }
            }
        }
    }
}
