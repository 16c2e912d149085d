//! What the client tells its fronts. These types are also the JSON front's output.

use std::fmt;

use agent_client_protocol::v1::schema::{
    AgentCapabilities, Implementation, PermissionOptionKind, SessionId, SessionInfo, SessionUpdate,
    StopReason, ToolCallUpdate,
};
use oriel_screen::text::show_controls;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::form::Field;
use crate::operation::Refusal;
use crate::options::AgentOption;

/// One thing that happened.
#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Initialized(Box<Agent>),
    Authenticated {
        method: String,
    },
    Opened {
        session: SessionId,
        how: Opening,
    },
    /// An earlier conversation could not be brought back. A new one is opened instead.
    MemoryLost {
        session: SessionId,
        message: String,
    },
    Switched {
        session: SessionId,
    },
    Closed {
        session: SessionId,
    },
    Listed {
        sessions: Vec<SessionInfo>,
        truncated: bool,
    },
    Options {
        session: SessionId,
        options: Vec<AgentOption>,
    },
    Queued {
        id: Value,
        session: SessionId,
        position: usize,
    },
    TurnStarted {
        id: Value,
        session: SessionId,
        text: String,
    },
    Update {
        session: SessionId,
        history: bool,
        update: Box<SessionUpdate>,
    },
    TurnEnded {
        id: Value,
        session: SessionId,
        stop_reason: StopReason,
    },
    Question(Question),
    /// A question is closed. `choice` is what a permission request or login was answered with.
    Answered {
        question: QuestionId,
        by: Answerer,
        choice: Option<Choice>,
    },
    /// The operation with this `id` was carried out.
    Done {
        id: Value,
    },
    /// The operation with this `id` was refused, or failed.
    Failed {
        id: Value,
        error: Refusal,
    },
    Log {
        source: Source,
        message: String,
    },
    Status(Status),
    Ended(Ending),
}

/// What the agent said of itself at the start. It holds for the whole connection.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Agent {
    pub agent: Option<Implementation>,
    pub capabilities: AgentCapabilities,
    pub logins: Vec<Choice>,
}

/// How a conversation came to be attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    New,
    Load,
    Resume,
    Fork,
}

/// The number of a [`Question`], counted from 1 on each connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct QuestionId(u64);

impl QuestionId {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for QuestionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Something that waits for the person.
#[derive(Clone, Debug, Serialize)]
pub struct Question {
    #[serde(rename = "question")]
    pub number: QuestionId,
    pub session: Option<SessionId>,
    pub message: String,
    #[serde(flatten)]
    pub kind: QuestionKind,
}

/// What a [`Question`] wants.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum QuestionKind {
    Permission { tool_call: Box<ToolCallUpdate>, choices: Vec<Choice> },
    Form { fields: Vec<Field> },
    Login { choices: Vec<Choice> },
}

impl QuestionKind {
    /// What can be picked. A form has its choices in its fields.
    pub fn choices(&self) -> &[Choice] {
        match self {
            Self::Permission { choices, .. } | Self::Login { choices } => choices,
            Self::Form { .. } => &[],
        }
    }
}

/// One of several things that the agent offers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    pub id: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<PermissionOptionKind>,
}

impl Choice {
    pub fn new(id: impl ToString, name: &str, description: Option<&str>) -> Self {
        let description = description.map(str::to_owned);
        Self { id: id.to_string(), name: name.to_owned(), description, kind: None }
    }

    /// The choice that a person means by its id or its name, in any letter case.
    pub fn named<'a>(choices: &'a [Self], word: &str) -> Option<&'a Self> {
        let alike = |text: &str| text.to_lowercase() == word.to_lowercase();
        let exact = choices.iter().find(|choice| choice.id == word);
        exact.or_else(|| choices.iter().find(|choice| alike(&choice.id) || alike(&choice.name)))
    }

    /// The ids, for a message.
    pub fn ids(choices: &[Self]) -> String {
        let ids: Vec<_> = choices.iter().map(|choice| choice.id.as_str()).collect();
        if ids.is_empty() { "nothing".to_owned() } else { ids.join(", ") }
    }
}

/// Who closed a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answerer {
    Person,
    Policy,
    Cancel,
    /// The agent took it back.
    Agent,
}

/// Where a log line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The client, about something that it skipped or declined.
    Client,
    /// The client, about a notification that is no part of ACP version 1. Agents send many.
    Extension,
    Stderr,
}

/// What the client as a whole is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Status {
    /// The first conversation is not open yet. Prompts are taken, and wait for it.
    Starting,
    Idle,
    Working,
    /// `question` is the oldest that is open.
    Blocked {
        question: QuestionId,
    },
    Done,
    Error,
}

/// How a run ended.
#[derive(Clone, Debug, Serialize)]
pub struct Ending {
    /// The kind of ending.
    pub reason: EndReason,
    /// What happened, and what to do about it.
    pub message: String,
    /// The agent's exit code, if it gave one.
    pub exit_code: Option<i32>,
    /// The last lines of the agent's standard error.
    pub stderr: Vec<String>,
}

/// The kinds of [`Ending`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// The user quit, or the input ended and all work was done.
    Finished,
    /// The input ended, but a question was left open or a script's step failed.
    Incomplete,
    /// A signal arrived, or standard output was closed.
    Interrupted,
    /// The agent's program was not found.
    NotInstalled,
    /// The agent could not be launched, or refused what the command line asked for.
    StartFailed,
    /// The agent did not answer at the start.
    TimedOut,
    /// The agent ended by itself.
    AgentExited,
    /// The agent broke the protocol.
    ProtocolViolation,
}

impl EndReason {
    pub(crate) fn because(self, message: impl Into<String>) -> Ending {
        Ending { reason: self, message: message.into(), exit_code: None, stderr: Vec::new() }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&show_controls(&self.message))?;
        let agent_is_blameless =
            matches!(self.reason, EndReason::Incomplete | EndReason::Interrupted);
        if !agent_is_blameless && !self.stderr.is_empty() {
            write!(
                f,
                "\nThe agent's standard error ends:\n  {}",
                show_controls(&self.stderr.join("\n  "))
            )?;
        }
        Ok(())
    }
}
