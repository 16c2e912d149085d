//! Answers to queries. None holds text that a program chose, because a shell would read it as typed.

use super::{Emulator, Mode};
use crate::parser::Csi;
use crate::pen::Protection;

const MAX_TITLES: usize = 10;

/// What XTGETTCAP tells: the terminal's name, and what its terminfo entry lacks. An empty value is
/// a boolean.
const CAPABILITIES: [(&str, &str); 24] = [
    ("TN", "xterm-256color"),
    ("name", "xterm-256color"),
    ("Co", "256"),
    ("colors", "256"),
    ("RGB", "8"),
    ("Tc", ""),
    ("Su", ""),
    ("bce", ""),
    ("fullkbd", ""),
    ("setrgbf", "\x1b[38;2;%p1%d;%p2%d;%p3%dm"),
    ("setrgbb", "\x1b[48;2;%p1%d;%p2%d;%p3%dm"),
    ("Smulx", "\x1b[4:%p1%dm"),
    ("Setulc", "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm"),
    ("Smol", "\x1b[53m"),
    ("smxx", "\x1b[9m"),
    ("rmxx", "\x1b[29m"),
    ("Ss", "\x1b[%p1%d q"),
    ("Se", "\x1b[0 q"),
    ("Ms", "\x1b]52;%p1%s;%p2%s\x07"),
    ("Sync", "\x1b[?2026%?%p1%{1}%-%tl%eh%;"),
    ("BE", "\x1b[?2004h"),
    ("BD", "\x1b[?2004l"),
    ("indn", "\x1b[%p1%dS"),
    ("kbs", "\x7f"),
];

fn hex(text: &str) -> String {
    text.bytes().map(|byte| format!("{byte:02X}")).collect()
}

/// Whether `digits` is `text` in hexadecimal.
fn is_hex_of(digits: &str, text: &str) -> bool {
    let bytes = digits.as_bytes().chunks(2);
    let bytes = bytes.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    digits.len() == 2 * text.len() && bytes.eq(text.bytes().map(Some))
}

impl Emulator {
    /// DA1: a VT420 with 132 columns, sixel, selective erase, side margins, colour, rectangles and
    /// OSC 52.
    pub(super) fn report_attributes(&mut self) {
        self.outbox.reply(format_args!("\x1b[?64;1;4;6;21;22;28;52c"));
    }

    /// DA2, DA3 and XTVERSION.
    pub(super) fn report_identity(&mut self, marker: u8, last: u8) {
        self.outbox.reply(match (marker, last) {
            // Vim reads the number as an xterm patch level and turns features off for low ones.
            (b'>', b'c') => format_args!("\x1b[>41;1000;0c"),
            (b'=', _) => format_args!("\x1bP!|00000000\x1b\\"),
            _ => format_args!(concat!("\x1bP>|Oriel ", env!("CARGO_PKG_VERSION"), "\x1b\\")),
        });
    }

    /// DSR.
    pub(super) fn report_status(&mut self, what: usize) {
        let (row, col) = self.address();
        match what {
            5 => self.outbox.reply(format_args!("\x1b[0n")),
            6 => self.outbox.reply(format_args!("\x1b[{};{}R", row + 1, col + 1)),
            _ => {}
        }
    }

    /// DECDSR. Most of it says which hardware we lack.
    pub(super) fn report_private_status(&mut self, csi: &Csi) {
        let (row, col) = self.address();
        let reply = match csi.get(0) {
            6 => return self.outbox.reply(format_args!("\x1b[?{};{};1R", row + 1, col + 1)),
            63 => return self.outbox.reply(format_args!("\x1bP{}!~0000\x1b\\", csi.get(1))),
            996 => return self.report_theme(),
            15 => "?13n",
            25 => "?21n",
            26 => "?27;1;0;0n",
            53 | 55 => "?53n",
            56 => "?57;0n",
            62 => "0*{",
            75 => "?70n",
            85 => "?83n",
            _ => return,
        };
        self.outbox.reply(format_args!("\x1b[{reply}"));
    }

