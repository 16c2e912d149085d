//! Changing a row of cells.

use std::ops::Range;

use super::{Cell, Cells, FIRST_CLUSTER, MAX_PENS, PEN_SHIFT, SPACE, SPACER, Tables};
use super::{is_spacer, same_pen_len};
use crate::pen::Pen;
use crate::store::Kind;
use crate::unicode::{self, Class};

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
        let recent = &self.tables.pens[self.tables.pens.len().saturating_sub(4)..];
        let back = recent.iter().rev().position(|known| known.bits == pen.bits && known == pen);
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
    #[inline]
    fn add_cluster(&mut self, text: &str) -> u32 {
        if self.tables.clusters.ends.len() > 3 * self.cells.len() {
            self.collect_clusters();
        }
        self.tables.clusters.push(text)
    }

    #[cold]
    fn collect_clusters(&mut self) {
        let clusters = &mut self.tables.clusters;
        let old = clusters.clone();
        clusters.clear();
        for cell in self.cells.iter_mut().filter(|cell| cell.glyph() >= FIRST_CLUSTER) {
            cell.0 = cell.pen() | clusters.push(old.get(cell.glyph()));
        }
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

    /// Fills `cols` with the cell of `width` columns that they start with.
    pub fn repeat(&mut self, cols: Range<usize>, width: usize) {
        let cells = self.open(cols);
        let pair = [cells[0], cells[width - 1]];
        let (pairs, odd) = cells.as_chunks_mut();
        pairs.fill(pair);
        odd.fill(pair[0]);
    }

    /// Fills `cols` with a plain, narrow character.
    pub fn fill(&mut self, cols: Range<usize>, c: char, pen: &Pen) {
        debug_assert_eq!(unicode::class(c), Class::Narrow);
        let cell = Cell(self.intern(pen) | u32::from(c));
        self.open(cols).fill(cell);
    }

    /// Blanks the cells of `cols` whose pens are not `kept`.
    pub fn erase_unless(&mut self, cols: Range<usize>, pen: &Pen, kept: impl Fn(&Pen) -> bool) {
        let blank = Cell(self.intern(pen) | SPACE);
        let mut col = cols.start;
        while col < cols.end {
            let end = col + same_pen_len(&self.cells[col..cols.end]);
            if !kept(self.tables.pen(self.cells[col])) {
                self.open(col..end).fill(blank);
            }
            col = end;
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

    /// Copies `cols` of another row to `col`. Half of a wide cell becomes a blank.
    pub fn copy(&mut self, source: Cells<'_>, cols: Range<usize>, col: usize) {
        let Tables { pens, clusters, .. } = source.tables;
        let mut rest = &source.cells[cols.clone()];
        let target = self.open(col..col + cols.len());
        if pens.is_empty() && clusters.is_empty() {
            target.copy_from_slice(rest);
            return self.blank_halves(source.cells, cols, col);
        }
        let mut at = col;
        while let Some(&first) = rest.first() {
            let run;
            (run, rest) = rest.split_at(same_pen_len(rest));
            let pen = self.intern(source.tables.pen(first));
            if clusters.is_empty() {
                self.cells[at..].iter_mut().zip(run).for_each(|(to, c)| to.0 = pen | c.glyph());
                at += run.len();
                continue;
            }
            for &cell in run {
                let glyph = match cell.glyph() {
                    FIRST_CLUSTER.. => self.add_cluster(source.tables.cluster(cell)),
                    plain => plain,
                };
                self.cells[at] = Cell(pen | glyph);
                at += 1;
            }
        }
        self.blank_halves(source.cells, cols, col);
    }

    /// Like [`CellsMut::copy`], from this row.
    pub fn copy_within(&mut self, cols: Range<usize>, col: usize) {
        let source = self.cells.to_vec();
        self.open(col..col + cols.len()).copy_from_slice(&source[cols.clone()]);
        self.blank_halves(&source, cols, col);
    }

    /// Blanks the halves of wide cells at the ends of what was copied from `cols` of `source` to `col`.
    #[inline]
    fn blank_halves(&mut self, source: &[Cell], cols: Range<usize>, col: usize) {
        for (edge, half) in [(cols.start, col), (cols.end, col + cols.len() - 1)] {
            if is_spacer(source, edge) {
                self.cells[half] = Cell(self.cells[half].pen() | SPACE);
            }
        }
    }

    /// Changes the pen of each cell that starts in `cols`.
    pub fn restyle(&mut self, cols: Range<usize>, change: impl Fn(&mut Pen)) {
        let mut col = cols.start + usize::from(is_spacer(self.cells, cols.start));
        let end = cols.end + usize::from(is_spacer(self.cells, cols.end));
        while col < end {
            let first = self.cells[col];
            let len = same_pen_len(&self.cells[col..end]);
            let mut pen = self.tables.pen(first).clone();
            change(&mut pen);
            let pen = self.intern(&pen);
            self.cells[col..col + len].iter_mut().for_each(|cell| cell.0 = cell.glyph() | pen);
            col += len;
        }
    }
}
