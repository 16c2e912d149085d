//! The packed form of a line: its text, and beside it a record for each change of pen.
//!
//! A record starts with a tag. In a run's record the tag's low bits count the bytes of the pen and
//! its high bits name the optional parts. Then come the bytes of text since the previous record,
//! the pen, and those parts. Text before the first record has the default pen.
//!
//! A tab's record gives its start, in bytes since the previous run's record, and its length.

use std::sync::Arc;

use oriel_screen::{CellRect, Fit, ImageStrip, Link, Mark, MarkKind, Row, Tab};

use crate::pen::Pen;
use crate::unicode;

const PEN_BYTES: u8 = 0x0f;
const UNDERLINE_COLOR: u8 = 0x10;
const NEW_LINK: u8 = 0x20;
const SAME_LINK: u8 = 0x40;
const CLUSTER: u8 = 0x80;
const STRIP: u8 = 0x0b;
const TAB_REST: u8 = 0x0c;
const TAB: u8 = 0x0d;
const MARK: u8 = 0x0e;
/// Ends a line's records in a page.
pub const LINE_END: u8 = 0x0f;

/// How a run's text fills cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// As [`unicode::cells`] cuts it.
    #[default]
    Plain,
    /// As [`unicode::clusters`] cuts it. No cell of it has become narrower as it grew.
    Clusters,
    /// It is one cell of this width.
    Cluster(u8),
}

impl Kind {
    /// The cells of a run of this kind, each with its width.
    pub fn cells(self, text: &str) -> impl Iterator<Item = (&str, usize)> {
        let (plain, clusters, cluster) = match self {
            Self::Plain => (text, "", None),
            Self::Clusters => ("", text, None),
            Self::Cluster(width) => ("", "", Some((text, width.into()))),
        };
        unicode::cells(plain).chain(unicode::clusters(clusters)).chain(cluster)
    }

    /// The bytes and columns of as many of a run's cells as fit in `room` columns.
    pub fn fit(self, text: &str, room: usize) -> (usize, usize) {
        let bytes = text.as_bytes();
        // One byte more shows that no mark follows the last cell.
        if self == Self::Plain && bytes[..bytes.len().min(room.saturating_add(1))].is_ascii() {
            return (text.len().min(room), text.len().min(room));
        }
        let ends = self.cells(text).scan((0, 0), |(len, cols), (cell, width)| {
            (*len, *cols) = (*len + cell.len(), *cols + width);
            Some((*len, *cols))
        });
        ends.take_while(|&(_, cols)| cols <= room).last().unwrap_or_default()
    }

    /// The columns of a run of this kind.
    pub fn width(self, text: &str) -> usize {
        self.fit(text, usize::MAX).1
    }

    /// Appends a run of this kind to `row`.
    pub fn push(self, text: &str, pen: &Pen, row: &mut Row) {
        let (style, link) = (pen.style(), pen.link.as_ref());
        if self == Self::Plain && text.is_ascii() {
            return row.push(text, Fit::Narrow, style, link);
        }
        let (mut start, mut end, mut fit) = (0, 0, Fit::Narrow);
        for (cell, width) in self.cells(text) {
            let next = Fit::of_cell(cell, width == 2);
            if next != fit || !matches!(next, Fit::Narrow | Fit::Wide) {
                row.push(&text[start..end], fit, style, link);
                (start, fit) = (end, next);
            }
            end += cell.len();
        }
        row.push(&text[start..], fit, style, link);
    }
}

#[inline]
fn put_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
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

/// A packed row that can grow at its end.
#[derive(Debug, Default)]
pub struct Packed {
    pub text: String,
    pub records: Vec<u8>,
    /// Where the last run starts in `text`.
    pub run_start: usize,
    /// Whether `records` holds a tab.
    pub has_tabs: bool,
    pen: Pen,
    kind: Kind,
}

impl Packed {
    #[inline]
    pub fn clear(&mut self) {
        self.text.clear();
        self.records.clear();
        self.has_tabs = false;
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
        match &pen.link {
            None => {}
            Some(_) if pen.link == self.pen.link => out[tag_at] |= SAME_LINK,
            Some(link) => {
                out[tag_at] |= NEW_LINK;
                for text in [&link.id, &link.uri] {
                    put_number(out, text.len());
                    out.extend_from_slice(text.as_bytes());
                }
            }
        }
        if kind != Kind::Plain {
            out[tag_at] |= CLUSTER;
            out.push(if let Kind::Cluster(width) = kind { width } else { 0 });
        }
        (self.pen, self.kind) = (pen.clone(), kind);
    }

    pub fn view(&self) -> PackedLine<'_> {
        PackedLine { text: &self.text, records: &self.records }
    }
}

enum Record<'a> {
    Run { after: usize, tag: u8, bits: u64, color: u32, link: [&'a [u8]; 2], kind: Kind },
    Mark(Mark),
    Strip(ImageStrip),
    Tab(Tab),
}

/// Reads records up to the end of a line.
struct Records<'a>(&'a [u8]);

