//! The history and the primary screen as numbered logical lines, to read, search and scroll.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use oriel_screen::text::without_placeholders;
use oriel_screen::{Mark, MarkKind, Placement, Position, Row, Size};
use regex::Regex;

use crate::emulator::dump_lines;
use crate::image::Gallery;
use crate::store::Archive;

/// Everything that a terminal's primary screen has shown and still keeps, at one moment.
///
/// It shares its pages with the terminal, so it is cheap to take and can be read on another
/// thread. Ranges that reach past [`Transcript::range`] are cut to it.
#[derive(Clone, Debug)]
pub struct Transcript {
    archive: Archive,
    /// The screen's rows, down to the cursor or the last that is not blank.
    rows: Vec<Arc<Row>>,
    end: u64,
    gallery: Arc<Gallery>,
    /// `rows` as logical lines, joined on first use.
    joined: OnceLock<Arc<[Row]>>,
}

/// Which way to go through a [`Transcript`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From older lines to newer ones.
    Forwards,
    /// From newer lines to older ones.
    Backwards,
}

/// `items` in order, or in reverse.
fn directed<T>(
    mut items: impl DoubleEndedIterator<Item = T>,
    direction: Direction,
) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || match direction {
        Direction::Forwards => items.next(),
        Direction::Backwards => items.next_back(),
    })
}

/// The column at which each row of `line` starts when it is wrapped to `cols`.
fn row_starts(line: &Row, cols: u16) -> Vec<u32> {
    let mut starts = vec![0];
    let mut start = 0;
    if line.width() > cols.into() {
        for cell in line.cells() {
            if cell.col + cell.width - start > cols.into() {
                start = cell.col;
                starts.push(start);
            }
        }
    }
    starts
}

/// A line without the blanks at its end, or else with them, if `regex` matches that. Nobody sees those
/// blanks, so a pattern need not allow for them, but it may name them.
pub fn matching_text<'a>(regex: &Regex, line: &'a str) -> Option<&'a str> {
    let trimmed = line.trim_end_matches(' ');
    if regex.is_match(trimmed) {
        return Some(trimmed);
    }
    (trimmed.len() < line.len() && regex.is_match(line)).then_some(line)
}

/// The lines of a page's text that match, with their numbers. With `skim`, the pattern runs over
/// the whole text to find the lines that are worth a test.
fn matches<'a>(regex: &Regex, mut skim: bool, text: &'a str, first: u64) -> Vec<(u64, &'a str)> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut number = first;
    let mut start = 0;
    while start < text.len() {
        if skim {
            let Some(hit) = regex.find_at(text, start) else { break };
            let skipped = &bytes[start..hit.start()];
            number += memchr::memchr_iter(b'\n', skipped).count() as u64;
            start += memchr::memrchr(b'\n', skipped).map_or(0, |newline| newline + 1);
            // A pattern that runs across lines could take the whole page again for each of them.
            skim = !hit.as_str().contains('\n');
        }
        let Some(len) = memchr::memchr(b'\n', &bytes[start..]) else { break };
        found.extend(matching_text(regex, &text[start..start + len]).map(|line| (number, line)));
        number += 1;
        start += len + 1;
    }
    found
}

impl Transcript {
    pub(crate) fn new(archive: Archive, rows: Vec<Arc<Row>>, gallery: Arc<Gallery>) -> Self {
        let breaks = rows.iter().rev().skip(1).filter(|row| !row.wrapped).count();
        let end = archive.range.end + breaks as u64 + 1;
        Self { archive, rows, end, gallery, joined: OnceLock::new() }
    }

    /// The numbers of the lines, without the blank ones below the cursor. It is never empty.
    pub fn range(&self) -> Range<u64> {
        self.archive.range.start..self.end
    }

    /// The same, reaching back to line `first` even where a program has cleared the history.
    pub fn with_cleared_from(mut self, first: u64) -> Self {
        let archive = &mut self.archive;
        archive.range.start = first.clamp(archive.oldest, archive.range.start);
        self
    }

    /// The same without the history before line `first`. What is on the screen always stays.
    pub fn without_history_before(mut self, first: u64) -> Self {
        let range = &mut self.archive.range;
        range.start = first.clamp(range.start, range.end);
        self
    }

    /// The number of the first line that is on the screen, wholly or in part.
    pub fn first_on_screen(&self) -> u64 {
        self.archive.range.end
    }

    /// The lines of `range` that are on the screen, wholly or in part, with any blanks at their ends.
    fn on_screen(&self, range: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, &Row)> {
        let first = self.archive.range.end;
        let join = || {
            let mut lines = vec![self.archive.unfinished().row(true)];
            for row in &self.rows {
                match lines.last_mut() {
                    Some(line) if line.wrapped => line.append(row),
                    _ => lines.push(Row::clone(row)),
                }
            }
            lines.into()
        };
        (range.start.max(first)..range.end.min(self.end))
            .map(move |number| (number, &self.joined.get_or_init(join)[(number - first) as usize]))
    }

    /// The logical lines of `range`, with their numbers. Each is decoded when it is reached.
    pub fn lines(&self, range: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, Row)> {
        self.printed_lines(range).map(|(number, mut line)| {
            line.trim_end();
            (number, line)
        })
    }

    /// The same, but a line that has not been edited keeps the blanks that were printed at its end.
    pub fn printed_lines(&self, range: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, Row)> {
        let old = self.archive.leaves(range.clone()).flat_map(|(leaf, part)| {
            let page = leaf.open();
            part.map(move |number| {
                let mut line = page.line(number).row(true);
                line.wrapped = false;
                (number, line)
            })
        });
        old.chain(self.on_screen(range).map(|(number, line)| (number, line.clone())))
    }

