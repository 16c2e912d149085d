//! Cuts the outer terminal's input into tokens, and recognizes the few that we act on.
//!
//! The same key can come in the legacy, modifyOtherKeys or kitty encoding, whichever the session's
//! program has asked for. Each token keeps its bytes, so that it can be passed on untouched.

use std::time::Duration;

use oriel_screen::{Key, Mods, MouseAction, MouseButton, MouseEvent};

/// How long an unfinished sequence waits for its rest before [`Tokenizer::flush`].
pub const PATIENCE: Duration = Duration::from_millis(50);
const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
const MAX_SEQUENCE: usize = 64;

/// What some bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A key was pressed. With a character, Shift is folded into it.
    Key(Key, Mods),
    Mouse(MouseEvent),
    Focus(bool),
    /// Pasted text, a key's release, a modifier alone, or something that we do not know.
    Other,
}

#[derive(Default)]
pub struct Tokenizer {
    pending: Vec<u8>,
    pasting: bool,
}

impl Tokenizer {
    /// The tokens that `bytes` complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<(Meaning, Vec<u8>)> {
        self.pending.extend_from_slice(bytes);
        let (mut tokens, mut rest) = (Vec::new(), self.pending.as_slice());
        while let Some((meaning, length)) = if self.pasting { pasted(rest) } else { typed(rest) } {
            let token;
            (token, rest) = rest.split_at(length);
            self.pasting = token == PASTE_START || self.pasting && token != PASTE_END;
            tokens.push((meaning, token.to_vec()));
        }
        self.pending = rest.to_vec();
        tokens
    }

    /// Whether bytes are held that may have been a key after all, such as Alt+[.
    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty() && !self.pasting
    }

    /// Gives up on the unfinished sequence.
    pub fn flush(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.pending)
    }
}

/// The first token inside a paste, unless more bytes are needed to tell.
fn pasted(bytes: &[u8]) -> Option<(Meaning, usize)> {
    let length = match bytes.strip_prefix(PASTE_END) {
        Some(_) => PASTE_END.len(),
        None if PASTE_END.starts_with(bytes) => return None,
        None => 1 + bytes[1..].iter().take_while(|&&byte| byte != ESC).count(),
    };
    Some((Meaning::Other, length))
}

/// The first token outside a paste, unless more bytes are needed to tell.
fn typed(bytes: &[u8]) -> Option<(Meaning, usize)> {
    Some(match *bytes {
        [] => return None,
        [ESC, b'[', ref rest @ ..] => match rest.iter().position(|b| !(0x20..0x40).contains(b)) {
            Some(end) if rest[end] < 0x20 => (Meaning::Other, end + 2),
            Some(end) => (sequence(&rest[..end], rest[end]).unwrap_or(Meaning::Other), end + 3),
            None if rest.len() < MAX_SEQUENCE => return None,
            None => (Meaning::Other, bytes.len()),
        },
        [ESC, b'O', last @ 0x40..=0x7e, ..] => (sequence(b"", last).unwrap_or(Meaning::Other), 3),
        [ESC, 0x20..=0xff, ..] => (Meaning::Other, 2),
        [0x80..=0xff, ..] => {
            (Meaning::Other, bytes.iter().take_while(|byte| !byte.is_ascii()).count())
        }
        [control @ (1..=8 | 0x0a..=0x0c | 0x0e..=0x1a | 0x1c..=0x1f), ..] => {
            let letter = char::from(control + 0x40).to_ascii_lowercase();
            (Meaning::Key(Key::Char(letter), Mods::CTRL), 1)
        }
        [byte, ..] => (character(byte.into(), Mods::empty()).unwrap_or(Meaning::Other), 1),
    })
}

/// What a control sequence with these parameters and this final byte means.
fn sequence(parameters: &[u8], last: u8) -> Option<Meaning> {
    let parameters = str::from_utf8(parameters).ok()?;
    let number = |index: usize, part: usize| -> Option<u32> {
        parameters.trim_start_matches('<').split(';').nth(index)?.split(':').nth(part)?.parse().ok()
    };
    if parameters.starts_with('<') {
        return mouse(number(0, 0)?, number(1, 0)?, number(2, 0)?, last == b'M');
    }
    const RELEASE: u32 = 3;
    if number(1, 1) == Some(RELEASE) {
        return None;
    }
    let bits = u8::try_from(number(1, 0).unwrap_or(1).checked_sub(1)?).ok()?;
    let mods = Mods::from_bits_retain(bits) - Mods::CAPS_LOCK - Mods::NUM_LOCK;
    let key = match (last, number(0, 0)) {
        (b'I' | b'O', None) => return Some(Meaning::Focus(last == b'I')),
        (b'u', code) => return character(code?, mods),
        (b'~', Some(27)) => return character(number(2, 0)?, mods),
        (b'A', _) => Key::Up,
        (b'B', _) => Key::Down,
        (b'C', _) => Key::Right,
        (b'D', _) => Key::Left,
        (b'H', _) | (b'~', Some(1 | 7)) => Key::Home,
        (b'F', _) | (b'~', Some(4 | 8)) => Key::End,
        (b'~', Some(5)) => Key::PageUp,
        (b'~', Some(6)) => Key::PageDown,
        _ => return None,
    };
    Some(Meaning::Key(key, mods))
}

