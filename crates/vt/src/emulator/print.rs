//! Printing: runs of plain text at once, anything else a character at a time.

use super::{Emulator, Mode, Printed};
use crate::pen::Pen;
use crate::store::{Kind, MAX_LINE_COLS};
use crate::unicode::{self, Class, Cluster, Fitted, Joining, RIGHT_TO_LEFT_MARK};

/// Whether insert mode makes room for a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    New,
    /// The cell was there already and has changed its width, so no room is made.
    Reprinted,
}

impl Emulator {
    /// Does what [`Emulator::print_char`] would do for each character of `text`.
    #[inline(always)]
    pub(super) fn print_run(&mut self, text: &str, ascii: bool) {
        let simple = self.cursor.charsets.is_transparent()
            & !self.modes.intersects(Mode::INSERT | Mode::LEADING_MARK);
        let fits = !self.cursor.pending_wrap & (self.cursor.col + text.len() <= self.margins.end);
        match text.as_bytes().last() {
            Some(&last) if ascii & simple & fits => {
                self.write(text, text.len(), Kind::Plain);
                self.printed = Some(Printed { c: last.into(), sticky: false });
            }
            _ => self.print_in_pieces(text, ascii),
        }
    }

    #[inline(never)]
    fn print_in_pieces(&mut self, mut text: &str, ascii: bool) {
        while let Some(first) = text.chars().next() {
            let len = if self.starts_cell(first) { self.print_piece(text, ascii) } else { 0 };
            if len == 0 {
                self.print_char(first);
            }
            text = &text[len.max(first.len_utf8())..];
        }
    }

    /// Whether `c` is sure to start a cell of its own.
    #[inline]
    fn starts_cell(&self, c: char) -> bool {
        match (self.printed, unicode::class(c)) {
            _ if self.modes.contains(Mode::LEADING_MARK) => false,
            _ if c.is_ascii() && self.cursor.charsets.is_transparent() => true,
            (None, _) => unicode::width(c) > 0,
            (Some(printed), class) => {
                !printed.sticky && matches!(class, Class::Narrow | Class::Wide)
            }
        }
    }

    /// Prints as much of `text` as goes into the cursor's row at once, and returns its length.
    #[inline]
    fn print_piece(&mut self, text: &str, ascii: bool) -> usize {
        let mut charsets = self.cursor.charsets;
        let transparent = charsets.is_transparent();
        if !(transparent || ascii && charsets.single.is_none()) {
            return 0;
        }
        self.wrap_if_pending();
        let room = self.right_edge() - self.cursor.col;
        let (len, width) = if ascii {
            let len = text.len().min(room);
            (len, len)
        } else {
            // Of a long text, take as much as would fit if it were Chinese.
            let short = text.len() <= unicode::MAX_MEASURED.min(3 * room);
            let most = if short { text.len() } else { unicode::MAX_MEASURED.min(room * 3 / 2) };
            let len = text.floor_char_boundary(most);
            match unicode::plain_width(&text[..len], room) {
                Some(width @ 1..) => (len, width),
                _ => return self.print_clusters(text, room),
            }
        };
        let mut translated = String::new();
        if !transparent {
            translated.reserve(3 * len);
            translated.extend(text[..len].bytes().map(|byte| charsets.translate(byte.into())));
        }
        let run = if transparent { &text[..len] } else { &translated };
        self.make_room(width);
        self.write(run, width, Kind::Plain);
        self.printed = run.chars().next_back().map(|c| Printed { c, sticky: false });
        len
    }

