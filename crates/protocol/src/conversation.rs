//! What a coding agent's own hook tells the host, so that its conversation can be resumed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A conversation that an agent has begun, resumed or been given a prompt in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conversation {
    /// The agent's program, such as `claude`.
    pub client: String,
    /// Its id for the conversation.
    pub id: String,
    /// The directory that the conversation works in.
    pub cwd: PathBuf,
    /// The prompt that it has just been given, if any. It is only compared with what panes show.
    pub prompt: Option<String>,
    /// The hook's process id, for systems that do not tell the host.
    pub pid: u32,
}
