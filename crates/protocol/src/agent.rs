//! Tool calls over the agent endpoint.
//!
//! A connection carries one [`Call`] at a time, each answered by a `Result<Reply, Error>`. Closing
//! it cancels the call, so a client opens as many as it has calls in flight.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};

use crate::endpoint::{Endpoint, Stream, unreachable};
use crate::handshake::{Greeting, Hello, Role};
use crate::tools::Tool;
use crate::{Error, ErrorCode, Home, launch, packet};

/// Which program makes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Front {
    /// `oriel mcp`: no raw methods, and waits are capped.
    Mcp,
    /// `oriel ctl`.
    Ctl,
}

/// The form of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Compact text, written for a model.
    Text,
    /// One JSON object.
    Json,
}

/// One tool call. The host checks all of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// The tool's name, in snake case.
    pub tool: String,
    /// Its arguments, as a JSON object.
    pub arguments: String,
    /// Which program makes the call.
    pub front: Front,
    /// The form of the result.
    pub format: Format,
    /// The client's name for the journal, such as `claude-code`.
    pub caller: String,
}

/// A tool's result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    /// The result, in the format that was asked for.
    pub body: String,
    /// A PNG to show beside it.
    pub image: Option<Vec<u8>>,
}

type Connection = BufReader<Stream>;

/// Makes tool calls, any number at once.
pub struct AgentClient {
    home: Home,
    idle: Mutex<Vec<Connection>>,
}

impl AgentClient {
    /// A client that connects, and starts the host, on its first call.
    pub fn new(home: Home) -> Self {
        Self { home, idle: Mutex::default() }
    }

    /// Makes a call. Dropping the future cancels it.
    pub async fn call(&self, call: &Call) -> Result<Reply, Error> {
        let request = packet::encode(call);
        if request.len() > packet::MAX_TO_HOST {
            let limit = packet::MAX_TO_HOST >> 20;
            return Err(ErrorCode::LimitExceeded.with(format!("a call holds at most {limit} MiB")));
        }
        // The host acts only on a whole packet, so a call whose write failed has not been made.
        let mut connection = loop {
            let idle = self.idle.lock().expect("no holder panics").pop();
            let fresh = idle.is_none();
            let mut connection = match idle {
                Some(connection) => connection,
                None => self.connect().await?,
            };
            match connection.write_all(&request).await {
                Ok(()) => break connection,
                Err(error) if fresh => return Err(unreachable(error)),
                Err(_) => {}
            }
        };
        let reply = packet::read_async(&mut connection, packet::MAX_TO_CLIENT).await;
        let reply = reply.map_err(|_| lost(call))?;
        self.idle.lock().expect("no holder panics").push(connection);
        reply
    }

    async fn connect(&self) -> Result<Connection, Error> {
        if let Some(connection) = self.greet().await? {
            return Ok(connection);
        }
        // Either no host runs or access is off. A host rereads its settings before it admits a
        // client, so after this the endpoint is open if it should be.
        let home = self.home.clone();
        let ensure = move || launch::connect(&home, Role::Control).map(drop);
        tokio::task::spawn_blocking(ensure).await.map_err(|error| unreachable(error.into()))??;
        self.greet().await?.ok_or_else(Error::observe_disabled)
    }

    /// Connects to the agent endpoint; `None` if it is closed, or its host is just exiting.
    async fn greet(&self) -> Result<Option<Connection>, Error> {
        let Some(stream) = Endpoint::Agent.connect(&self.home).await.map_err(unreachable)? else {
            return Ok(None);
        };
        let mut connection = BufReader::new(stream);
        // A host of another version may hang up before it has read the hello, yet it has greeted.
        let _ = connection.write_all(&Greeting::with(&Hello::new(Role::Agent))).await;
        let mut greeting = [0; Greeting::LEN];
        if connection.read_exact(&mut greeting).await.is_err() {
            return Ok(None);
        }
        Greeting::parse(greeting).map_err(unreachable)?.check()?;
        let verdict: Result<(), Error> = packet::read_async(&mut connection, packet::MAX_TO_CLIENT)
            .await
            .map_err(unreachable)?;
        verdict.map(|()| Some(connection))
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
