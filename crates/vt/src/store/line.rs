//! What a row has besides its cells: its packed text, its wrap, its marks and its images.

use std::ops::Range;
use std::sync::Arc;

use oriel_screen::{ImageStrip, Mark, Row};

use super::Kind;
use super::packed::Packed;
use super::tabs::TabColumns;
use crate::pen::Pen;

const MAX_MARKS: usize = 64;
const MAX_STRIPS: usize = 256;

/// By itself, a line is a packed row. In a [`Grid`](super::Grid) it may have been unpacked.
#[derive(Debug, Default)]
pub struct Line {
    /// The text is in the grid's cells and `tabs`, and `packed` may be stale.
    pub(super) unpacked: bool,
    /// From this column on, the cells of an unpacked row are blanks in the default pen.
    pub(super) blank_from: usize,
    /// The tabs of an unpacked row.
    pub(super) tabs: TabColumns,
    pub(super) packed: Packed,
    pub(super) packed_width: usize,
    /// What snapshots show, until the line changes.
    pub(super) row: Option<Arc<Row>>,
    /// Its text has not changed since [`FrozenRows`](super::FrozenRows) last copied it.
    pub(super) was_frozen: bool,
    /// It has not changed since `packed` was last made from its cells.
    pub(super) was_packed: bool,
    /// The columns after which the logical line goes on in the next row, or 0. It is short of the
    /// screen's width where a wide character did not fit.
    wrap_at: usize,
    attachments: Option<Box<Attachments>>,
}

/// What few rows have. Scrolling tests once for all of it.
#[derive(Debug, Default)]
pub(super) struct Attachments {
    marks: Vec<Mark>,
    /// By placement, and so oldest first.
    pub strips: Vec<ImageStrip>,
}

impl Line {
    /// Removes the text and the wrap.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.packed.clear();
        self.was_frozen = false;
        (self.unpacked, self.packed_width, self.wrap_at, self.row) = (false, 0, 0, None);
    }

    /// Notes a change of the columns before `end`.
    #[inline]
    pub(super) fn touch(&mut self, end: usize) {
        self.row = None;
        self.was_frozen = false;
        self.was_packed = false;
        if self.wrap_at != 0 {
            self.wrap_at = self.wrap_at.max(end);
        }
    }

    /// Writes a run of `width` columns at `col`, which is not before the packed text's end.
    #[inline(always)]
    pub(super) fn append(&mut self, col: usize, text: &str, width: usize, kind: Kind, pen: &Pen) {
        self.touch(col + width);
        self.pad_to(col);
        self.packed.push(text, kind, pen);
        self.packed_width = col + width;
    }

    /// Like [`Line::append`], for blanks.
    pub(super) fn append_blanks(&mut self, cols: Range<usize>, pen: &Pen) {
        self.append(cols.start, "", cols.len(), Kind::Plain, pen);
        self.packed.lengthen_with_blanks(cols.len());
    }

    #[inline]
    pub(super) fn pad_to(&mut self, col: usize) {
        if col > self.packed_width {
            self.packed.push_blanks(col - self.packed_width);
            self.packed_width = col;
        }
    }

    pub fn wrap_at(&self) -> usize {
        self.wrap_at
    }

    /// Sets where the line wraps, which must be 0 or past its text.
    #[inline]
    pub fn set_wrap(&mut self, at: usize) {
        if std::mem::replace(&mut self.wrap_at, at) != at {
            self.row = None;
            self.was_packed = false;
        }
    }

    #[inline(always)]
    pub(super) fn has_attachments(&self) -> bool {
        self.attachments.is_some()
    }

    /// Removes the marks and the strips.
    pub(super) fn take_attachments(&mut self) -> Attachments {
        self.row = None;
        self.attachments.take().map(|attachments| *attachments).unwrap_or_default()
    }

    fn attachments_mut(&mut self) -> &mut Attachments {
        self.row = None;
        self.attachments.get_or_insert_default()
    }

    pub fn marks(&self) -> &[Mark] {
        self.attachments.as_ref().map_or(&[], |attachments| &attachments.marks)
    }

    pub fn add_mark(&mut self, mark: Mark) {
        let marks = &mut self.attachments_mut().marks;
        if marks.len() < MAX_MARKS {
            marks.insert(marks.partition_point(|other| other.col <= mark.col), mark);
        }
    }

    #[inline]
    pub fn clear_marks(&mut self) {
        if !self.marks().is_empty() {
            self.attachments_mut().marks.clear();
        }
    }

    /// Adds a mark in place of any of its kind, because shells redraw their prompts.
    pub fn replace_mark(&mut self, mark: Mark) {
        self.attachments_mut().marks.retain(|other| other.kind != mark.kind);
        self.add_mark(mark);
    }

    pub fn strips(&self) -> &[ImageStrip] {
        self.attachments.as_ref().map_or(&[], |attachments| &attachments.strips)
    }

    /// A row that is full loses its oldest.
    pub(super) fn push_strip(&mut self, strip: ImageStrip) {
        let strips = &mut self.attachments_mut().strips;
        if strips.len() == MAX_STRIPS {
            strips.remove(0);
        }
        // The order must not depend on how the line has been wrapped before.
        let key = |it: &ImageStrip| (it.placement, it.col, it.part.row, it.part.col);
        strips.insert(strips.partition_point(|other| key(other) <= key(&strip)), strip);
    }

    pub fn retain_strips(&mut self, keep: impl FnMut(&ImageStrip) -> bool) {
        let Some(attachments) = &mut self.attachments else { return };
        let before = attachments.strips.len();
        attachments.strips.retain(keep);
        if attachments.strips.len() != before {
            self.row = None;
        }
    }

    /// Takes the columns `cols` out of the images that are part of the cells.
    #[inline(always)]
    pub fn cut_strips(&mut self, cols: &Range<usize>) {
        if self.has_attachments() {
            self.cut_inline_strips(cols.start, cols.end);
        }
    }

    #[cold]
    fn cut_inline_strips(&mut self, start: usize, end: usize) {
        let reach = |strip: &ImageStrip| strip.col as usize + usize::from(strip.part.cols);
        let is_hit =
            |it: &ImageStrip| it.is_inline && (it.col as usize).max(start) < reach(it).min(end);
        if !self.strips().iter().any(is_hit) {
            return;
        }
        for strip in std::mem::take(&mut self.attachments_mut().strips) {
            if !is_hit(&strip) {
                self.push_strip(strip);
                continue;
            }
            let first = strip.col as usize;
            for kept in [first..start, end..reach(&strip)].into_iter().filter(|it| !it.is_empty()) {
                let mut piece = ImageStrip { col: kept.start as u32, ..strip };
                piece.part.col += (kept.start - first) as u16;
                piece.part.cols = kept.len() as u16;
                self.push_strip(piece);
            }
        }
    }
}
