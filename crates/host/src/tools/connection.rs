//! An agent's connection: many calls at once, each in a task of its own.

use std::collections::HashMap;
use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use oriel_protocol::agent::{FromAgent, MAX_CALLS, RequestId, ToAgent};
use oriel_protocol::endpoint::Stream;
use oriel_protocol::{Call, ErrorCode, Level, SettingsStamp, packet};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinSet;

use super::context::{Caller, Context};
use super::dispatch::carry_out;
use crate::state::{Client, Host};

/// What a connection's calls share.
struct Connection {
    host: Arc<Host>,
    caller: Caller,
    writer: Mutex<Arc<Stream>>,
}

/// The calls in flight. One counts until its result has been written, so a client that stops reading
/// costs a bounded amount of memory.
#[derive(Default)]
struct Calls {
    tasks: JoinSet<RequestId>,
    /// The refusals of calls over the limit, which wait their turn to be written.
    refusals: JoinSet<()>,
    /// Dropping a call's sender cancels it.
    wanted: HashMap<RequestId, oneshot::Sender<()>>,
}

/// Answers one connection's calls, until it closes or access goes off.
pub(crate) async fn serve(
    host: &Arc<Host>,
    client: Client,
    reader: BufReader<&Stream>,
    writer: Arc<Stream>,
) -> io::Result<()> {
    let connection = Arc::new(Connection {
        host: host.clone(),
        caller: Caller::new(client),
        writer: Mutex::new(writer),
    });
    let mut calls = Calls::default();
    let closed = tokio::select! {
        closed = calls.read(&connection, reader) => Some(closed),
        () = access_goes_off(host) => None,
    };
    // Either way each call ends by itself, so that it reaches the journal.
    if let Some(closed) = closed {
        calls.wanted.clear();
        calls.tasks.join_all().await;
        return closed;
    }
    calls.tasks.join_all().await;
    calls.refusals.join_all().await;
    connection.send(ToAgent::AccessOff).await
}

async fn access_goes_off(host: &Host) {
    let mut changes = host.changes.subscribe();
    while host.settings.current().access.observe != Level::Off {
        let _ = changes.changed().await;
    }
}

impl Calls {
    /// Starts and cancels calls until the client closes the connection.
    async fn read(
        &mut self,
        connection: &Arc<Connection>,
        mut reader: BufReader<&Stream>,
    ) -> io::Result<()> {
        while let Some(received) = packet::next(&mut reader, packet::MAX_TO_HOST).await? {
            while let Some(Ok(id)) = self.tasks.try_join_next() {
                self.wanted.remove(&id);
            }
            match received.message {
                FromAgent::Cancel(id) => drop(self.wanted.remove(&id)),
                FromAgent::Call { id, .. } if self.tasks.len() >= MAX_CALLS => {
                    while self.refusals.len() >= MAX_CALLS {
                        self.refusals.join_next().await;
                    }
                    self.refusals.spawn(connection.clone().refuse(id));
                }
                FromAgent::Call { id, call, settings } => {
                    let (wanted, cancelled) = oneshot::channel();
                    self.wanted.insert(id, wanted);
                    self.tasks.spawn(connection.clone().answer(id, call, settings, cancelled));
                }
            }
        }
        Ok(())
    }
}

impl Connection {
    async fn answer(
        self: Arc<Self>,
        id: RequestId,
        call: Call,
        settings: SettingsStamp,
        cancelled: oneshot::Receiver<()>,
    ) -> RequestId {
        if !self.host.settings.is_at(settings) {
            self.host.refresh().await;
        }
        let context = Context::new(&self.host, &self.caller, &call);
        let outcome = AssertUnwindSafe(carry_out(&context, cancelled)).catch_unwind().await;
        let mut outcome = outcome.unwrap_or_else(|_| {
            Some(Err(ErrorCode::HostUnavailable.with(
                "Oriel's host met an internal error, and the outcome of this call is unknown.",
            )))
        });
        context.finish(outcome.as_mut()).await;
        // A result that waits for a slow client must not keep the call's sessions in memory.
        drop(context);
        if let Some(result) = outcome {
            // The reading side learns of a broken connection too, and reports it.
            let _ = self.send(ToAgent::Result { id, result }).await;
        }
        id
    }

    async fn refuse(self: Arc<Self>, id: RequestId) {
        let refusal = ErrorCode::LimitExceeded.with(format!(
            "{MAX_CALLS} calls are in flight already. Wait for one to end, or cancel one."
        ));
        let _ = self.send(ToAgent::Result { id, result: Err(refusal) }).await;
    }

    async fn send(&self, message: ToAgent) -> io::Result<()> {
        let writer = self.writer.lock().await;
        (&**writer).write_all(&packet::encode(&message)).await
    }
}
