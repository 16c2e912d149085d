//! Output that gives a shell a sane terminal again, whatever the last program left.
//!
//! It uses standard sequences only, because it goes into recordings. What people set on purpose is
//! left alone: colours, the cursor's shape, tab stops and the title.

use std::fmt::Write;

use super::charset::Charsets;
use super::mode::{ANSI, PRIVATE};
use super::{Emulator, Mode, Screen};
use crate::pen::Protection;

/// Modes that are put back by other means, or that do no harm.
const LEFT_ALONE: Mode = Mode::ALTERNATE.union(Mode::WIDE).union(Mode::ALLOW_WIDE);

impl Emulator {
    pub fn repair(&self) -> String {
        let mut out = String::new();
        let changed = (self.modes ^ Mode::INITIAL) - LEFT_ALONE - Mode::OF_PSEUDOCONSOLE;
        for (marker, table) in [("", &ANSI[..]), ("?", &PRIVATE[..])] {
            for &(number, mode) in table.iter().filter(|(_, mode)| changed.contains(*mode)) {
                let action = if Mode::INITIAL.contains(mode) { 'h' } else { 'l' };
                let _ = write!(out, "\x1b[{marker}{number}{action}");
            }
        }
        if self.modify_other_keys != 0 {
            out.push_str("\x1b[>4m");
        }
        pop_keyboard_flags(&self.screen, &mut out);
        if self.on_alternate() {
            out.push_str("\x1b[?1049l");
            pop_keyboard_flags(&self.hidden, &mut out);
        }
        self.repair_cursor(&mut out);
        out
    }

    /// Repairs what belongs to the primary screen's cursor.
    fn repair_cursor(&self, out: &mut String) {
        let (_, cursor) = self.primary();
        if cursor.origin || self.region.len() != self.rows {
            // Both sequences send the cursor home, so it is put back.
            let _ = write!(out, "\x1b[?6l\x1b[r\x1b[{};{}H", cursor.row + 1, cursor.col + 1);
        }
        if cursor.charsets != Charsets::default() {
            out.push_str("\x0f\x1b(B\x1b)B\x1b*B\x1b+B");
        }
        if cursor.pen.has(Protection::Dec) || cursor.pen.has(Protection::Iso) {
            out.push_str("\x1b[0\"q\x1bW");
        }
        if cursor.pen.style() != Default::default() {
            out.push_str("\x1b[m");
        }
        if self.cursor.pen.link.is_some() {
            out.push_str("\x1b]8;;\x1b\\");
        }
    }
}

fn pop_keyboard_flags(screen: &Screen, out: &mut String) {
    if screen.keyboard.iter().any(|flags| *flags != 0) {
        let _ = write!(out, "\x1b[<{}u", screen.keyboard.len());
    }
}
