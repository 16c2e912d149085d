//! What a front can ask of the client, and how it can be refused.

use agent_client_protocol::v1::schema::{ContentBlock, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::event::QuestionId;

/// The longest line that is read from the agent or from standard input.
pub const MAX_LINE: usize = 32 << 20;

/// One request from a front. An absent `session` means the current conversation.
#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Operation {
    Authenticate {
        method: String,
    },
    New {},
    Load {
        session: SessionId,
    },
    Resume {
        session: SessionId,
    },
    Fork {
        session: Option<SessionId>,
    },
    /// Makes an attached conversation the current one.
    Switch {
        session: SessionId,
    },
    Close {
        session: Option<SessionId>,
    },
    List {},
    Set {
        session: Option<SessionId>,
        option: String,
        value: Value,
    },
    Prompt {
        session: Option<SessionId>,
        #[serde(default)]
        text: String,
        /// Follows the text.
        #[serde(default)]
        content: Vec<ContentBlock>,
    },
    Cancel {
        session: Option<SessionId>,
    },
    Answer {
        question: QuestionId,
        answer: Answer,
    },
    /// Turns a form down without cancelling the turn.
    Decline {
        question: QuestionId,
    },
    Quit {},
}

impl Operation {
    /// A prompt of text alone, for the current conversation.
    pub fn prompt(text: &str) -> Self {
        Self::Prompt { session: None, text: text.to_owned(), content: Vec::new() }
    }

    /// Sets an option of the current conversation.
    pub fn set(option: &str, value: &str) -> Self {
        Self::Set { session: None, option: option.to_owned(), value: value.into() }
    }
}

/// The answer to a question.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "`answer` must be the id of a choice, or an object for a form")]
pub enum Answer {
    Choice(String),
    Form(Map<String, Value>),
}

/// Why an operation was not carried out.
#[derive(Clone, Debug, Serialize)]
pub struct Refusal {
    pub code: Code,
    pub message: String,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    /// The agent did not advertise this.
    Unsupported,
    NotOffered,
    NoSuchQuestion,
    NotAttached,
    AlreadyAttached,
    LimitExceeded,
    AuthRequired,
    AgentError,
    TimedOut,
    Cancelled,
    /// The connection ended first.
    Ended,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into() }
    }
}

/// The refusal of input that passes [`MAX_LINE`].
pub fn too_long() -> Refusal {
    Code::LimitExceeded
        .because(format!("input of more than {} MiB at once is dropped", MAX_LINE >> 20))
}
