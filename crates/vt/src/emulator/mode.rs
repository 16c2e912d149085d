//! Modes: setting, saving and reporting them, and what changing one sets off.

use oriel_screen::{CursorShape, Modes, MouseEncoding, MouseTracking};

use super::Emulator;
use super::edit::Erase;
use crate::encode::InputModes;
use crate::pen::Pen;
use crate::store::Grid;

const MAX_KEYBOARD_STACK: usize = 16;

bitflags::bitflags! {
    /// The modes that are on or off. [`PRIVATE`] and [`ANSI`] give their numbers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Mode: u64 {
        const INSERT = 1;
        const NEWLINE = 1 << 1;
        /// BDSM: viewers order and join right-to-left text.
        const IMPLICIT_BIDI = 1 << 48;
        const APPLICATION_CURSOR = 1 << 2;
        const WIDE = 1 << 3;
        const REVERSE_VIDEO = 1 << 4;
        /// This flag is used only in saved modes. The mode in force is part of the cursor.
        const ORIGIN = 1 << 5;
        const AUTOWRAP = 1 << 6;
        const AUTOREPEAT = 1 << 7;
        /// This flag is used only in saved modes, because blinking can also be left to the viewer.
        const CURSOR_BLINK = 1 << 8;
        const CURSOR_VISIBLE = 1 << 9;
        const ALLOW_WIDE = 1 << 10;
        const TAB_WRAPS = 1 << 11;
        const REVERSE_WRAP = 1 << 12;
        const EXTENDED_REVERSE_WRAP = 1 << 13;
        const ALTERNATE = 1 << 14;
        const APPLICATION_KEYPAD = 1 << 15;
        const BACKSPACE_IS_BS = 1 << 16;
        const SIDE_MARGINS = 1 << 17;
        const MOUSE_PRESS = 1 << 18;
        const MOUSE_CLICK = 1 << 19;
        const MOUSE_DRAG = 1 << 20;
        const MOUSE_MOTION = 1 << 21;
        const MOUSE_UTF8 = 1 << 22;
        const MOUSE_SGR = 1 << 23;
        const MOUSE_URXVT = 1 << 24;
        const MOUSE_PIXELS = 1 << 25;
        const FOCUS_REPORTS = 1 << 26;
        const ALTERNATE_SCROLL = 1 << 27;
        const NUM_LOCK_WINS = 1 << 28;
        const ALT_SENDS_ESCAPE = 1 << 29;
        const BRACKETED_PASTE = 1 << 30;
        const SYNCHRONIZED = 1 << 31;
        const GRAPHEMES = 1 << 32;
        const THEME_REPORTS = 1 << 33;
        const RESIZE_REPORTS = 1 << 34;
        /// Our own mode, with which `pty` says that the output comes from a pseudoconsole of Windows.
        const PSEUDOCONSOLE = 1 << 35;
        /// The pseudoconsole understands key records.
        const WIN32_INPUT = 1 << 36;
        /// DECSDM: a sixel image starts at the top left, and scrolls nothing.
        const SIXEL_DISPLAY = 1 << 37;
        const SIXEL_CURSOR_RIGHT = 1 << 38;
        /// This one is mintty's. timg relies on it.
        const SIXEL_CURSOR_BELOW = 1 << 39;
        /// This has no number. The program has set or asked about `GRAPHEMES`, so it counts clusters.
        const KNOWS_GRAPHEMES = 1 << 40;
        /// This has no number. The last shell mark started a prompt or a command line.
        const AT_PROMPT = 1 << 41;
        /// This has no number. The last shell mark started a command line of bash, zsh or fish.
        const ADDS_WIDTHS = 1 << 42;
        /// This has no number. A right-to-left mark has started the line, and waits for its first cell.
        const LEADING_MARK = 1 << 43;
        /// This has no number. That shell is fish, which adds them up in a way of its own.
        const FISH_WIDTHS = 1 << 44;
    }
}

macro_rules! modes {
    ($($name:ident)|+) => { Mode::empty()$(.union(Mode::$name))+ };
}

