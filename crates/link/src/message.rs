//! What the two hosts say to each other. A session is named by its number on the remote machine.
//!
//! A reader skips fields that it does not know, and messages, requests and events of kinds that it
//! does not know, so a release may add those. Any other change needs a new version.

#![expect(missing_docs, reason = "each variant describes its fields")]

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use oriel_protocol::agent::{Earlier, Receipt, RequestId};
use oriel_protocol::handshake::ClientId;
use oriel_protocol::viewer::{ClipboardKind, NoticeKind};
use oriel_protocol::{Call, Checkout, Error, MachineName, Owner, StatusReport};
use oriel_screen::{Input, Palette, Progress, Size};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Tally;

/// The local host tells what it has received whenever that has grown by this much.
pub const RECEIVED_EVERY: u64 = 1 << 10;

/// The local host's messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum ToRemote {
    /// The first message. `machine` is how results are to name the remote machine. A link with the
    /// same `client` is dead, and ends. Events go on after `events_after`, or else begin now.
    Hello { machine: MachineName, client: ClientId, events_after: Option<u64> },
    /// Asks for [`FromRemote::Pong`].
    Ping,
    /// This many bytes of packets have come so far.
    Received { bytes: u64 },
    /// What the person has on screen.
    View(View),
    /// Input from the person. Typing has a `number`, and is skipped if the [`Tally`] has reached that.
    Input { session: u64, input: Input, number: Option<u64> },
    /// Typing that another terminal has encoded. The payload is its bytes.
    Raw { session: u64, number: u64 },
    /// Asks for an [`FromRemote::Answer`].
    Ask { id: RequestId, request: Request },
    /// The answer is no longer wanted. What the request has done stays done.
    Cancel { id: RequestId },
    /// The answer to a call has reached its caller, who is not to be told the same again.
    Told { id: RequestId },
    /// No more of the file `upload` will come, so what is unfinished of it can go.
    ForgetUpload { upload: u64 },
    /// A caller has gone for good.
    Left { caller: ClientId },
    #[serde(other)]
    Other,
}

/// The panes that show a machine's sessions, and how they are drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct View {
    pub panes: Vec<(u64, Size)>,
    pub cell_pixels: Option<(u16, u16)>,
    pub palette: Option<Palette>,
}

/// What the local host can ask for. Each says what its answer's value and payload hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub enum Request {
    /// Nothing, but every change of a session so far is told before the answer.
    Refresh,
    /// A tool call that the local gate has allowed: a [`Called`].
    Call(ToolCall),
    /// Starts a session for the person, in the directory of `beside` or else in `cwd`: its number.
    Spawn {
        command: Vec<String>,
        cwd: Option<String>,
        beside: Option<u64>,
        env: BTreeMap<String, String>,
        size: Size,
    },
    /// The name of the job that closing the session would end, or null.
    Job { session: u64 },
    /// Ends a session.
    Close { session: u64 },
    /// The latest command's output, as the payload.
    LastOutput { session: u64 },
    /// The newest of these lines of the history, about `max_bytes` of them. The payload is their dump,
    /// [deflated](crate::deflate), and the value is the columns that it is for.
    History { session: u64, lines: Range<u64>, max_bytes: usize },
    /// Forgets a session's history and recording.
    ClearHistory { session: u64 },
    /// Keeps the history so far from agents.
    WithholdHistory { session: u64 },
    /// Undoes that.
    ReleaseHistory { session: u64 },
    /// The line before which agents get no history.
    WithheldBefore { session: u64 },
    /// Types for an agent what a window has made of its input: whether that came to any bytes.
    AgentInput { session: u64, inputs: Vec<Input> },
    /// Adds the payload to the file `upload`. With a `name` the file is whole: its path.
    Upload { upload: u64, name: Option<String> },
    #[serde(other)]
    Other,
}

