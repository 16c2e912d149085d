//! The state dump: output that rebuilds the terminal in a new one.
//!
//! What shows is drawn with standard sequences, so that other terminals and players can follow. The
//! rest goes through `restore`'s private command.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use oriel_screen::{CellRect, ImageStrip, Link, Progress, Rgb};

use super::mode::{ANSI, PRIVATE};
use super::{Cursor, Emulator, Mode, Printed, Screen, TAB_WIDTH, restore};
use crate::Dump;
use crate::pen::{Pen, Protection};
use crate::store::{Archive, Kind, LineRef, lay_out};
use crate::unicode::{self, Fitted, Joining};

/// How much text a dump holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The state and the whole history.
    WithHistory,
    /// The state, and as much history as a resize could pull back.
    State,
    /// The state, for a terminal that has been given the history's finished lines already.
    AfterHistory,
    /// Only what is in view.
    Shown,
}

/// Output, and the pen that it has left the reader with.
#[derive(Default)]
struct Writer {
    out: String,
    pen: Pen,
}

macro_rules! put {
    ($writer:expr, $($format:tt)+) => {{ let _ = write!($writer.out, $($format)+); }};
}

macro_rules! private {
    ($writer:expr, $($format:tt)+) => {
        put!($writer, "\x1b]{};{}\x1b\\", restore::OSC, format_args!($($format)+))
    };
}

impl Writer {
    fn set_pen(&mut self, pen: &Pen) {
        if pen.style() != self.pen.style() {
            pen.style().write_sgr(&mut self.out);
        }
        if pen.has(Protection::Dec) != self.pen.has(Protection::Dec) {
            put!(self, "\x1b[{}\"q", u8::from(pen.has(Protection::Dec)));
        }
        if pen.has(Protection::Iso) != self.pen.has(Protection::Iso) {
            self.out.push_str(if pen.has(Protection::Iso) { "\x1bV" } else { "\x1bW" });
        }
        match pen.link.as_ref().map(Arc::as_ref) {
            _ if pen.link == self.pen.link => {}
            None => put!(self, "\x1b]8;;\x1b\\"),
            Some(Link { id, uri }) if id.is_empty() => put!(self, "\x1b]8;;{uri}\x1b\\"),
            Some(Link { id, uri }) => put!(self, "\x1b]8;id={id};{uri}\x1b\\"),
        }
        self.pen = pen.clone();
    }

    /// Draws a row and, unless it is the `last`, goes to the start of the next.
    fn line(&mut self, line: LineRef<'_>, cols: usize, last: bool) {
        let mut col = 0;
        let mut after_cluster = false;
        let mut draw = |text: &str, kind: Kind, pen: &Pen| {
            let before = self.out.len();
            self.set_pen(pen);
            // Two cells could join into one cluster when read back, unless a sequence parts them.
            let may_join = after_cluster || kind != Kind::Plain;
            if may_join && self.out.len() == before && !text.starts_with(|c: char| c.is_ascii()) {
                pen.style().write_sgr(&mut self.out);
            }
            let width = kind.width(text);
            col += width;
            after_cluster = kind != Kind::Plain;
            let one_cell = Fitted { len: text.len(), width, last_start: 0 };
            if !matches!(kind, Kind::Cluster(_))
                || unicode::fit_clusters(text, width, Joining::Clusters) == one_cell
            {
                return self.out.push_str(text);
            }
            private!(self, "cell;{width};{text}");
            if col < cols {
                put!(self, "\x1b[{}G", col + 1);
            }
        };
        line.each_run(|text, kind, pen| match kind {
            // The reader joins whole clusters, so these cells must come one by one.
            Kind::Joined(Joining::Marks | Joining::Fish | Joining::Emoji) => {
                for (cell, width) in kind.cells(text) {
                    draw(cell, Kind::Cluster(width as u8), pen);
                }
            }
            _ => draw(text, kind, pen),
        });
        // A row that scrolls in takes the pen's background.
        self.set_pen(&Pen::DEFAULT);
        for mark in line.marks() {
            private!(self, "mark;{},{}", mark.kind as u8, mark.col);
        }
        let wraps = line.wrap_at() == cols && !last;
        if wraps && !line.strips().is_empty() {
            // These blanks would take away an image that was there before them.
            put!(self, "{:1$}", "", cols - col);
            col = cols;
        }
        for &ImageStrip { placement, col, part, is_inline } in line.strips() {
            let CellRect { row, col: first_col, rows, cols } = part;
            let is_inline = u8::from(is_inline);
            private!(self, "strip;{placement},{col},{row},{first_col},{rows},{cols},{is_inline}");
        }
        if wraps {
            return put!(self, "{:1$}\r", "", cols - col + 1);
        }
        if line.wrap_at() != 0 {
            private!(self, "wrap;{}", line.wrap_at());
        }
        if !last {
            self.out.push_str("\r\n");
        }
    }

