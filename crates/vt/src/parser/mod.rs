//! The tokenizer: cuts output into runs of text, controls and bounded escape sequences.
//!
//! It is DEC's state machine, over text instead of bytes. Its state can be written back as output,
//! so that a dump can be taken inside a sequence.

mod image_tail;
mod string_kind;
mod strings;

use std::fmt::Write;
use std::ops::ControlFlow;

pub use self::image_tail::ImageTail;
pub use self::string_kind::StringKind;
use crate::scan::scan_text;

const MAX_PARAMS: usize = 32;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;
const DEL: u8 = 0x7f;

/// What acts on the tokens.
pub trait Handler {
    /// A run of text without C0 controls or DEL.
    fn print(&mut self, text: &str, ascii: bool);
    fn control(&mut self, byte: u8);
    /// An escape sequence; `intermediate` is 0 if it has none.
    fn escape(&mut self, intermediate: u8, last: u8);
    /// A control sequence. `Break` makes [`Parser::advance`] return after it.
    fn csi(&mut self, csi: &Csi, last: u8) -> ControlFlow<()>;
    /// An operating system command and its terminator, which a reply repeats. `Break` makes
    /// [`Parser::advance`] return after it.
    fn osc(&mut self, body: &str, terminator: &'static str) -> ControlFlow<()>;
    /// A device control string: everything between its introducer and its terminator.
    /// `Break` does the same as for a command.
    fn dcs(&mut self, body: &str) -> ControlFlow<()>;
    /// An application program command, likewise.
    fn apc(&mut self, _body: &str) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
    /// If so, it is also given the text behind an image that was cut off.
    fn shows_images(&self) -> bool {
        false
    }
}

/// A control sequence, without its final byte.
#[derive(Clone, Debug, Default)]
pub struct Csi {
    /// One of `<=>?`, or 0.
    pub marker: u8,
    /// The intermediate byte, or 0.
    pub intermediate: u8,
    /// The index of the last parameter. There is always one; an omitted parameter is 0.
    last: usize,
    /// Bit `i` says that a colon comes before parameter `i`.
    colons: u32,
    values: [u16; MAX_PARAMS],
}

impl Csi {
    pub fn params(&self) -> &[u16] {
        &self.values[..=self.last]
    }

    /// Parameter `index`, or 0.
    pub fn get(&self, index: usize) -> usize {
        self.params().get(index).map_or(0, |&value| value.into())
    }

    /// Parameter `index`, or `default` if it is omitted or 0.
    pub fn or(&self, index: usize, default: usize) -> usize {
        match self.get(index) {
            0 => default,
            value => value,
        }
    }

    /// How many parameters follow parameter `index` after colons.
    pub fn subparams(&self, index: usize) -> usize {
        (self.colons >> index >> 1).trailing_ones() as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Ground,
    /// After ESC and this intermediate byte, or 0.
    Escape(u8),
    /// After more intermediates than any known sequence has.
    EscapeIgnored,
    CsiEntry,
    CsiParams,
    CsiIgnored,
    String(StringKind),
    /// After an ESC that may begin the string's terminator.
    StringEscape(StringKind),
}

#[derive(Clone, Debug, Default)]
pub struct Parser {
    state: State,
    csi: Csi,
    string: String,
    /// It is there once that string has come to an image's data.
    image_tail: Option<ImageTail>,
    /// The bytes of the strings that carried images and have ended.
    image_bytes: u64,
}

impl Parser {
    /// Reads `input` until it ends or the handler breaks off, and returns the bytes read.
    pub fn advance(&mut self, input: &str, handler: &mut impl Handler) -> usize {
        let bytes = input.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            match self.state {
                State::Ground => {
                    if self.read_ground(input, &mut at, handler).is_break() {
                        break;
                    }
                }
                State::String(kind) if !byte.is_ascii_control() => {
                    let (len, _) = scan_text(&bytes[at..]);
                    at += self.read_string(kind, &input[at..at + len], handler);
                }
                State::StringEscape(kind) if byte == b'\\' => {
                    at += 1;
                    if self.end_string(kind, "\x1b\\", handler).is_break() {
                        break;
                    }
                }
                State::String(StringKind::Osc) if byte == BEL => {
                    at += 1;
                    if self.end_string(StringKind::Osc, "\x07", handler).is_break() {
                        break;
                    }
                }
                State::StringEscape(_) => self.break_string_off(byte, handler),
                State::CsiEntry | State::CsiParams if matches!(byte, 0x20..DEL) => {
                    if self.read_csi(bytes, &mut at, handler).is_break() {
                        break;
                    }
                }
                _ => {
                    at += 1;
                    self.step(byte, handler);
                }
            }
        }
        at
    }

