//! A page of history: consecutive logical lines, packed, and compressed once there are enough.
//!
//! Text and records are kept apart, so that a search decompresses and reads only text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use lz4_flex::block::compress_prepend_size;
use oriel_screen::{CellRect, ImageStrip, Link, Mark};
use serde::{Deserialize, Serialize};

use super::packed::{self, LINE_END, RowLinks};
use super::{Line, PackedLine};
use crate::Chunk;

/// Lines that can be read. Only the newest page may end in an unfinished line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Page {
    /// The number of its first line.
    pub first: u64,
    /// Each finished line ends in a newline.
    pub text: String,
    #[serde(with = "serde_bytes")]
    records: Vec<u8>,
    /// Where each finished line ends in `text` and in `records`.
    ends: Vec<(u32, u32)>,
    has_marks: bool,
    /// The link that was named last, and the number of the line that named it.
    #[serde(skip)]
    last_link: Option<(u64, Arc<Link>)>,
}

impl Page {
    pub fn starting_at(first: u64) -> Self {
        Self { first, ..Self::default() }
    }

    /// The numbers of the finished lines.
    pub fn range(&self) -> Range<u64> {
        self.first..self.first + self.ends.len() as u64
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + self.records.len()
    }

    /// Appends the marks and strips of the next row, which starts at column `start` of its line.
    pub fn push_attachments(&mut self, line: &Line, start: u32) {
        for &mark in line.marks() {
            packed::put_mark(&mut self.records, Mark { col: start + mark.col, ..mark });
            self.has_marks = true;
        }
        for &strip in line.strips() {
            // What it shows below this row goes to the row that follows.
            let part = CellRect { rows: 1, ..strip.part };
            let strip = ImageStrip { col: start + strip.col, part, ..strip };
            packed::put_strip(&mut self.records, strip);
        }
    }

    /// Appends a packed row.
    #[inline(always)]
    pub fn push(&mut self, line: &Line) {
        let wrapped = line.wrap_at() != 0;
        let row = &line.packed;
        self.text.push_str(&row.text);
        if !row.records.is_empty() {
            if let Some(links) = &row.links {
                self.name_first_link(links);
            }
            self.records.extend_from_slice(&row.records);
        }
        if wrapped {
            packed::put_row_end(&mut self.records, row.text.len() - row.run_start);
        }
    }

    /// Names the next row's first link, unless that goes on from the row before.
    #[cold]
    fn name_first_link(&mut self, links: &RowLinks) {
        let number = self.range().end;
        let before = self.last_link.replace((number, links.last.clone()));
        if before.is_none_or(|(line, link)| line != number || link != links.first) {
            packed::put_link(&mut self.records, &links.first);
        }
    }

    #[inline]
    pub fn finish_line(&mut self) {
        self.text.push('\n');
        self.records.push(LINE_END);
        self.ends.push((self.text.len() as u32, self.records.len() as u32));
    }

    fn start_of(&self, index: usize) -> (usize, usize) {
        let (text, records) = index.checked_sub(1).map_or((0, 0), |before| self.ends[before]);
        (text as usize, records as usize)
    }

    /// Line `number`. The one at the end of the range is the unfinished line, which may be empty.
    pub fn line(&self, number: u64) -> PackedLine<'_> {
        let index = (number - self.first) as usize;
        let (text, records) = self.start_of(index);
        let end = self.ends.get(index).map_or(self.text.len(), |&(end, _)| end as usize - 1);
        PackedLine {
            text: &self.text[text..end],
            records: &self.records[records..],
            first_link: None,
        }
    }

    /// Drops line `number` and all after it.
    pub fn truncate(&mut self, number: u64) {
        let index = (number - self.first) as usize;
        let (text, records) = self.start_of(index);
        self.text.truncate(text);
        self.records.truncate(records);
        self.ends.truncate(index);
        self.last_link = None;
    }

    /// Takes out the lines, all finished, and leaves the page ready for those that follow.
    pub fn seal(&mut self, compress: bool) -> Sealed {
        let range = self.range();
        // Copying, unlike shrinking, leaves no holes between pages in the heap.
        let packed = |bytes| Chunk(Bytes::copy_from_slice(&compress_prepend_size(bytes)));
        let body = match compress {
            true => {
                Body::Lz4 { text: packed(self.text.as_bytes()), records: packed(&self.records) }
            }
            false => Body::Plain(Box::new(self.clone())),
        };
        self.truncate(self.first);
        self.text.shrink_to(1 << 17);
        self.records.shrink_to(1 << 17);
        self.first = range.end;
        Sealed { range, has_marks: std::mem::take(&mut self.has_marks), body, is_ours: true }
    }
}

/// A page that no longer changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sealed {
    pub range: Range<u64>,
    pub has_marks: bool,
    body: Body,
    /// This process has sealed it, rather than read it from a saved terminal.
    #[serde(skip)]
    is_ours: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Body {
    Lz4 { text: Chunk, records: Chunk },
    Plain(Box<Page>),
}

fn decompress(bytes: &[u8]) -> Vec<u8> {
    lz4_flex::block::decompress_size_prepended(bytes).expect("a page holds what was compressed")
}

impl Sealed {
    /// A copy that shares the bytes, and trusts nothing about them.
    pub fn saved(&self) -> Self {
        Self { is_ours: false, ..self.clone() }
    }

    /// What it counts against the history's limit on compressed bytes.
    pub fn bytes(&self) -> usize {
        match &self.body {
            Body::Lz4 { text, records } => text.len() + records.len(),
            Body::Plain(page) => page.bytes() / 4,
        }
    }

    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut Chunk> {
        let chunks = match &mut self.body {
            Body::Lz4 { text, records } => Some([text, records]),
            Body::Plain(_) => None,
        };
        chunks.into_iter().flatten()
    }

    /// The lines' text, each ended by a newline.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.body {
            Body::Lz4 { text, .. } if !self.is_ours => {
                String::from_utf8(decompress(text)).expect("a page holds text").into()
            }
            Body::Lz4 { text, .. } => {
                // SAFETY: `Page::seal` has set `text`, from a `String`, and LZ4 is lossless.
                // `Terminal::chunks_mut` requires that it stays equal.
                unsafe { String::from_utf8_unchecked(decompress(text)) }.into()
            }
            Body::Plain(page) => page.text.as_str().into(),
        }
    }

    pub fn open(&self) -> Cow<'_, Page> {
        let (text, records) = match &self.body {
            Body::Lz4 { records, .. } => (self.text().into_owned(), decompress(records)),
            Body::Plain(page) => return Cow::Borrowed(page),
        };
        let mut end = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| {
            end += packed::line_len(&records[end..]);
            (newline as u32 + 1, end as u32)
        });
        let ends = ends.collect();
        Cow::Owned(Page {
            first: self.range.start,
            text,
            records,
            ends,
            has_marks: self.has_marks,
            last_link: None,
        })
    }
}