/// A call, with what the local host knows of its caller.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub call: Call,
    /// Whose cursors it reads with.
    pub caller: ClientId,
    /// The session's time from which the caller may know what happened.
    pub access_from: Duration,
    /// How far it came over links that have ended.
    pub earlier: Earlier,
}

/// A tool's result. The payload is its body, the file that it has made, and its image, in that order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Called {
    pub body_bytes: usize,
    pub file_bytes: usize,
    pub command: Option<CommandNews>,
}

/// The command that a call has typed or waited for, for the journal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CommandNews {
    pub id: u64,
    pub has_ended: bool,
    pub exit_code: Option<i32>,
}

/// The remote host's messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum FromRemote {
    /// A session is new or has changed. Nothing else names a session before this has.
    Session(Box<SessionState>),
    /// A session no longer exists.
    Gone {
        session: u64,
    },
    /// Every session has been told, and every event up to the cursor `events`.
    Synced {
        events: u64,
    },
    /// The payload is a piece of an image's bytes, which start with the piece that `is_first`. They
    /// are kept for the next dump, and from then on for as long as each dump names them.
    ImageData {
        session: u64,
        is_first: bool,
        is_last: bool,
    },
    /// The [deflated](crate::deflate) payload rebuilds a session's terminal, whose history reaches
    /// back to `first_line`.
    Dump {
        session: u64,
        size: Size,
        first_line: u64,
    },
    /// The payload is a session's next output.
    Output {
        session: u64,
    },
    /// A session's terminal has this size from here on.
    Resize {
        session: u64,
        size: Size,
    },
    /// The images in a session's next output are laid out for cells of this many pixels.
    CellPixels {
        session: u64,
        pixels: (u16, u16),
    },
    /// An event as `wait_for_events` gives it, which has the cursor `seq`.
    Event {
        session: u64,
        seq: u64,
        time: Duration,
        what: Value,
    },
    /// Events have been dropped before they could be sent.
    EventsLost,
    /// A program has set a clipboard to the payload.
    SetClipboard {
        clipboard: ClipboardKind,
    },
    /// How much typing has arrived. It is a link's first message, and follows each that has a number.
    Typed(Tally),
    /// Input from the person has been refused.
    Failed {
        error: Error,
    },
    /// A call has acted, and now waits. With its receipt it can go on over another link.
    Acted {
        id: RequestId,
        receipt: Receipt,
        command: Option<CommandNews>,
    },
    /// The payload is the next piece of an answer's.
    Part {
        id: RequestId,
    },
    /// A request has ended. The payload is the last piece of the answer's.
    Answer {
        id: RequestId,
        result: Result<Value, Error>,
    },
    Pong,
    #[serde(other)]
    Other,
}

/// What lists show of a session. Its times count from its start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionState {
    pub session: u64,
    /// A random number that is this session's for life. `session` can come to mean another, as when
    /// the machine has been rebuilt, or its address leads to another one.
    pub nonce: u64,
    pub name: Option<String>,
    pub owner: Owner,
    /// The time at which this was said.
    pub age: Duration,
    pub status: StatusReport,
    /// Whether that is the program's own report.
    pub reported: bool,
    /// When it took that status.
    pub since: Duration,
    /// Whether it may have been earlier, because no host ran then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub maybe_earlier: bool,
    /// The question that it asks, its notification, or the command that failed.
    pub caption: Option<String>,
    pub title: String,
    pub cwd: String,
    /// The directory that an inner shell is in, by its own word.
    pub inner_cwd: Option<String>,
    pub checkout: Option<Checkout>,
    pub size: Size,
    pub progress: Option<Progress>,
    /// Its latest news for the person. It stays here, so that a link that was down loses none.
    pub notice: Option<LatestNotice>,
    /// The session from before a reboot that it has just been started in place of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<u64>,
}

/// Something that may deserve a notification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatestNotice {
    pub time: Duration,
    pub kind: NoticeKind,
    pub title: String,
    pub body: String,
}
