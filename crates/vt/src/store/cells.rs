//! The form of a line that can be changed anywhere: four bytes for each column.
//!
//! A cell is a glyph and an index into the line's own list of pens, so no table is shared between
//! lines and nothing is hashed. Pens and clusters that no cell uses are collected when their lists
//! have doubled. Cells past the end are blank.

use std::ops::Range;

use super::Kind;
use crate::pen::Pen;
use crate::unicode::{self, Class};

const PEN_SHIFT: u32 = 21;
const GLYPH: u32 = (1 << PEN_SHIFT) - 1;
/// More than the widest screen has columns.
const MAX_PENS: usize = 1 << (32 - PEN_SHIFT);
const BLANK: u32 = b' ' as u32;
/// The second column of a wide cell. Lower glyphs are plain characters.
const SPACER: u32 = char::MAX as u32 + 1;
/// The glyph of `clusters[0]`.
const FIRST_CLUSTER: u32 = SPACER + 1;

#[derive(Clone, Debug, Default)]
pub struct Cells {
    cells: Vec<u32>,
    /// Pen `n` is `pens[n - 1]`; pen 0 is the default.
    pens: Vec<Pen>,
    /// How many pens were in use when they were last collected.
    live_pens: usize,
    clusters: Vec<Box<str>>,
}

/// How many of the first `cells` are ASCII characters with these `pen` bits.
#[inline]
fn ascii_len(cells: &[u32], pen: u32) -> usize {
    let alike = |cells: &&[u32; 8]| cells.iter().fold(0, |all, cell| all | (cell ^ pen)) < 0x80;
    let whole = 8 * cells.as_chunks().0.iter().take_while(alike).count();
    whole + cells[whole..].iter().take_while(|&cell| cell ^ pen < 0x80).count()
}

