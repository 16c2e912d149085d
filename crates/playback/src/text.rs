//! A screen as the text that is printed, and that goldens hold.

use std::fmt::Write;

use oriel_screen::Snapshot;

/// How much of a screen its text tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The characters, one line to a row.
    Characters,
    /// Those, and then a line for each run of cells with a style or a link.
    Attributes,
}

/// The screen as text.
pub fn screen_text(screen: &Snapshot, detail: Detail) -> String {
    let mut text = screen.text();
    if detail == Detail::Attributes {
        text.push_str("attributes (row:columns style):\n");
        for run in screen.styled_runs() {
            _ = writeln!(text, "{run}");
        }
    }
    text
}

/// Whether the screen shows nothing, so that a golden of it would prove little.
pub fn is_blank(screen: &Snapshot) -> bool {
    screen.lines().all(|line| line.is_empty())
        && screen.styled_runs().is_empty()
        && screen.images.is_empty()
}
