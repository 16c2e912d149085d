//! The form of a line that can be changed anywhere: a row of the grid, four bytes for each column.
//!
//! A cell is a glyph and an index into the line's own list of pens, so no table is shared between
//! lines and nothing is hashed. Pens and clusters that no cell uses are collected when their lists
//! have grown long.

mod edit;

use std::ops::Range;

use alacritty_terminal::grid::GridCell;
use alacritty_terminal::term::cell::Flags;
use oriel_screen::Row;

pub use self::edit::CellsMut;
use super::Kind;
use crate::pen::Pen;

const PEN_SHIFT: u32 = 21;
const GLYPH: u32 = (1 << PEN_SHIFT) - 1;
/// More than the widest screen has columns.
const MAX_PENS: usize = 1 << (32 - PEN_SHIFT);
const SPACE: u32 = b' ' as u32;
/// The second column of a wide cell. Lower glyphs are plain characters.
const SPACER: u32 = char::MAX as u32 + 1;
/// The glyph of the first cluster.
const FIRST_CLUSTER: u32 = SPACER + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(u32);

impl Cell {
    pub const BLANK: Self = Self(SPACE);

    fn glyph(self) -> u32 {
        self.0 & GLYPH
    }

    /// The pen's index, still in its place in the cell.
    fn pen(self) -> u32 {
        self.0 & !GLYPH
    }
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

    fn flags(&self) -> &Flags {
        const { &Flags::empty() }
    }

    fn flags_mut(&mut self) -> &mut Flags {
        unreachable!("the grid is never reflowed")
    }
}

/// What the cells of one row refer to.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    /// Pen `n` is `pens[n - 1]`; pen 0 is the default.
    pens: Vec<Pen>,
    /// How many pens were in use when they were last collected.
    live_pens: usize,
    clusters: Clusters,
}

/// The texts of a row's clusters, end to end.
#[derive(Clone, Debug, Default)]
struct Clusters {
    text: String,
    ends: Vec<u32>,
}

impl Clusters {
    fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Adds a cluster, and gives its glyph.
    #[inline]
    fn push(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
        FIRST_CLUSTER + self.ends.len() as u32 - 1
    }

    #[inline]
    fn get(&self, glyph: u32) -> &str {
        let index = (glyph - FIRST_CLUSTER) as usize;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[index] as usize]
    }
}

impl Tables {
    pub fn clear(&mut self) {
        self.pens.clear();
        self.clusters.clear();
        self.live_pens = 0;
    }

    /// The inverse of [`Tables::copy_bits`].
    pub fn of_bits(bits: &[u64]) -> Self {
        Self {
            pens: bits.iter().map(|&bits| Pen { bits, ..Pen::DEFAULT }).collect(),
            ..Self::default()
        }
    }

    /// Appends the bits of each pen to `out`, and says whether those are all that the tables hold.
    #[inline]
    pub fn copy_bits(&self, out: &mut Vec<u64>) -> bool {
        let mut has_more = !self.clusters.is_empty();
        out.extend(self.pens.iter().map(|pen| {
            has_more |= (pen.underline_color != 0) | pen.link.is_some();
            pen.bits
        }));
        !has_more
    }

    fn pen(&self, cell: Cell) -> &Pen {
        static DEFAULT: Pen = Pen::DEFAULT;
        self.pens.get(((cell.0 >> PEN_SHIFT) as usize).wrapping_sub(1)).unwrap_or(&DEFAULT)
    }

    fn cluster(&self, cell: Cell) -> &str {
        self.clusters.get(cell.glyph())
    }
}

#[inline]
fn is_spacer(cells: &[Cell], col: usize) -> bool {
    cells.get(col).is_some_and(|cell| cell.glyph() == SPACER)
}

/// The bits in which any of `cells` differs from `bits`.
#[inline]
fn difference(cells: &[Cell; 8], bits: u32) -> u32 {
    cells.iter().fold(0, |all, cell| all | (cell.0 ^ bits))
}

/// How many of the first `cells` are ASCII characters with this `pen`.
#[inline]
fn ascii_len(cells: &[Cell], pen: u32) -> usize {
    let whole = 8 * cells.as_chunks().0.iter().take_while(|c| difference(c, pen) < 0x80).count();
    whole + cells[whole..].iter().take_while(|cell| cell.0 ^ pen < 0x80).count()
}

/// How many of the first `cells` have the pen of the very first.
#[inline]
fn same_pen_len(cells: &[Cell]) -> usize {
    let pen = cells[0].pen();
    if cells.get(1).is_none_or(|second| second.pen() != pen) {
        return 1;
    }
    let whole = 8 * cells.as_chunks().0.iter().take_while(|c| difference(c, pen) <= GLYPH).count();
    whole + cells[whole..].iter().take_while(|cell| cell.pen() == pen).count()
}

/// A row of cells, to read.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub cells: &'a [Cell],
    pub tables: &'a Tables,
}

impl<'a> Cells<'a> {
    /// The columns up to the last that is not a default blank.
    pub fn width(self) -> usize {
        let chunks = self.cells.as_rchunks().1.iter().rev();
        let end = self.cells.len() - 8 * chunks.take_while(|c| difference(c, SPACE) == 0).count();
        self.cells[..end].iter().rposition(|&cell| cell != Cell::BLANK).map_or(0, |last| last + 1)
    }

    /// The cell that covers `col`: its columns, text and pen.
    pub fn get(self, col: usize) -> (Range<usize>, String, &'a Pen) {
        let start = col - usize::from(is_spacer(self.cells, col));
        let cell = self.cells[start];
        let text = match char::from_u32(cell.glyph()) {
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

    /// Whether the pen of some cell in `cols` passes `test`.
    pub fn any_pen(self, cols: Range<usize>, test: impl Fn(&Pen) -> bool) -> bool {
        let is_possible = test(&Pen::DEFAULT) || self.tables.pens.iter().any(&test);
        is_possible && self.cells[cols].iter().any(|&cell| test(self.tables.pen(cell)))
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
                visit(self.tables.cluster(first), Kind::Cluster(width), self.tables.pen(first));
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
                    len +=
                        char::from_u32(glyph).map_or(0, |c| c.encode_utf8(&mut text[len..]).len());
                    col += 1;
                }
            }
            // SAFETY: up to `len`, `text` holds only ASCII bytes and whole encoded characters.
            let text = unsafe { str::from_utf8_unchecked(&text[..len]) };
            visit(text, Kind::Plain, self.tables.pen(first));
        }
        cells.len()
    }
}
