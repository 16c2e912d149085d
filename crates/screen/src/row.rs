//! A row of the screen, or a whole logical line: UTF-8 text with runs of style.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::tab::{Tab, Tabs};
use crate::text::without_placeholders;
use crate::{ImageStrip, Style, unicode};

/// How a span's text fills cells. Stating it means that no reader has to segment or measure text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fit {
    /// Each character takes one column.
    Narrow,
    /// Each character takes two columns.
    Wide,
    /// The text is one cluster of several characters, in one column.
    NarrowCluster,
    /// The text is one cluster of several characters, in two columns.
    WideCluster,
}

impl Fit {
    /// The fit of one cell that holds `text`.
    pub fn of_cell(text: &str, wide: bool) -> Self {
        match (text.chars().nth(1).is_some(), wide) {
            (false, false) => Self::Narrow,
            (false, true) => Self::Wide,
            (true, false) => Self::NarrowCluster,
            (true, true) => Self::WideCluster,
        }
    }

    /// The columns that each cell takes.
    pub fn cell_width(self) -> u32 {
        if matches!(self, Self::Wide | Self::WideCluster) { 2 } else { 1 }
    }

    fn is_cluster(self) -> bool {
        matches!(self, Self::NarrowCluster | Self::WideCluster)
    }

    fn width(self, text: &str) -> u32 {
        self.cell_width() * if self.is_cluster() { 1 } else { text.chars().count() as u32 }
    }
}

/// An OSC 8 hyperlink.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    /// The program's `id` parameter, or empty.
    pub id: String,
    /// The target.
    pub uri: String,
}

/// A stretch of a row's text that is alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// Its length in bytes.
    pub len: u32,
    /// How it fills cells.
    pub fit: Fit,
    /// How it is drawn.
    pub style: Style,
    /// What it links to.
    pub link: Option<Arc<Link>>,
}

/// The shell marks of OSC 133.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    /// `A`: a prompt starts.
    Prompt,
    /// `B`: the prompt ends and the command line starts.
    Input,
    /// `C`: the command runs and its output starts.
    Output,
    /// `D`: the command has ended.
    End,
}

/// A shell mark in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mark {
    /// The column that it stands before.
    pub col: u32,
    /// Which mark it is.
    pub kind: MarkKind,
}

/// One cell of a [`Row`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'a> {
    /// Its first column.
    pub col: u32,
    /// Its columns: 1 or 2.
    pub width: u32,
    /// Where its text starts in [`Row::text`].
    pub offset: usize,
    /// One grapheme cluster.
    pub text: &'a str,
    /// The span that it is part of.
    pub span: &'a Span,
}

/// Styled text. Cells past its end are blank, in the default style.
///
/// [`Row::push`] merges what is alike, so rows with the same cells are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    text: String,
    spans: Vec<Span>,
    /// The logical line goes on in the next row. Such a row keeps its trailing blanks.
    pub wrapped: bool,
    /// Shell marks, by column.
    pub marks: Vec<Mark>,
    /// The images that lie on it. Viewers get the snapshot's placements instead.
    #[serde(skip)]
    pub strips: Vec<ImageStrip>,
    /// Text is copied in the host, so viewers need none.
    #[serde(skip)]
    tabs: Tabs,
}

impl Row {
    /// An empty row with room for `bytes` of text.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// The cells that a terminal makes of `text`, which has no controls.
    pub fn of_text(text: &str, style: Style) -> Self {
        let mut row = Self::with_capacity(text.len());
        for (cell, width) in unicode::clusters(text).filter(|&(_, width)| width > 0) {
            row.push(cell, Fit::of_cell(cell, width == 2), style, None);
        }
        row
    }

    /// Removes the trailing blanks that have the default style and no link.
    pub fn trim_end(&mut self) {
        if let Some(last) = self.spans.last_mut()
            && (last.fit, last.style, &last.link) == (Fit::Narrow, Style::default(), &None)
        {
            let start = self.text.len() - last.len as usize;
            last.len = self.text[start..].trim_end_matches(' ').len() as u32;
            self.text.truncate(start + last.len as usize);
            self.spans.pop_if(|last| last.len == 0);
        }
    }

