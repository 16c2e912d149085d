//! The text that a viewer moves through, and where its copy mode stands in that.

use std::ops::Range;
use std::sync::Arc;

use oriel_link::Arrived;
use oriel_protocol::{Error, ErrorCode};
use oriel_screen::copy::{MatchCount, Shape};
use oriel_screen::{Position, Row, Snapshot};
use oriel_vt::Transcript;
use regex::Regex;

/// What a viewer's positions refer to: the alternate screen if it is shown, else the transcript.
#[derive(Clone)]
pub(crate) struct Pages {
    pub live: Arc<Snapshot>,
    pub transcript: Transcript,
    pub arrived: Arrived,
}

/// One viewer's copy mode in one session.
#[derive(Clone)]
pub(crate) struct CopyMode {
    /// The text as it was when copy mode began, so that no output moves it from under the cursor.
    pub pages: Pages,
    pub cursor: Position,
    /// The screen column that moves up and down keep to, once there has been one.
    pub wanted_col: Option<u32>,
    /// The selection's other end, and its shape.
    pub selection: Option<(Position, Shape)>,
    pub pattern: Option<Regex>,
    pub count: Option<MatchCount>,
}

impl Pages {
    pub fn is_alternate(&self) -> bool {
        self.live.modes.alternate_screen
    }

    /// Whether some of the text is still on another machine.
    pub fn lack_text(&self) -> bool {
        match self.arrived {
            Arrived::Nothing => true,
            Arrived::Part => !self.is_alternate(),
            Arrived::All => false,
        }
    }

    /// Fails if there is no text here to hand out.
    pub fn require_text(&self) -> Result<(), Error> {
        if self.arrived == Arrived::Nothing {
            return Err(ErrorCode::MachineUnavailable
                .with("This session's text has not arrived from its machine yet."));
        }
        Ok(())
    }

    /// The numbers of the lines, without the blank ones at the end. It is never empty.
    pub fn range(&self) -> Range<u64> {
        if self.is_alternate() {
            let last_row = self.live.rows.iter().rposition(|row| !row.trimmed().is_empty());
            self.live.top.line..self.live.position(last_row.unwrap_or(0) as u16, 0).line + 1
        } else {
            self.transcript.range()
        }
    }

    pub fn lines(&self, range: Range<u64>) -> Box<dyn DoubleEndedIterator<Item = (u64, Row)> + '_> {
        if !self.is_alternate() {
            return Box::new(self.transcript.lines(range));
        }
        let lines = self.live.logical_lines().into_iter().map(|(at, line)| (at.line, line));
        Box::new(lines.filter(move |(line, _)| range.contains(line)))
    }

    pub fn line(&self, number: u64) -> Row {
        let mut lines = self.lines(number..number.saturating_add(1));
        lines.next().map(|(_, line)| line).unwrap_or_default()
    }

    /// The start of the row that is `rows` below the one that holds `from`, or of the first or last.
    pub fn row_start(&self, from: Position, rows: i64) -> Position {
        if !self.is_alternate() {
            return self.transcript.scroll(from, rows, self.live.size.cols);
        }
        let starts: Vec<_> = self.live.row_positions().collect();
        let here = starts.partition_point(|&start| start <= from).saturating_sub(1);
        starts[here.saturating_add_signed(rows as isize).min(starts.len() - 1)]
    }

    /// The screen column of a position.
    pub fn screen_col(&self, at: Position) -> u32 {
        at.col.saturating_sub(self.row_start(at, 0).col)
    }

    /// The starts of the first and the last row with text, in a view from `top`.
    pub fn rows_from(&self, top: Position) -> std::ops::RangeInclusive<Position> {
        self.row_start(top, 0)..=self.row_start(top, i64::from(self.live.size.rows) - 1)
    }

    /// The nearest top from which a view has a full screen.
    pub fn nearest_top(&self, top: Position) -> Position {
        if self.is_alternate() { self.live.top } else { top.min(self.live.top) }
    }
}
