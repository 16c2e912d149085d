//! Finding the part of the screen that a shell will draw again after a resize.
//!
//! A shell can say so with a parameter of its B mark. With `redraw=last` it redraws only the prompt's
//! last line, as bash does. With `redraw=all` it redraws the whole prompt, and the lines are then
//! remembered, because a theme may repaint them without their marks. Otherwise the marks on the
//! screen decide.

use oriel_screen::MarkKind;

use super::{Cursor, Emulator};
use crate::store::Grid;

/// The row in which the line that runs through `row` starts, as far as it is on the screen.
fn first_row_of_line(grid: &Grid, row: usize) -> usize {
    (1..=row).rfind(|&row| grid.get(row - 1).wrap_at() == 0).unwrap_or(0)
}

/// The last row with text, up to the cursor's. An earlier resize may have left the cursor below it.
fn last_text_row(grid: &Grid, cursor: &Cursor) -> Option<usize> {
    (0..=cursor.row).rfind(|&row| !grid.get(row).is_blank())
}

/// The row at which the prompt starts, if the marks show the cursor in a shell's command line.
fn marked_prompt_row(grid: &Grid, cursor: &Cursor) -> Option<usize> {
    let last = last_text_row(grid, cursor)?;
    let newest_first = (0..=last).rev().flat_map(|row| {
        let kinds: Vec<_> = grid.get(row).marks().iter().map(|mark| mark.kind).collect();
        kinds.into_iter().rev().map(move |kind| (kind, row))
    });
    match newest_first.take(2).collect::<Vec<_>>()[..] {
        [(MarkKind::Input, input), ..] if input < first_row_of_line(grid, last) => None,
        [(MarkKind::Input, _), (MarkKind::Prompt, row)] | [(MarkKind::Input, row), ..] => {
            Some(first_row_of_line(grid, row))
        }
        _ => None,
    }
}

impl Emulator {
    /// Takes note of what a mark that has just been made says about redrawing.
    pub(super) fn note_redrawn_lines(&mut self, kind: MarkKind, params: &str) {
        self.redrawn_lines = None;
        if kind != MarkKind::Input || self.on_alternate() {
            return;
        }
        let first_row = match params.split(';').find_map(|param| param.strip_prefix("redraw=")) {
            Some("last") => Some(self.cursor.row),
            Some("all") => marked_prompt_row(&self.screen.grid, &self.cursor),
            _ => None,
        };
        if let Some(row) = first_row {
            self.redrawn_lines = Some(self.row_position(row).line..=self.cursor_position().line);
        }
    }

    /// The row of the primary screen from which a shell that waits at its prompt will redraw.
    pub(super) fn redraw_row(&self) -> Option<usize> {
        let (screen, cursor) = self.primary();
        let Some(lines) = &self.redrawn_lines else {
            return marked_prompt_row(&screen.grid, cursor);
        };
        // Text on a later line belongs to a continuation prompt, or to a prompt further down.
        let last = last_text_row(&screen.grid, cursor)?;
        if self.row_position(last).line > *lines.end() {
            return None;
        }
        (0..=last).find(|&row| self.row_position(row).line >= *lines.start())
    }
}
