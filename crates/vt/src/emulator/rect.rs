//! Operations on rectangles of cells. They follow origin mode and ignore the margins.

use std::ops::Range;

use oriel_screen::{Attrs, Underline};

use super::Emulator;
use crate::parser::Csi;
use crate::pen::{AttributeChange, Flags, Pen, Protection};
use crate::store::Kind;
use crate::unicode::{self, Class};

/// The attributes that DECCARA and DECRARA can change besides the underline, by their SGR numbers.
const ATTRIBUTES: [(u16, Attrs); 4] =
    [(1, Attrs::BOLD), (5, Attrs::BLINK), (7, Attrs::INVERSE), (8, Attrs::HIDDEN)];

/// How the SGR codes of a rectangle's sequence act on its cells.
#[derive(Clone, Copy)]
pub(super) enum Restyle {
    /// DECCARA.
    Set,
    /// DECRARA.
    Toggle,
}

impl Restyle {
    /// Whether the attribute with the SGR number `attribute` is on after `code`.
    fn result(self, code: u16, attribute: u16, is_on: bool) -> bool {
        match self {
            Self::Set => {
                // Each attribute ends at its number plus 20, except for bold, which ends at 22.
                let off = if attribute == 1 { 22 } else { attribute + 20 };
                code == attribute || is_on && code != 0 && code != off
            }
            // 0 toggles every attribute but hidden.
            Self::Toggle => is_on != (code == attribute || code == 0 && attribute != 8),
        }
    }
}

impl Emulator {
    /// The rows and columns that four parameters from `first` on name. Either may be empty.
    fn rectangle(&self, csi: &Csi, first: usize) -> (Range<usize>, Range<usize>) {
        let (rows, cols) = self.addressable();
        let span = |within: Range<usize>, index| {
            let start = within.start + csi.or(index, 1) - 1;
            start..within.end.min(within.start + csi.or(index + 2, within.len()))
        };
        (span(rows, first), span(cols, first + 1))
    }

    fn fill(&mut self, (rows, cols): (Range<usize>, Range<usize>), c: char, pen: &Pen) {
        for row in rows.filter(|_| !cols.is_empty()) {
            self.screen.grid.at(row).cut_strips(&cols);
            self.screen.grid.at(row).edit(cols.end).fill(cols.clone(), c, pen);
        }
    }

    /// DECFRA.
    pub(super) fn fill_rectangle(&mut self, csi: &Csi) {
        let c = char::from_u32(csi.get(0) as u32).filter(|&c| unicode::class(c) == Class::Narrow);
        if let Some(c) = c.filter(|c| !c.is_control()) {
            self.fill(self.rectangle(csi, 1), c, &self.cursor.pen.clone());
        }
    }

    /// DECERA.
    pub(super) fn erase_rectangle(&mut self, csi: &Csi) {
        self.fill(self.rectangle(csi, 0), ' ', &self.cursor.pen.eraser());
    }

    /// DECSERA.
    pub(super) fn erase_rectangle_selectively(&mut self, csi: &Csi) {
        let (rows, cols) = self.rectangle(csi, 0);
        let eraser = self.cursor.pen.eraser();
        for row in rows.filter(|_| !cols.is_empty()) {
            let mut cells = self.screen.grid.at(row).edit(cols.end);
            cells.erase_unless(cols.clone(), &eraser, Flags::NONE.with(Protection::Dec, true));
        }
    }

    /// DECALN.
    pub(super) fn fill_with_e(&mut self) {
        self.reset_margins();
        self.cursor.origin = false;
        self.go_to(0, 0);
        let text = "E".repeat(self.cols);
        for row in 0..self.rows {
            self.screen.grid.at(row).erase(0..self.cols, &Pen::DEFAULT);
            self.screen.grid.at(row).write(0, &text, self.cols, Kind::Plain, &Pen::DEFAULT);
        }
    }

    /// DECCRA.
    pub(super) fn copy_rectangle(&mut self, csi: &Csi) {
        let (rows, cols) = self.rectangle(csi, 0);
        let (all_rows, all_cols) = self.addressable();
        let row = all_rows.start + csi.or(5, 1) - 1;
        let col = all_cols.start + csi.or(6, 1) - 1;
        let width = cols.len().min(all_cols.end.saturating_sub(col));
        let height = rows.len().min(all_rows.end.saturating_sub(row));
        for step in (0..height).filter(|_| width > 0) {
            // No row is overwritten before it has been copied.
            let offset = if row > rows.start { height - 1 - step } else { step };
            let source = cols.start..cols.start + width;
            self.screen.grid.copy(rows.start + offset, source, row + offset, col);
        }
    }

    /// DECCARA and DECRARA.
    pub(super) fn restyle_rectangle(&mut self, csi: &Csi, restyle: Restyle) {
        let codes = csi.params().get(4..).filter(|codes| !codes.is_empty()).unwrap_or(&[0]);
        let change = AttributeChange::new(|pen| {
            for &code in codes {
                let style = pen.style();
                let wanted = |number, is_on| restyle.result(code, number, is_on);
                for (number, attribute) in ATTRIBUTES {
                    pen.set_attrs(attribute, wanted(number, style.attrs.contains(attribute)));
                }
                let underlined = style.underline != Underline::None;
                if wanted(4, underlined) != underlined {
                    pen.set_underline((!underlined).into());
                }
            }
        });
        let (rows, cols) = self.rectangle(csi, 0);
        let (_, all_cols) = self.addressable();
        for row in rows.clone() {
            let start =
                if self.exact_extent || row == rows.start { &cols } else { &all_cols }.start;
            let end = if self.exact_extent || row + 1 == rows.end { &cols } else { &all_cols }.end;
            if start < end {
                self.screen.grid.at(row).edit(end).restyle(start..end, change);
            }
        }
    }

    /// DECRQCRA: the sum of the characters, with a space for each blank.
    pub(super) fn report_checksum(&mut self, csi: &Csi) {
        let (rows, cols) = self.rectangle(csi, 2);
        let mut sum = 0u16;
        for row in rows {
            let cells = self.screen.grid.at(row).cells();
            for (_, text, _) in cols.clone().map(|col| cells.get(col)) {
                sum = text.chars().fold(sum, |sum, c| sum.wrapping_add(c as u16));
            }
        }
        self.outbox.reply(format_args!("\x1bP{}!~{sum:04X}\x1b\\", csi.get(0)));
    }
}