impl Mode {
    pub const INITIAL: Self = modes!(
        AUTOWRAP
            | AUTOREPEAT
            | CURSOR_VISIBLE
            | ALTERNATE_SCROLL
            | NUM_LOCK_WINS
            | ALT_SENDS_ESCAPE
            | GRAPHEMES
            | IMPLICIT_BIDI
    );
    /// The modes that DECSTR puts back.
    pub const SOFT_RESET: Self = modes!(
        INSERT
            | APPLICATION_CURSOR
            | AUTOWRAP
            | CURSOR_VISIBLE
            | REVERSE_WRAP
            | EXTENDED_REVERSE_WRAP
            | APPLICATION_KEYPAD
            | SIDE_MARGINS
    );
    pub const ANY_REVERSE_WRAP: Self = modes!(REVERSE_WRAP | EXTENDED_REVERSE_WRAP);
    /// The modes that outlast every program, and RIS.
    pub const OF_PSEUDOCONSOLE: Self = modes!(PSEUDOCONSOLE | WIN32_INPUT);
    const ANY_TRACKING: Self = modes!(MOUSE_PRESS | MOUSE_CLICK | MOUSE_DRAG | MOUSE_MOTION);
    const ANY_ENCODING: Self = modes!(MOUSE_UTF8 | MOUSE_SGR | MOUSE_URXVT | MOUSE_PIXELS);

    /// The flag of a DEC private mode.
    pub fn private(number: u16) -> Option<Self> {
        PRIVATE.iter().find(|&&(known, _)| known == number).map(|&(_, mode)| mode)
    }
}

pub const ANSI: [(u16, Mode); 3] =
    [(4, Mode::INSERT), (8, Mode::IMPLICIT_BIDI), (20, Mode::NEWLINE)];

pub const PRIVATE: [(u16, Mode); 40] = [
    (1, Mode::APPLICATION_CURSOR),
    (3, Mode::WIDE),
    (5, Mode::REVERSE_VIDEO),
    (6, Mode::ORIGIN),
    (7, Mode::AUTOWRAP),
    (8, Mode::AUTOREPEAT),
    (9, Mode::MOUSE_PRESS),
    (12, Mode::CURSOR_BLINK),
    (25, Mode::CURSOR_VISIBLE),
    (40, Mode::ALLOW_WIDE),
    (41, Mode::TAB_WRAPS),
    (45, Mode::REVERSE_WRAP),
    (47, Mode::ALTERNATE),
    (66, Mode::APPLICATION_KEYPAD),
    (67, Mode::BACKSPACE_IS_BS),
    (69, Mode::SIDE_MARGINS),
    (80, Mode::SIXEL_DISPLAY),
    (1000, Mode::MOUSE_CLICK),
    (1002, Mode::MOUSE_DRAG),
    (1003, Mode::MOUSE_MOTION),
    (1004, Mode::FOCUS_REPORTS),
    (1005, Mode::MOUSE_UTF8),
    (1006, Mode::MOUSE_SGR),
    (1007, Mode::ALTERNATE_SCROLL),
    (1015, Mode::MOUSE_URXVT),
    (1016, Mode::MOUSE_PIXELS),
    (1035, Mode::NUM_LOCK_WINS),
    (1036, Mode::ALT_SENDS_ESCAPE),
    (1045, Mode::EXTENDED_REVERSE_WRAP),
    (1047, Mode::ALTERNATE),
    (1049, Mode::ALTERNATE),
    (2004, Mode::BRACKETED_PASTE),
    (2026, Mode::SYNCHRONIZED),
    (2027, Mode::GRAPHEMES),
    (2031, Mode::THEME_REPORTS),
    (2048, Mode::RESIZE_REPORTS),
    (7580, Mode::PSEUDOCONSOLE),
    (7730, Mode::SIXEL_CURSOR_BELOW),
    (8452, Mode::SIXEL_CURSOR_RIGHT),
    (9001, Mode::WIN32_INPUT),
];

/// The two sets of modes, whose numbers overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ModeKind {
    Ansi,
    /// DEC's, whose sequences start with `CSI ?`.
    Private,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScreenKind {
    Primary,
    Alternate,
}

impl Emulator {
    pub fn in_update(&self) -> bool {
        self.modes.contains(Mode::SYNCHRONIZED)
    }

    pub fn end_update(&mut self) {
        self.modes.remove(Mode::SYNCHRONIZED);
    }

