//! Finding the new line that a pattern matches, echo aside.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::Duration;

use oriel_screen::{MarkKind, Position};
use oriel_vt::{Direction, matching_text};
use regex::Regex;

use super::moment::UsedUp;
use super::new_text::OldLines;
use super::{Moment, Text, up_to_column};
use crate::programs;

/// A line that a wait's pattern matched.
#[derive(Clone, Debug)]
pub struct Match {
    /// The first new line that matches.
    pub line: String,
    /// The newest line after it that matches too.
    pub newest: Option<String>,
    /// The session's time when `line` was printed. The alternate screen does not tell.
    pub printed: Option<Duration>,
    /// It was printed while no host ran, so that time is unknown.
    pub was_unattended: bool,
    /// The moment just after the line.
    pub(crate) after: Moment,
}

/// One search of one [`Text`]. It can take long, so it owns what it needs.
pub(crate) struct Search {
    pub text: Text,
    pub pattern: Arc<Regex>,
    pub since: Moment,
    /// The lines of the primary screen to look at.
    pub lines: Range<u64>,
    /// What of the shell's prompt can match.
    pub in_prompt: InPrompt,
    /// When the text was taken.
    pub time: Duration,
}

/// What a pattern may match in the shell's prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InPrompt {
    Nothing,
    /// Only what reaches its last sign, as a pattern for the prompt does. A word in the name of a directory
    /// or a branch is not what a command has printed.
    ItsEnd,
    Anything,
}

struct Found {
    number: u64,
    text: String,
}

impl Search {
    pub fn run(&self) -> Option<Match> {
        let old = OldLines::new(&self.since, &self.text);
        let first = self.since.first_line().max(self.lines.start);
        let Some(found) = self.find_line(&old, first..self.lines.end, Direction::Forwards) else {
            return self.find_row();
        };
        let later = found.number + 1..self.lines.end;
        let newest = self.find_line(&old, later, Direction::Backwards);
        let seen = self.text.line_times.time_of(found.number);
        let was_unattended = self.text.unattended.covers(seen);
        let printed = seen.max(self.since.time);
        let used_before = self.since.used_up.as_ref().map_or(0, |used_up| used_up.last_line);
        let used_up = UsedUp {
            last_line: found.number.max(used_before),
            screen: (!self.text.is_alternate()).then(|| self.text.snapshot.clone()),
        };
        Some(Match {
            line: found.text,
            newest: newest.map(|found| found.text),
            printed: (!was_unattended).then_some(printed),
            was_unattended,
            after: Moment { time: printed, used_up: Some(used_up), ..self.since.clone() },
        })
    }

    fn find_line(&self, old: &OldLines, lines: Range<u64>, direction: Direction) -> Option<Found> {
        let mut found = None;
        self.text.transcript.search(&self.pattern, lines.clone(), direction, |number, text| {
            if !self.matches_line(old, number, text) || self.takes_tab_for_blanks(number, text) {
                return ControlFlow::Continue(());
            }
            found = Some(Found { number, text: text.trim_end_matches(' ').to_owned() });
            ControlFlow::Break(())
        });
        found
            .or_else(|| self.find_at_cursor(old, &lines))
            .or_else(|| self.find_after_prompt(old, &lines))
            .or_else(|| self.find_with_tabs(old, &lines, direction))
    }

    /// Whether the pattern has matched `text` by the blanks at its end, where the program wrote a tab.
    fn takes_tab_for_blanks(&self, number: u64, text: &str) -> bool {
        let mut lines = self.text.transcript.printed_lines(number..number + 1);
        text.ends_with(' ')
            && lines.next().is_some_and(|(_, line)| {
                let printed = line.text_with_tabs();
                printed.trim_end_matches(' ').ends_with('\t') && !self.pattern.is_match(&printed)
            })
    }

    /// A prompt ends in a blank, which a line that has been edited lacks, and patterns often include it.
    fn find_at_cursor(&self, old: &OldLines, lines: &Range<u64>) -> Option<Found> {
        let snapshot = &self.text.snapshot;
        let at = snapshot.position(snapshot.cursor.row, snapshot.cursor.col);
        if self.text.is_alternate() || !lines.contains(&at.line) {
            return None;
        }
        let text = self.text.start_of_line(at);
        (text.ends_with(' ') && self.matches_line(old, at.line, &text))
            .then(|| Found { number: at.line, text: text.trim_end().to_owned() })
    }

    /// A background job starts its line where the prompt has left the cursor.
    fn find_after_prompt(&self, old: &OldLines, lines: &Range<u64>) -> Option<Found> {
        let end = self.text.prompt.as_ref()?.end;
        if !lines.contains(&end.line) || self.text.echo.command_line_from(end.line).is_some() {
            return None;
        }
        let (number, line) = self.text.transcript.lines(end.line..end.line + 1).next()?;
        let prompt_length = line.offset_of(end.col);
        let rest = line.trimmed().get(prompt_length..).filter(|rest| !rest.is_empty())?;
        let from = old.new_from(number, line.trimmed())?.saturating_sub(prompt_length);
        self.matches(rest, from, Some(number)).then(|| Found { number, text: rest.to_owned() })
    }

