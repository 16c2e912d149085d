//! Each tool's result, in its `--json` form.
#![expect(missing_docs, reason = "docs/tools.md describes each field")]

use std::path::PathBuf;

use oriel_screen::{MarkKind, Modes, Progress, StyledRun};
use serde::{Deserialize, Serialize};

use crate::{Owner, SessionId, StatusReport};

/// What `list_sessions` returns.
#[derive(Clone, Debug, Serialize)]
pub struct SessionList {
    pub sessions: Vec<SessionEntry>,
    pub cursor: u64,
    /// How many older sessions did not fit in `max_bytes`.
    pub omitted: usize,
    /// The connected machines that are open to agents.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<crate::MachineName>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SessionEntry {
    pub session: SessionId,
    pub name: Option<String>,
    pub title: String,
    pub cwd: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    pub cols: u16,
    pub rows: u16,
    pub owner: Owner,
    pub visible: bool,
    pub is_caller: bool,
    #[serde(flatten)]
    pub status: StatusReport,
}

/// What `read_scrollback` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Scrollback {
    pub lines: Vec<NumberedLine>,
    /// The oldest line that is kept.
    pub first_line: u64,
    /// The `from_line` that reads on from here.
    pub next_line: u64,
    /// Whether lines that were asked for are missing.
    pub truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NumberedLine {
    pub line: u64,
    pub text: String,
}

/// What `wait_for_events` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Events {
    pub events: Vec<Event>,
    pub cursor: u64,
    pub gap: bool,
    /// Whether more events wait after `cursor`.
    pub more: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub seq: u64,
    pub session: SessionId,
    /// Seconds since the session began, as `at` takes them.
    pub time: f64,
    #[serde(flatten)]
    pub what: EventKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    SessionOpened,
    SessionExited(Ended),
    StatusChanged {
        status: crate::Status,
        confidence: crate::Confidence,
        reason: String,
        /// The status field `kind`, whose name an event has taken.
        #[serde(skip_serializing_if = "Option::is_none")]
        input_kind: Option<crate::WaitKind>,
    },
    CommandFinished {
        command_id: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        exit_code: Option<i32>,
        /// Unknown if it began or ended while no host ran.
        #[serde(skip_serializing_if = "Option::is_none")]
        seconds: Option<f64>,
    },
    Stalled {
        seconds: f64,
    },
    Notification {
        title: String,
        body: String,
    },
    Bell,
    /// No host was reading the session, so the events at this time are from any time since.
    Unattended {
        since: f64,
    },
    /// The host was killed while input waited for the program to make room.
    InputLost,
}

/// How a session's process ended; also what `close_session` returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct Ended {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
}

impl Ended {
    /// What Oriel exits with in place of a code that it does not know, as `timeout` does.
    pub const NO_CODE: u8 = 125;

    /// The code that a shell would give: the exit code, or 128 plus the signal.
    pub fn shell_code(self) -> Option<i32> {
        self.exit_code.or(self.signal.map(|signal| 128 + signal))
    }
}

/// What a result tells of the line that ended its wait.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MatchDetails {
    /// How long ago it was printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_age_ms: Option<u64>,
    /// It was printed while no host ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub line_age_unknown: bool,
    /// The newest line after it that also matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub newest_match: Option<String>,
}

/// What `wait_for` returns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitResult {
    pub outcome: WaitOutcome,
    pub session: SessionId,
    #[serde(flatten)]
    pub status: StatusReport,
    /// The line that the pattern matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    #[serde(flatten)]
    pub details: MatchDetails,
    /// The last new lines.
    pub output: String,
    pub truncated: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    pub revision: u64,
    /// With `all`, each session's own result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sessions: Option<Vec<WaitResult>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitOutcome {
    Matched,
    Finished,
    AwaitingInput,
    Exited,
    Timeout,
}

/// What `run_command` returns.
#[derive(Clone, Debug, Serialize)]
pub struct CommandRun {
    pub outcome: CommandOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// What it asks for, when awaiting input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<crate::WaitKind>,
    /// The line that `until` matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    #[serde(flatten)]
    pub details: MatchDetails,
    pub output: String,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The output is as the screen showed it, and not as the command wrote it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_history: bool,
    pub command_id: u64,
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CommandOutcome {
    Finished,
    Matched,
    Running,
    AwaitingInput,
}

/// What `send_input` returns.
#[derive(Clone, Debug, Serialize)]
pub struct InputSent {
    pub revision_before: u64,
    pub revision: u64,
    pub settled: bool,
    /// Whether `until` matched; absent without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched_line: Option<String>,
    #[serde(flatten)]
    pub details: MatchDetails,
    #[serde(flatten)]
    pub status: StatusReport,
    /// What is new on screen.
    pub output: String,
    /// Faint text in it after the cursor, which nobody typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

/// What `prompt_agent` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Turn {
    pub outcome: TurnOutcome,
    pub delivered: bool,
    pub output: String,
    pub truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    #[serde(flatten)]
    pub status: StatusReport,
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnOutcome {
    Done,
    Blocked,
    Running,
    Interrupted,
    Failed,
}

/// What `spawn_session` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Spawned {
    pub session: SessionId,
    #[serde(flatten)]
    pub status: StatusReport,
    /// Whether it got the split that `beside` asked for; absent without that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<bool>,
    /// The names of the caller's model credentials that it did not get.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld_env: Vec<String>,
    /// It has the host's namespaces, because it could not be given the caller's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub other_namespaces: bool,
}

/// What `resize_session` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Resized {
    pub cols: u16,
    pub rows: u16,
    pub exact: bool,
}

/// What `capture_screen` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Captured {
    pub path: PathBuf,
    /// The age at which Oriel removes the file. It goes sooner if there are many.
    pub kept_days: u64,
    pub width: u32,
    pub height: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub render_details: Option<serde_json::Value>,
}

/// What `export_replay` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Exported {
    pub path: PathBuf,
    /// The age at which Oriel removes the file. It goes sooner if there are many.
    pub kept_days: u64,
    pub duration: f64,
    pub complete: bool,
}

/// What `read-metadata` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Metadata {
    pub title: String,
    pub name: Option<String>,
    pub cwd: String,
    pub links: Vec<StyledRun>,
    pub marks: Vec<ScreenMark>,
    pub progress: Option<Progress>,
    pub modes: Modes,
    pub focused: bool,
    pub revision: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ScreenMark {
    pub row: u16,
    pub col: u32,
    pub kind: MarkKind,
}

/// What `generate-input` returns.
#[derive(Clone, Debug, Serialize)]
pub struct Generated {
    pub submitted: bool,
}

super::display_as_serialized!(WaitOutcome, CommandOutcome, TurnOutcome);
