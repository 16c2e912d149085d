//! Tool calls over the agent endpoint.
//!
//! One connection carries up to [`MAX_CALLS`] calls at once, and their results come in any order.
//! Closing the connection cancels every call on it.

mod client;
mod connection;

use std::time::Duration;

pub use client::AgentClient;
use serde::{Deserialize, Serialize};

use crate::{Error, SettingsStamp};

/// The most calls that one connection may have in flight. The host refuses any more.
pub const MAX_CALLS: usize = 256;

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
    /// A JSON object that holds the first as `text` and the second as `result`.
    Both,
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

/// Pairs a call with its result. A client never uses one twice on a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// Shows that a call has acted, and holds what the host needs to go on waiting without acting again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt(pub String);

/// How far a call came with hosts that have ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Earlier {
    /// The time since it was first sent, which counts against its timeout.
    pub waited: Duration,
    /// Its receipt, if it has acted.
    pub receipt: Option<Receipt>,
}

/// What an agent's client sends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FromAgent {
    /// Starts a call.
    Call {
        /// The id that its result will carry.
        id: RequestId,
        /// The call.
        call: Call,
        /// The settings file as the client has just found it. If the host knows another version,
        /// it looks at the file before the call. So a change applies to the very next call, and
        /// yet the host does not wait for the disk each time.
        settings: SettingsStamp,
        /// What became of it with earlier hosts, if any had it.
        earlier: Earlier,
    },
    /// Asks for a [`ToAgent::Pong`], which shows that the host still runs.
    Ping,
    /// Stops a call from waiting. What it has done stays done, and it may get no result.
    Cancel(RequestId),
}

/// What the host sends to an agent's client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToAgent {
    /// A call has ended.
    Result {
        /// The call's id.
        id: RequestId,
        /// Its reply, or why it was refused.
        result: Result<Reply, Error>,
    },
    /// Access has gone off, and the connection closes. No call that lacks a result was started.
    AccessOff,
    /// A call has acted, and now waits.
    Acted {
        /// The call's id.
        id: RequestId,
        /// With this, another host can finish the call.
        receipt: Receipt,
    },
    /// Another host takes over, and the connection closes. Each call that has acted has been given
    /// its result or its receipt.
    Restarting,
    /// The answer to [`FromAgent::Ping`].
    Pong,
}