    /// Appends cells.
    pub fn push(&mut self, text: &str, fit: Fit, style: Style, link: Option<&Arc<Link>>) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        let len = text.len() as u32;
        match self.spans.last_mut() {
            Some(last)
                if last.fit == fit
                    && !fit.is_cluster()
                    && last.style == style
                    && last.link.as_ref() == link =>
            {
                last.len += len;
            }
            _ => self.spans.push(Span { len, fit, style, link: link.cloned() }),
        }
    }

    /// Appends the row that continues this one.
    pub fn append(&mut self, next: &Row) {
        if !next.marks.is_empty() {
            let width = self.width();
            self.marks.extend(next.marks.iter().map(|&m| Mark { col: m.col + width, ..m }));
        }
        if !next.strips.is_empty() {
            let width = self.width();
            self.strips.extend(next.strips.iter().map(|&s| ImageStrip { col: s.col + width, ..s }));
        }
        for tab in &next.tabs.0 {
            self.add_tab(tab.moved_to(self.text.len() + tab.range().start));
        }
        for (text, span) in next.spans() {
            self.push(text, span.fit, span.style, span.link.as_ref());
        }
        self.wrapped = next.wrapped;
    }

    /// Notes a tab, which lies after those noted so far.
    pub fn add_tab(&mut self, tab: Tab) {
        self.tabs.0.push(tab);
    }

    /// What a selection of `cols` copies: the text of the cells that it touches, with a tab where
    /// the program wrote one, and without the blanks and tabs that end the line.
    pub fn copy_text(&self, cols: Range<u32>) -> String {
        let text = self.trimmed();
        let first = self.cells().find(|cell| cell.col + cell.width > cols.start);
        let start = first.map_or(text.len(), |cell| cell.offset);
        // Most lines of a long selection are taken whole, and need no walk to their end.
        let end = if cols.end == u32::MAX { text.len() } else { self.offset_of(cols.end) };
        let end = end.min(text.len());
        without_placeholders(&self.tabs.restore(text, start.min(end)..end)).into()
    }

    /// All its text, with a tab where the program wrote one.
    pub fn text_with_tabs(&self) -> String {
        without_placeholders(&self.tabs.restore(&self.text, 0..self.text.len())).into()
    }

    /// The text of every cell. A wide cell appears once.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without trailing blanks.
    pub fn trimmed(&self) -> &str {
        self.text.trim_end_matches(' ')
    }

    /// What a reader is told that the row says: [`Row::trimmed`], with blanks where an image's
    /// placeholders are. Its offsets are not those of the cells.
    pub fn plain_text(&self) -> Cow<'_, str> {
        without_placeholders(self.trimmed())
    }

    /// The columns that the text takes.
    pub fn width(&self) -> u32 {
        self.spans().map(|(text, span)| span.fit.width(text)).sum()
    }

    /// Each span with its text.
    pub fn spans(&self) -> impl Iterator<Item = (&str, &Span)> {
        let mut rest = self.text.as_str();
        self.spans.iter().map_while(move |span| {
            let (text, after) = rest.split_at_checked(span.len as usize)?;
            rest = after;
            Some((text, span))
        })
    }

    /// Each span's link, to take out and put back. Spans are not merged afterwards.
    pub fn links_mut(&mut self) -> impl Iterator<Item = &mut Option<Arc<Link>>> {
        self.spans.iter_mut().map(|span| &mut span.link)
    }

    /// Each cell, left to right.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let (mut col, mut offset) = (0, 0);
        self.spans()
            .flat_map(|(text, span)| {
                let single = !span.fit.is_cluster();
                text.split_inclusive(move |_| single).map(move |text| (text, span))
            })
            .map(move |(text, span)| {
                let cell = Cell { col, width: span.fit.cell_width(), offset, text, span };
                col += cell.width;
                offset += text.len();
                cell
            })
    }

    /// Where in [`Row::text`] the first cell at or after `col` starts.
    pub fn offset_of(&self, col: u32) -> usize {
        self.cells().find(|cell| cell.col >= col).map_or(self.text.len(), |cell| cell.offset)
    }

    /// The column of the first cell that starts at or after byte `offset` of [`Row::text`].
    pub fn col_of(&self, offset: usize) -> u32 {
        self.cells().find(|cell| cell.offset >= offset).map_or_else(|| self.width(), |c| c.col)
    }

    /// Cuts a logical line into at least one row of at most `cols` columns (2 or more). The rows
    /// are for showing, and keep no tabs.
    pub fn wrap(&self, cols: u16) -> Vec<Row> {
        let mut rows = Vec::new();
        let (mut row, mut start) = (Row::default(), 0);
        let mut marks = self.marks.iter().peekable();
        let mut finish = |mut row: Row, start: u32, end: u32, wrapped: bool| {
            while let Some(&mark) = marks.next_if(|mark| mark.col < end) {
                row.marks.push(Mark { col: mark.col.saturating_sub(start), ..mark });
            }
            for &strip in self.strips.iter().filter(|strip| (start..end).contains(&strip.col)) {
                row.strips.push(ImageStrip { col: strip.col - start, ..strip });
            }
            rows.push(Row { wrapped, ..row });
        };
        for cell in self.cells() {
            if cell.col + cell.width - start > cols.into() {
                finish(std::mem::take(&mut row), start, cell.col, true);
                start = cell.col;
            }
            row.push(cell.text, cell.span.fit, cell.span.style, cell.span.link.as_ref());
        }
        finish(row, start, u32::MAX, self.wrapped);
        rows
    }
}
