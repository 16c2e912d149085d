//! The form of a line that can be changed anywhere: a row of the grid, four bytes for each column.
//!
//! A cell is a glyph and an index into the line's own list of pens, so no table is shared between
//! lines and nothing is hashed. Pens and clusters that no cell uses are collected when their lists
//! have doubled.

use std::ops::Range;

use alacritty_terminal::grid::GridCell;
use alacritty_terminal::term::cell::Flags;

use super::Kind;
use crate::pen::Pen;
use crate::unicode::{self, Class};

const PEN_SHIFT: u32 = 21;
const GLYPH: u32 = (1 << PEN_SHIFT) - 1;
/// More than the widest screen has columns.
const MAX_PENS: usize = 1 << (32 - PEN_SHIFT);
const SPACE: u32 = b' ' as u32;
/// The second column of a wide cell. Lower glyphs are plain characters.
const SPACER: u32 = char::MAX as u32 + 1;
/// The glyph of `clusters[0]`.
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
    clusters: Vec<Box<str>>,
}

impl Tables {
    pub fn clear(&mut self) {
        self.pens.clear();
        self.clusters.clear();
        self.live_pens = 0;
    }

    fn pen(&self, cell: Cell) -> &Pen {
        static DEFAULT: Pen = Pen::DEFAULT;
        self.pens.get(((cell.0 >> PEN_SHIFT) as usize).wrapping_sub(1)).unwrap_or(&DEFAULT)
    }

    fn cluster(&self, cell: Cell) -> &str {
        &self.clusters[(cell.glyph() - FIRST_CLUSTER) as usize]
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

/// A row of cells, to read.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub cells: &'a [Cell],
    pub tables: &'a Tables,
}

/// A row of cells, apart from its grid.
pub struct CopiedCells(Vec<Cell>, Tables);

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
        self.cells[cols].iter().any(|&cell| test(self.tables.pen(cell)))
    }

    pub fn copied(self) -> CopiedCells {
        CopiedCells(self.cells.into(), self.tables.clone())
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

/// A row of cells, to change.
pub struct CellsMut<'a> {
    pub cells: &'a mut [Cell],
    pub tables: &'a mut Tables,
}

