//! Finding the part of the screen that a shell will draw again after a resize.
//!
//! A shell can say so with a parameter of its B mark. With `redraw=last` it redraws only the prompt's
//! last line, as bash does. With `redraw=all` it redraws the whole prompt, and the lines are then
//! remembered, because a theme may repaint them without their marks. Otherwise the marks on the
//! screen decide.

use oriel_screen::MarkKind;

use super::{Cursor, Emulator, Mode};
use crate::store::Grid;

/// The row in which the line that runs through `row` starts, as far as it is on the screen.
fn first_row_of_line(grid: &Grid, row: usize) -> usize {
    (1..=row).rfind(|&row| grid.get(row - 1).wrap_at() == 0).unwrap_or(0)
}

/// The last row with text, up to the cursor's. An earlier resize may have left the cursor below it.
fn last_text_row(grid: &Grid, cursor: &Cursor) -> Option<usize> {
    (0..=cursor.row).rfind(|&row| !grid.get(row).is_blank())
}

/// Where a shell will start to draw again.
#[derive(Clone, Copy)]
pub(super) struct Redraw {
    pub row: usize,
    /// It may start further down. Text on later lines may be more of its command line, but also a
    /// continuation prompt or a job's output. And without marks, it may not draw again at all.
    pub is_in_doubt: bool,
}

/// The row at which the prompt starts, if the marks show the cursor in a shell's command line.
fn marked_prompt(grid: &Grid, cursor: &Cursor) -> Option<Redraw> {
    let last = last_text_row(grid, cursor)?;
    let newest_first = (0..=last).rev().flat_map(|row| {
        let kinds: Vec<_> = grid.get(row).marks().iter().map(|mark| mark.kind).collect();
        kinds.into_iter().rev().map(move |kind| (kind, row))
    });
    let (input, start) = match newest_first.take(2).collect::<Vec<_>>()[..] {
        [(MarkKind::Input, input), (MarkKind::Prompt, start)] => (input, start),
        [(MarkKind::Input, input), ..] => (input, input),
        _ => return None,
    };
    let is_in_doubt = input < first_row_of_line(grid, last);
    Some(Redraw { row: first_row_of_line(grid, start), is_in_doubt })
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
            Some("all") => marked_prompt(&self.screen.grid, &self.cursor)
                .filter(|prompt| !prompt.is_in_doubt)
                .map(|prompt| prompt.row),
            _ => None,
        };
        if let Some(row) = first_row {
            self.redrawn_lines = Some(self.row_position(row).line..=self.cursor_position().line);
        }
    }

    /// Without marks, a line editor shows by asking for bracketed paste, and its line is the cursor's.
    fn unmarked_prompt(&self) -> Option<Redraw> {
        if !self.modes.contains(Mode::BRACKETED_PASTE) || self.on_alternate() {
            return None;
        }
        let row = first_row_of_line(&self.screen.grid, self.cursor.row);
        Some(Redraw { row, is_in_doubt: true })
    }

    /// Where on the primary screen a shell that waits at its prompt will redraw.
    pub(super) fn redraw(&self) -> Option<Redraw> {
        let (screen, cursor) = self.primary();
        let redraw = match &self.redrawn_lines {
            None => marked_prompt(&screen.grid, cursor).or_else(|| self.unmarked_prompt())?,
            Some(lines) => {
                let last = last_text_row(&screen.grid, cursor)?;
                let row = (0..=last).find(|&row| self.row_position(row).line >= *lines.start())?;
                Redraw { row, is_in_doubt: self.row_position(last).line > *lines.end() }
            }
        };
        Some(redraw).filter(|redraw| !redraw.is_in_doubt || !self.options.is_of_first_release())
    }
}
