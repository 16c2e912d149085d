//! Writing a packed line.

use std::sync::Arc;

use oriel_screen::{CellRect, ImageStrip, Link, Mark, Tab};

use super::{
    CLUSTER, HAS_LINK, KINDS, LINK, MARK, PackedLine, STRIP, TAB, TAB_REST, UNDERLINE_COLOR,
};
use crate::pen::Pen;
use crate::store::Kind;

#[inline]
fn put_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends a link's record.
pub fn put_link(out: &mut Vec<u8>, link: &Link) {
    out.push(LINK);
    for text in [&link.id, &link.uri] {
        put_number(out, text.len());
        out.extend_from_slice(text.as_bytes());
    }
}

/// Appends a shell mark's record.
pub fn put_mark(out: &mut Vec<u8>, mark: Mark) {
    out.extend([MARK, mark.kind as u8]);
    put_number(out, mark.col as usize);
}

/// Appends the record of a strip of an image.
pub fn put_strip(out: &mut Vec<u8>, strip: ImageStrip) {
    let CellRect { row, col, rows, cols } = strip.part;
    out.extend([STRIP, strip.is_inline.into()]);
    for number in
        [strip.placement, strip.col].into_iter().chain([row, col, rows, cols].map(u32::from))
    {
        put_number(out, number as usize);
    }
}

#[inline]
fn put_tab(out: &mut Vec<u8>, tab: Tab) {
    out.push(if tab.continues { TAB_REST } else { TAB });
    put_number(out, tab.range().start);
    put_number(out, tab.len.into());
}

/// Appends the record that ends a row after `len` more bytes, so that another row can follow.
pub fn put_row_end(out: &mut Vec<u8>, len: usize) {
    out.push(0);
    put_number(out, len);
}

/// The first and the last link in a row.
#[derive(Debug)]
pub struct RowLinks {
    /// It has no record.
    pub first: Arc<Link>,
    pub last: Arc<Link>,
}

/// A packed row that can grow at its end.
#[derive(Debug, Default)]
pub struct Packed {
    pub text: String,
    pub records: Vec<u8>,
    /// Where the last run starts in `text`.
    pub run_start: usize,
    /// Whether `records` holds a tab.
    pub has_tabs: bool,
    pub links: Option<RowLinks>,
    pen: Pen,
    kind: Kind,
}

impl Packed {
    #[inline]
    pub fn clear(&mut self) {
        self.text.clear();
        self.records.clear();
        self.has_tabs = false;
        self.links = None;
        (self.run_start, self.pen, self.kind) = (0, Pen::DEFAULT, Kind::Plain);
    }

    #[inline]
    pub fn push(&mut self, text: &str, kind: Kind, pen: &Pen) {
        if *pen != self.pen || kind != Kind::Plain || self.kind != Kind::Plain {
            self.begin_run(kind, pen);
        }
        self.text.push_str(text);
    }

    pub fn push_blanks(&mut self, count: usize) {
        self.push("", Kind::Plain, &Pen::DEFAULT);
        self.lengthen_with_blanks(count);
    }

    /// Adds blanks to the last run.
    #[inline]
    pub fn lengthen_with_blanks(&mut self, mut count: usize) {
        const BLANKS: &str = match str::from_utf8(&[b' '; 256]) {
            Ok(blanks) => blanks,
            Err(_) => unreachable!(),
        };
        while count > 0 {
            let part = count.min(BLANKS.len());
            self.text.push_str(&BLANKS[..part]);
            count -= part;
        }
    }

    /// Appends the blanks of a tab.
    #[inline]
    pub fn push_tab(&mut self, width: usize) {
        self.push_blanks(width);
        self.has_tabs = true;
        let end = self.text.len() - self.run_start;
        put_tab(&mut self.records, Tab::new(end - width..end));
    }

    /// Notes the tabs in the text of a row that has none noted yet.
    pub fn set_tabs(&mut self, tabs: impl IntoIterator<Item = Tab>) {
        let mut records = Vec::new();
        for tab in tabs {
            put_tab(&mut records, tab);
        }
        self.has_tabs = !records.is_empty();
        // Before every run's record, they count from the start of the row.
        self.records.splice(..0, records);
    }

    #[inline]
    fn begin_run(&mut self, kind: Kind, pen: &Pen) {
        let out = &mut self.records;
        let tag_at = out.len();
        let pen_bytes = 8 - pen.bits.leading_zeros() as usize / 8;
        out.push(pen_bytes as u8);
        put_number(out, self.text.len() - self.run_start);
        out.extend_from_slice(&pen.bits.to_le_bytes());
        out.truncate(out.len() - 8 + pen_bytes);
        if !self.is_simple(kind, pen) {
            self.put_optional_parts(tag_at, kind, pen);
        }
        (self.run_start, self.pen.bits) = (self.text.len(), pen.bits);
    }

    /// Whether neither the last run nor one of `kind` and `pen` has any optional part.
    #[inline]
    fn is_simple(&self, kind: Kind, pen: &Pen) -> bool {
        (pen.underline_color | self.pen.underline_color == 0)
            & (pen.link.is_none() & self.pen.link.is_none())
            & (matches!(kind, Kind::Plain) & matches!(self.kind, Kind::Plain))
    }

    #[inline(never)]
    fn put_optional_parts(&mut self, tag_at: usize, kind: Kind, pen: &Pen) {
        let out = &mut self.records;
        if pen.underline_color != 0 {
            out[tag_at] |= UNDERLINE_COLOR;
            out.extend_from_slice(&pen.underline_color.to_le_bytes());
        }
        if let Some(number) = KINDS.iter().position(|&known| known == kind) {
            out[tag_at] |= CLUSTER;
            out.push(number as u8);
        }
        if let Some(link) = &pen.link {
            out[tag_at] |= HAS_LINK;
            match &mut self.links {
                None => self.links = Some(RowLinks { first: link.clone(), last: link.clone() }),
                Some(links) if links.last == *link => {}
                Some(links) => {
                    put_link(out, link);
                    links.last = link.clone();
                }
            }
        }
        (self.pen, self.kind) = (pen.clone(), kind);
    }

    pub fn view(&self) -> PackedLine<'_> {
        let first_link = self.links.as_ref().map(|links| &links.first);
        PackedLine { text: &self.text, records: &self.records, first_link }
    }
}
