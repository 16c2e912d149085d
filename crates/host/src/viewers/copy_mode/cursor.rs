//! Moving copy mode's cursor, and the view with it.

use oriel_screen::Position;
use oriel_screen::copy::{Motion, Shape, Way};

use super::motions;
use crate::state::CopyMode;
use crate::viewers::find;

/// The column that `$` makes later moves keep to.
pub(super) const LINE_END: u32 = u32::MAX;

/// Copy mode together with the top of its view.
pub(super) struct Cursor {
    pub mode: CopyMode,
    pub top: Position,
}

impl Cursor {
    fn is_block(&self) -> bool {
        matches!(self.mode.selection, Some((_, Shape::Block)))
    }

    /// Goes to the row that starts there. Only a block's corner can lie beyond a row's text.
    fn go_to_row(&mut self, start: Position) {
        let pages = &self.mode.pages;
        let col = *self.mode.wanted_col.get_or_insert_with(|| pages.screen_col(self.mode.cursor));
        let next = pages.row_start(start, 1);
        let mut at =
            Position { col: start.col + col.min(u32::from(pages.live.size.cols) - 1), ..start };
        if next > start && next <= at {
            at.col = next.col - 1;
        }
        self.mode.cursor =
            if self.is_block() && col != LINE_END { at } else { motions::nearest_cell(pages, at) };
    }

    /// Brings the cursor into the view, which the wheel or a resize may have moved.
    pub fn come_into_view(&mut self) {
        let rows = self.mode.pages.rows_from(self.top);
        let row = self.mode.pages.row_start(self.mode.cursor, 0);
        if !rows.contains(&row) || row.line != self.mode.cursor.line {
            self.go_to_row(row.clamp(*rows.start(), *rows.end()));
        }
    }

    /// Scrolls no further than it takes to show the cursor.
    pub fn scroll_to_cursor(&mut self) {
        let pages = &self.mode.pages;
        let row = pages.row_start(self.mode.cursor, 0);
        let highest = pages.row_start(row, 1 - i64::from(pages.live.size.rows));
        self.top = pages.nearest_top(self.top.clamp(highest, row));
    }

    pub fn go(&mut self, motion: Motion, count: u32) {
        let pages = self.mode.pages.clone();
        let height = i64::from(pages.live.size.rows);
        let rows =
            |way, each: i64| i64::from(count) * each.max(1) * if way == Way::Back { -1 } else { 1 };
        self.mode.count = None;
        match motion {
            Motion::Row(way) => self.go_to_row(pages.row_start(self.mode.cursor, rows(way, 1))),
            Motion::ScrollRow(way) => self.scroll(rows(way, 1)),
            Motion::ScrollHalfPage(way) => self.scroll(rows(way, height / 2)),
            Motion::ScrollPage(way) => self.scroll(rows(way, height - 1)),
            Motion::Match(way) => self.go_to_match(way, count),
            _ => {
                for _ in 0..count {
                    match self.target(motion).filter(|&target| target != self.mode.cursor) {
                        Some(target) => self.mode.cursor = target,
                        None => break,
                    }
                }
                self.mode.wanted_col = (motion == Motion::LineEnd).then_some(LINE_END);
            }
        }
        self.scroll_to_cursor();
    }

    fn scroll(&mut self, rows: i64) {
        self.top = self.mode.pages.nearest_top(self.mode.pages.row_start(self.top, rows));
        self.go_to_row(self.mode.pages.row_start(self.mode.cursor, rows));
    }

    fn go_to_match(&mut self, way: Way, mut steps: u32) {
        let CopyMode { pages, pattern: Some(pattern), cursor, count, wanted_col, .. } =
            &mut self.mode
        else {
            return;
        };
        *count = Some(find::no_match(pages));
        while steps > 0 {
            let Some(found) = find::next_match(pages, pattern, *cursor, way) else { return };
            *cursor = found.start;
            // Each search may read the whole history.
            steps = (steps - 1).min(100);
        }
        *wanted_col = None;
        *count = Some(find::count(pages, pattern, *cursor));
        self.top = find::top_around(pages, self.top, *cursor);
    }

    /// Where one step of a motion leads that does not keep to a column.
    fn target(&self, motion: Motion) -> Option<Position> {
        let CopyMode { pages, cursor, .. } = &self.mode;
        let from = *cursor;
        let size = pages.live.size;
        let line_end = |line| motions::nearest_cell(pages, Position { line, col: u32::MAX });
        let last_line = pages.range().end - 1;
        match motion {
            Motion::Cell(way) if self.is_block() && from >= line_end(from.line) => {
                let col = pages.screen_col(from);
                match way {
                    Way::Ahead => {
                        (col + 1 < size.cols.into()).then(|| Position { col: from.col + 1, ..from })
                    }
                    Way::Back => (col > 0).then(|| Position { col: from.col - 1, ..from }),
                }
            }
            Motion::Cell(way) => motions::next_cell(pages, from, way),
            Motion::WordStart(Way::Ahead, words) => {
                motions::next_word_start(pages, from, words).or(Some(line_end(from.line)))
            }
            Motion::WordStart(Way::Back, words) => {
                motions::next_word_edge(pages, from, Way::Back, words)
            }
            Motion::WordEnd(words) => motions::next_word_edge(pages, from, Way::Ahead, words),
            Motion::LineStart => Some(Position::start_of(from.line)),
            Motion::FirstNonBlank => Some(motions::first_non_blank(pages, from.line)),
            Motion::LineEnd => Some(line_end(from.line)),
            Motion::Find(way, target) => motions::find_character(pages, from, way, target),
            Motion::Till(way, target) => {
                let beside = motions::next_cell(pages, from, way)?;
                let found = motions::find_character(pages, beside, way, target)?;
                motions::next_cell(pages, found, way.reversed())
            }
            Motion::MatchingBracket => motions::matching_bracket(pages, from),
            Motion::Paragraph(way) => Some(motions::next_paragraph(pages, from, way)),
            Motion::Prompt(way) => motions::next_prompt(pages, from, way),
            Motion::Top => Some(Position::start_of(pages.range().start)),
            Motion::Bottom => Some(Position::start_of(last_line)),
            Motion::ViewTop => Some(pages.row_start(self.top, 0)),
            Motion::ViewMiddle => Some(pages.row_start(self.top, i64::from(size.rows - 1) / 2)),
            Motion::ViewBottom => Some(*pages.rows_from(self.top).end()),
            Motion::Row(_)
            | Motion::ScrollRow(_)
            | Motion::ScrollHalfPage(_)
            | Motion::ScrollPage(_)
            | Motion::Match(_) => None,
        }
    }
}