    pub(super) fn report_theme(&mut self) {
        let theme = if self.options.palette.background.is_dark() { 1 } else { 2 };
        self.outbox.reply(format_args!("\x1b[?997;{theme}n"));
    }

    /// The screen's height and width in pixels.
    pub(super) fn pixels(&self) -> (usize, usize) {
        let (width, height) = self.options.cell_pixels;
        (self.rows * usize::from(height), self.cols * usize::from(width))
    }

    /// Mode 2048's report, if it is on.
    pub(super) fn report_resize(&mut self) {
        if self.modes.contains(Mode::RESIZE_REPORTS) {
            let rows = self.rows;
            let cols = self.cols;
            let (height, width) = self.pixels();
            self.outbox.reply(format_args!("\x1b[48;{rows};{cols};{height};{width}t"));
        }
    }

    /// XTWINOPS.
    pub(super) fn window_operation(&mut self, csi: &Csi) {
        let operation = csi.get(0);
        let (width, height) = self.options.cell_pixels;
        let (first, second) = match operation {
            8 => return self.resize_for_program(csi.or(2, self.cols), csi.or(1, self.rows)),
            11 => return self.outbox.reply(format_args!("\x1b[1t")),
            13 => (0, 0),
            14 | 15 => self.pixels(),
            16 => (height.into(), width.into()),
            18 | 19 => (self.rows, self.cols),
            20 => return self.outbox.reply(format_args!("\x1b]L\x1b\\")),
            21 => return self.outbox.reply(format_args!("\x1b]l\x1b\\")),
            // With 1 these are about the icon's label, which we do not keep.
            22 if csi.get(1) != 1 => return self.push_title(),
            23 if csi.get(1) != 1 => return self.pop_title(),
            24.. => return self.resize_for_program(self.cols, operation),
            _ => return,
        };
        self.outbox.reply(format_args!("\x1b[{};{first};{second}t", operation - 10));
    }

    fn push_title(&mut self) {
        if self.titles.len() == MAX_TITLES {
            self.titles.remove(0);
        }
        self.titles.push(self.title.clone());
    }

    fn pop_title(&mut self) {
        if let Some(title) = self.titles.pop() {
            self.set_title(&title);
        }
    }

    /// DECRQSS.
    pub(super) fn report_setting(&mut self, name: &str) {
        let value = match name {
            "m" => {
                let mut sgr = String::new();
                self.cursor.pen.style().write_sgr(&mut sgr);
                sgr[2..sgr.len() - 1].into()
            }
            "r" => format!("{};{}", self.region.start + 1, self.region.end),
            "s" => format!("{};{}", self.margins.start + 1, self.margins.end),
            "t" | "*|" => self.rows.to_string(),
            "$|" => self.cols.to_string(),
            " q" => self.cursor_style().to_string(),
            "\"p" => "64;1".into(),
            "\"q" => u8::from(self.cursor.pen.has(Protection::Dec)).to_string(),
            "*x" => (2 * u8::from(self.exact_extent)).to_string(),
            "$}" | "$~" => "0".into(),
            ">4m" => {
                let level = self.modify_other_keys;
                return self.outbox.reply(format_args!("\x1bP1$r>4;{level}m\x1b\\"));
            }
            _ => return self.outbox.reply(format_args!("\x1bP0$r\x1b\\")),
        };
        self.outbox.reply(format_args!("\x1bP1$r{value}{name}\x1b\\"));
    }

    /// XTGETTCAP, for one name in hexadecimal. An unknown name is not repeated.
    pub(super) fn report_capability(&mut self, name: &str) {
        match CAPABILITIES.iter().find(|(known, _)| is_hex_of(name, known)) {
            Some((_, "")) => self.outbox.reply(format_args!("\x1bP1+r{name}\x1b\\")),
            Some((_, value)) => {
                self.outbox.reply(format_args!("\x1bP1+r{name}={}\x1b\\", hex(value)));
            }
            None => self.outbox.reply(format_args!("\x1bP0+r\x1b\\")),
        }
    }
}
