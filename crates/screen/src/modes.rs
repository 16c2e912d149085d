//! The modes that matter outside the emulator: to status, to viewers and to agents.

use serde::{Deserialize, Serialize};

/// Which mouse events the program asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MouseTracking {
    /// None: the mouse selects and scrolls.
    #[default]
    Off,
    /// Presses (mode 9).
    Press,
    /// Presses and releases (mode 1000).
    Click,
    /// Those, and motion with a button down (mode 1002).
    Drag,
    /// Those, and all motion (mode 1003).
    Motion,
}

/// How mouse events are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MouseEncoding {
    /// One byte for each number.
    #[default]
    Default,
    /// One UTF-8 character for each number (mode 1005).
    Utf8,
    /// Decimal numbers (mode 1006).
    Sgr,
    /// Decimal numbers, without the button of a release (mode 1015).
    Urxvt,
    /// As `Sgr`, in pixels (mode 1016).
    SgrPixels,
}

/// What the program has switched on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Modes {
    /// The alternate screen is shown.
    pub alternate_screen: bool,
    /// The wheel sends arrow keys on the alternate screen (mode 1007).
    pub alternate_scroll: bool,
    /// The cursor keys send their application sequences (DECCKM).
    pub application_cursor: bool,
    /// The keypad sends its application sequences (DECKPAM).
    pub application_keypad: bool,
    /// Pasted text is sent between markers (mode 2004).
    pub bracketed_paste: bool,
    /// Gaining and losing focus is reported (mode 1004).
    pub focus_reports: bool,
    /// DECSCNM: the default foreground and background are swapped.
    pub reverse_video: bool,
    /// The program orders and joins right-to-left text itself (mode 8 is reset).
    #[serde(default)]
    pub explicit_bidi: bool,
    /// Which mouse events are reported.
    pub mouse: MouseTracking,
    /// How they are written.
    pub mouse_encoding: MouseEncoding,
    /// The kitty keyboard protocol's current flags.
    pub kitty_keyboard: u8,
    /// xterm's modifyOtherKeys level.
    pub modify_other_keys: u8,
}