impl CellsMut<'_> {
    /// The pen bits of a cell written with `pen`. They are valid until the next call.
    #[inline]
    fn intern(&mut self, pen: &Pen) -> u32 {
        if pen.is_default() {
            return 0;
        }
        let back = self.tables.pens.iter().rev().take(4).position(|known| known == pen);
        let back = back.unwrap_or_else(|| {
            if self.tables.pens.len() >= (2 * self.tables.live_pens + 32).min(MAX_PENS - 1) {
                self.collect_pens();
            }
            self.tables.pens.push(pen.clone());
            0
        });
        ((self.tables.pens.len() - back) as u32) << PEN_SHIFT
    }

    #[cold]
    fn collect_pens(&mut self) {
        let mut renumbered = vec![0; self.tables.pens.len() + 1];
        for cell in self.cells.iter() {
            renumbered[(cell.0 >> PEN_SHIFT) as usize] = 1;
        }
        renumbered[0] = 0;
        let (mut numbers, mut live) = (renumbered[1..].iter_mut(), 0);
        self.tables.pens.retain(|_| {
            let used = numbers.next().filter(|number| **number != 0);
            live += u32::from(used.is_some());
            used.map(|number| *number = live << PEN_SHIFT).is_some()
        });
        for cell in self.cells.iter_mut() {
            cell.0 = cell.glyph() | renumbered[(cell.0 >> PEN_SHIFT) as usize];
        }
        self.tables.live_pens = self.tables.pens.len();
    }

    /// The glyph of a new cluster.
    fn add_cluster(&mut self, text: &str) -> u32 {
        let clusters = &mut self.tables.clusters;
        if clusters.len() > 2 * self.cells.len() {
            let mut old = std::mem::take(clusters);
            for cell in self.cells.iter_mut().filter(|cell| cell.glyph() >= FIRST_CLUSTER) {
                clusters.push(std::mem::take(&mut old[(cell.glyph() - FIRST_CLUSTER) as usize]));
                cell.0 = cell.pen() | (FIRST_CLUSTER + clusters.len() as u32 - 1);
            }
        }
        clusters.push(text.into());
        FIRST_CLUSTER + clusters.len() as u32 - 1
    }

    /// Blanks the wide cell that straddles the left edge of `col`, if one does.
    #[inline]
    fn split(&mut self, col: usize) {
        if is_spacer(self.cells, col) {
            let blank = Cell(self.cells[col].pen() | SPACE);
            self.cells[col - 1..=col].fill(blank);
        }
    }

    /// The cells of `cols`, made to share no wide cell with their neighbours.
    #[inline]
    fn open(&mut self, cols: Range<usize>) -> &mut [Cell] {
        self.split(cols.start);
        self.split(cols.end);
        &mut self.cells[cols]
    }

    /// Writes a run that is `width` columns wide.
    pub fn write(&mut self, mut col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        let pen = self.intern(pen);
        let cells = self.open(col..col + width);
        if kind == Kind::Plain && text.len() == width {
            for (cell, byte) in cells.iter_mut().zip(text.bytes()) {
                cell.0 = pen | u32::from(byte);
            }
            return;
        }
        let mut at = 0;
        let is_simple = kind == Kind::Plain
            && text.chars().all(|c| {
                let class = unicode::class(c);
                if class != Class::Mark {
                    cells[at] = Cell(pen | u32::from(c));
                    at += 1;
                }
                if class == Class::Wide {
                    cells[at] = Cell(pen | SPACER);
                    at += 1;
                }
                class != Class::Mark
            });
        if is_simple {
            return;
        }
        for (cell, width) in kind.cells(text) {
            let is_plain = |&c: &char| match unicode::class(c) {
                Class::Narrow => width == 1,
                Class::Wide => width == 2,
                Class::Mark | Class::Special => false,
            };
            let plain = cell.parse().ok().filter(is_plain);
            self.cells[col] = Cell(pen | plain.map_or_else(|| self.add_cluster(cell), u32::from));
            self.cells[col + 1..col + width].fill(Cell(pen | SPACER));
            col += width;
        }
    }

    /// Fills `cols` with a plain, narrow character.
    pub fn fill(&mut self, cols: Range<usize>, c: char, pen: &Pen) {
        debug_assert_eq!(unicode::class(c), Class::Narrow);
        let cell = Cell(self.intern(pen) | u32::from(c));
        self.open(cols).fill(cell);
    }

    /// Blanks the cells of `cols` whose pens are not `kept`.
    pub fn erase_unless(&mut self, cols: Range<usize>, pen: &Pen, kept: impl Fn(&Pen) -> bool) {
        let mut start = cols.start;
        for col in cols.start..=cols.end {
            if col == cols.end || kept(self.tables.pen(self.cells[col])) {
                if start < col {
                    self.fill(start..col, ' ', pen);
                }
                start = col + 1;
            }
        }
    }

    /// Moves the cells of `cols` by `count` columns, and blanks those that this frees.
    pub fn shift(&mut self, cols: Range<usize>, count: usize, rightwards: bool, pen: &Pen) {
        let count = count.min(cols.len());
        let blank = Cell(self.intern(pen) | SPACE);
        self.split(if rightwards { cols.end - count } else { cols.start + count });
        let cells = self.open(cols);
        let kept = cells.len() - count;
        if rightwards {
            cells.copy_within(..kept, count);
            cells[..count].fill(blank);
        } else {
            cells.copy_within(count.., 0);
            cells[kept..].fill(blank);
        }
    }

    /// Copies `cols` of `source` to `col`. Half of a wide cell becomes a blank.
    pub fn copy(&mut self, col: usize, mut source: CopiedCells, cols: Range<usize>) {
        CellsMut { cells: &mut source.0, tables: &mut source.1 }.open(cols.clone());
        self.open(col..col + cols.len()).fill(Cell::BLANK);
        let (CopiedCells(cells, tables), mut col) = (source, col);
        let alike = |a: &Cell, b: &Cell| a.pen() == b.pen() && a.glyph().max(b.glyph()) <= SPACER;
        for run in cells[cols].chunk_by(alike) {
            let pen = self.intern(tables.pen(run[0]));
            if run[0].glyph() >= FIRST_CLUSTER {
                self.cells[col] = Cell(pen | self.add_cluster(tables.cluster(run[0])));
            } else {
                self.cells[col..].iter_mut().zip(run).for_each(|(to, c)| to.0 = pen | c.glyph());
            }
            col += run.len();
        }
    }

    /// Changes the pen of each cell that starts in `cols`.
    pub fn restyle(&mut self, cols: Range<usize>, change: impl Fn(&mut Pen)) {
        let mut col = cols.start + usize::from(is_spacer(self.cells, cols.start));
        let end = cols.end + usize::from(is_spacer(self.cells, cols.end));
        while col < end {
            let first = self.cells[col];
            let len = self.cells[col..end].iter().take_while(|c| c.pen() == first.pen()).count();
            let mut pen = self.tables.pen(first).clone();
            change(&mut pen);
            let pen = self.intern(&pen);
            self.cells[col..col + len].iter_mut().for_each(|cell| cell.0 = cell.glyph() | pen);
            col += len;
        }
    }
}
