//! What windows and `oriel attach` say to the host, and what it tells them.
//!
//! After [`connect`] the host sends [`ToViewer::Access`], one [`ToViewer::Session`] for each
//! session, and [`ToViewer::Synced`]; from then on, whatever changes. A viewer names the sessions
//! that it has on screen with [`ToHost::View`] and gets [`ToViewer::Frames`] for those only. After
//! each `Frames` the host sends no other until [`ToHost::Ready`], so the viewer sets the pace, and
//! a slow one simply gets a newer frame.

use std::ffi::OsString;
use std::ops::Range;
use std::time::SystemTime;

pub use oriel_screen::ClipboardKind;
use oriel_screen::copy::{CopyCommand, CopyView, MatchCount};
use oriel_screen::{Input, Position, Progress, Size};
use serde::{Deserialize, Serialize};

use crate::layout::{Edit, Layout, Movable, Place};
pub use crate::link::{Receiver, Sender, connect};
use crate::{
    Access, AccessChange, Checkout, Error, Owner, ScreenUpdate, SessionId, Status, WaitKind,
};

/// A viewer's messages.
///
/// They are not served in turn, so a slow one holds up no other session. A session gets its input
/// in the order in which it was sent, and after any earlier resize. Where else the order matters,
/// wait for the answer, or send [`ToHost::Confirm`] or [`ToHost::Sync`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum ToHost {
    /// A window's first message. It takes over the layout that `restore` names, if there is
    /// one; otherwise it starts `launch` as its first tab. The answer is
    /// [`ToViewer::Layout`] and [`ToViewer::Opened`], or [`ToViewer::Failed`].
    Open { launch: Launch, restore: Restore },
    /// Starts a session at `place` in this window, or in none, and answers [`ToViewer::Spawned`].
    Spawn { launch: Launch, place: Option<Place> },
    /// Changes this window's layout. Showing a session takes it out of any other window, and a split
    /// is made in whichever window has the pane.
    Edit(Edit),
    /// Takes the person to a session. Its window gets [`ToViewer::Raise`]; if that is closed, the answer
    /// is [`ToViewer::Reopen`]. A session in no window becomes a tab of this one.
    Reveal { session: SessionId, activation: Option<String> },
    /// The person has dragged this out of the window, and let go.
    DroppedOutside(Movable),
    /// The sessions on screen, each with the room that it has, and the cell's size in pixels.
    View { panes: Vec<(SessionId, Size)>, cell_pixels: (u16, u16) },
    /// The theme in use. Programs can query it, and are told when it turns light or dark.
    Theme(oriel_screen::Palette),
    /// Asks for [`ToViewer::Synced`] once everything before it has been handled and answered.
    Sync,
    /// Asks for [`ToViewer::Synced`] once the one request before it has been handled and answered.
    /// Unlike `Sync`, it does not wait for unrelated work that is still under way.
    Confirm,
    /// The viewer can take the next frames.
    Ready,
    /// Input from the person. Typing or pasting also scrolls to the bottom. Send `Input::Focus`
    /// whenever a pane gains or loses the keyboard.
    Input { session: SessionId, input: Input },
    /// Input that another terminal has encoded already.
    Raw { session: SessionId, bytes: Vec<u8> },
    /// Copies something to the machine of a remote session, and pastes its path there.
    Upload { session: SessionId, upload: Upload },
    /// Moves this viewer's place in the session's history.
    Scroll { session: SessionId, scroll: Scroll },
    /// Asks for text. The answer is [`ToViewer::Text`] with the same `token`.
    Text { session: SessionId, selection: Selection, token: CopyPurpose },
    /// Finds the regular expression's next match that starts after `from` (before it, if
    /// `backwards`), wrapping around, and scrolls it into view. The answer is [`ToViewer::Found`].
    Find { session: SessionId, pattern: String, from: Position, backwards: bool },
    /// A step of this viewer's copy mode in the session. What it copies comes as [`ToViewer::Text`].
    Copy { session: SessionId, command: CopyCommand },
    /// Starts the person's pager or editor on some of the session's text, like [`ToHost::Spawn`].
    Read { session: SessionId, text: Readable, reader: Reader, size: Size, place: Option<Place> },
    /// Forgets the session's history and its recording.
    ClearHistory(SessionId),
    /// Ends the session. Unless `force`d, one with a job gets [`ToViewer::ConfirmClose`] instead.
    Close { session: SessionId, force: bool },
    /// The person closed the window. Its panes are kept, as far as `window.on_close` says.
    CloseWindow,
    /// The window has this size now.
    Resized(WindowSize),
    /// Shares a person's session with agents, or stops.
    Share { session: SessionId, shared: bool },
    /// Shares it without the history that it has now, until that is shared or it is unshared.
    ShareFromNowOn(SessionId),
    /// Changes access.
    SetAccess(AccessChange),
    /// Answers a [`ToViewer::Call`], or says why not.
    Answer { id: CallId, answer: Result<Answer, String> },
}

