//! What the host tells a viewer, or asks of it.

use std::io::{self, Read};
use std::ops::Range;
use std::time::SystemTime;

use oriel_screen::copy::{CopyView, MatchCount};
use oriel_screen::{ClipboardKind, Input, Position, Progress, Size};
use serde::{Deserialize, Serialize};

use super::{CallId, CopyPurpose, WindowId, WindowSize};
use crate::layout::{Layout, Movable};
use crate::{Access, Checkout, Error, Owner, ScreenUpdate, SessionId, Status, WaitKind, packet};

/// The host's messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
#[allow(
    clippy::large_enum_variant,
    reason = "few are queued, and the largest is among the commonest"
)]
pub enum ToViewer {
    /// The access in force.
    Access(Access),
    /// A session is new or has changed. An exit is told before the layout that drops its pane.
    Session(SessionInfo),
    /// A session no longer exists.
    Gone(SessionId),
    /// Every session has been told, or a [`ToHost::Sync`] or [`ToHost::Confirm`] has been reached.
    Synced,
    /// The window has its first layout and the id `window`; `others` more wait for windows of
    /// their own.
    Opened { window: WindowId, others: usize },
    /// The size that the window had when it last showed the layout that it is about to get.
    Resize(WindowSize),
    /// This window's layout. When it has no tab, the window should close.
    Layout(Layout),
    /// Come to the front. On Wayland, that takes the `activation` token of what the person has used.
    Raise { activation: Option<String> },
    /// Start a window with [`Restore::Session`].
    Reopen { session: SessionId, activation: Option<String> },
    /// The session that [`ToHost::Spawn`] started.
    Spawned(SessionId),
    /// New frames for the panes that changed. Answer with [`ToHost::Ready`].
    Frames(Vec<Frame>),
    /// The text that [`ToHost::Text`] asked for.
    Text { token: CopyPurpose, text: String },
    /// The match that [`ToHost::Find`] found.
    Found { session: SessionId, found: Option<Range<Position>>, count: MatchCount },
    /// The session was not closed, because `job` runs in it.
    ConfirmClose { session: SessionId, job: String },
    /// An agent used the session. Repeats come at most a few times a second.
    Activity { session: SessionId, activity: Activity },
    /// News that the person is to hear. A window calls for attention, and `attach` passes it on.
    Notice(Notice),
    /// The program rang the bell.
    Bell(SessionId),
    /// The program set the clipboard or the primary selection.
    SetClipboard { clipboard: ClipboardKind, text: String },
    /// The settings file has changed.
    SettingsChanged,
    /// A request failed; show it to the person.
    Failed(Error),
    /// The host needs the window. Answer with [`ToHost::Answer`] and the same `id`.
    Call { id: CallId, call: ViewerCall },
    /// The host was told to stop, so there is nothing to reconnect to.
    Stopping,
    /// The host was killed, and some input may not have reached its program. Show [`INPUT_LOST`].
    InputLost,
    /// A remote session in this window has been ended from outside, as when its host was stopped.
    /// The layout without it follows.
    Vanished(SessionId),
    /// This many messages that are [typing](ToHost::is_typing) have been carried out since the
    /// connection opened. A [`Receiver`] keeps this to itself.
    Typed(u64),
    /// The host makes way for another, and has carried out all that it was sent. Likewise.
    Leaving,
}

impl ToViewer {
    /// Reads one message, with the pixels that follow it if it holds frames.
    pub fn read(reader: &mut impl Read) -> io::Result<Self> {
        let mut message = packet::read(reader, packet::MAX_TO_CLIENT)?;
        if let Self::Frames(frames) = &mut message {
            for frame in frames {
                frame.screen.read_pixels(reader)?;
            }
        }
        Ok(message)
    }
}

/// What the person is told of [`ToViewer::InputLost`].
pub const INPUT_LOST: &str = "Oriel's host was killed. The last input may not have arrived.";