    /// Visits the text of each line in `range`, as [`Row::plain_text`] gives it. This is much quicker
    /// than [`Transcript::lines`].
    pub fn each_text(
        &self,
        range: Range<u64>,
        mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
    ) {
        for (leaf, part) in self.archive.leaves(range.clone()) {
            let text = leaf.text();
            let mut start = 0;
            let ends = memchr::memchr_iter(b'\n', text.as_bytes());
            for (number, end) in (leaf.range().start..part.end).zip(ends) {
                let line = text[start..end].trim_end_matches(' ');
                if number >= part.start && visit(number, &without_placeholders(line)).is_break() {
                    return;
                }
                start = end + 1;
            }
        }
        for (number, line) in self.on_screen(range) {
            if visit(number, &line.plain_text()).is_break() {
                return;
            }
        }
    }

    /// Visits the lines of `range` that `regex` matches, each with its [`matching_text`].
    pub fn search(
        &self,
        regex: &Regex,
        range: Range<u64>,
        direction: Direction,
        mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
    ) {
        // Anchors mean something else in a whole page than in one line.
        let skim = !["^", "$", r"\A", r"\z"].iter().any(|anchor| regex.as_str().contains(anchor));
        // The `None` at the end stands for the screen.
        let pages = self.archive.leaves(range.clone()).map(Some).chain([None]);
        for page in directed(pages, direction) {
            let text;
            let found: Vec<_> = if let Some((leaf, part)) = page {
                text = leaf.text();
                let found = matches(regex, skim, &text, leaf.range().start);
                found.into_iter().filter(|(number, _)| part.contains(number)).collect()
            } else {
                let lines = self.on_screen(range.clone());
                lines
                    .filter_map(|(number, line)| Some((number, matching_text(regex, line.text())?)))
                    .collect()
            };
            for (number, text) in directed(found.into_iter(), direction) {
                if visit(number, text).is_break() {
                    return;
                }
            }
        }
    }

    /// Output that writes the newest lines of `range` that have left the screen, about `max_bytes` of
    /// them, for [`OlderLines::from_dump`](crate::OlderLines::from_dump).
    pub fn dump_history(&self, range: Range<u64>, cols: u16, max_bytes: usize) -> String {
        dump_lines(&self.archive, range, cols.into(), max_bytes)
    }

    /// `position`, or the nearest one in a line that is kept.
    fn clamp(&self, position: Position) -> Position {
        let last = Position { line: self.end - 1, col: u32::MAX };
        position.clamp(Position::start_of(self.range().start), last)
    }

    /// The start of the row that is `rows` below (or above) the one that holds `from`, at a width
    /// of `cols`. It stops at the first and the last row.
    pub fn scroll(&self, from: Position, rows: i64, cols: u16) -> Position {
        let mut from = self.clamp(from);
        let backwards = rows < 0;
        let direction = if backwards { Direction::Backwards } else { Direction::Forwards };
        let mut left = rows.unsigned_abs();
        // A jump to either end need not wrap everything on the way: no line has this many rows.
        if left >> 22 > self.end - self.range().start {
            from = self.clamp(Position::start_of(if backwards { 0 } else { u64::MAX }));
        }
        let range = if backwards { 0..from.line + 1 } else { from.line..self.end };
        let mut reached = from;
        for (line, text) in directed(self.lines(range), direction) {
            let starts = row_starts(&self.gallery.fit_line(text, cols), cols);
            let here = starts.partition_point(|&start| start <= from.col) - 1;
            let starts = match direction {
                _ if line != from.line => &starts[..],
                Direction::Backwards => &starts[..=here],
                Direction::Forwards => &starts[here..],
            };
            for &col in directed(starts.iter(), direction) {
                reached = Position { line, col };
                if left == 0 {
                    return reached;
                }
                left -= 1;
            }
        }
        reached
    }

    /// Exactly `size.rows` rows, from the one that holds `top`.
    pub fn view(&self, top: Position, size: Size) -> Vec<Arc<Row>> {
        let top = self.clamp(top);
        let rows = self.lines(top.line..self.end).flat_map(|(number, line)| {
            let line = self.gallery.fit_line(line, size.cols);
            let above = if number == top.line {
                row_starts(&line, size.cols).partition_point(|&col| col <= top.col) - 1
            } else {
                0
            };
            let rows =
                if line.width() > size.cols.into() { line.wrap(size.cols) } else { vec![line] };
            rows.into_iter().skip(above).map(Arc::new)
        });
        rows.chain(std::iter::repeat(Arc::default())).take(size.rows.into()).collect()
    }

    /// The images that lie on the `rows` of a [`Transcript::view`].
    pub fn images(&self, rows: &[Arc<Row>], size: Size) -> Vec<Placement> {
        self.gallery.view(rows, size, false, &[])
    }

    /// The nearest mark of `kind` strictly after `from`, or strictly before it.
    pub fn find_mark(
        &self,
        kind: MarkKind,
        from: Position,
        direction: Direction,
    ) -> Option<Position> {
        let backwards = direction == Direction::Backwards;
        let range = if backwards { 0..from.line.saturating_add(1) } else { from.line..self.end };
        let pages = self.archive.leaves(range.clone()).filter(|(leaf, _)| leaf.may_have_marks());
        let old = pages.flat_map(|(leaf, part)| {
            let page = leaf.open();
            part.map(move |number| (number, page.line(number).marks().collect()))
        });
        let new = self.on_screen(range).map(|(number, line)| (number, line.marks.clone()));
        directed(old.chain(new), direction).find_map(|(line, marks): (u64, Vec<Mark>)| {
            directed(marks.into_iter(), direction)
                .filter(|mark| mark.kind == kind)
                .map(|mark| Position { line, col: mark.col })
                .find(|&at| if backwards { at < from } else { at > from })
        })
    }
}
