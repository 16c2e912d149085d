//! The private command with which a state dump sets what no standard sequence can.
//!
//! It is `OSC 7799 ; name ; numbers [; text] ST`, which other terminals ignore. Recordings hold
//! these commands, so their meanings are fixed. Any program can send them, so none may give it
//! more power than ordinary sequences do.

use oriel_screen::{CellRect, ImageStrip, Mark, MarkKind, Position};

use super::osc::split;
use super::print::Placement;
use super::{Emulator, Mode, Printed};
use crate::image::MAX_CELLS;
use crate::store::Kind;
use crate::unicode::MAX_CLUSTER;

pub const OSC: u32 = 7799;

impl Emulator {
    pub(super) fn restore(&mut self, args: &str) {
        use MarkKind::{End, Input, Output, Prompt};
        let (name, rest) = split(args);
        let (numbers, text) = split(rest);
        let numbers: Vec<u64> = numbers.split(',').flat_map(str::parse).collect();
        let cols = self.cols as u64;
        let rows = self.rows as u64;
        match (name, &numbers[..]) {
            // The number of the first line, in a terminal that has not scrolled yet.
            ("line", &[line @ ..0x1_0000_0000_0000])
                if self.history.end() == Position::default() =>
            {
                self.history.restart(line);
            }
            // A resize pulls back no line before this one.
            ("recall", &[line])
                if (self.history.recallable()..=self.history.end().line).contains(&line) =>
            {
                self.history.limit_recall(line);
            }
            // The cursor's row wraps after this many columns.
            ("wrap", &[at]) if at <= cols => {
                let width = self.line().cells().width();
                self.line().set_wrap(width.max(at as usize));
            }
            ("mark", &[kind @ ..4, col @ ..0x100_0000]) => {
                let kind = [Prompt, Input, Output, End][kind as usize];
                self.line().add_mark(Mark { kind, col: col as u32 });
            }
            // A part of a placement lies on the cursor's row.
            ("strip", &[placement, col, row, first_col, rows, cols, is_inline])
                if placement <= u32::MAX.into()
                    && col < 0x100_0000
                    && row.max(first_col).max(rows).max(cols) <= MAX_CELLS.into() =>
            {
                let [row, first_col, rows, cols] = [row, first_col, rows, cols].map(|n| n as u16);
                self.line().add_strip(ImageStrip {
                    placement: placement as u32,
                    col: col as u32,
                    part: CellRect { row, col: first_col, rows, cols },
                    is_inline: is_inline == 1,
                });
            }
            // A cell whose text would not come out as one cell of its width.
            ("cell", &[width @ (1 | 2)])
                if (1..=MAX_CLUSTER).contains(&text.len()) && !text.contains(char::is_control) =>
            {
                self.print_cell(text, width as usize, Kind::Cluster(width as u8), Placement::New);
            }
            // The cursor's place, whatever the origin, and whether a wrap is pending.
            ("cursor", &[row, col, pending]) if row < rows && col < cols => {
                self.cursor.row = row as usize;
                self.cursor.col = col as usize;
                self.cursor.pending_wrap = pending == 1;
            }
            // The character that REP would repeat and that the next one might join.
            ("printed", &[sticky]) => {
                let c = text.parse().ok().filter(|c: &char| !c.is_control());
                self.printed = c.map(|c| Printed { c, sticky: sticky == 1 });
            }
            // The private modes that XTSAVE has saved as set.
            ("saved", modes) => {
                let modes = modes.iter().flat_map(|&number| Mode::private(number.try_into().ok()?));
                self.saved_modes = modes.collect();
            }
            // Whether erasing respects SPA.
            ("guarded", &[on]) => self.guarded = on == 1,
            // The first and last line of the prompt that the shell redraws after a resize.
            ("redrawn", &[first, last]) => self.redrawn_lines = Some(first..=last),
            // What decides whether a syllable is as wide as its letters.
            ("syllables", &[knows_graphemes, at_prompt]) => {
                self.modes.set(Mode::KNOWS_GRAPHEMES, knows_graphemes == 1);
                self.modes.set(Mode::AT_PROMPT, at_prompt == 1);
            }
            // The parts of an emoji add up too.
            ("adds-widths", []) => self.modes.insert(Mode::ADDS_WIDTHS),
            ("fish-widths", []) => self.modes.insert(Mode::FISH_WIDTHS),
            // A right-to-left mark waits for the line's first cell.
            ("leading-mark", []) => self.modes.insert(Mode::LEADING_MARK),
            // DECCOLM is set, without its side effects.
            ("wide", []) => self.modes.insert(Mode::WIDE),
            _ => _ = self.restore_images(name, &numbers, text),
        }
    }
}
