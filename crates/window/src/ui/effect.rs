//! What the [`Ui`](super::Ui), which does no I/O, leaves for the event loop to do.

use std::ffi::OsString;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{CallId, ClipboardKind, ToHost, WindowSize};
use oriel_render::PixelSize;

use crate::Start;
use crate::text::targets::Destination;

/// Something that the window must do outside itself.
#[derive(Debug)]
pub enum Effect {
    Send(ToHost),
    Copy(ClipboardKind, String),
    /// Note what the clipboard holds, for [`Effect::CopyOutput`].
    NoteClipboard,
    /// Copy this unless the clipboard has changed since, then call [`Ui::output_copied`](super::Ui::output_copied).
    CopyOutput(String),
    /// Read the clipboard, then call [`Ui::pasted`](super::Ui::pasted).
    Paste(ClipboardKind, SessionId),
    Open(Destination),
    /// Start a program that has a window of its own.
    Run(Vec<OsString>),
    NewWindow {
        start: Start,
        activation: Option<String>,
    },
    /// Send [`ToHost::Reveal`], with a token that lets another window take the focus.
    Reveal(SessionId),
    /// Come to the front, with this token if there is one.
    Raise(Option<String>),
    RequestAttention,
    ToggleFullscreen,
    /// Take the size that the window had when it was last open.
    RestoreSize(WindowSize),
    DragWindow,
    /// Answer this call of the host with the clipboard's text.
    AnswerClipboard(CallId, ClipboardKind),
    /// Answer this call with a picture of the pane.
    AnswerCapture(CallId, SessionId),
    /// Answer this call by resizing the window to these pixels.
    AnswerResize(CallId, PixelSize),
    /// End, with an exit code or a message.
    Exit(Result<i32, String>),
}
