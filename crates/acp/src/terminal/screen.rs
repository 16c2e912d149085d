//! The only writer of escape sequences. Everything else hands it text, whose controls it shows.
//!
//! The transcript is printed once and wrapped by the terminal, so it scrolls, reflows and is
//! searched like any program's output. Below it is a small footer that is redrawn in place.

use std::fmt::Write;
use std::io::IsTerminal;

use oriel_input::LineEditor;
use oriel_screen::text::{excerpt, show_controls};
use oriel_screen::unicode::{clusters, text_width};
use termstate_core::{Kind, Report, State, Terminator};

/// Saves the title, and asks for bracketed paste and for keys that cannot be confused.
const ENTER: &str = "\x1b[22;2t\x1b[?2004h\x1b[>1u";
const LEAVE: &str = "\x1b[<u\x1b[?2004l\x1b[23;2t";
/// The most rows of the input line, or of an unfinished line above it, that the footer shows.
const MAX_ROWS: usize = 6;
/// More bytes than those rows can show.
const VISIBLE_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextStyle {
    Plain,
    Bold,
    Dim,
    Thought,
    Red,
    Green,
    Yellow,
    Cyan,
}

/// What stands below the transcript.
#[derive(Default)]
pub struct Footer<'a> {
    pub hint: Option<String>,
    pub input: Option<InputLine<'a>>,
}

/// Where the person types.
pub struct InputLine<'a> {
    pub label: String,
    pub editor: &'a LineEditor,
}

/// A footer as drawn.
#[derive(Default, PartialEq)]
struct Drawn {
    rows: Vec<(TextStyle, String)>,
    cursor: Place,
}

/// A cell of the footer, counted from 0.
#[derive(Clone, Copy, Default, PartialEq)]
struct Place {
    row: usize,
    column: usize,
}

pub struct Screen {
    columns: Option<fn() -> usize>,
    is_terminal: bool,
    has_color: bool,
    out: String,
    /// Transcript that has not been printed yet. Each piece ends at or before a line's end.
    pending: Vec<(TextStyle, String)>,
    /// How many line feeds the transcript ends with.
    line_feeds: usize,
    /// Whether the terminal's cursor follows an unfinished line.
    is_mid_line: bool,
    drawn: Drawn,
    /// Grows with every write, so that a caller can tell whether its text is still the last.
    pub writes: u64,
}