impl<'a> Records<'a> {
    fn bytes(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).expect("records are whole")
    }

    fn integer(&mut self, len: usize) -> u64 {
        self.bytes(len).iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    #[cold]
    fn strip(&mut self) -> ImageStrip {
        let is_inline = self.integer(1) == 1;
        let [placement, first_col] = [(); 2].map(|()| self.number() as u32);
        let [row, col, rows, cols] = [(); 4].map(|()| self.number() as u16);
        ImageStrip { placement, col: first_col, part: CellRect { row, col, rows, cols }, is_inline }
    }

    fn number(&mut self) -> usize {
        match self.integer(1) as usize {
            low @ ..0x80 => low,
            low => low & 0x7f | self.number() << 7,
        }
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        use MarkKind::{End, Input, Output, Prompt};
        let tag = *self.0.split_off_first().filter(|&&tag| tag != LINE_END)?;
        if tag == MARK {
            let kind = [Prompt, Input, Output, End][self.integer(1) as usize];
            return Some(Record::Mark(Mark { kind, col: self.number() as u32 }));
        }
        if tag == STRIP {
            return Some(Record::Strip(self.strip()));
        }
        let after = self.number();
        if matches!(tag, TAB | TAB_REST) {
            let blanks = after..after + self.number();
            return Some(Record::Tab(Tab { continues: tag == TAB_REST, ..Tab::new(blanks) }));
        }
        let bits = self.integer((tag & PEN_BYTES).into());
        let color = self.integer(if tag & UNDERLINE_COLOR == 0 { 0 } else { 4 }) as u32;
        let link = [(); 2].map(|()| {
            let len = if tag & NEW_LINK == 0 { 0 } else { self.number() };
            self.bytes(len)
        });
        let kind = match tag & CLUSTER {
            0 => Kind::Plain,
            _ => match self.integer(1) as u8 {
                0 => Kind::Clusters,
                width => Kind::Cluster(width),
            },
        };
        Some(Record::Run { after, tag, bits, color, link, kind })
    }
}

/// The length of the first line's records, with their end.
pub fn line_len(records: &[u8]) -> usize {
    let mut reader = Records(records);
    reader.by_ref().for_each(drop);
    records.len() - reader.0.len()
}

/// A packed row or logical line, to read.
#[derive(Clone, Copy, Debug)]
pub struct PackedLine<'a> {
    pub text: &'a str,
    pub records: &'a [u8],
}

impl<'a> PackedLine<'a> {
    /// Visits each run that has text.
    pub fn each_run(self, mut visit: impl FnMut(&'a str, Kind, &Pen)) {
        let (mut rest, mut pen, mut current) = (self.text, Pen::DEFAULT, Kind::Plain);
        for record in Records(self.records) {
            let Record::Run { after, tag, bits, color, link, kind } = record else { continue };
            if after > 0 {
                visit(&rest[..after], current, &pen);
                rest = &rest[after..];
            }
            (pen.bits, pen.underline_color, current) = (bits, color, kind);
            if tag & SAME_LINK == 0 {
                pen.link = (tag & NEW_LINK != 0).then(|| {
                    let [id, uri] = link.map(|bytes| String::from_utf8_lossy(bytes).into_owned());
                    Arc::new(Link { id, uri })
                });
            }
        }
        if !rest.is_empty() {
            visit(rest, current, &pen);
        }
    }

    pub fn marks(self) -> impl Iterator<Item = Mark> {
        Records(self.records).filter_map(|record| match record {
            Record::Mark(mark) => Some(mark),
            _ => None,
        })
    }

    pub fn strips(self) -> impl Iterator<Item = ImageStrip> {
        Records(self.records).filter_map(|record| match record {
            Record::Strip(strip) => Some(strip),
            _ => None,
        })
    }

    /// The records, with each tab counted from the start of the whole text.
    fn placed_records(self) -> impl Iterator<Item = Record<'a>> {
        let mut run_start = 0;
        Records(self.records).map(move |mut record| {
            match &mut record {
                Record::Run { after, .. } => run_start += *after,
                Record::Tab(tab) => *tab = tab.moved_to(run_start + tab.range().start),
                Record::Mark(_) | Record::Strip(_) => {}
            }
            record
        })
    }

    pub fn tabs(self) -> impl Iterator<Item = Tab> {
        self.placed_records().filter_map(|record| match record {
            Record::Tab(tab) => Some(tab),
            _ => None,
        })
    }

    /// The line as a row. One that is not `wrapped` loses its trailing blanks.
    pub fn row(self, wrapped: bool) -> Row {
        let mut row = Row::with_capacity(self.text.len());
        self.each_run(|text, kind, pen| kind.push(text, pen, &mut row));
        for record in self.placed_records() {
            match record {
                Record::Run { .. } => {}
                Record::Mark(mark) => row.marks.push(mark),
                Record::Strip(strip) => row.strips.push(strip),
                Record::Tab(tab) => row.add_tab(tab),
            }
        }
        row.marks.sort_by_key(|mark| mark.col);
        row.strips.sort_by_key(|strip| (strip.placement, strip.col));
        row.wrapped = wrapped;
        if !wrapped {
            row.trim_end();
        }
        row
    }
}