    /// Lines are searched as cells, where a tab is blanks. A pattern that names a tab was written for
    /// a command's output, which keeps them, so for it they are put back.
    fn find_with_tabs(
        &self,
        old: &OldLines,
        lines: &Range<u64>,
        direction: Direction,
    ) -> Option<Found> {
        if !names_tab(&self.pattern) {
            return None;
        }
        let mut matching =
            self.text.transcript.printed_lines(lines.clone()).filter_map(|(number, line)| {
                let is_output = self.text.echo.command_line_from(number).is_none();
                let is_new = old.new_from(number, line.trimmed()).is_some();
                let printed = line.text_with_tabs();
                let text = matching_text(&self.pattern, &printed)?;
                (is_output && is_new && self.matches(text, 0, Some(number)))
                    .then(|| Found { number, text: line.copy_text(0..u32::MAX) })
            });
        if direction == Direction::Backwards { matching.next_back() } else { matching.next() }
    }

    fn matches_line(&self, old: &OldLines, line: u64, text: &str) -> bool {
        let Some(mut from) = old.new_from(line, text.trim_end()) else { return false };
        let snapshot = &self.text.snapshot;
        // Nothing has printed an empty line until the cursor has left it.
        if text.is_empty() && line >= snapshot.position(snapshot.cursor.row, 0).line {
            return false;
        }
        let length_up_to = |col| self.text.start_of_line(Position { line, col }).len();
        if let Some(prompt) = self.prompt_at(line) {
            if (prompt.start.line..prompt.end.line).contains(&line) {
                return false;
            }
            if line == prompt.end.line {
                let shown = self.text.start_of_line(prompt.end);
                let reaches_end = |found: &regex::Match| found.end() >= shown.trim_end().len();
                let first = self.pattern.find_iter(text).find(reaches_end);
                let first = first.filter(|_| self.in_prompt == InPrompt::ItsEnd);
                from = from.max(first.map_or(shown.len(), |found| found.start().min(shown.len())));
            }
        }
        let end = match self.text.echo.command_line_from(line) {
            Some(0) => return false,
            Some(col) => length_up_to(col),
            None => text.len(),
        };
        self.matches(text.get(..end).unwrap_or(text), from, Some(line))
    }

    /// The prompt that may lie in this line, if it restricts the pattern. A shell that reports on a job
    /// leaves its prompt behind, and draws another.
    fn prompt_at(&self, line: u64) -> Option<Range<Position>> {
        let current = self.text.prompt.clone();
        match self.in_prompt {
            InPrompt::Anything => None,
            InPrompt::ItsEnd if current.as_ref().is_none_or(|prompt| line < prompt.start.line) => {
                let (_, row) = self.text.transcript.lines(line..line + 1).next()?;
                let end = row.marks.iter().find(|mark| mark.kind == MarkKind::Input)?;
                Some(Position::start_of(line)..Position { line, col: end.col })
            }
            InPrompt::Nothing | InPrompt::ItsEnd => current,
        }
    }

    /// Rows have no order in time, so a match uses up the whole screen.
    fn find_row(&self) -> Option<Match> {
        let snapshot = &self.text.snapshot;
        let cursor = snapshot.cursor;
        let before_cursor =
            || up_to_column(&snapshot.rows[usize::from(cursor.row)], cursor.col.into());
        let rows = self.text.find_new_rows(&self.since);
        let mut matching = rows.iter().filter(|row| {
            self.matches(&row.text, row.from, None)
                || row.index == usize::from(cursor.row)
                    && Some(before_cursor()).is_some_and(|text| {
                        text.ends_with(' ') && self.matches(&text, row.from, None)
                    })
        });
        let line = matching.next()?.text.to_string();
        let newest = matching.next_back().map(|row| row.text.to_string());
        let alternate = Some(snapshot.clone());
        let after = Moment { time: self.time, alternate, ..self.since.clone() };
        Some(Match { line, newest, printed: None, was_unattended: false, after })
    }

    /// Whether the pattern matches `text`, from offset `from` on, in something other than echo.
    fn matches(&self, text: &str, mut from: usize, line: Option<u64>) -> bool {
        let text = programs::without_quoted_job(text);
        while text.is_char_boundary(from)
            && let Some(found) = self.pattern.find_at(text, from)
        {
            if !self.text.echo.typed.repeats(text, found.range(), line, &self.text.transcript) {
                return true;
            }
            from = text.ceil_char_boundary(found.end() + usize::from(found.is_empty()));
            if from >= text.len() {
                break;
            }
        }
        false
    }
}

pub(super) fn names_tab(pattern: &Regex) -> bool {
    ["\t", r"\t"].iter().any(|tab| pattern.as_str().contains(tab))
}