/// What a viewer shows of a session outside its pane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionInfo {
    /// Its id.
    pub id: SessionId,
    /// The name that it was spawned with.
    pub name: Option<String>,
    /// The program's title, or empty.
    pub title: String,
    /// The program that has the terminal.
    pub foreground: String,
    /// Its current directory.
    pub cwd: String,
    /// Who started it.
    pub owner: Owner,
    /// Whether `shared` access reaches it.
    pub shared: bool,
    /// Whether it is in some window's layout.
    pub in_window: bool,
    /// The name that the person gave its tab.
    pub tab_name: Option<String>,
    /// What has happened in it since the person last saw it.
    pub unseen: Option<Unseen>,
    /// Its status.
    pub status: Status,
    /// Whether the status is the program's own report, as an agent's is.
    pub reported: bool,
    /// What it waits for.
    pub kind: Option<WaitKind>,
    /// Why the link to its machine is down, if it is. Its status is then unknown.
    pub link_down: Option<String>,
    /// What the person is uploading to it.
    pub upload: Option<UploadProgress>,
    /// Its progress.
    pub progress: Option<Progress>,
    /// Its exit code, or 128 plus the signal. One that has exited may have none.
    pub exit_code: Option<i32>,
    /// When it took this status.
    pub since: SystemTime,
    /// Whether it may have been earlier, because no host ran then.
    pub maybe_earlier: bool,
    /// What it reported, the question that it asks, its latest notification, or the command that failed.
    pub message: Option<String>,
    /// Whether its last command or turn failed, and nothing has begun since.
    pub failed: bool,
    /// The repository that it works in.
    pub checkout: Option<Checkout>,
}

impl SessionInfo {
    /// Whether its process has ended, with or without a known code.
    pub fn has_exited(&self) -> bool {
        self.status == Status::Exited
    }

    /// What it needs of the person, if it cannot go on without them. A program such as an editor
    /// always awaits input, and needs nothing.
    pub fn need(&self) -> Option<&'static str> {
        match self.kind.filter(|_| self.status == Status::AwaitingInput)? {
            WaitKind::Permission => Some("needs permission"),
            WaitKind::Question => Some("has a question"),
            WaitKind::Auth => Some("needs a sign-in"),
            WaitKind::Password => Some("needs a password"),
            WaitKind::Input => self.reported.then_some("needs you"),
        }
    }
}

/// How far the unfinished uploads to one session have come, all together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UploadProgress {
    /// How many there are.
    pub files: u32,
    /// The bytes that have gone.
    pub sent: u64,
    /// The bytes of those files whose size is known by now.
    pub total: u64,
}

/// Something that happened out of the person's sight. A later variant matters more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Unseen {
    /// It rang the bell or sent a notification.
    Rang,
    /// A turn or a long command ended, well or not, or the program itself failed.
    Finished,
}

/// What one pane shows now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// The session.
    pub session: SessionId,
    /// The rows at this viewer's place in history. After a pane enters a [`ToHost::View`], the first
    /// update stands alone. Its size differs from the pane's while another viewer sets it.
    pub screen: ScreenUpdate,
    /// From the oldest line kept to the live screen's top line; empty on the alternate screen.
    pub history: Range<u64>,
    /// Whether the viewer has scrolled away from the live screen.
    pub scrolled: bool,
    /// What copy mode shows, while this viewer has the session in it.
    pub copy: Option<CopyView>,
}

/// How an agent used a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Activity {
    /// It read, captured or waited.
    Read,
    /// It typed, or acted in another way.
    Typed,
}

/// News of a session.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    /// The session.
    pub session: SessionId,
    /// What happened.
    pub kind: NoticeKind,
    /// A heading; plain text.
    pub title: String,
    /// The detail; plain text.
    pub body: String,
}

/// What a [`Notice`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoticeKind {
    /// The program asked for a notification.
    Program,
    /// An agent waits for the person, or a program for a password.
    Blocked,
    /// A job has asked something else, and reads the answer as a line.
    Question,
    /// An agent finished its turn.
    Finished,
    /// A shell command ended after this many seconds (one or more).
    Command(f64),
    /// The session's program ended by itself after this many seconds.
    Exited(f64),
}

/// What the host can ask of a window.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum ViewerCall {
    /// The pane as it is shown: [`Answer::Picture`]. It is refused while the pane is scrolled back
    /// beyond the line `first_shared`.
    Capture { session: SessionId, first_shared: u64 },
    /// Runs an agent's input through the window's handlers for this pane: [`Answer::Inputs`]. It
    /// must not reach a key binding, an overlay or the clipboard, which are the person's.
    GenerateInput { session: SessionId, input: Input },
    /// Resizes the window so that its only pane has this size: [`Answer::Done`] once it has asked.
    Resize { session: SessionId, size: Size },
    /// The text of a clipboard, for this session's program: [`Answer::Text`].
    ReadClipboard { session: SessionId, clipboard: ClipboardKind },
    /// Takes in what was dragged out of another window, if the pointer is here: [`Answer::Done`].
    Drop(Movable),
}

/// A window's answer to a [`ViewerCall`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Answer {
    /// A PNG, its size in pixels, and its render details as JSON.
    Picture { png: Vec<u8>, width: u32, height: u32, details: String },
    /// What the handlers would have sent as [`ToHost::Input`].
    Inputs(Vec<Input>),
    /// The text that was asked for.
    Text(String),
    /// It was done.
    Done,
}
