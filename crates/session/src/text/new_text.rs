//! What is new in a session's text since a moment.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};

use oriel_screen::Snapshot;

use super::{Moment, Text};

/// What was on the primary screen at a moment, by line number.
pub(super) struct OldLines(HashMap<u64, String>);

impl OldLines {
    pub fn new(since: &Moment, text: &Text) -> Self {
        let mut old = Self(HashMap::new());
        match &since.primary {
            Some(screen) => old.add(screen, u64::MAX, text),
            None => _ = old.0.insert(since.cursor.line, text.start_of_line(since.cursor)),
        }
        if let Some(used_up) = &since.used_up
            && let Some(screen) = &used_up.screen
        {
            old.add(screen, used_up.last_line, text);
        }
        old
    }

    fn add(&mut self, screen: &Snapshot, last_line: u64, text: &Text) {
        for (start, line) in screen.logical_lines() {
            if start.line <= last_line {
                self.0.insert(start.line, text.start_of_line(start) + line.trimmed());
            }
        }
    }

    /// The offset from which `text` is new, if any of it is.
    pub fn new_from(&self, line: u64, text: &str) -> Option<usize> {
        match self.0.get(&line).map(|old| old.trim_end()) {
            None | Some("") => Some(0),
            Some(old) if old == text => None,
            Some(old) if text.starts_with(old) => Some(old.len()),
            Some(_) => Some(0),
        }
    }
}

/// A row of the alternate screen that is new.
pub(super) struct NewRow<'a> {
    pub index: usize,
    pub text: Cow<'a, str>,
    /// The offset from which it is new.
    pub from: usize,
}

impl Text {
    /// The numbers of the kept lines that can be new since a moment.
    pub fn lines_since(&self, since: &Moment) -> Range<u64> {
        let kept = self.transcript.range();
        kept.start.max(since.first_line())..kept.end
    }

    /// How many lines that came after a moment are no longer kept.
    pub fn lines_lost_since(&self, since: &Moment) -> u64 {
        let first = since.first_line().max(since.cursor.line);
        self.transcript.range().start.saturating_sub(first)
    }

    /// Visits those of `lines` that are new or have changed on the primary screen.
    pub fn each_new_line(
        &self,
        since: &Moment,
        lines: Range<u64>,
        mut visit: impl FnMut(u64, &str),
    ) {
        let old = OldLines::new(since, self);
        let used_up_to = since.used_up.as_ref().map_or(0, |used_up| used_up.last_line);
        let last_old_line = since.cursor.line.max(used_up_to);
        self.transcript.each_text(since.first_line().max(lines.start)..lines.end, |line, text| {
            if old.new_from(line, text).is_some() && (line > last_old_line || !text.is_empty()) {
                visit(line, text);
            }
            ControlFlow::Continue(())
        });
    }

    /// The alternate screen's new rows; none if it is not shown.
    pub fn new_rows(&self, since: &Moment) -> Vec<Cow<'_, str>> {
        self.find_new_rows(since).into_iter().map(|row| row.text).collect()
    }

    /// Whether a new image is in view, at or below the line that the cursor was on at a moment.
    pub fn shows_image_since(&self, since: &Moment) -> bool {
        let line_of = |row| self.snapshot.position(row, 0).line;
        let old = since.primary.iter().chain(&since.alternate).flat_map(|screen| &screen.images);
        let old: HashSet<_> = old.map(|image| image.id).collect();
        let mut new = self.snapshot.images.iter().filter(|image| !old.contains(&image.id));
        new.any(|image| self.is_alternate() || line_of(image.cells.row) >= since.cursor.line)
    }

    /// Whether anything with words is new above the cursor, apart from the echo of `prompt`.
    pub(crate) fn has_answer(&self, since: &Moment, prompt: &str) -> bool {
        let is_answer = |line: &str| {
            let last_word =
                line.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
            last_word.is_some_and(|word| !prompt.contains(word))
        };
        let cursor = self.snapshot.cursor;
        if self.is_alternate() {
            let rows = self.find_new_rows(since);
            return rows
                .iter()
                .any(|row| row.index < usize::from(cursor.row) && is_answer(&row.text));
        }
        let mut found = false;
        let above = 0..self.snapshot.position(cursor.row, cursor.col).line;
        self.each_new_line(since, above, |_, line| found |= is_answer(line));
        found
    }

    /// Whether what is new reaches from the top of the alternate screen over most of it.
    pub(crate) fn fills_screen(&self, since: &Moment) -> bool {
        let new = self.find_new_rows(since);
        let first_text = self.snapshot.lines().position(|line| !line.is_empty());
        new.first().map(|row| row.index) == first_text && new.len() * 3 > self.snapshot.rows.len()
    }

    pub(super) fn find_new_rows(&self, since: &Moment) -> Vec<NewRow<'_>> {
        if !self.is_alternate() {
            return Vec::new();
        }
        let old: Vec<_> = since.alternate.iter().flat_map(|screen| screen.lines()).collect();
        let new: Vec<_> = self.snapshot.lines().collect();
        let mut moved: HashMap<&str, usize> = HashMap::new();
        for (index, text) in old.iter().enumerate() {
            if new.get(index) != Some(text) {
                *moved.entry(text).or_default() += 1;
            }
        }
        let mut rows = Vec::new();
        for (index, text) in new.into_iter().enumerate() {
            let before = old.get(index).map_or("", |text| text);
            if text.is_empty() || text == before {
                continue;
            }
            if let Some(count) = moved.get_mut(&*text).filter(|count| **count > 0) {
                *count -= 1;
                continue;
            }
            let from = if text.starts_with(before) { before.len() } else { 0 };
            rows.push(NewRow { index, text, from });
        }
        rows
    }
}