fn character(code: u32, mods: Mods) -> Option<Meaning> {
    let key = match char::from_u32(code).filter(char::is_ascii)? {
        '\t' => Key::Tab,
        '\r' => Key::Enter,
        '\x1b' => Key::Escape,
        '\x7f' => Key::Backspace,
        letter if mods.contains(Mods::SHIFT) => Key::Char(letter.to_ascii_uppercase()),
        other => Key::Char(other),
    };
    Some(Meaning::Key(key, if matches!(key, Key::Char(_)) { mods - Mods::SHIFT } else { mods }))
}

/// An SGR mouse report, whose column and row count from 1.
fn mouse(code: u32, col: u32, row: u32, pressed: bool) -> Option<Meaning> {
    use MouseButton::*;
    let button = match code & !0b11_1100 {
        3 => None,
        index @ 0..3 => Some([Left, Middle, Right][index as usize]),
        index @ 64..68 => Some([WheelUp, WheelDown, WheelLeft, WheelRight][index as usize - 64]),
        128 => Some(Back),
        129 => Some(Forward),
        _ => return None,
    };
    let action = match (code & 32 != 0, pressed) {
        (true, _) => MouseAction::Move(button),
        (false, true) => MouseAction::Press(button?),
        (false, false) => MouseAction::Release(button?),
    };
    let from_zero = |place: u32| u16::try_from(place.checked_sub(1)?).ok();
    Some(Meaning::Mouse(MouseEvent {
        action,
        row: from_zero(row)?,
        col: from_zero(col)?,
        pixel: None,
        mods: Mods::from_bits_retain((code >> 2) as u8 & 0b111),
    }))
}

#[cfg(test)]
mod tests {
    use oriel_screen::{Input, KeyAction, KeyEvent, Size};
    use oriel_vt::{Options, Terminal};

    use super::*;

    fn meanings(modes: &str, input: Input) -> Vec<Meaning> {
        let mut terminal = Terminal::new(Size { cols: 300, rows: 50 }, Options::default());
        terminal.feed(modes);
        let tokens = Tokenizer::default().feed(&terminal.encode(&input));
        tokens.into_iter().map(|(meaning, _)| meaning).collect()
    }

    #[test]
    fn a_key_means_the_same_in_every_encoding_and_its_release_means_nothing() {
        for modes in ["", "\x1b[?1h", "\x1b[>4;2m", "\x1b[>1u", "\x1b[>7u", "\x1b[>31u"] {
            for (name, key, mods) in [
                ("ctrl+\\", Key::Char('\\'), Mods::CTRL),
                ("ctrl+a", Key::Char('a'), Mods::CTRL),
                ("d", Key::Char('d'), Mods::empty()),
                ("G", Key::Char('G'), Mods::empty()),
                ("escape", Key::Escape, Mods::empty()),
                ("up", Key::Up, Mods::empty()),
                ("end", Key::End, Mods::empty()),
                ("shift+pageup", Key::PageUp, Mods::SHIFT),
            ] {
                let press: KeyEvent = name.parse().unwrap();
                let release = KeyEvent { action: KeyAction::Release, ..press.clone() };
                assert_eq!(
                    meanings(modes, Input::Key(press)),
                    [Meaning::Key(key, mods)],
                    "{modes:?}"
                );
                assert!(meanings(modes, Input::Key(release)).iter().all(|m| *m == Meaning::Other));
            }
        }
    }

    #[test]
    fn mouse_reports_decode_to_the_events_that_made_them() {
        for action in [
            MouseAction::Press(MouseButton::Right),
            MouseAction::Release(MouseButton::Left),
            MouseAction::Press(MouseButton::WheelDown),
            MouseAction::Press(MouseButton::Forward),
            MouseAction::Move(None),
            MouseAction::Move(Some(MouseButton::Middle)),
        ] {
            let mods = Mods::CTRL | Mods::ALT;
            let event = MouseEvent { action, row: 7, col: 250, pixel: None, mods };
            assert_eq!(meanings("\x1b[?1003;1006h", Input::Mouse(event)), [Meaning::Mouse(event)]);
        }
    }

    #[test]
    fn nothing_in_a_paste_is_a_key_wherever_it_is_cut() {
        let input = b"\x1b[200~a\x1cd\x1b[A\x1b[201~x";
        for cut in 2..input.len() {
            let mut tokenizer = Tokenizer::default();
            let mut tokens = tokenizer.feed(&input[..cut]);
            tokens.extend(tokenizer.feed(&input[cut..]));
            tokens.retain(|(meaning, _)| *meaning != Meaning::Other);
            assert_eq!(tokens, [(Meaning::Key(Key::Char('x'), Mods::empty()), b"x".to_vec())]);
        }
    }

    #[test]
    fn no_byte_is_lost_or_reordered() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces: [&[u8]; 12] = [
            b"\x1b",
            b"[",
            b"O",
            b"<",
            b"9",
            b";",
            b"M",
            b"u",
            b"\xc3",
            b"\x03",
            PASTE_START,
            PASTE_END,
        ];
        for _ in 0..3000 {
            let input: Vec<u8> =
                (0..20).flat_map(|_| pieces[random.usize(..12)]).copied().collect();
            let mut tokenizer = Tokenizer::default();
            let tokens = input.chunks(random.usize(1..9)).flat_map(|bytes| tokenizer.feed(bytes));
            let mut output: Vec<u8> = tokens.flat_map(|(_, bytes)| bytes).collect();
            output.extend(tokenizer.flush());
            assert_eq!(output, input);
        }
    }
}
