//! The form of a line that can be changed anywhere: a row of the grid, eight bytes for each column.
//!
//! A cell holds its character, its [`Flags`] and any colours from the palette by itself. For other
//! colours, for a link and for a cluster it holds an index into the [`Tables`], which all rows of a
//! screen share. So cells move between rows as they are, and masks can test and restyle them.

mod edit;
mod tables;

use std::ops::Range;

use alacritty_terminal::grid::GridCell;
use alacritty_terminal::term::cell;
use oriel_screen::Row;

pub use self::edit::CellsMut;
pub use self::tables::Tables;
use super::Kind;
use crate::pen::{Flags, Pen};

// A cell's fields, from its lowest bits: the glyph, the flags, the colours.
const FLAGS_SHIFT: u32 = 25;
const COLORS_SHIFT: u32 = FLAGS_SHIFT + Flags::BITS;
const GLYPH: u64 = (1 << FLAGS_SHIFT) - 1;
const SPACE: u64 = b' ' as u64;
/// The second column of a wide cell. Lower glyphs are plain characters.
const SPACER: u64 = char::MAX as u64 + 1;
/// The glyph of the tables' first cluster.
const FIRST_CLUSTER: u64 = SPACER + 1;
/// The colours of the tables' first pen. Lower ones are [`Pen::palette_colors`].
const FIRST_PEN: u32 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u64);

impl Cell {
    pub const BLANK: Self = Self(SPACE);

    fn glyph(self) -> u64 {
        self.0 & GLYPH
    }

    /// The flags and the colours, still in their places in the cell.
    fn pen(self) -> u64 {
        self.0 & !GLYPH
    }

    fn flags(self) -> Flags {
        Flags((self.0 >> FLAGS_SHIFT) as u16 % (1 << Flags::BITS))
    }

    fn colors(self) -> u32 {
        (self.0 >> COLORS_SHIFT) as u32
    }
}

/// `flags`, in their place in a cell.
fn mask(flags: Flags) -> u64 {
    u64::from(flags.0) << FLAGS_SHIFT
}

impl Default for Cell {
    fn default() -> Self {
        Self::BLANK
    }
}

/// The grid uses flags only in its own reflow. We rewrap through the history instead, because rows
/// that are still packed have no cells.
impl GridCell for Cell {
    fn is_empty(&self) -> bool {
        *self == Self::BLANK
    }

    #[inline]
    fn reset(&mut self, template: &Self) {
        *self = *template;
    }

    fn flags(&self) -> &cell::Flags {
        const { &cell::Flags::empty() }
    }

    fn flags_mut(&mut self) -> &mut cell::Flags {
        unreachable!("the grid is never reflowed")
    }
}

#[inline]
fn is_spacer(cells: &[Cell], col: usize) -> bool {
    cells.get(col).is_some_and(|cell| cell.glyph() == SPACER)
}

/// The bits in which any of `cells` differs from `bits`.
#[inline]
fn difference(cells: &[Cell; 8], bits: u64) -> u64 {
    cells.iter().fold(0, |all, cell| all | (cell.0 ^ bits))
}

/// How many of the first `cells` are ASCII characters with this `pen`.
#[inline]
fn ascii_len(cells: &[Cell], pen: u64) -> usize {
    let whole = 8 * cells.as_chunks().0.iter().take_while(|c| difference(c, pen) < 0x80).count();
    whole + cells[whole..].iter().take_while(|cell| cell.0 ^ pen < 0x80).count()
}

/// A row of cells, to read.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub cells: &'a [Cell],
    pub tables: &'a Tables,
}

impl Cells<'_> {
    /// The columns up to the last that is not a default blank.
    pub fn width(self) -> usize {
        let chunks = self.cells.as_rchunks().1.iter().rev();
        let end = self.cells.len() - 8 * chunks.take_while(|c| difference(c, SPACE) == 0).count();
        self.cells[..end].iter().rposition(|&cell| cell != Cell::BLANK).map_or(0, |last| last + 1)
    }

    /// The cell that covers `col`: its columns, text and pen.
    pub fn get(self, col: usize) -> (Range<usize>, String, Pen) {
        let start = col - usize::from(is_spacer(self.cells, col));
        let cell = self.cells[start];
        let text = match char::from_u32(cell.glyph() as u32) {
            Some(c) => c.into(),
            None => self.tables.cluster(cell).into(),
        };
        let end = start + 1 + usize::from(is_spacer(self.cells, start + 1));
        (start..end, text, self.tables.pen(cell))
    }

    /// Whether each cell in `cols` is a blank, in any pen.
    pub fn are_blank(self, cols: Range<usize>) -> bool {
        self.cells[cols].iter().all(|cell| cell.glyph() == SPACE)
    }

    /// Whether some cell in `cols` has one of `flags`.
    pub fn has_any(self, cols: Range<usize>, flags: Flags) -> bool {
        self.cells[cols].iter().any(|cell| cell.0 & mask(flags) != 0)
    }

    /// Whether one of `flags` is in every cell of `cols`.
    pub fn all_share(self, cols: Range<usize>, flags: Flags) -> bool {
        self.cells[cols].iter().fold(mask(flags), |shared, cell| shared & cell.0) != 0
    }

    /// The cells up to [`Cells::width`] as a row, and that width.
    pub fn row(self) -> (Row, usize) {
        let mut row = Row::with_capacity(self.width());
        let width = self.each_run(|text, kind, pen| kind.push(text, pen, &mut row));
        (row, width)
    }

    /// Visits the runs up to [`Cells::width`], and returns that.
    pub fn each_run(self, mut visit: impl FnMut(&str, Kind, &Pen)) -> usize {
        let cells = &self.cells[..self.width()];
        let (mut text, mut col) = ([0; 256], 0);
        while let Some(&first) = cells.get(col) {
            if first.glyph() >= FIRST_CLUSTER {
                let width = 1 + u8::from(is_spacer(cells, col + 1));
                visit(self.tables.cluster(first), Kind::Cluster(width), &self.tables.pen(first));
                col += usize::from(width);
                continue;
            }
            // A run that does not fit in `text` is visited in parts.
            let mut len = 0;
            while len + char::MAX_LEN_UTF8 <= text.len()
                && let Some(glyph @ ..=SPACER) = cells.get(col).map(|cell| cell.0 ^ first.pen())
            {
                if glyph < 0x80 {
                    let ascii = ascii_len(&cells[col..], first.pen()).min(text.len() - len);
                    let pairs = text[len..len + ascii].iter_mut().zip(&cells[col..]);
                    pairs.for_each(|(byte, cell)| *byte = cell.0 as u8);
                    (len, col) = (len + ascii, col + ascii);
                } else {
                    if let Some(c) = char::from_u32(glyph as u32) {
                        len += c.encode_utf8(&mut text[len..]).len();
                    }
                    col += 1;
                }
            }
            // SAFETY: up to `len`, `text` holds only ASCII bytes and whole encoded characters.
            let text = unsafe { str::from_utf8_unchecked(&text[..len]) };
            visit(text, Kind::Plain, &self.tables.pen(first));
        }
        cells.len()
    }
}
