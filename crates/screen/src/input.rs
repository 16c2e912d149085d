//! What a person or an agent does to a session, before it is encoded for the program.

use serde::{Deserialize, Serialize};

use crate::{KeyEvent, Mods};

/// One input event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// A key.
    Key(KeyEvent),
    /// Text that is written as it is, such as an input method's result.
    Text(String),
    /// Text that is pasted.
    Paste(String),
    /// A mouse event. The wheel becomes arrow keys where the modes say so.
    Mouse(MouseEvent),
    /// The session gained or lost focus.
    Focus(bool),
}

/// Mouse buttons. Each step of the wheel is a press.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum MouseButton {
    Left,
    Middle,
    Right,
    WheelUp,
    WheelDown,
    WheelLeft,
    WheelRight,
    Back,
    Forward,
}

/// What the mouse did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MouseAction {
    /// A button went down.
    Press(MouseButton),
    /// A button came up.
    Release(MouseButton),
    /// The pointer moved, perhaps with a button down.
    Move(Option<MouseButton>),
}

/// A mouse event over a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MouseEvent {
    /// What happened.
    pub action: MouseAction,
    /// The row, from 0.
    pub row: u16,
    /// The column, from 0.
    pub col: u16,
    /// Pixels from the screen's top left; without them, the middle of the cell.
    pub pixel: Option<(u32, u32)>,
    /// The modifiers held.
    pub mods: Mods,
}

/// One of the two places in which a desktop keeps copied text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClipboardKind {
    /// What was copied last.
    Clipboard,
    /// What was selected last.
    Primary,
}
