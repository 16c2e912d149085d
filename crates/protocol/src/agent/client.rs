//! Making calls: connecting when there is no connection, and never acting twice.
//!
//! When a host ends, a call that only reads or waits goes on with the next. So does an acting call that
//! is known not to have acted, or whose receipt says that only its wait is left.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::sync::Mutex;

use super::connection::{Connection, Delivery};
use super::{Call, Earlier, FromAgent, Reply, RequestId};
use crate::endpoint::host_unreachable;
use crate::handshake::{self, ClientId, Role};
use crate::tools::Tool;
use crate::{Access, Error, ErrorCode, Home, packet, start_host};

/// How many hosts a call may see end. The call itself may be what ends them, so this is low unless
/// it is a wait, which lasts long enough to see many.
const MAX_LOSSES: u32 = 2;
const MAX_LOSSES_OF_WAIT: u32 = 1000;
/// How many connections in a row may end before the call has been sent.
const MAX_FALSE_STARTS: u32 = 8;

/// Makes tool calls, many at once, over one connection.
pub struct AgentClient {
    home: Home,
    id: ClientId,
    connection: Mutex<Option<Connection>>,
    next_id: AtomicU64,
}

impl AgentClient {
    /// A client that connects, and starts the host, on its first call.
    pub fn new(home: Home) -> Self {
        Self {
            home,
            id: ClientId::random(),
            connection: Mutex::default(),
            next_id: AtomicU64::new(1),
        }
    }

    /// Makes a call. Dropping the future cancels it.
    pub async fn call(&self, call: &Call) -> Result<Reply, Error> {
        let id = RequestId(self.next_id.fetch_add(1, Ordering::Relaxed));
        let acts = Tool::named(&call.tool).is_some_and(|tool| tool.acts());
        let receipt = Arc::new(OnceLock::new());
        let mut first_sent: Option<Instant> = None;
        let mut losses = 0;
        let mut false_starts = 0;
        loop {
            let connection = self.connected().await?;
            let waited = first_sent.get_or_insert_with(Instant::now).elapsed();
            let earlier = Earlier { waited, receipt: receipt.get().cloned() };
            let settings = self.home.settings_stamp();
            let request =
                packet::encode(&FromAgent::Call { id, call: call.clone(), settings, earlier });
            if request.len() > packet::MAX_TO_HOST {
                let limit = packet::MAX_TO_HOST >> 20;
                let message = format!("a call holds at most {limit} MiB");
                return Err(ErrorCode::LimitExceeded.with(message));
            }
            match connection.call(id, request, receipt.clone()).await {
                Delivery::Answered(result) => return result,
                Delivery::HandedOver => false_starts = 0,
                // Access may be on again by now. If not, connecting says so.
                Delivery::NotSent | Delivery::AccessOff if false_starts < MAX_FALSE_STARTS => {
                    false_starts += 1;
                }
                Delivery::NotSent => {
                    return Err(host_unreachable(std::io::ErrorKind::BrokenPipe.into()));
                }
                Delivery::AccessOff => return Err(self.access_is_off()),
                Delivery::Unanswered => return Err(given_up(handshake::silent(None), acts)),
                Delivery::Lost => {
                    let has_acted = receipt.get().is_some();
                    let waits = has_acted || call.tool.starts_with("wait_for");
                    losses += 1;
                    false_starts = 0;
                    let max_losses = if waits { MAX_LOSSES_OF_WAIT } else { MAX_LOSSES };
                    if acts && !has_acted || losses > max_losses {
                        let dropped = "the connection to Oriel's host dropped.";
                        return Err(given_up(ErrorCode::HostUnavailable.with(dropped), acts));
                    }
                }
            }
        }
    }

    /// The open connection, or a new one.
    async fn connected(&self) -> Result<Connection, Error> {
        let mut current = self.connection.lock().await;
        if let Some(connection) = current.as_ref().filter(|connection| connection.is_open()) {
            return Ok(connection.clone());
        }
        let connection = self.connect().await?;
        *current = Some(connection.clone());
        Ok(connection)
    }

    async fn connect(&self) -> Result<Connection, Error> {
        let mut last_host = None;
        loop {
            if let Some(connection) = Connection::open(&self.home, self.id).await? {
                return Ok(connection);
            }
            // Either no host runs or access is off. A host rereads its settings before it admits a
            // control client, so after this the endpoint is open if it should be.
            let home = self.home.clone();
            let ensure_host = move || start_host::connect(&home, Role::Control).map(|to| to.host);
            let ensured = tokio::task::spawn_blocking(ensure_host).await;
            let host = ensured.map_err(|error| host_unreachable(error.into()))??;
            // If another host answers than before, the endpoint was closed because that one had ended.
            if last_host.replace(host) == Some(host) {
                return Err(self.access_is_off());
            }
        }
    }

    /// With no agent endpoint, the host cannot say why.
    fn access_is_off(&self) -> Error {
        Error::observe_disabled(Access::load(self.home.settings()).err().as_ref())
    }
}

/// Adds to an error what the caller has to know of a call that was sent and got no result.
fn given_up(mut error: Error, acts: bool) -> Error {
    error.message += if acts {
        " The outcome of this call is unknown. It was not sent again: look with list_sessions before \
         you repeat it."
    } else {
        " Call again to reconnect."
    };
    error
}