    fn lines(&mut self, screen: &Screen, cols: usize) {
        for row in 0..screen.grid.rows() {
            self.line(screen.grid.get(row), cols, row + 1 == screen.grid.rows());
        }
    }

    /// Takes on `cursor`, whose position counts from `origin` if it is in origin mode.
    fn cursor(&mut self, cursor: &Cursor, origin: (usize, usize)) {
        let (top, left) = if cursor.origin { origin } else { (0, 0) };
        if cursor.origin {
            self.out.push_str("\x1b[?6h");
        }
        let Cursor { row, col, pending_wrap, .. } = *cursor;
        put!(self, "\x1b[{};{}H", row.saturating_sub(top) + 1, col.saturating_sub(left) + 1);
        if pending_wrap || cursor.origin {
            private!(self, "cursor;{row},{col},{}", u8::from(pending_wrap));
        }
        self.set_pen(&cursor.pen);
    }

    /// Sets what a screen has besides its lines, and leaves the cursor's state as it was at first.
    fn screen_state(&mut self, screen: &Screen) {
        for flags in &screen.keyboard {
            put!(self, "\x1b[>{flags}u");
        }
        if screen.saved != Cursor::default() {
            self.cursor(&screen.saved, (0, 0));
            screen.saved.charsets.dump(&mut self.out);
            self.out.push_str("\x1b7\x1b[?6l\x0f\x1b(B\x1b)B\x1b*B\x1b+B");
            if screen.saved.charsets.single.is_some() {
                // Only a character ends a single shift. At the left edge this one leaves no trace.
                self.out.push('\u{200b}');
            }
            self.set_pen(&Pen::DEFAULT);
        }
    }
}

impl Emulator {
    pub fn dump(&self, scope: Scope) -> Dump {
        let mut writer = Writer::default();
        self.dump_screens(&mut writer, scope);
        let image_data = self.dump_images(scope, &mut writer.out);
        self.dump_settings(&mut writer);
        if scope != Scope::Shown {
            for title in &self.titles {
                put!(writer, "\x1b]2;{title}\x1b\\\x1b[22t");
            }
        }
        if !self.title.is_empty() || !self.titles.is_empty() {
            put!(writer, "\x1b]2;{}\x1b\\", self.title);
        }
        self.partial_notification.dump(&mut writer.out);
        writer.cursor(&self.cursor, (self.region.start, self.margins.start));
        self.cursor.charsets.dump(&mut writer.out);
        if self.guarded || writer.out.contains("\x1bV") {
            private!(writer, "guarded;{}", u8::from(self.guarded));
        }
        if let Some(lines) = self.redrawn_lines.as_ref().filter(|_| scope != Scope::Shown) {
            private!(writer, "redrawn;{},{}", lines.start(), lines.end());
        }
        if self.modes.intersects(Mode::ALTERNATE | Mode::KNOWS_GRAPHEMES | Mode::AT_PROMPT) {
            let knows_graphemes = u8::from(self.modes.contains(Mode::KNOWS_GRAPHEMES));
            let at_prompt = u8::from(self.modes.contains(Mode::AT_PROMPT));
            private!(writer, "syllables;{knows_graphemes},{at_prompt}");
        }
        if self.modes.contains(Mode::ADDS_WIDTHS) {
            private!(writer, "adds-widths");
        }
        if self.modes.contains(Mode::FISH_WIDTHS) {
            private!(writer, "fish-widths");
        }
        if self.modes.contains(Mode::LEADING_MARK) {
            private!(writer, "leading-mark");
        }
        if self.in_update() {
            writer.out.push_str("\x1b[?2026h");
        }
        if let Some(Printed { c, sticky }) = self.printed {
            private!(writer, "printed;{};{c}", u8::from(sticky));
        }
        Dump { output: writer.out, image_data }
    }

    fn dump_screens(&self, writer: &mut Writer, scope: Scope) {
        let everything = scope != Scope::Shown;
        let on_alternate = self.on_alternate();
        let (primary, _) = self.primary();
        let alternate = if on_alternate { &self.screen } else { &self.hidden };
        let first = match scope {
            Scope::WithHistory => self.history.oldest_shown().min(self.history.recallable()),
            Scope::State => self.history.recallable(),
            Scope::AfterHistory | Scope::Shown => self.history.end().line,
        };
        if first != 0 {
            private!(writer, "line;{first}");
        }
        if everything {
            self.history.each_from(first, |line, unfinished| {
                for (start, mut row) in lay_out(line, self.cols, unfinished.unwrap_or(0), None) {
                    if let Some(width) = unfinished.filter(|_| row.wrap_at() == 0) {
                        row.set_wrap(width - start);
                    }
                    writer.line(row.as_ref().into(), self.cols, false);
                }
            });
        }
        if everything || !on_alternate {
            writer.lines(primary, self.cols);
        }
        if scope == Scope::WithHistory {
            private!(writer, "recall;{}", self.history.recallable());
        }
        writer.screen_state(primary);

        let draw = on_alternate || everything && alternate.grid.used_rows() > 0;
        if draw || alternate.saved != Cursor::default() || !alternate.keyboard.is_empty() {
            // Other terminals know 1049 best. It saves the cursor, so the saved one is restored first.
            let use_1049 = on_alternate && primary.saved.charsets == Default::default();
            let enter = if use_1049 { "\x1b8\x1b[?1049h\x1b[!p\x1b[2J" } else { "\x1b[?47h" };
            put!(writer, "{enter}\x1b[H");
            if draw {
                // Each cell is written as a whole cluster, and must be read as one.
                private!(writer, "syllables;1,0");
                writer.lines(alternate, self.cols);
            }
            writer.screen_state(alternate);
            if !on_alternate {
                writer.out.push_str("\x1b[?47l");
            }
        }
    }

