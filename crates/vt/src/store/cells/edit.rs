//! Changing a row of cells.

use std::ops::Range;

use super::{Cell, FIRST_CLUSTER, SPACE, SPACER, Tables, is_spacer, mask};
use crate::pen::{AttributeChange, Flags, Pen};
use crate::store::Kind;
use crate::unicode::{self, Class};

/// A row of cells, to change.
pub struct CellsMut<'a> {
    pub cells: &'a mut [Cell],
    pub tables: &'a mut Tables,
}

/// The character of a cell, if it is only one, is plain and has its usual width.
#[inline]
fn plain_char(cell: &str, width: usize) -> Option<char> {
    let c = cell.chars().next().filter(|c| c.len_utf8() == cell.len())?;
    let usual = if width == 2 { Class::Wide } else { Class::Narrow };
    (unicode::class(c) == usual).then_some(c)
}

impl CellsMut<'_> {
    /// Blanks the wide cell that straddles the left edge of `col`, if one does.
    #[inline]
    fn split(&mut self, col: usize) {
        if is_spacer(self.cells, col) {
            let blank = Cell(self.cells[col].pen() | SPACE);
            self.cells[col - 1..=col].fill(blank);
        }
    }

    /// Makes an emoji one column wide if only its selector has made it reach into `col`. A program that
    /// writes there has counted one column for it, as vim does, and does not mean to remove it.
    #[inline]
    fn narrow_emoji_before(&mut self, col: usize) {
        let is_selected = |text: &str| text.chars().count() == 2 && text.ends_with('\u{fe0f}');
        if is_spacer(self.cells, col)
            && self.cells[col - 1].glyph() >= FIRST_CLUSTER
            && let text = self.tables.cluster(self.cells[col - 1])
            && is_selected(text)
            && text.starts_with(|c| unicode::width(c) == 1)
        {
            self.cells[col] = Cell(self.cells[col].pen() | SPACE);
        }
    }

    /// The cells of `cols`, made to share no wide cell with their neighbours.
    #[inline]
    pub fn open(&mut self, cols: Range<usize>) -> &mut [Cell] {
        self.split(cols.start);
        self.split(cols.end);
        &mut self.cells[cols]
    }

    /// Writes a run that is `width` columns wide.
    pub fn write(&mut self, col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        let pen = self.tables.add_pen(pen);
        self.narrow_emoji_before(col);
        let cells = self.open(col..col + width);
        if kind == Kind::Plain && text.len() == width {
            for (cell, byte) in cells.iter_mut().zip(text.bytes()) {
                cell.0 = pen | u64::from(byte);
            }
            return;
        }
        let mut at = 0;
        let is_simple = kind == Kind::Plain
            && text.chars().all(|c| {
                let class = unicode::class(c);
                if class != Class::Mark {
                    cells[at] = Cell(pen | u64::from(c));
                    at += 1;
                }
                if class == Class::Wide {
                    cells[at] = Cell(pen | SPACER);
                    at += 1;
                }
                class != Class::Mark
            });
        if !is_simple {
            self.write_by_cell(col, text, kind, pen);
        }
    }

    /// Writes a run over blanks, and gives the column after it.
    pub fn append(&mut self, col: usize, text: &str, kind: Kind, pen: &Pen) -> usize {
        if kind == Kind::Plain {
            let width = kind.width(text);
            self.write(col, text, width, kind, pen);
            return col + width;
        }
        let pen = self.tables.add_pen(pen);
        self.write_by_cell(col, text, kind, pen)
    }

    /// Writes any run with the pen bits `pen`, and gives the column after it.
    fn write_by_cell(&mut self, mut col: usize, text: &str, kind: Kind, pen: u64) -> usize {
        kind.cells(text).for_each(|(cell, width)| {
            let glyph = match plain_char(cell, width) {
                Some(c) => u64::from(c),
                None => self.tables.add_cluster(cell),
            };
            self.cells[col] = Cell(pen | glyph);
            if width == 2 {
                self.cells[col + 1] = Cell(pen | SPACER);
            }
            col += width;
        });
        col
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
        let cell = Cell(self.tables.add_pen(pen) | u64::from(c));
        self.open(cols).fill(cell);
    }

    /// Blanks the cells of `cols` that have none of the flags `kept`.
    pub fn erase_unless(&mut self, cols: Range<usize>, pen: &Pen, kept: Flags) {
        let blank = Cell(self.tables.add_pen(pen) | SPACE);
        let is_kept = |cell: &Cell| cell.0 & mask(kept) != 0;
        for edge in [cols.start, cols.end] {
            if !self.cells.get(edge).is_some_and(is_kept) {
                self.split(edge);
            }
        }
        for cell in &mut self.cells[cols] {
            *cell = if is_kept(cell) { *cell } else { blank };
        }
    }

    /// Moves the cells of `cols` by `count` columns, and blanks those that this frees.
    pub fn shift(&mut self, cols: Range<usize>, count: usize, rightwards: bool, pen: &Pen) {
        let count = count.min(cols.len());
        let blank = Cell(self.tables.add_pen(pen) | SPACE);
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

    /// Copies `cols` of `source`, another row of the same screen, to `col`. Half of a wide cell becomes
    /// a blank.
    #[inline]
    pub fn copy(&mut self, source: &[Cell], cols: Range<usize>, col: usize) {
        self.open(col..col + cols.len()).copy_from_slice(&source[cols.clone()]);
        self.blank_if(is_spacer(source, cols.start), col);
        self.blank_if(is_spacer(source, cols.end), col + cols.len() - 1);
    }

    /// Like [`CellsMut::copy`], from this row.
    pub fn copy_within(&mut self, cols: Range<usize>, col: usize) {
        let end = col + cols.len();
        // Each edge of the source and the target, with the half that is left if it cuts a wide cell.
        let edges =
            [(cols.start, col), (cols.end, end - 1), (col, col.saturating_sub(1)), (end, end)];
        let halves = edges.map(|(edge, half)| (is_spacer(self.cells, edge), half));
        self.cells.copy_within(cols, col);
        for (is_cut, half) in halves {
            self.blank_if(is_cut, half);
        }
    }

    /// Blanks the half of a wide cell at `col`, if the cell `is_cut`.
    #[inline]
    fn blank_if(&mut self, is_cut: bool, col: usize) {
        if is_cut {
            self.cells[col] = Cell(self.cells[col].pen() | SPACE);
        }
    }

    /// Changes the flags of each cell that starts in `cols`.
    pub fn restyle(&mut self, cols: Range<usize>, change: AttributeChange) {
        let start = cols.start + usize::from(is_spacer(self.cells, cols.start));
        let end = cols.end + usize::from(is_spacer(self.cells, cols.end));
        for cell in &mut self.cells[start..end] {
            cell.0 = (cell.0 & !mask(change.cleared)) ^ mask(change.flipped);
        }
    }
}