    pub fn modes(&self) -> Modes {
        let on = |mode| self.modes.contains(mode);
        Modes {
            alternate_screen: on(Mode::ALTERNATE),
            alternate_scroll: on(Mode::ALTERNATE_SCROLL),
            application_cursor: on(Mode::APPLICATION_CURSOR),
            application_keypad: on(Mode::APPLICATION_KEYPAD),
            bracketed_paste: on(Mode::BRACKETED_PASTE),
            focus_reports: on(Mode::FOCUS_REPORTS),
            reverse_video: on(Mode::REVERSE_VIDEO),
            explicit_bidi: !on(Mode::IMPLICIT_BIDI),
            mouse: match self.modes & Mode::ANY_TRACKING {
                Mode::MOUSE_PRESS => MouseTracking::Press,
                Mode::MOUSE_CLICK => MouseTracking::Click,
                Mode::MOUSE_DRAG => MouseTracking::Drag,
                Mode::MOUSE_MOTION => MouseTracking::Motion,
                _ => MouseTracking::Off,
            },
            mouse_encoding: match self.modes & Mode::ANY_ENCODING {
                Mode::MOUSE_UTF8 => MouseEncoding::Utf8,
                Mode::MOUSE_SGR => MouseEncoding::Sgr,
                Mode::MOUSE_URXVT => MouseEncoding::Urxvt,
                Mode::MOUSE_PIXELS => MouseEncoding::SgrPixels,
                _ => MouseEncoding::Default,
            },
            kitty_keyboard: self.screen.keyboard.last().copied().unwrap_or(0),
            modify_other_keys: self.modify_other_keys,
        }
    }

    pub fn input_modes(&self) -> InputModes {
        InputModes {
            public: self.modes(),
            flags: self.modes,
            size: self.size(),
            cell_pixels: self.options.cell_pixels,
        }
    }

    pub(super) fn set_ansi_mode(&mut self, number: u16, on: bool) {
        if let Some(&(_, mode)) = ANSI.iter().find(|&&(known, _)| known == number) {
            self.modes.set(mode, on);
        }
    }

    pub(super) fn set_private_mode(&mut self, number: u16, on: bool) {
        match (number, on) {
            (3, _) => return self.set_wide(on),
            (6, _) => {
                self.cursor.origin = on;
                return self.go_to(0, 0);
            }
            (12, _) => {
                // The terminfo entry resets this whenever it shows the cursor, which must not
                // override the viewer's setting for good.
                let styled = self.cursor_shape.is_some();
                self.cursor_blink = (on || styled).then_some(on);
                return;
            }
            (9 | 1000 | 1002 | 1003, _) => self.modes.remove(Mode::ANY_TRACKING),
            (1005 | 1006 | 1015 | 1016, true) => self.modes.remove(Mode::ANY_ENCODING),
            (69, false) => self.margins = 0..self.cols,
            (47 | 1047, true) => self.switch_screen(ScreenKind::Alternate),
            (47, false) => self.switch_screen(ScreenKind::Primary),
            (1047, false) => self.leave_alternate(),
            (1048, true) => self.save_cursor(),
            (1048, false) => self.restore_cursor(),
            (1049, true) => {
                self.save_cursor();
                self.switch_screen(ScreenKind::Alternate);
                self.erase_screen(Erase::All);
            }
            (1049, false) => {
                self.leave_alternate();
                self.restore_cursor();
            }
            // We send records for only a few keys, which would mislead any other program.
            (9001, true) if !self.modes.contains(Mode::PSEUDOCONSOLE) => return,
            (2026, true) => self.update_began |= !self.in_update(),
            (2027, true) => self.modes.insert(Mode::KNOWS_GRAPHEMES),
            _ => {}
        }
        if let Some(mode) = Mode::private(number) {
            self.modes.set(mode, on);
        }
        if number == 2048 && on {
            self.report_resize();
        }
    }

    pub(super) fn switch_screen(&mut self, kind: ScreenKind) {
        let alternate = kind == ScreenKind::Alternate;
        if alternate != self.on_alternate() {
            if self.hidden.grid.rows() == 0 {
                self.hidden.grid = Grid::blank(self.cols, self.rows);
            }
            std::mem::swap(&mut self.screen, &mut self.hidden);
            self.modes.set(Mode::ALTERNATE, alternate);
            if !alternate {
                self.modes.remove(Mode::KNOWS_GRAPHEMES);
            }
        }
    }

    fn leave_alternate(&mut self) {
        if self.on_alternate() {
            self.screen.grid.scroll_up(0..self.rows, self.rows, &Pen::DEFAULT);
            self.switch_screen(ScreenKind::Primary);
        }
    }

