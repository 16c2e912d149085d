//! What programs and readers can rely on, case by case.

mod drawing;
mod history;
mod images;
mod input;
mod limits;
mod printout;
mod repair;
mod reports;
mod shared_styles;
mod syllables;
mod tabs;
mod updates;

use oriel_screen::Size;
use oriel_vt::{Options, Terminal};

/// A terminal that has been fed `output`.
fn fed(cols: u16, rows: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size { cols, rows }, Options::default());
    terminal.feed(output);
    terminal
}

/// The screen's rows, joined by `|`.
fn screen(terminal: &mut Terminal) -> String {
    terminal.snapshot().lines().collect::<Vec<_>>().join("|")
}

/// The transcript's lines, joined by `|`.
fn transcript(terminal: &mut Terminal) -> String {
    let transcript = terminal.transcript();
    let lines: Vec<_> =
        transcript.lines(0..u64::MAX).map(|(_, row)| row.trimmed().to_owned()).collect();
    lines.join("|")
}

fn replies(terminal: &mut Terminal) -> String {
    String::from_utf8(terminal.take_replies()).unwrap()
}