    /// Prints the whole clusters that fit in `room` columns, and returns their length.
    fn print_clusters(&mut self, text: &str, room: usize) -> usize {
        let joining = self.joining();
        if self.modes.contains(Mode::INSERT) {
            return 0;
        }
        // With one column left, a wide cell is taken all the same, and wraps.
        let Fitted { len, width, last_start } = match unicode::fit_clusters(text, room, joining) {
            Fitted { len: 0, .. } => unicode::fit_clusters(text, 2, joining),
            fitted => fitted,
        };
        let (run, rest) = text.split_at(len);
        let Some(c) = run.chars().next_back() else { return 0 };
        if width <= room {
            self.write(run, width, Kind::Joined(joining));
        } else {
            self.print_cell(run, width, Kind::Joined(joining), Placement::New);
        }
        // A character with a width that was left over does not join the last cell.
        let is_complete =
            rest.starts_with(|c| matches!(unicode::class(c), Class::Narrow | Class::Wide));
        let is_special = |c| unicode::class(c) == Class::Special;
        self.printed =
            Some(Printed { c, sticky: !is_complete && run[last_start..].contains(is_special) });
        len
    }

    /// Prints one character with every row unpacked into cells. Tests compare the fast paths with it.
    #[cfg(test)]
    pub fn print_simply(&mut self, c: char) {
        for row in 0..self.rows {
            self.screen.grid.at(row).cells();
        }
        self.print_char(c);
    }

    pub(super) fn print_char(&mut self, c: char) {
        if c.is_control() {
            return;
        }
        let c = self.cursor.charsets.translate(c);
        let width = Cluster::new(c, self.joining()).width;
        let special = unicode::class(c) == Class::Special;
        let sticky = self.printed.is_some_and(|printed| printed.sticky);
        let joining = if self.printed.is_some() { self.joining() } else { Joining::Marks };
        let may_join = width == 0 || joining != Joining::Marks && (special || sticky);
        if may_join && self.join(c, joining) {
            self.printed = self.printed.map(|_| Printed { c, sticky: sticky || special });
        } else if width > 0 {
            let kind = if special { Kind::Cluster(width as u8) } else { Kind::Plain };
            if self.modes.contains(Mode::LEADING_MARK) && self.cursor.col == 0 {
                let text = String::from_iter([RIGHT_TO_LEFT_MARK, c]);
                self.print_cell(&text, width, Kind::Cluster(width as u8), Placement::New);
            } else {
                self.print_cell(c.encode_utf8(&mut [0; 4]), width, kind, Placement::New);
            }
            self.modes.remove(Mode::LEADING_MARK);
            self.printed = Some(Printed { c, sticky: special });
        } else if c == RIGHT_TO_LEFT_MARK && !self.options.is_of_first_release() {
            self.modes.set(Mode::LEADING_MARK, self.cursor.col == 0);
        }
    }

    /// How characters make cells now.
    ///
    /// Full-screen programs and line editors move the cursor by their own count of columns. An editor
    /// shows by a prompt's mark, or by asking for bracketed paste. Unless they know mode 2027, they get
    /// that count by adding up a syllable's letters. bash, zsh and fish add up the parts of an emoji too.
    #[inline]
    pub(super) fn joining(&self) -> Joining {
        let program_counts =
            self.modes.intersects(Mode::ALTERNATE | Mode::AT_PROMPT | Mode::BRACKETED_PASTE);
        if !self.modes.contains(Mode::GRAPHEMES) {
            Joining::Marks
        } else if !program_counts
            || self.modes.contains(Mode::KNOWS_GRAPHEMES)
            || self.options.is_of_first_release()
        {
            Joining::Clusters
        } else if !self.modes.contains(Mode::ADDS_WIDTHS) || self.on_alternate() {
            Joining::Emoji
        } else if self.modes.contains(Mode::FISH_WIDTHS) {
            Joining::Fish
        } else {
            Joining::Marks
        }
    }

    /// Adds `c` to the cell before the cursor, if it belongs there.
    pub(super) fn join(&mut self, c: char, joining: Joining) -> bool {
        let end = self.cursor.col + usize::from(self.cursor.pending_wrap);
        let Some(col) = end.checked_sub(1) else { return self.join_across_wrap(c) };
        let (cols, mut text, pen) = self.line().cells().get(col);
        let joined = Cluster::of_cell(&text, cols.len()).with(c, joining);
        let Some(Cluster { width, .. }) = joined else { return false };
        text.push(c);
        let kind = Kind::Cluster(width as u8);
        if width == cols.len() {
            self.line().write(cols.start, &text, width, kind, &pen);
        } else {
            // The cell is printed anew, because at its new width it may have to wrap.
            self.line().edit(cols.end).fill(cols.clone(), ' ', &pen.eraser());
            self.cursor.col = cols.start;
            self.cursor.pending_wrap = false;
            self.print_cell(&text, width, kind, Placement::Reprinted);
        }
        true
    }