    /// Reads text, controls and whole control sequences, which is nearly all output.
    #[inline(always)]
    fn read_ground(
        &mut self,
        input: &str,
        at: &mut usize,
        handler: &mut impl Handler,
    ) -> ControlFlow<()> {
        let bytes = input.as_bytes();
        while self.state == State::Ground {
            if bytes.get(*at) != Some(&ESC)
                && let (len @ 1.., ascii) = scan_text(&bytes[*at..])
            {
                handler.print(&input[*at..*at + len], ascii);
                *at += len;
            }
            match bytes[*at..] {
                [ESC, b'[', ..] => {
                    *at += 2;
                    self.begin_csi();
                    self.read_csi(bytes, at, handler)?;
                }
                [b'\r', b'\n', ..] => {
                    *at += 2;
                    handler.control(b'\r');
                    handler.control(b'\n');
                }
                [byte, ..] => {
                    *at += 1;
                    self.control(byte, handler);
                }
                [] => break,
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn control(&mut self, byte: u8, handler: &mut impl Handler) {
        match byte {
            ESC => self.state = State::Escape(0),
            DEL => {}
            _ => handler.control(byte),
        }
    }

    /// Takes one byte inside a sequence.
    fn step(&mut self, byte: u8, handler: &mut impl Handler) {
        match (self.state, byte) {
            (_, CAN | SUB) => {
                self.drop_string();
                self.state = State::Ground;
                handler.control(byte);
            }
            (State::String(kind), ESC) => self.state = State::StringEscape(kind),
            (State::String(_), b'\n') if let Some(tail) = &mut self.image_tail => tail.end_line(),
            (State::String(_), _) | (_, DEL..) => {}
            (_, ..0x20) => self.control(byte, handler),
            (State::Escape(0), b'[') => self.begin_csi(),
            (State::Escape(0), _) if let Some(kind) = StringKind::opened_by(byte) => {
                self.state = State::String(kind);
            }
            (State::Escape(0), ..0x30) => self.state = State::Escape(byte),
            (State::Escape(_), ..0x30) => self.state = State::EscapeIgnored,
            (State::Escape(intermediate), _) => {
                self.state = State::Ground;
                handler.escape(intermediate, byte);
            }
            (State::EscapeIgnored, 0x30..) | (State::CsiIgnored, 0x40..) => {
                self.state = State::Ground;
            }
            _ => {}
        }
    }

    #[inline]
    fn begin_csi(&mut self) {
        self.state = State::CsiEntry;
        let csi = &mut self.csi;
        csi.marker = 0;
        csi.intermediate = 0;
        csi.last = 0;
        csi.colons = 0;
        csi.values[0] = 0;
    }

    /// Reads on in a control sequence, up to its end or to a byte that is no part of it.
    #[inline(always)]
    fn read_csi(
        &mut self,
        bytes: &[u8],
        at: &mut usize,
        handler: &mut impl Handler,
    ) -> ControlFlow<()> {
        let csi = &mut self.csi;
        let mut value = u32::from(csi.values[csi.last]);
        while let Some(&byte) = bytes.get(*at) {
            let open = csi.intermediate == 0;
            match byte {
                b'0'..=b'9' if open => value = (value * 10 + u32::from(byte - b'0')).min(0xffff),
                0x40..DEL => {
                    *at += 1;
                    csi.values[csi.last] = value as u16;
                    self.state = State::Ground;
                    return handler.csi(csi, byte);
                }
                b':' | b';' if open && csi.last + 1 < MAX_PARAMS => {
                    csi.values[csi.last] = std::mem::take(&mut value) as u16;
                    csi.last += 1;
                    csi.colons |= u32::from(byte == b':') << csi.last;
                }
                b'<'..=b'?' if self.state == State::CsiEntry => csi.marker = byte,
                0x20..0x30 if open => csi.intermediate = byte,
                0x20..0x40 => {
                    self.state = State::CsiIgnored;
                    break;
                }
                _ => break,
            }
            self.state = State::CsiParams;
            *at += 1;
        }
        csi.values[csi.last] = value as u16;
        ControlFlow::Continue(())
    }

    /// Appends the output that brings a new parser to this one's state.
    pub fn dump(&self, out: &mut String) {
        let push_unless_zero = |out: &mut String, byte: u8| {
            if byte != 0 {
                out.push(byte.into());
            }
        };
        match self.state {
            State::Ground => {}
            State::Escape(intermediate) => {
                out.push('\x1b');
                push_unless_zero(out, intermediate);
            }
            State::EscapeIgnored => out.push_str("\x1b//"),
            State::CsiEntry => out.push_str("\x1b["),
            State::CsiIgnored => out.push_str("\x1b[0?"),
            State::CsiParams => {
                out.push_str("\x1b[");
                push_unless_zero(out, self.csi.marker);
                for (index, value) in self.csi.params().iter().enumerate() {
                    if index > 0 {
                        out.push(if self.csi.colons >> index & 1 == 1 { ':' } else { ';' });
                    }
                    let _ = write!(out, "{value}");
                }
                push_unless_zero(out, self.csi.intermediate);
            }
            State::String(kind) | State::StringEscape(kind) => {
                out.push_str(match kind {
                    StringKind::Osc => "\x1b]",
                    StringKind::Dcs => "\x1bP",
                    StringKind::Apc => "\x1b_",
                    StringKind::Ignored => "\x1b^",
                });
                self.dump_string(out);
                if self.state == State::StringEscape(kind) {
                    out.push('\x1b');
                }
            }
        }
    }
}
