//! An agent's connection: many calls at once, each in a task of its own.

use std::collections::HashMap;
use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use oriel_protocol::agent::{Earlier, FromAgent, MAX_CALLS, RequestId, ToAgent};
use oriel_protocol::endpoint::Stream;
use oriel_protocol::tools::Needs;
use oriel_protocol::{Call, ErrorCode, Level, SettingsStamp, packet};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, oneshot};
use tokio::task::JoinSet;

use super::context::{Caller, Context, Outcome};
use super::dispatch::carry_out;
use crate::state::{Client, Host};

/// An acting call that has not ended by then is given its receipt, in case the host is killed.
const RECEIPT_DELAY: Duration = Duration::from_millis(10);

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
    /// The refusals of calls over the limit, and the answers to pings, which wait their turn to be written.
    brief_answers: JoinSet<()>,
    /// Dropping a call's sender cancels it.
    wanted: HashMap<RequestId, oneshot::Sender<()>>,
}

/// Answers one connection's calls, until it closes, access goes off or the host makes way.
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
    let end = tokio::select! {
        biased;
        () = host.restart_begins() => Ok(Some(ToAgent::Restarting)),
        () = access_goes_off(host) => Ok(Some(ToAgent::AccessOff)),
        closed = calls.read(&connection, reader) => closed.map(|()| None),
    };
    // Either way each call ends by itself, so that it reaches the journal.
    let Ok(Some(last_word)) = end else {
        calls.wanted.clear();
        calls.tasks.join_all().await;
        connection.caller.leave(host);
        return end.map(drop);
    };
    calls.tasks.join_all().await;
    calls.brief_answers.join_all().await;
    if matches!(last_word, ToAgent::AccessOff) {
        connection.caller.leave(host);
    }
    connection.send(last_word).await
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
                    let refusal = ErrorCode::LimitExceeded.with(format!(
                        "{MAX_CALLS} calls are in flight already. Wait for one to end, or cancel one."
                    ));
                    self.answer_briefly(connection, ToAgent::Result { id, result: Err(refusal) })
                        .await;
                }
                FromAgent::Ping => self.answer_briefly(connection, ToAgent::Pong).await,
                FromAgent::Call { id, call, settings, earlier } => {
                    let (wanted, cancelled) = oneshot::channel();
                    self.wanted.insert(id, wanted);
                    self.tasks
                        .spawn(connection.clone().answer(id, call, settings, earlier, cancelled));
                }
            }
        }
        Ok(())
    }

    async fn answer_briefly(&mut self, connection: &Arc<Connection>, answer: ToAgent) {
        while self.brief_answers.try_join_next().is_some() {}
        if self.brief_answers.len() >= MAX_CALLS {
            self.brief_answers.join_next().await;
        }
        let connection = connection.clone();
        self.brief_answers.spawn(async move { _ = connection.send(answer).await });
    }
}

impl Connection {
    async fn answer(
        self: Arc<Self>,
        id: RequestId,
        call: Call,
        settings: SettingsStamp,
        earlier: Earlier,
        cancelled: oneshot::Receiver<()>,
    ) -> RequestId {
        if !self.host.settings.is_at(settings) {
            self.host.refresh().await;
        }
        let context = Context::new(&self.host, &self.caller, &call, earlier);
        let outcome =
            AssertUnwindSafe(self.carry_out_here(id, &context, cancelled)).catch_unwind().await;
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

    /// Carries out a call. It gives `None` if the call is cancelled, or is left to the next host.
    async fn carry_out_here(
        &self,
        id: RequestId,
        context: &Context<'_>,
        cancelled: oneshot::Receiver<()>,
    ) -> Option<Outcome> {
        let (pass_on, passed_on) = oneshot::channel();
        let can_be_left = async move {
            if context.needs == Needs::Act {
                let delay = tokio::time::timeout(RECEIPT_DELAY, self.host.restart_begins());
                let _ = pass_on.send(context.acted.receipt(delay.map(drop)).await);
            }
            self.host.restart_begins().await;
        };
        let work = async {
            tokio::select! {
                biased;
                outcome = carry_out(context, cancelled) => outcome,
                () = can_be_left => None,
            }
        };
        // Apart from the work, so that neither waits for the other, and no packet is left half sent.
        let send_receipt = async {
            if let Ok(receipt) = passed_on.await {
                let _ = self.send(ToAgent::Acted { id, receipt }).await;
            }
        };
        tokio::join!(work, send_receipt).0
    }

    async fn send(&self, message: ToAgent) -> io::Result<()> {
        let writer = self.writer.lock().await;
        (&**writer).write_all(&packet::encode(&message)).await
    }
}