    /// Adds `c` to the last cell of the row above, if it is a mark and the line wraps from there. Line
    /// editors go to the next row as soon as they have filled one.
    fn join_across_wrap(&mut self, c: char) -> bool {
        let Some(above) = self.cursor.row.checked_sub(1) else { return false };
        let Some(col) = self.screen.grid.get(above).wrap_at().checked_sub(1) else { return false };
        if self.options.is_of_first_release() {
            return false;
        }
        let (cols, mut text, pen) = self.screen.grid.at(above).cells().get(col);
        if Cluster::of_cell(&text, cols.len()).with(c, Joining::Marks).is_none() {
            return false;
        }
        text.push(c);
        let kind = Kind::Cluster(cols.len() as u8);
        self.screen.grid.at(above).write(cols.start, &text, cols.len(), kind, &pen);
        true
    }

    /// Prints one cell, wrapping first if it does not fit.
    pub(super) fn print_cell(
        &mut self,
        text: &str,
        width: usize,
        kind: Kind,
        placement: Placement,
    ) {
        self.wrap_if_pending();
        let col = self.cursor.col;
        let edge = self.right_edge();
        if col + width > edge {
            if self.modes.contains(Mode::AUTOWRAP) {
                if self.line().may_reach(col) || self.line().wrap_at() != 0 {
                    self.line().cut_strips(&(col..edge));
                    self.line().edit(edge).fill(col..edge, ' ', &Pen::DEFAULT);
                }
                self.wrap(col);
            } else {
                self.cursor.col = edge - width;
            }
        }
        if placement == Placement::New {
            self.make_room(width);
        }
        self.write(text, width, kind);
    }

    /// In insert mode, moves the rest of the row `width` columns on.
    #[inline]
    pub(super) fn make_room(&mut self, width: usize) {
        if self.modes.contains(Mode::INSERT) && !self.line().is_empty() {
            let cols = self.cursor.col..self.right_edge();
            self.line().edit(cols.end).shift(cols, width, true, &Pen::DEFAULT);
        }
    }

    /// Writes a run that fits before the right edge, and moves past it.
    #[inline(always)]
    fn write(&mut self, text: &str, width: usize, kind: Kind) {
        let cursor = &self.cursor;
        self.screen.grid.at(cursor.row).write(cursor.col, text, width, kind, &cursor.pen);
        self.move_past(width);
    }

    /// Moves past `width` columns that have just been written.
    #[inline(always)]
    pub(super) fn move_past(&mut self, width: usize) {
        let edge = self.right_edge();
        let cursor = &mut self.cursor;
        cursor.pending_wrap = cursor.col + width >= edge;
        cursor.col += width - usize::from(cursor.pending_wrap);
    }

    #[inline]
    pub(super) fn wrap_if_pending(&mut self) {
        if std::mem::take(&mut self.cursor.pending_wrap) && self.modes.contains(Mode::AUTOWRAP) {
            self.wrap(self.cols);
        }
    }

    /// Goes on in the next row, after `width` columns of this one.
    fn wrap(&mut self, width: usize) {
        let stuck = self.cursor.row + 1 == self.rows && self.region.end != self.rows;
        if self.margins.len() == self.cols && !stuck && !self.line_is_full(width) {
            self.line().set_wrap(width);
        }
        self.cursor.col = self.margins.start;
        self.index();
    }

    /// Whether the cursor's logical line has reached its limit, with `width` columns in this row.
    #[inline]
    fn line_is_full(&self, width: usize) -> bool {
        let limit = MAX_LINE_COLS as usize;
        let at_most = self.history.end().col as usize + self.cursor.row * self.cols + width;
        if at_most < limit || self.on_alternate() {
            return false;
        }
        self.row_position(self.cursor.row).col as usize + width >= limit
    }
}
