//! Resizing. The primary screen is rewrapped; the alternate one is cropped, as its program redraws.

use std::collections::VecDeque;

use oriel_screen::{Position, Size};

use super::prompt::Redraw;
use super::{Cursor, Emulator, Screen, TAB_WIDTH};
use crate::Event;
use crate::image::Gallery;
use crate::pen::Pen;
use crate::store::{Grid, History, lay_out};

/// Moves the rows in use into the history, then takes lines back from its end until the new screen
/// is full. Older lines come back only if the old screen was full too.
///
/// A shell redraws its prompt by going up as many rows as the cursor was below the row `prompt`. So
/// the cursor keeps that distance, or the shell would overwrite output or leave half a prompt behind.
/// In doubt the cursor is only kept from coming closer, which can lose nothing.
fn reflow(
    screen: &mut Screen,
    cursor: &mut Cursor,
    history: &mut History,
    gallery: &Gallery,
    prompt: Option<Redraw>,
    cols: usize,
    rows: usize,
) {
    screen.grid.spread_strips();
    let used = screen.grid.used_rows().max(cursor.row + 1);
    let recallable = history.recallable();
    history.limit_recall(recallable);
    let floor = if used == screen.grid.rows() { recallable } else { history.end().line };
    let (mut at, mut prompt_line) = (Position::default(), None);
    for row in 0..used {
        if prompt.is_some_and(|prompt| prompt.row == row) {
            prompt_line = Some(history.end().line);
        }
        if row == cursor.row {
            at = history.end();
        }
        history.append(screen.grid.at(row).pack());
    }
    history.break_line();

    let offset = at.col as usize + cursor.col;
    let mut lines = VecDeque::with_capacity(rows);
    // The cursor's row, counted from the bottom, and its column.
    let mut found = None;
    while lines.len() < rows && history.end().line > floor {
        let has_cursor = history.end().line == at.line + 1;
        let min_width = if has_cursor { offset + 1 } else { 0 };
        let laid = history.pop(|line| lay_out(line, cols, min_width, Some(gallery)));
        for (start, line) in laid.into_iter().rev() {
            lines.push_front(line);
            if has_cursor && start <= offset {
                found.get_or_insert((lines.len(), offset - start));
            }
        }
        if let Some(prompt) = prompt.filter(|_| prompt_line == Some(history.end().line)) {
            let (distance, height) = (cursor.row - prompt.row, lines.len());
            let must_move = |now: usize| now < distance || now > distance && !prompt.is_in_doubt;
            if found.is_some_and(|(up, _)| must_move(height - up)) {
                lines.resize_with(height.max(distance + 1), Box::default);
                found = Some((lines.len() - distance, 0));
                cursor.pending_wrap = false;
            }
        }
    }
    for line in lines.drain(..lines.len().saturating_sub(rows)) {
        history.append(&line);
    }
    history.trim();

    // Rather than lose the text below it, a cursor that no longer fits goes to the top.
    let found = found.and_then(|(up, col)| Some((lines.len().checked_sub(up)?, col)));
    (cursor.row, cursor.col) = found.unwrap_or_default();
    cursor.pending_wrap &= found.is_some();
    if cursor.pending_wrap && cursor.col + 1 < cols {
        (cursor.col, cursor.pending_wrap) = (cursor.col + 1, false);
    }
    screen.grid = Grid::new(lines, cols, rows);
}

/// Cuts the screen to size, from the top as far as the cursor's row needs it.
fn crop(screen: &mut Screen, cursor: &mut Cursor, old_cols: usize, cols: usize, rows: usize) {
    let above = (cursor.row + 1).saturating_sub(rows);
    cursor.row -= above;
    if screen.grid.rows() == 0 {
        return;
    }
    for row in (0..screen.grid.rows()).filter(|_| cols != old_cols) {
        screen.grid.at(row).erase(cols.min(old_cols)..old_cols, &Pen::DEFAULT);
    }
    screen.grid = Grid::new(screen.grid.take_lines().split_off(above), cols, rows);
    screen.grid.at(rows - 1).set_wrap(0);
}

impl Emulator {
    pub fn resize(&mut self, size: Size) {
        let size = self.options.clamp(size);
        if size == self.size() {
            return;
        }
        let (old_cols, cols, rows) = (self.cols, size.cols.into(), size.rows.into());
        let prompt = self.redraw();
        let mut saved = self.hidden.saved.clone();
        let (mut primary, mut alternate) =
            ((&mut self.screen, &mut self.cursor), (&mut self.hidden, &mut saved));
        if self.modes.contains(super::Mode::ALTERNATE) {
            std::mem::swap(&mut primary, &mut alternate);
        }
        if self.modes.contains(super::Mode::PSEUDOCONSOLE) {
            // A pseudoconsole has no history, and goes on drawing at the rows where it has the text.
            self.history.limit_recall(self.history.end().line);
        }
        reflow(primary.0, primary.1, &mut self.history, &self.images.gallery, prompt, cols, rows);
        crop(alternate.0, alternate.1, old_cols, cols, rows);
        self.hidden.saved = saved;
        for cursor in [&mut self.cursor, &mut self.screen.saved, &mut self.hidden.saved] {
            (cursor.row, cursor.col) = (cursor.row.min(rows - 1), cursor.col.min(cols - 1));
            cursor.pending_wrap &= cursor.col + 1 == cols;
        }
        (self.cols, self.rows, self.printed) = (cols, rows, None);
        self.reset_margins();
        self.tabs.truncate(cols);
        self.tabs.extend((old_cols..cols).map(|col| col % TAB_WIDTH == 0));
        self.report_resize();
    }

    /// A resize that the program asks for, which only tests may do.
    pub(super) fn resize_for_program(&mut self, cols: usize, rows: usize) {
        let size = Size::clamped(cols as u64, rows as u64);
        if self.options.test_reports && size != self.size() {
            self.end_update();
            self.resize(size);
            self.outbox.event(Event::ResizeRequest(size));
        }
    }
}
