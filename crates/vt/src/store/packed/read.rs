//! Reading a packed line.

use std::sync::Arc;

use oriel_screen::{CellRect, ImageStrip, Link, Mark, MarkKind, Row, Tab};

use super::{
    CLUSTER, HAS_LINK, KINDS, LINE_END, LINK, MARK, PEN_BYTES, STRIP, TAB, TAB_REST,
    UNDERLINE_COLOR,
};
use crate::pen::Pen;
use crate::store::Kind;

enum Record<'a> {
    Run { after: usize, bits: u64, color: u32, has_link: bool, kind: Kind },
    Link { id: &'a [u8], uri: &'a [u8] },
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
        if tag == LINK {
            let [id, uri] = [(); 2].map(|()| {
                let len = self.number();
                self.bytes(len)
            });
            return Some(Record::Link { id, uri });
        }
        let after = self.number();
        if matches!(tag, TAB | TAB_REST) {
            let blanks = after..after + self.number();
            return Some(Record::Tab(Tab { continues: tag == TAB_REST, ..Tab::new(blanks) }));
        }
        let bits = self.integer((tag & PEN_BYTES).into());
        let color = self.integer(if tag & UNDERLINE_COLOR == 0 { 0 } else { 4 }) as u32;
        let kind = match tag & CLUSTER {
            0 => Kind::Plain,
            _ => KINDS[self.integer(1) as usize],
        };
        Some(Record::Run { after, bits, color, has_link: tag & HAS_LINK != 0, kind })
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
    /// The link of the runs that come before any link's record.
    pub first_link: Option<&'a Arc<Link>>,
}

impl<'a> PackedLine<'a> {
    /// Visits each run that has text.
    pub fn each_run(self, mut visit: impl FnMut(&'a str, Kind, &Pen)) {
        let mut rest = self.text;
        let mut pen = Pen::DEFAULT;
        let mut current = Kind::Plain;
        let mut last_link = self.first_link.cloned();
        let mut is_linked = false;
        for record in Records(self.records) {
            match record {
                Record::Run { after, bits, color, has_link, kind } => {
                    if after > 0 {
                        visit(&rest[..after], current, &pen);
                        rest = &rest[after..];
                    }
                    pen.bits = bits;
                    pen.underline_color = color;
                    current = kind;
                    is_linked = has_link;
                }
                Record::Link { id, uri } => {
                    let [id, uri] = [id, uri].map(|it| String::from_utf8_lossy(it).into_owned());
                    last_link = Some(Arc::new(Link { id, uri }));
                }
                _ => continue,
            }
            pen.link = last_link.as_ref().filter(|_| is_linked).cloned();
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
                Record::Link { .. } | Record::Mark(_) | Record::Strip(_) => {}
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
                Record::Run { .. } | Record::Link { .. } => {}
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
