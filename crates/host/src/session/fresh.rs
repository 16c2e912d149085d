//! What is new in a session's text since some moment.
//!
//! On the primary screen, lines have numbers: a line is new as far as it differs from what the
//! moment's screen showed under that number. The alternate screen has only rows, which programs move
//! about, so there a row is new if the moment's screen showed its text nowhere.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use oriel_screen::{Position, Snapshot};
use oriel_vt::Transcript;
use regex::Regex;

use super::echo::Echo;

/// A moment in a session. The default is its start.
#[derive(Clone, Debug, Default)]
pub struct Since {
    /// The primary screen's cursor. Without `screen`, all that follows it is new.
    cursor: Position,
    screen: Option<Arc<Snapshot>>,
    /// The id of the latest command that had finished.
    pub(crate) finished: u64,
}

impl Since {
    pub(super) fn screen(screen: Arc<Snapshot>, cursor: Position, finished: u64) -> Self {
        Self { cursor, screen: Some(screen), finished }
    }

    /// The moment when the cursor was at `cursor`.
    pub(crate) fn position(cursor: Position) -> Self {
        Self { cursor, ..Self::default() }
    }

    pub(super) fn forget_screen(&mut self) {
        self.screen = None;
    }

    fn shown(&self, alternate: bool) -> Option<&Snapshot> {
        self.screen.as_deref().filter(|screen| screen.modes.alternate_screen == alternate)
    }

    /// The first line that can be new.
    pub(crate) fn first_line(&self) -> u64 {
        self.shown(false).map_or(self.cursor.line, |screen| screen.top.line)
    }
}

/// A session's text at one instant.
#[derive(Clone)]
pub(crate) struct Text {
    pub transcript: Transcript,
    pub snapshot: Arc<Snapshot>,
    pub(super) echo: Echo,
}

/// What was on the primary screen at a moment, by line number.
struct Old(HashMap<u64, String>);

impl Old {
    fn new(since: &Since, text: &Text) -> Self {
        let Some(screen) = since.shown(false) else {
            return Self([(since.cursor.line, text.start_of_line(since.cursor))].into());
        };
        let lines = screen.logical_lines().into_iter();
        let whole = lines.map(|(at, line)| (at.line, text.start_of_line(at) + line.trimmed()));
        Self(whole.collect())
    }

    /// The offset from which `text` is new, if any of it is.
    fn new_from(&self, line: u64, text: &str) -> Option<usize> {
        match self.0.get(&line).map(|old| old.trim_end()) {
            None | Some("") => Some(0),
            Some(old) if old == text => None,
            Some(old) => Some(if text.starts_with(old) { old.len() } else { 0 }),
        }
    }
}

impl Text {
    fn is_alternate(&self) -> bool {
        self.snapshot.modes.alternate_screen
    }

    /// The text of a line up to `end`, blanks included.
    fn start_of_line(&self, end: Position) -> String {
        let lines = self.transcript.lines(end.line..end.line + u64::from(end.col > 0));
        let start = |(_, line): (u64, oriel_screen::Row)| {
            let blanks = end.col.saturating_sub(line.width()) as usize;
            line.text()[..line.offset_of(end.col)].to_owned() + &" ".repeat(blanks)
        };
        lines.map(start).collect()
    }

    /// Visits the text between two positions of the primary screen, line by line.
    pub fn each_between(&self, range: Range<Position>, mut visit: impl FnMut(u64, &str)) {
        let Range { start, end } = range;
        if start >= end {
            return;
        }
        let (before, last) = (self.start_of_line(start).len(), self.start_of_line(end).len());
        self.transcript.each_text(
            start.line..end.line.saturating_add(u64::from(end.col > 0)),
            |line, text| {
                let to = if line == end.line { last.min(text.len()) } else { text.len() };
                let from = if line == start.line { before.min(to) } else { 0 };
                if from == 0 || from < to {
                    visit(line, &text[from..to]);
                }
                ControlFlow::Continue(())
            },
        );
    }

    /// Visits those of `lines` that are new or have changed; or, on the alternate screen, its new
    /// rows, which have no number.
    pub fn each_new(
        &self,
        since: &Since,
        lines: Range<u64>,
        mut visit: impl FnMut(Option<u64>, &str),
    ) {
        if self.is_alternate() {
            return self.new_rows(since).for_each(|(_, text, _)| visit(None, text));
        }
        let old = Old::new(since, self);
        let blank_before = since.cursor.line;
        self.transcript.each_text(since.first_line().max(lines.start)..lines.end, |line, text| {
            if old.new_from(line, text).is_some() && (line > blank_before || !text.is_empty()) {
                visit(Some(line), text);
            }
            ControlFlow::Continue(())
        });
    }

