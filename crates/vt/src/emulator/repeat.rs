//! REP. Nine bytes can ask for a screenful, so this works a row at a time, and leaves out the rows
//! that nobody could ever see.

use super::print::Placement;
use super::{Emulator, Mode, Printed};
use crate::store::Kind;
use crate::unicode::{self, Class, Cluster, Joining, MAX_CLUSTER};

/// The cell that a character makes over and over. Two halves make a flag, for example.
struct RepeatedCell {
    text: String,
    width: usize,
    /// The width that it has before its second character comes.
    first_width: usize,
    /// The kind of a run of such cells.
    kind: Kind,
}

impl RepeatedCell {
    /// It has at most `most` characters.
    fn new(c: char, most: usize, joining: Joining) -> Self {
        if unicode::class(c) != Class::Special {
            let width = unicode::width(c);
            return Self { text: c.into(), width, first_width: width, kind: Kind::Plain };
        }
        let text = c.to_string().repeat(most);
        let (cell, width) = unicode::joined_cells(&text, joining).next().expect("there is text");
        let first_width = Cluster::new(c, joining).width;
        Self { text: cell.into(), width, first_width, kind: Kind::Joined(joining) }
    }
}

impl Emulator {
    /// The character that REP prints, and how often: for at most a screenful. One that joins itself, as a
    /// vowel sign does, makes cells of up to 64 bytes, and is printed for at most a row's worth.
    fn repetition(&self, count: usize) -> Option<(char, usize)> {
        let Printed { c, .. } = self.printed.filter(|printed| unicode::width(printed.c) > 0)?;
        let joins_itself = Cluster::new(c, self.joining()).with(c, self.joining()).is_some();
        let rows = if joins_itself && !self.options.is_of_first_release() { 1 } else { self.rows };
        Some((c, count.min(self.cols * rows)))
    }

    /// REP, a character at a time. Tests compare [`Emulator::repeat`] with it.
    #[cfg(test)]
    pub fn repeat_simply(&mut self, count: usize) {
        if let Some((c, count)) = self.repetition(count) {
            for _ in 0..count {
                self.print_simply(c);
            }
        }
        self.printed = None;
    }

    pub(super) fn repeat(&mut self, count: usize) {
        let Some((c, count)) = self.repetition(count) else { return };
        let mut left = count;
        // The first ones may take a single shift, or join the cell that is there.
        if !c.is_ascii() || self.cursor.charsets.single.is_some() {
            self.print_char(c);
            left -= 1;
        }
        let c = self.cursor.charsets.translate(c);
        let joining = self.joining();
        let cell = RepeatedCell::new(c, MAX_CLUSTER, joining);
        let per_cell = cell.text.len() / c.len_utf8();
        while per_cell > 1 && left > 0 && self.join(c, joining) {
            left -= 1;
        }
        self.repeat_cell(&cell, left / per_cell);
        if let rest @ 1.. = left % per_cell {
            self.repeat_cell(&RepeatedCell::new(c, rest, joining), 1);
        }
    }

    fn repeat_cell(&mut self, cell: &RepeatedCell, mut count: usize) {
        let RepeatedCell { width, first_width, kind, .. } = *cell;
        let longest_run = cell.text.repeat(count.min(self.cols / width));
        while count > 0 {
            count = self.skip_ahead(count, width);
            self.wrap_if_pending();
            let fitting = count.min((self.right_edge() - self.cursor.col) / width);
            if fitting == 0 {
                let placement =
                    if first_width < width { Placement::Reprinted } else { Placement::New };
                self.print_cell(&cell.text, width, kind, placement);
                count -= 1;
                continue;
            }
            self.make_room(fitting * first_width);
            let run = &longest_run[..fitting * cell.text.len()];
            let cursor = &self.cursor;
            let cols = cursor.col..cursor.col + fitting * width;
            self.screen.grid.at(cursor.row).write_alike(cols, run, fitting, kind, &cursor.pen);
            self.move_past(fitting * width);
            count -= fitting;
        }
    }

    /// Gives how many of `count` cells make a difference. Between side margins, where scrolling
    /// copies cells, it also scrolls at once as far as those will need.
    fn skip_ahead(&mut self, count: usize, width: usize) -> usize {
        let is_pending = self.cursor.pending_wrap;
        if !self.modes.contains(Mode::AUTOWRAP) {
            let is_at_edge = is_pending && self.cursor.col + 1 >= self.right_edge();
            return if is_at_edge { 1 } else { count };
        }
        let is_at_bottom = [self.region.end, self.rows].contains(&(self.cursor.row + 1));
        if self.margins.len() == self.cols
            || !is_at_bottom
            || !self.margins.contains(&self.cursor.col)
        {
            return count;
        }
        let in_this_row = if is_pending { 0 } else { (self.margins.end - self.cursor.col) / width };
        let per_row = self.margins.len() / width;
        let rows = count.saturating_sub(in_this_row).div_ceil(per_row);
        if self.cursor_within_margins() {
            let scrolled = rows.min(self.region.len() - 1);
            // Images do not scroll between side margins, so text must not be written over others.
            let has_image = |row| self.screen.grid.get(row).strips().iter().any(|it| it.is_inline);
            if scrolled > 1 && !self.region.clone().any(has_image) {
                self.scroll_up(scrolled);
                self.cursor.row -= scrolled;
            }
        }
        // No row goes into the history from between side margins.
        count - per_row * rows.saturating_sub(self.region.len() + 1)
    }
}