impl Cells {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.pens.clear();
        self.clusters.clear();
        self.live_pens = 0;
    }

    /// The columns up to the last that is not a default blank.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|&cell| cell != BLANK).map_or(0, |last| last + 1)
    }

    fn pen_of(&self, cell: u32) -> &Pen {
        static DEFAULT: Pen = Pen::DEFAULT;
        self.pens.get(((cell >> PEN_SHIFT) as usize).wrapping_sub(1)).unwrap_or(&DEFAULT)
    }

    fn is_spacer(&self, col: usize) -> bool {
        self.cells.get(col).is_some_and(|cell| cell & GLYPH == SPACER)
    }

    /// The cell that covers `col`: its columns, text and pen.
    pub fn get(&self, col: usize) -> (Range<usize>, String, &Pen) {
        let start = col - usize::from(self.is_spacer(col));
        let cell = self.cells.get(start).copied().unwrap_or(BLANK);
        let text = match char::from_u32(cell & GLYPH) {
            Some(c) => c.into(),
            None => self.cluster_of(cell).into(),
        };
        (start..start + 1 + usize::from(self.is_spacer(start + 1)), text, self.pen_of(cell))
    }

    fn cluster_of(&self, cell: u32) -> &str {
        &self.clusters[((cell & GLYPH) - FIRST_CLUSTER) as usize]
    }

    /// Visits the runs up to [`Cells::width`].
    pub fn each_run(&self, mut visit: impl FnMut(&str, Kind, &Pen)) {
        let cells = &self.cells[..self.width()];
        let mut text = Vec::with_capacity(cells.len());
        let mut col = 0;
        while let Some(&first) = cells.get(col) {
            if first & GLYPH >= FIRST_CLUSTER {
                let width = 1 + u8::from(self.is_spacer(col + 1));
                visit(self.cluster_of(first), Kind::Cluster(width), self.pen_of(first));
                col += usize::from(width);
                continue;
            }
            text.clear();
            let pen = first & !GLYPH;
            while let Some(glyph @ ..=SPACER) = cells.get(col).map(|cell| cell ^ pen) {
                let ascii = ascii_len(&cells[col..], pen);
                text.extend(cells[col..col + ascii].iter().map(|&cell| cell as u8));
                if let Some(c) = char::from_u32(glyph).filter(|_| ascii == 0) {
                    text.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
                }
                col += ascii.max(1);
            }
            let text = str::from_utf8(&text).expect("characters were encoded");
            visit(text, Kind::Plain, self.pen_of(first));
        }
    }

    /// The pen bits of a cell written with `pen`. They are valid until the next call.
    #[inline]
    fn intern(&mut self, pen: &Pen) -> u32 {
        if pen.is_default() {
            return 0;
        }
        let back = self.pens.iter().rev().take(4).position(|known| known == pen);
        let back = back.unwrap_or_else(|| {
            if self.pens.len() >= (2 * self.live_pens + 32).min(MAX_PENS - 1) {
                self.collect_pens();
            }
            self.pens.push(pen.clone());
            0
        });
        ((self.pens.len() - back) as u32) << PEN_SHIFT
    }

    #[cold]
    fn collect_pens(&mut self) {
        let mut renumbered = vec![0; self.pens.len() + 1];
        for cell in &self.cells {
            renumbered[(cell >> PEN_SHIFT) as usize] = 1;
        }
        renumbered[0] = 0;
        let (mut numbers, mut live) = (renumbered[1..].iter_mut(), 0);
        self.pens.retain(|_| {
            let used = numbers.next().filter(|number| **number != 0);
            live += u32::from(used.is_some());
            used.map(|number| *number = live << PEN_SHIFT).is_some()
        });
        for cell in &mut self.cells {
            *cell = *cell & GLYPH | renumbered[(*cell >> PEN_SHIFT) as usize];
        }
        self.live_pens = self.pens.len();
    }

    /// The glyph of a new cluster.
    fn add_cluster(&mut self, text: &str) -> u32 {
        if self.clusters.len() > 2 * self.cells.len() {
            let mut old = std::mem::take(&mut self.clusters);
            for cell in self.cells.iter_mut().filter(|cell| **cell & GLYPH >= FIRST_CLUSTER) {
                let text = std::mem::take(&mut old[((*cell & GLYPH) - FIRST_CLUSTER) as usize]);
                *cell = *cell & !GLYPH | (FIRST_CLUSTER + self.clusters.len() as u32);
                self.clusters.push(text);
            }
        }
        self.clusters.push(text.into());
        FIRST_CLUSTER + self.clusters.len() as u32 - 1
    }

    /// Blanks the wide cell that straddles the left edge of `col`, if one does.
    #[inline]
    fn split(&mut self, col: usize) {
        if self.is_spacer(col) {
            let blank = self.cells[col] & !GLYPH | BLANK;
            self.cells[col - 1..=col].fill(blank);
        }
    }

    /// The cells of `cols`, made to exist and to share no wide cell with their neighbours.
    #[inline]
    fn open(&mut self, cols: Range<usize>) -> &mut [u32] {
        self.split(cols.start);
        self.split(cols.end);
        if self.cells.len() < cols.end {
            self.cells.resize(cols.end, BLANK);
        }
        &mut self.cells[cols]
    }

    /// Writes a run that is `width` columns wide.
    #[inline]
    pub fn write(&mut self, mut col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        let pen = self.intern(pen);
        let cells = self.open(col..col + width);
        if kind == Kind::Plain && text.len() == width {
            for (cell, byte) in cells.iter_mut().zip(text.bytes()) {
                *cell = pen | u32::from(byte);
            }
            return;
        }
        for (text, width) in kind.cells(text) {
            let mut chars = text.chars();
            let glyph = match (chars.next(), chars.next(), kind) {
                (Some(c), None, Kind::Plain) => c.into(),
                _ => self.add_cluster(text),
            };
            self.cells[col + width - 1] = pen | SPACER;
            self.cells[col] = pen | glyph;
            col += width;
        }
    }

    /// Fills `cols` with a plain, narrow character.
    pub fn fill(&mut self, cols: Range<usize>, c: char, pen: &Pen) {
        debug_assert_eq!(unicode::class(c), Class::Narrow);
        let cell = self.intern(pen) | u32::from(c);
        if cell == BLANK && cols.end >= self.cells.len() {
            self.split(cols.start);
            self.cells.truncate(cols.start);
        } else {
            self.open(cols).fill(cell);
        }
    }

    /// Whether the pen of some cell in `cols` passes `test`.
    pub fn any_pen(&self, cols: Range<usize>, test: impl Fn(&Pen) -> bool) -> bool {
        self.cells.iter().take(cols.end).skip(cols.start).any(|&cell| test(self.pen_of(cell)))
    }

    /// Blanks the cells of `cols` whose pens are not `kept`.
    pub fn erase_unless(&mut self, cols: Range<usize>, pen: &Pen, kept: impl Fn(&Pen) -> bool) {
        let mut start = cols.start;
        for col in cols.start..=cols.end {
            if col == cols.end || self.cells.get(col).is_some_and(|&c| kept(self.pen_of(c))) {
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
        let blank = self.intern(pen) | BLANK;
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
    pub fn copy(&mut self, col: usize, source: &Cells, cols: Range<usize>) {
        self.open(col..col + cols.len()).fill(BLANK);
        let (mut source_pen, mut pen) = (0, 0);
        for (to, from) in (col..).zip(cols.clone()) {
            let Some(&cell) = source.cells.get(from) else { break };
            if cell & !GLYPH != source_pen {
                (source_pen, pen) = (cell & !GLYPH, self.intern(source.pen_of(cell)));
            }
            let glyph = match cell & GLYPH {
                SPACER if from == cols.start => BLANK,
                _ if from + 1 == cols.end && source.is_spacer(cols.end) => BLANK,
                FIRST_CLUSTER.. => self.add_cluster(source.cluster_of(cell)),
                glyph => glyph,
            };
            self.cells[to] = pen | glyph;
        }
    }

    /// Changes the pen of each cell that starts in `cols`.
    pub fn restyle(&mut self, cols: Range<usize>, change: impl Fn(&mut Pen)) {
        self.cells.resize(self.cells.len().max(cols.end), BLANK);
        let mut col = cols.start + usize::from(self.is_spacer(cols.start));
        let end = cols.end + usize::from(self.is_spacer(cols.end));
        while col < end {
            let first = self.cells[col];
            let len = self.cells[col..end].iter().take_while(|&cell| cell ^ first <= GLYPH).count();
            let mut pen = self.pen_of(first).clone();
            change(&mut pen);
            let pen = self.intern(&pen);
            self.cells[col..col + len].iter_mut().for_each(|cell| *cell = *cell & GLYPH | pen);
            col += len;
        }
    }
}
