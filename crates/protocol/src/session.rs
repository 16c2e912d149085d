//! A session's identity and status.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::MachineName;

/// A session's id, written `s1`, `s2` and so on, or `PROFILE:s1` on another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct SessionId {
    /// The machine that it runs on, unless that is this one.
    pub machine: Option<MachineName>,
    /// Its number on that machine.
    pub number: u64,
}

impl SessionId {
    /// A session on this machine.
    pub const fn local(number: u64) -> Self {
        Self { machine: None, number }
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(machine) = self.machine {
            write!(f, "{machine}:")?;
        }
        write!(f, "s{}", self.number)
    }
}

impl FromStr for SessionId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (machine, rest) = MachineName::split_off(text);
        let number = rest.strip_prefix('s').and_then(|number| number.parse().ok());
        let id = number.map(|number| Self { machine, number });
        id.filter(|id| id.to_string() == text)
            .ok_or_else(|| format!("{text:?} is not a session id"))
    }
}

impl From<SessionId> for String {
    fn from(id: SessionId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for SessionId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Who started a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// A window or `oriel attach`.
    Person,
    /// `spawn_session`.
    Agent,
}

/// What a session is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs here would turn the schema's list of values into a `oneOf`")]
pub enum Status {
    Running,
    AwaitingInput,
    Idle,
    Exited,
    // The link to its machine is down. Nobody can wait for this, so no schema offers it.
    #[schemars(skip)]
    Unknown,
}

/// What a job that awaits input is asking for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum WaitKind {
    Permission,
    Question,
    Auth,
    Password,
    Input,
}

/// How firm the evidence for a status is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    /// A program's report, a shell mark or the exit status.
    Precise,
    /// What the kernel, the title or the timing of output suggests.
    Heuristic,
}

/// A status with its evidence: the status fields of tool results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusReport {
    /// The status.
    pub status: Status,
    /// How firm it is.
    pub confidence: Confidence,
    /// The evidence, in words.
    pub reason: String,
    /// What is asked for, when awaiting input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<WaitKind>,
    /// The program that has the terminal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub foreground: Option<String>,
    /// The exit code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// A command that was waited for has ended, and nobody can tell how.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exit_code_unknown: bool,
    /// The number of the signal that ended it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    /// What the program reported with its state, on one line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether the last command or turn failed, and nothing has begun since.
    #[serde(default)]
    pub failed: bool,
}

crate::tools::display_as_serialized!(Owner, Status, WaitKind, Confidence);