    /// DECCOLM.
    fn set_wide(&mut self, on: bool) {
        if self.modes.contains(Mode::ALLOW_WIDE) {
            self.modes.set(Mode::WIDE, on);
            self.erase_screen(Erase::All);
            self.reset_margins();
            self.go_to(0, 0);
            self.resize_for_program(if on { 132 } else { 80 }, self.rows);
        }
    }

    fn is_on(&self, mode: Mode) -> bool {
        match mode {
            Mode::ORIGIN => self.cursor.origin,
            Mode::CURSOR_BLINK => self.cursor_blink == Some(true),
            _ => self.modes.contains(mode),
        }
    }

    /// XTSAVE.
    pub(super) fn save_mode(&mut self, number: u16) {
        if let Some(mode) = Mode::private(number) {
            self.saved_modes.set(mode, self.is_on(mode));
        }
    }

    /// XTRESTORE.
    pub(super) fn restore_mode(&mut self, number: u16) {
        let changed = |&mode: &Mode| self.saved_modes.contains(mode) != self.is_on(mode);
        if let Some(mode) = Mode::private(number).filter(changed) {
            self.set_private_mode(number, self.saved_modes.contains(mode));
        }
    }

    /// DECRQM.
    pub(super) fn report_mode(&mut self, number: u16, kind: ModeKind) {
        const UNKNOWN: u8 = 0;
        const SET: u8 = 1;
        const RESET: u8 = 2;
        const ALWAYS_SET: u8 = 3;
        const ALWAYS_RESET: u8 = 4;
        let (table, marker) = match kind {
            ModeKind::Ansi => (&ANSI[..], ""),
            ModeKind::Private => (&PRIVATE[..], "?"),
        };
        let state = match table.iter().find(|&&(known, _)| known == number) {
            Some(&(_, mode)) if self.is_on(mode) => SET,
            Some(_) => RESET,
            None => match (kind, number) {
                (ModeKind::Private, 1048) => RESET,
                // We are always in ANSI mode, and never echo locally. Each sixel image has its own colours.
                (ModeKind::Private, 2 | 1070) | (ModeKind::Ansi, 12) => ALWAYS_SET,
                // These are the modes of hardware that we lack.
                (ModeKind::Private, 4 | 18 | 19 | 42 | 60) | (ModeKind::Ansi, 1..=19) => {
                    ALWAYS_RESET
                }
                _ => UNKNOWN,
            },
        };
        if (kind, number) == (ModeKind::Private, 2027) {
            self.modes.insert(Mode::KNOWS_GRAPHEMES);
        }
        self.outbox.reply(format_args!("\x1b[{marker}{number};{state}$y"));
    }

    /// DECSCUSR.
    pub(super) fn set_cursor_style(&mut self, style: usize) {
        self.cursor_shape = match style {
            0 => None,
            1 | 2 => Some(CursorShape::Block),
            3 | 4 => Some(CursorShape::Underline),
            5 | 6 => Some(CursorShape::Bar),
            _ => return,
        };
        self.cursor_blink = self.cursor_shape.map(|_| style % 2 == 1);
    }

    /// The inverse of [`Emulator::set_cursor_style`].
    pub(super) fn cursor_style(&self) -> usize {
        let blinks = usize::from(self.cursor_blink == Some(true));
        self.cursor_shape.map_or(0, |shape| 2 * shape as usize + 2 - blinks)
    }

    /// Pushes flags of the kitty keyboard protocol. A full stack drops its oldest.
    pub(super) fn push_keyboard(&mut self, flags: usize) {
        let stack = &mut self.screen.keyboard;
        if stack.len() == MAX_KEYBOARD_STACK {
            stack.remove(0);
        }
        stack.push(flags as u8 & 0x1f);
    }

    pub(super) fn pop_keyboard(&mut self, count: usize) {
        self.screen.keyboard.truncate(self.screen.keyboard.len().saturating_sub(count));
    }

    pub(super) fn set_keyboard(&mut self, flags: usize, how: usize) {
        let current = usize::from(self.screen.keyboard.pop().unwrap_or(0));
        self.push_keyboard(match how {
            1 => flags,
            2 => current | flags,
            3 => current & !flags,
            _ => current,
        });
    }
}
