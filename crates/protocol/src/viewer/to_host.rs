//! What a viewer asks of the host.

use std::ffi::OsString;
use std::ops::Range;

use oriel_screen::copy::CopyCommand;
use oriel_screen::{Input, Position, Size};
use serde::{Deserialize, Serialize};

use super::{Answer, CallId, WindowId, WindowSize};
use crate::layout::{Edit, Movable, Place};
use crate::{AccessChange, SessionId};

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
    /// Unlike `Sync`, it does not wait for unrelated work that is still under way, nor for another machine
    /// to send a last output or to share a session.
    Confirm,
    /// The person waits no longer for the requests so far. A `Confirm` that is due is answered at once,
    /// and a pane that is still to come does not take the focus.
    StopWaiting,
    /// The viewer can take the next frames.
    Ready,
    /// Input from the person. Typing or pasting also scrolls to the bottom. Send `Input::Focus`
    /// whenever a pane gains or loses the keyboard.
    Input { session: SessionId, input: Input },
    /// Input that another terminal has encoded already.
    Raw { session: SessionId, bytes: Vec<u8> },
    /// Copies something to the machine of a remote session, and pastes its path there. Until then,
    /// Ctrl+C in that session cancels this and goes no further.
    Upload { session: SessionId, upload: Upload },
    /// Moves this viewer's place in the session's history.
    Scroll { session: SessionId, scroll: Scroll },
    /// Asks for text. The answer is [`ToViewer::Text`] with the same `token`. If some or all of it
    /// cannot be had, [`ToViewer::Failed`] comes before that.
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
    /// Its pane stays when it has exited, until the person closes that.
    pub hold: bool,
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
    /// The person has copied the latest command's output. The number tells this request from earlier ones.
    LastOutput(u32),
}
