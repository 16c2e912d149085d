//! Each tool's arguments. These doc comments go to the model, so every word costs context.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Status;

macro_rules! arguments {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        $item
    )*};
}

arguments! {
    /// List the terminal sessions you may see, with their ids, names and status.
    pub struct ListSessions {
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Whether a session is running, awaiting_input, idle or exited, and on what evidence. Other
    /// results include this; to await a change, use wait_for.
    pub struct GetSessionStatus {
        /// Id or name
        pub session: String,
    }

    /// Read the screen exactly as the person sees it. Rows and columns count from 0.
    pub struct ReadScreen {
        /// Id or name
        pub session: String,
        /// Only rows changed after this revision
        pub since: Option<u64>,
        /// Add colours and styles
        pub attributes: Option<bool>,
        /// A past moment: seconds since the start, or negative for seconds ago
        pub at: Option<f64>,
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Read or search a session's numbered lines, history included. Newest by default.
    pub struct ReadScrollback {
        /// Id or name
        pub session: String,
        /// Read forward from this line
        pub from_line: Option<u64>,
        /// Most lines or matches, default 200
        pub count: Option<usize>,
        /// Regex: only matching lines
        pub pattern: Option<String>,
        /// Lines around each match
        pub context: Option<u64>,
        /// Only this command's output; -1 is the latest
        pub command_id: Option<i64>,
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Read the log of what happened in all sessions: opens, exits, status changes, finished commands,
    /// stalls, notifications, bells. Waits if there is nothing new. It holds no output: to await one
    /// known thing, use wait_for.
    pub struct WaitForEvents {
        /// From the last result or list_sessions; omit for all retained events
        pub cursor: Option<u64>,
        /// Only this session
        pub session: Option<String>,
        /// Default 30000, max 280000
        pub timeout_ms: Option<u64>,
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Wait without typing, instead of sleeping or polling: for a later line of a running job, for the
    /// person, or for the first or all of several sessions. Give pattern, status or quiet_ms. Also
    /// ends when the command finishes, a prompt appears or the session exits. run_command, send_input
    /// and prompt_agent already wait for what they start.
    pub struct WaitFor {
        /// Id or name
        pub session: Option<String>,
        /// Or several: the first to match wins
        pub sessions: Option<Vec<String>>,
        /// Wait until every one of `sessions` has met a condition
        pub all: Option<bool>,
        /// Regex over new lines; never matches echoed input, nor a line that matched before
        pub pattern: Option<String>,
        /// Any of these, even if it already holds. An agent is awaiting_input when blocked, idle when done
        pub status: Option<Vec<Status>>,
        /// No output for this long
        pub quiet_ms: Option<u64>,
        /// Look after this revision; default: your last match or the last input
        pub since: Option<u64>,
        /// Default 30000, max 280000
        pub timeout_ms: Option<u64>,
        /// Result size, default 2400
        pub max_bytes: Option<usize>,
    }

    /// Run a command at a session's shell prompt, wait for its end, and get its output and exit code.
    /// cd and variables last. Returns early, with the command still running, if it asks for input,
    /// `until` matches or the time is up; call again without `command` to wait on.
    pub struct RunCommand {
        /// Id or name
        pub session: String,
        /// A shell line. Omit to wait on and get only newer output
        pub command: Option<String>,
        /// Regex: return when a line matches, such as a server's ready line
        pub until: Option<String>,
        /// Regex: return only matching lines
        pub filter: Option<String>,
        /// Lines around each filter match
        pub context: Option<u64>,
        /// Default 30000, max 280000
        pub timeout_ms: Option<u64>,
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Type into a running program (REPL, debugger, editor, menu, question), wait until it waits for
    /// input again or ends, and get what is new on screen. One call is one step. For a shell prompt use
    /// run_command. Leave passwords to the person. Order: text, paste, keys, mouse, submit.
    pub struct SendInput {
        /// Id or name
        pub session: String,
        /// Sent as is, with no Enter
        pub text: Option<String>,
        /// Sent as a paste, for several lines
        pub paste: Option<String>,
        /// Such as "ctrl+c", "escape", "up", "shift+enter", "f5"
        pub keys: Option<Vec<String>>,
        /// One mouse event
        pub mouse: Option<Mouse>,
        /// Press Enter last
        pub submit: Option<bool>,
        /// Refuse if the screen is no longer at this revision
        pub if_revision: Option<u64>,
        /// Regex: wait for this new line instead, for a program that shows no prompt
        pub until: Option<String>,
        /// Wait for this much silence instead
        pub quiet_ms: Option<u64>,
        /// Default 2000, or 30000 with until; raise it for a slow step; 0 returns at once
        pub timeout_ms: Option<u64>,
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Give a prompt or slash command to a coding agent (Claude Code, Codex, oriel acp) that runs in a
    /// session, wait until its turn is done, blocked, interrupted or failed, and get its whole answer.
    /// Answer a blocked agent with send_input.
    pub struct PromptAgent {
        /// Id or name
        pub session: String,
        /// Omit to wait on and get the rest of the latest turn
        pub prompt: Option<String>,
        /// Default 30000, max 280000. 0 returns on delivery: prompt several agents so, then wait_for
        pub timeout_ms: Option<u64>,
        /// Result size, default 24000
        pub max_bytes: Option<usize>,
    }

    /// Start a terminal session that the person can watch and that outlives you. Runs the user's
    /// shell, for run_command, unless given a command or profile. Start a coding agent as the command.
    pub struct SpawnSession {
        /// Program and arguments, one item each; no shell parses them
        pub command: Option<Vec<String>>,
        /// A local or SSH profile from the person's settings
        pub profile: Option<String>,
        /// Run it on this connected machine
        pub machine: Option<String>,
        /// Default: your directory
        pub cwd: Option<String>,
        /// Extra environment
        pub env: Option<BTreeMap<String, String>>,
        /// Default 120
        pub cols: Option<u64>,
        /// Default 40
        pub rows: Option<u64>,
        /// Unique name to use as `session`
        pub name: Option<String>,
        /// Show it in a split next to this session
        pub beside: Option<String>,
        /// Default right
        pub side: Option<Side>,
    }

    /// Resize a session and wait for its screen to settle.
    pub struct ResizeSession {
        /// Id or name
        pub session: String,
        /// 2 to 2000
        pub cols: u64,
        /// 1 to 1000
        pub rows: u64,
    }

    /// End a session and all its jobs, and forget it.
    pub struct CloseSession {
        /// Id or name
        pub session: String,
        /// Needed for a session that the person opened
        pub force: Option<bool>,
    }

    /// Save the screen as a PNG, for when colour, layout or an image matters. read_screen is cheaper.
    pub struct CaptureScreen {
        /// Id or name
        pub session: String,
        /// render (default) needs no window; live is the pane as shown
        pub mode: Option<CaptureMode>,
        /// 1 (default) to 3
        pub scale: Option<u8>,
        /// In pixels
        pub max_width: Option<u32>,
        /// Also return the image
        pub inline: Option<bool>,
        /// A past moment, as in read_screen
        pub at: Option<f64>,
        /// The moment in the blink cycle, default 0
        pub presentation_time_ms: Option<u64>,
        /// Also report the fonts, palette and geometry used
        pub render_details: Option<bool>,
    }

    /// Save a session's recent output as an asciicast file for `oriel replay`.
    pub struct ExportReplay {
        /// Id or name
        pub session: String,
        /// Seconds since the start, or negative for seconds ago
        pub from: Option<f64>,
        /// Likewise; default now
        pub to: Option<f64>,
    }

    /// Read a session's title, directory, links, shell marks, progress, modes and focus.
    pub struct ReadMetadata {
        /// Id or name
        pub session: String,
    }

    /// Send one key, text or mouse event through a visible pane's window handlers.
    pub struct GenerateInput {
        /// Id or name
        pub session: String,
        /// Such as "ctrl+c"
        pub key: Option<String>,
        /// Text, as from an input method
        pub text: Option<String>,
        /// One mouse event
        pub mouse: Option<Mouse>,
    }

    /// A mouse event.
    pub struct Mouse {
        /// From 0
        pub row: u16,
        /// From 0
        pub col: u16,
        /// Default click
        pub action: Option<Gesture>,
        /// Default left
        pub button: Option<Button>,
        /// Such as "ctrl+shift"
        pub modifiers: Option<String>,
    }
}

macro_rules! choices {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[expect(missing_docs, reason = "docs here would turn the list of values into a `oneOf`")]
        $item
    )*};
}

choices! {
    /// What the mouse does.
    pub enum Gesture { #[default] Click, Press, Release, Move, Drag }

    /// A mouse button, or a step of the wheel.
    pub enum Button { #[default] Left, Middle, Right, WheelUp, WheelDown }

    /// Where a new pane goes.
    pub enum Side { #[default] Right, Down }

    /// Who draws a capture.
    pub enum CaptureMode { #[default] Render, Live }
}