impl ToHost {
    /// Whether it is input that the person would miss.
    pub fn is_typing(&self) -> bool {
        match self {
            Self::Input { input, .. } => !matches!(input, Input::Mouse(_) | Input::Focus(_)),
            Self::Raw { .. } => true,
            _ => false,
        }
    }
}

/// Names a window's layout, which outlasts both the window's process and the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowId(pub u64);

/// The size of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSize {
    /// Its width in logical pixels, when it is not maximized.
    pub width: u32,
    /// Its height, likewise.
    pub height: u32,
    /// Whether it is maximized.
    pub maximized: bool,
    /// Whether it has the sidebar, if the person has opened or closed that.
    #[serde(default)]
    pub sidebar: Option<bool>,
}

/// Pairs a [`ToViewer::Call`] with its [`ToHost::Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId(pub u64);

/// Which kept layout a new window takes over. Closed and crashed windows leave layouts behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Restore {
    /// The window starts with a new layout.
    No,
    /// The oldest layout that is kept.
    Any,
    /// This window's own, after it has lost the host.
    Window(WindowId),
    /// The one that holds this session. If the session is in no window, it gets a new layout.
    Session(SessionId),
}

/// What to start for the person. With neither command nor profile it is their shell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    /// The program and its arguments, or empty.
    pub command: Vec<OsString>,
    /// A profile's name.
    pub profile: Option<String>,
    /// The directory. Without it: the profile's, that of `beside`, or the viewer's.
    pub cwd: Option<OsString>,
    /// The session whose current directory to start in.
    pub beside: Option<SessionId>,
    /// The size to start with.
    pub size: Size,
}

/// What the person has dropped or pasted on a remote pane.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Upload {
    /// The file at this path.
    File(OsString),
    /// This PNG.
    Image(Vec<u8>),
}

/// A move through history.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Scroll {
    /// By rows; negative is towards the past.
    Rows(i64),
    /// Puts this line, or the nearest, at the top.
    Line(u64),
    /// To the live screen.
    Bottom,
    /// To the prompt above the top row.
    PreviousPrompt,
    /// To the prompt below the top row.
    NextPrompt,
}

/// Text to copy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Selection {
    /// The cells from `start` up to, not including, `end`. Columns may lie past a line's end.
    Stream(Range<Position>),
    /// These screen columns of the rows from that of `first` to that of `last`.
    #[expect(missing_docs, reason = "the variant describes its fields")]
    Block { first: Position, last: Position, cols: Range<u16> },
    /// The latest command's output.
    LastOutput,
}

/// Text to open in another program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Readable {
    /// The history and the screen.
    History,
    /// The latest command's output.
    LastOutput,
}

/// The program that opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reader {
    /// `$PAGER`.
    Pager,
    /// `window.editor`, `$VISUAL` or `$EDITOR`.
    Editor,
}

/// Why a viewer asks for text. The host only hands it back with the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CopyPurpose {
    /// The person has selected it.
    Primary,
    /// The person has copied it.
    Clipboard,
    /// The person has copied the latest command's output.
    LastOutput,
}

/// The host's messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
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
    /// This many messages that are [typing](ToHost::is_typing) have been carried out since the
    /// connection opened. A [`Receiver`] keeps this to itself.
    Typed(u64),
    /// The host makes way for another, and has carried out all that it was sent. Likewise.
    Leaving,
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