    fn dump_settings(&self, writer: &mut Writer) {
        if self.tabs.iter().enumerate().any(|(col, &stop)| stop != (col % TAB_WIDTH == 0)) {
            writer.out.push_str("\x1b[3g");
            for col in (0..self.cols).filter(|&col| self.tabs[col]) {
                put!(writer, "\x1b[{}G\x1bH", col + 1);
            }
        }
        let changed = (self.modes ^ Mode::INITIAL) - Mode::ALTERNATE - Mode::SYNCHRONIZED;
        for (marker, table) in [("", &ANSI[..]), ("?", &PRIVATE[..])] {
            for &(number, mode) in table.iter().filter(|&&(_, mode)| changed.contains(mode)) {
                match (mode, self.modes.contains(mode)) {
                    (Mode::WIDE, _) => private!(writer, "wide"),
                    (Mode::APPLICATION_KEYPAD, _) => writer.out.push_str("\x1b="),
                    (_, on) => put!(writer, "\x1b[{marker}{number}{}", if on { 'h' } else { 'l' }),
                }
            }
        }
        if self.saved_modes != Mode::INITIAL {
            let saved = PRIVATE.iter().filter(|&&(_, mode)| self.saved_modes.contains(mode));
            let numbers: Vec<_> = saved.map(|(number, _)| number.to_string()).collect();
            private!(writer, "saved;{}", numbers.join(","));
        }
        if self.region.len() != self.rows {
            put!(writer, "\x1b[{};{}r", self.region.start + 1, self.region.end);
        }
        if self.margins.len() != self.cols {
            put!(writer, "\x1b[{};{}s", self.margins.start + 1, self.margins.end);
        }
        if self.modify_other_keys != 0 {
            put!(writer, "\x1b[>4;{}m", self.modify_other_keys);
        }
        if self.exact_extent {
            writer.out.push_str("\x1b[2*x");
        }
        match (self.cursor_style(), self.cursor_blink) {
            (0, None) => {}
            (0, Some(_)) => writer.out.push_str("\x1b[?12h"),
            (style, _) => put!(writer, "\x1b[{style} q"),
        }
        let colors = &self.colors;
        let dynamic = (10..).zip([colors.foreground, colors.background, colors.cursor]);
        let dynamic = dynamic.filter_map(|(number, color)| Some((number.to_string(), color?)));
        let indexed = colors.indexed.iter().map(|(index, &color)| (format!("4;{index}"), color));
        for (name, Rgb(r, g, b)) in dynamic.chain(indexed) {
            put!(writer, "\x1b]{name};rgb:{r:02x}/{g:02x}/{b:02x}\x1b\\");
        }
        let (state, value) = match self.progress {
            None => return,
            Some(Progress::Normal(value)) => (1, value),
            Some(Progress::Error(value)) => (2, value),
            Some(Progress::Indeterminate) => (3, 0),
            Some(Progress::Paused(value)) => (4, value),
        };
        put!(writer, "\x1b]9;4;{state};{value}\x1b\\");
    }
}

/// Output that writes the newest lines of `range`, about `max_bytes` of them, in a new terminal of
/// `cols` columns. They keep their numbers.
pub fn dump_lines(archive: &Archive, range: Range<u64>, cols: usize, max_bytes: usize) -> String {
    let mut newest_first = Vec::new();
    let mut first = range.end;
    let mut bytes = 0;
    'pages: for (leaf, part) in archive.leaves(range).rev() {
        let page = leaf.open();
        for number in part.rev() {
            let mut writer = Writer::default();
            for (_, row) in lay_out(page.line(number), cols, 0, None) {
                writer.line(row.as_ref().into(), cols, false);
            }
            first = number;
            bytes += writer.out.len();
            newest_first.push(writer.out);
            if bytes >= max_bytes {
                break 'pages;
            }
        }
    }
    let mut writer = Writer::default();
    private!(writer, "line;{first}");
    writer.out.extend(newest_first.into_iter().rev());
    writer.out
}
