//! Making calls: connecting when there is no connection, and never making a call twice.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Mutex;

use super::connection::{Connection, Delivery};
use super::{Call, FromAgent, Reply, RequestId};
use crate::endpoint::host_unreachable;
use crate::handshake::Role;
use crate::tools::Tool;
use crate::{Access, Error, ErrorCode, Home, packet, start_host};

/// Makes tool calls, many at once, over one connection.
pub struct AgentClient {
    home: Home,
    connection: Mutex<Option<Connection>>,
    next_id: AtomicU64,
}

impl AgentClient {
    /// A client that connects, and starts the host, on its first call.
    pub fn new(home: Home) -> Self {
        Self { home, connection: Mutex::default(), next_id: AtomicU64::new(1) }
    }

    /// Makes a call. Dropping the future cancels it.
    pub async fn call(&self, call: &Call) -> Result<Reply, Error> {
        let id = RequestId(self.next_id.fetch_add(1, Ordering::Relaxed));
        let settings = self.home.settings_stamp();
        let message = FromAgent::Call { id, call: call.clone(), settings };
        // The first try may find that the connection has just ended. The second then has a new one.
        let mut failure = host_unreachable(std::io::ErrorKind::BrokenPipe.into());
        for _ in 0..2 {
            let request = packet::encode(&message);
            if request.len() > packet::MAX_TO_HOST {
                let limit = packet::MAX_TO_HOST >> 20;
                let message = format!("a call holds at most {limit} MiB");
                return Err(ErrorCode::LimitExceeded.with(message));
            }
            match self.connected().await?.call(id, request).await {
                Delivery::Answered(result) => return result,
                Delivery::Lost => return Err(lost(call)),
                Delivery::NotSent => {}
                // It may be on again by now.
                Delivery::AccessOff => failure = self.access_is_off(),
            }
        }
        Err(failure)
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
        if let Some(connection) = Connection::open(&self.home).await? {
            return Ok(connection);
        }
        // Either no host runs or access is off. A host rereads its settings before it admits a
        // control client, so after this the endpoint is open if it should be.
        let home = self.home.clone();
        let ensure_host = move || start_host::connect(&home, Role::Control).map(drop);
        let ensured = tokio::task::spawn_blocking(ensure_host).await;
        ensured.map_err(|error| host_unreachable(error.into()))??;
        Connection::open(&self.home).await?.ok_or_else(|| self.access_is_off())
    }

    /// With no agent endpoint, the host cannot say why.
    fn access_is_off(&self) -> Error {
        Error::observe_disabled(Access::load(self.home.settings()).err().as_ref())
    }
}

fn lost(call: &Call) -> Error {
    ErrorCode::HostUnavailable.with(if Tool::named(&call.tool).is_some_and(|tool| tool.acts()) {
        "the connection to Oriel's host dropped, and the outcome of this call is unknown. It was \
         not sent again: look with list_sessions before you repeat it."
    } else {
        "the connection to Oriel's host dropped. Call again to reconnect."
    })
}