impl Screen {
    pub fn new(columns: Option<fn() -> usize>) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        Self {
            columns,
            is_terminal,
            has_color: is_terminal && std::env::var_os("NO_COLOR").is_none_or(|v| v.is_empty()),
            out: if columns.is_some() { ENTER } else { "" }.to_owned(),
            pending: Vec::new(),
            line_feeds: 2,
            is_mid_line: false,
            drawn: Drawn::default(),
            writes: 0,
        }
    }

    /// Adds text where the transcript ends, without starting a line.
    pub fn write(&mut self, style: TextStyle, text: &str) {
        for piece in show_controls(text).split_inclusive('\n') {
            self.line_feeds = match piece {
                "\n" => self.line_feeds + 1,
                _ => usize::from(piece.ends_with('\n')),
            };
            self.pending.push((style, piece.to_owned()));
            self.writes += 1;
        }
    }

    /// Writes whole lines, each after `indent`.
    pub fn lines(&mut self, style: TextStyle, indent: &str, text: &str) {
        self.end_line();
        if text.is_empty() {
            self.write(style, &format!("{indent}\n"));
        }
        for line in text.lines() {
            self.write(style, &format!("{indent}{line}\n"));
        }
    }

    pub fn line(&mut self, style: TextStyle, text: &str) {
        self.lines(style, "", text);
    }

    pub fn end_line(&mut self) {
        if self.line_feeds == 0 {
            self.write(TextStyle::Plain, "\n");
        }
    }

    /// Leaves one blank line.
    pub fn paragraph(&mut self) {
        self.write(TextStyle::Plain, &"\n".repeat(2_usize.saturating_sub(self.line_feeds)));
    }

    pub fn set_title(&mut self, title: &str) {
        if self.columns.is_some() {
            let _ = write!(self.out, "\x1b]2;{}\x1b\\", excerpt(title, 100));
        }
    }

    /// Tells the terminal our state with OSC 7501. It follows whatever has been drawn.
    pub fn report(&mut self, state: State, kind: Option<Kind>, message: &str) {
        let message = excerpt(message, 200);
        let mut report = Report::builder(state).app("oriel-acp");
        if let Some(kind) = kind {
            report = report.kind(kind);
        }
        if !message.is_empty() {
            report = report.msg(&message);
        }
        if self.is_terminal
            && let Ok(report) = report.build()
        {
            let _ = write!(self.out, "{report}");
        }
    }

    /// Takes back what was reported.
    pub fn clear_report(&mut self) {
        if self.is_terminal {
            let _ = termstate_core::write_clear(&mut self.out, None, Terminator::St);
        }
    }

    /// Prints the new part of the transcript, and `footer` below it.
    pub fn draw(&mut self, footer: &Footer) {
        let columns = self.columns.map(|columns| columns().max(20));
        let has_input = columns.is_some() && footer.input.is_some();
        // Above the input line an unfinished line cannot grow in place, so it joins the footer.
        let whole =
            self.pending.iter().rposition(|(_, text)| text.ends_with('\n')).map_or(0, |at| at + 1);
        let unfinished: String =
            self.pending[whole..].iter().map(|(_, text)| text.as_str()).collect();
        let holds = has_input && unfinished.len() < VISIBLE_BYTES;
        let ready: Vec<_> =
            self.pending.drain(..if holds { whole } else { self.pending.len() }).collect();
        let was_mid_line = ready.last().map_or(self.is_mid_line, |(_, text)| !text.ends_with('\n'));

        let drawn = match columns {
            Some(columns) if has_input || !was_mid_line => {
                lay_out(if holds { &unfinished } else { "" }, footer, columns - 1)
            }
            _ => Drawn::default(),
        };
        if ready.is_empty() && drawn == self.drawn {
            return;
        }
        self.erase_footer(columns.unwrap_or(1));
        for (style, text) in &ready {
            self.print(*style, text);
        }
        self.is_mid_line = was_mid_line && drawn.rows.is_empty();
        for (index, (style, row)) in drawn.rows.iter().enumerate() {
            if index > 0 || was_mid_line {
                self.print(TextStyle::Plain, "\n");
            }
            self.print(*style, row);
        }
        if let Some((_, last)) = drawn.rows.last()
            && drawn.cursor != (Place { row: drawn.rows.len() - 1, column: text_width(last) })
        {
            self.move_up(drawn.rows.len() - 1 - drawn.cursor.row);
            let _ = write!(self.out, "\x1b[{}G", drawn.cursor.column + 1);
        }
        self.drawn = drawn;
    }

    /// Prints what is left, and puts the terminal's modes back.
    pub fn leave(&mut self) {
        self.end_line();
        self.draw(&Footer::default());
        if self.columns.take().is_some() {
            self.out.push_str(LEAVE);
        }
    }

    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.out)
    }

    fn erase_footer(&mut self, columns: usize) {
        let Drawn { rows, cursor: Place { row, column } } = std::mem::take(&mut self.drawn);
        if !rows.is_empty() {
            // If the terminal has been narrowed since, it has wrapped these rows.
            let above: usize =
                rows[..row].iter().map(|(_, text)| text_width(text).div_ceil(columns).max(1)).sum();
            self.move_up(above + column / columns);
            self.out.push_str("\r\x1b[J");
        }
    }

    fn move_up(&mut self, rows: usize) {
        if rows > 0 {
            let _ = write!(self.out, "\x1b[{rows}A");
        }
    }

    fn print(&mut self, style: TextStyle, text: &str) {
        let line = text.trim_end_matches('\n');
        let sgr = match style {
            TextStyle::Plain => "",
            TextStyle::Bold => "1",
            TextStyle::Dim => "2",
            TextStyle::Thought => "2;3",
            TextStyle::Red => "31",
            TextStyle::Green => "32",
            TextStyle::Yellow => "1;33",
            TextStyle::Cyan => "36",
        };
        if self.has_color && !sgr.is_empty() && !line.is_empty() {
            let _ = write!(self.out, "\x1b[{sgr}m{line}\x1b[m");
        } else {
            self.out.push_str(line);
        }
        if line.len() < text.len() {
            self.out.push_str(if self.columns.is_some() { "\r\n" } else { "\n" });
        }
    }
}

/// The footer's rows. We break them ourselves, so that we know how many to erase.
fn lay_out(unfinished: &str, footer: &Footer, width: usize) -> Drawn {
    let mut rows = Vec::new();
    if !unfinished.is_empty() {
        let all = wrap(unfinished, width);
        rows.extend(
            all[all.len().saturating_sub(MAX_ROWS)..]
                .iter()
                .map(|row| (TextStyle::Plain, row.clone())),
        );
    }
    if let Some(hint) = &footer.hint {
        rows.push((TextStyle::Dim, wrap(&excerpt(hint, width), width).swap_remove(0)));
    }
    let Some(InputLine { label, editor }) = &footer.input else {
        let cursor = rows.last().map_or(Place::default(), |(_, row)| Place {
            row: rows.len() - 1,
            column: text_width(row),
        });
        return Drawn { rows, cursor };
    };
    let before = editor.before_cursor();
    let after = editor.after_cursor();
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(VISIBLE_BYTES))..];
    let before = show_controls(&format!("{label}{before}"));
    let after = show_controls(&after[..after.floor_char_boundary(VISIBLE_BYTES)]);
    let up_to_cursor = wrap(&before, width);
    let all = wrap(&(before.clone() + &after), width);
    let row = (up_to_cursor.len() - 1).min(all.len() - 1);
    let first = (row + 1).saturating_sub(MAX_ROWS);
    let cursor = Place { row: rows.len() + row - first, column: text_width(&up_to_cursor[row]) };
    rows.extend(all.into_iter().skip(first).take(MAX_ROWS).map(|row| (TextStyle::Plain, row)));
    Drawn { rows, cursor }
}

/// At least one row, none wider than `width`.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    let mut row = String::new();
    let mut used = 0;
    for (cell, columns) in clusters(&text.replace('\t', "    ")) {
        if cell == "\n" || used + columns > width {
            rows.push(std::mem::take(&mut row));
            used = 0;
        }
        if cell != "\n" {
            row.push_str(cell);
            used += columns;
        }
    }
    rows.push(row);
    rows
}
