//! The one encoder: turns what a person or an agent does into the bytes that the program expects.

mod kitty;
mod legacy;
mod mouse;
mod win32;

use base64::Engine;
use oriel_screen::{ClipboardKind, Input, KeyAction, Modes, Size};

use crate::emulator::Mode;

/// Everything that encoding depends on.
pub struct InputModes {
    pub public: Modes,
    pub flags: Mode,
    pub size: Size,
    pub cell_pixels: (u16, u16),
}

pub fn encode(input: &Input, modes: &InputModes) -> Vec<u8> {
    let text = match input {
        Input::Key(key)
            if key.action == KeyAction::Repeat && !modes.flags.contains(Mode::AUTOREPEAT) =>
        {
            None
        }
        Input::Key(key) if modes.public.kitty_keyboard != 0 => kitty::encode(key, modes),
        Input::Key(key) if modes.flags.contains(Mode::WIN32_INPUT) => {
            legacy::encode(key, modes).map(|text| win32::encode(key, &text).unwrap_or(text))
        }
        Input::Key(key) => legacy::encode(key, modes),
        Input::Text(text) => Some(text.clone()),
        Input::Paste(text) => Some(paste(text, modes)),
        Input::Mouse(event) => return mouse::encode(event, modes).unwrap_or_default(),
        Input::Focus(gained) => {
            modes.public.focus_reports.then(|| if *gained { "\x1b[I" } else { "\x1b[O" }.into())
        }
    };
    text.unwrap_or_default().into_bytes()
}

/// Pasted text has no controls but tabs and line ends, so it can neither close its brackets nor
/// signal the job.
fn paste(text: &str, modes: &InputModes) -> String {
    let mut text = text.replace("\r\n", "\n");
    text.retain(|c| !c.is_control() || matches!(c, '\t' | '\n' | '\r'));
    if modes.public.bracketed_paste {
        format!("\x1b[200~{text}\x1b[201~")
    } else {
        text.replace('\n', "\r")
    }
}

/// The answer to [`Event::ClipboardLoad`](crate::Event::ClipboardLoad).
pub fn clipboard_reply(kind: ClipboardKind, text: &str) -> Vec<u8> {
    let text = base64::engine::general_purpose::STANDARD.encode(text);
    format!("\x1b]52;{};{text}\x1b\\", if kind == ClipboardKind::Primary { 'p' } else { 'c' })
        .into_bytes()
}