    /// Whether what is new reaches from the top of the alternate screen over most of it.
    pub fn fills_screen(&self, since: &Since) -> bool {
        let new: Vec<_> = self.new_rows(since).map(|(index, ..)| index).collect();
        let first_text = self.snapshot.lines().position(|line| !line.is_empty());
        self.is_alternate()
            && new.first().copied() == first_text
            && new.len() * 3 > self.snapshot.rows.len()
    }

    /// The alternate screen's new rows: each one's index, text, and the offset from which it is new.
    fn new_rows<'a>(&'a self, since: &'a Since) -> impl Iterator<Item = (usize, &'a str, usize)> {
        let old: Vec<&str> = since.shown(true).into_iter().flat_map(Snapshot::lines).collect();
        let new: Vec<&str> = self.snapshot.lines().collect();
        let mut moved: HashMap<&str, usize> = HashMap::new();
        for (_, text) in
            old.iter().enumerate().filter(|(index, text)| new.get(*index) != Some(text))
        {
            *moved.entry(text).or_default() += 1;
        }
        new.into_iter().enumerate().filter_map(move |(index, text)| {
            let before = old.get(index).copied().unwrap_or_default();
            if text.is_empty() || text == before {
                return None;
            }
            if let Some(count) = moved.get_mut(text).filter(|count| **count > 0) {
                *count -= 1;
                return None;
            }
            Some((index, text, if text.starts_with(before) { before.len() } else { 0 }))
        })
    }

    /// The first new line, from `from_line` on, in which `pattern` matches something other than echo.
    pub fn find_new(&self, since: &Since, from_line: u64, pattern: &Regex) -> Option<String> {
        let old = Old::new(since, self);
        let matches = |line: u64, text: &str| {
            let Some(from) = old.new_from(line, text.trim_end()) else { return false };
            let typed_from = self.echo.command_from(line);
            let end = typed_from
                .map_or(text.len(), |col| self.start_of_line(Position { line, col }).len());
            let text = text.get(..end).unwrap_or(text);
            self.matches(pattern, text, from, Some(line))
        };
        let mut found = None;
        self.transcript.search(
            pattern,
            since.first_line().max(from_line)..u64::MAX,
            false,
            |line, text| {
                found = matches(line, text).then(|| text.to_owned());
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        );
        // A prompt ends in a blank, which lines are stored without, and patterns often include it.
        let cursor = self.snapshot.cursor;
        if self.is_alternate() {
            let row = &self.snapshot.rows[usize::from(cursor.row)];
            found.or_else(|| {
                let hit = self.new_rows(since).find(|&(index, text, from)| {
                    self.matches(pattern, text, from, None)
                        || index == usize::from(cursor.row)
                            && self.matches(pattern, &padded(row, cursor.col.into()), from, None)
                });
                hit.map(|(_, text, _)| text.to_owned())
            })
        } else {
            let at = self.snapshot.position(cursor.row, cursor.col);
            found.or_else(|| {
                let (_, line) = self.transcript.lines(at.line..at.line + 1).next()?;
                let text = padded(&line, at.col);
                let is_prompt = text.ends_with(' ') && at.line >= since.first_line();
                (is_prompt && matches(at.line, &text)).then(|| text.trim_end().to_owned())
            })
        }
    }

    fn matches(&self, pattern: &Regex, text: &str, mut from: usize, line: Option<u64>) -> bool {
        let place = line.map(|line| (line, &self.transcript));
        while let Some(found) = text.get(from..).and_then(|_| pattern.find_at(text, from)) {
            if !self.echo.repeats(text, found.range(), place) {
                return true;
            }
            from = if found.is_empty() {
                text.ceil_char_boundary(found.end() + 1)
            } else {
                found.end()
            };
            if from >= text.len() {
                break;
            }
        }
        false
    }

    /// The line from which the next search must start again: those before it can no longer change.
    pub fn settled_lines(&self) -> Option<u64> {
        (!self.is_alternate()).then_some(self.snapshot.top.line)
    }
}

/// A line's text with the blanks up to the cursor.
fn padded(line: &oriel_screen::Row, cursor: u32) -> String {
    let text = line.trimmed();
    let blanks = cursor.saturating_sub(line.col_of(text.len()));
    format!("{text}{}", " ".repeat(blanks as usize))
}
