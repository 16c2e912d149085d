//! A client of the Agent Client Protocol (ACP), version 1.
//!
//! A [`Provider`] says which program to launch. [`run`] launches it and joins three parts:
//!
//! - The client makes every decision and does no I/O of its own. It takes operations and the
//!   agent's lines, and gives messages for the agent and a journal of events.
//! - A front turns standard input into operations and events into standard output: text for a
//!   person, or JSON lines for a program. [`Style`] picks one.
//! - The driver moves the bytes, so that no slow pipe holds up another.

mod client;
mod driver;
mod event;
mod form;
mod journal;
mod json;
mod lines;
mod operation;
mod options;
mod process;
mod providers;
mod terminal;

use std::path::PathBuf;
use std::time::Duration;

pub use event::{EndReason, Ending};
pub use providers::{Availability, Provider, registry};

/// Everything that is decided before the agent starts.
pub struct Setup {
    /// The agent to launch.
    pub provider: Provider,
    /// The absolute directory in which the agent works.
    pub cwd: PathBuf,
    /// The conversation to begin with.
    pub conversation: Start,
    /// A way to log in, used before the conversation is opened.
    pub login: Option<String>,
    /// Options to set in each conversation, by name and value. One that fails ends the run.
    pub options: Vec<(String, String)>,
    /// The first prompt.
    pub prompt: Option<String>,
    /// Who answers permission requests.
    pub permissions: Permissions,
    /// How long the agent may leave a request unanswered. Prompts and logins have no limit.
    pub timeout: Duration,
    /// The stdio MCP server that every conversation is given.
    pub tools: Option<ToolServer>,
    /// An existing directory for the lock files of the conversations that are attached.
    pub lock_directory: PathBuf,
}

/// The conversation that a run begins with.
pub enum Start {
    /// A new one.
    New,
    /// An earlier one, whose history is shown again.
    Load(String),
    /// An earlier one, without showing its history.
    Resume(String),
}

/// Who answers permission requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Permissions {
    /// The person.
    #[default]
    Ask,
    /// Each is allowed once. One that cannot be allowed just once goes to the person.
    Allow,
    /// Each is rejected.
    Deny,
}

/// How the agent starts an MCP server.
pub struct ToolServer {
    /// The name that the agent shows.
    pub name: String,
    /// The program's absolute path.
    pub program: PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables that must reach it, whatever the agent does with its own environment.
    pub env: Vec<(String, String)>,
}

/// What standard input and output carry.
pub enum Style {
    /// Operations and events, one JSON object a line.
    Json,
    /// Prompts and answers in, the conversation as text out.
    Text {
        /// Gives the width of the terminal, which the caller has put in raw mode. Without a
        /// terminal, input is read by lines and output is plain.
        columns: Option<fn() -> usize>,
        /// How much is printed.
        verbosity: Verbosity,
    },
}

/// How much of the agent's work is printed as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verbosity {
    /// Long output, diffs and titles are shortened.
    #[default]
    Brief,
    /// All of each tool's output is shown, and the agent's standard error too.
    Full,
}

impl Verbosity {
    /// `brief` for [`Verbosity::Brief`], and otherwise no limit.
    fn limit(self, brief: usize) -> usize {
        match self {
            Self::Brief => brief,
            Self::Full => usize::MAX,
        }
    }
}

/// Drives an agent over standard input and output until either side ends. The agent's processes
/// are gone when this returns.
pub fn run(setup: Setup, style: Style) -> std::io::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(async {
        match style {
            Style::Json => driver::drive(setup, json::Json::default()).await,
            Style::Text { columns, verbosity } => {
                driver::drive(setup, terminal::Terminal::new(columns, verbosity)).await
            }
        }
    });
    runtime.shutdown_background();
    ending
}
