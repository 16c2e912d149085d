//! Telling a coding agent's input box from a menu or a dialog, where the agent reports neither.

use std::sync::LazyLock;

use oriel_protocol::tools::suggestion;
use oriel_screen::{Attrs, Cell, Row, Snapshot};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::status::ends_with_choices;

static CHOICE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^ *[│┃║] *[●❯›▶>] +[0-9][.)] ").expect("it is valid"));
static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^ *[\[(]?[0-9a-z][\]).:] ").expect("it is valid"));

/// What surrounds the caret, which is where typed text would appear.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Caret {
    col: u32,
    /// The text in front of it.
    prompt: String,
    /// That text ends in a sign, as a prompt does.
    follows_sign: bool,
    /// There are words behind it, such as a hint of what to type, or a menu's entry.
    precedes_words: bool,
    /// The nearest row above it that is not empty.
    above: String,
}

impl Caret {
    /// The caret, if the screen shows one. Agents that hide the cursor draw theirs as one inverse cell.
    pub fn of(screen: &Snapshot) -> Option<Self> {
        let cursor = screen.cursor;
        let (index, col) = if cursor.visible {
            (cursor.row.into(), cursor.col.into())
        } else {
            let mut rows = screen.rows.iter().enumerate().rev();
            rows.find_map(|(index, row)| Some((index, lone_inverse_cell(row)?)))?
        };
        let row = &screen.rows[index];
        let mut rows_above = screen.rows[..index].iter().rev().map(|row| row.trimmed());
        let (before, after) = row.text().split_at(row.offset_of(col));
        let last_sign = before.trim_end().chars().next_back();
        Some(Self {
            col,
            prompt: before.trim().to_owned(),
            above: rows_above.find(|text| !text.is_empty()).unwrap_or_default().to_owned(),
            follows_sign: last_sign.is_some_and(|sign| !sign.is_alphanumeric()),
            precedes_words: after.contains(char::is_alphanumeric) && suggestion(screen).is_none(),
        })
    }

    fn is_in_empty_box(&self) -> bool {
        self.follows_sign && !self.precedes_words
    }

    /// Whether `screen` shows an input box, given that this caret was in the empty one. The box may
    /// have another prompt by now, as when it names the agent's mode, but not just below a list of choices.
    pub fn is_back_on(&self, screen: &Snapshot) -> bool {
        Self::of(screen).filter(|_| screen.modes.bracketed_paste).is_some_and(|now| {
            let is_at_start = now.follows_sign || now.col == self.col;
            let offers_choices = ends_with_choices(now.above.trim_end_matches([':', ' ']))
                || now.prompt != self.prompt && NUMBERED.is_match(&now.above);
            is_at_start && !offers_choices && (self.precedes_words || !now.precedes_words)
        })
    }
}

/// What tells an agent's input box from a shell's prompt or an editor, whatever is typed in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BoxShape {
    is_full_screen: bool,
    /// The first sign in the caret's row.
    sign: Option<char>,
    has_rule_above: bool,
}

impl BoxShape {
    pub fn of(screen: &Snapshot) -> Option<Self> {
        let caret = Caret::of(screen)?;
        Some(Self {
            is_full_screen: screen.modes.alternate_screen,
            sign: caret.prompt.chars().find(|c| !c.is_alphanumeric() && !c.is_whitespace()),
            has_rule_above: caret.above.contains("──"),
        })
    }

    /// The same, if the box looks empty.
    pub fn if_empty(screen: &Snapshot) -> Option<Self> {
        Self::of(screen).filter(|_| Caret::of(screen).is_some_and(|caret| caret.is_in_empty_box()))
    }
}

/// Whether the caret stands in what looks like an empty input box of a full-screen agent.
pub(crate) fn shows_empty_box(screen: &Snapshot) -> bool {
    screen.modes.alternate_screen && Caret::of(screen).is_some_and(|caret| caret.is_in_empty_box())
}

/// Whether a frame holds a numbered choice that is pointed at. That tells a menu where no caret does.
pub(crate) fn shows_framed_menu(screen: &Snapshot) -> bool {
    screen.lines().any(|row| CHOICE.is_match(&row))
}

fn lone_inverse_cell(row: &Row) -> Option<u32> {
    let is_inverse = |cell: &Cell| cell.span.style.attrs.contains(Attrs::INVERSE);
    let mut inverse = row.cells().filter(is_inverse);
    inverse.next().filter(|_| inverse.next().is_none()).map(|cell| cell.col)
}

#[cfg(test)]
mod tests {
    use oriel_screen::Size;
    use oriel_vt::{Options, Terminal};

    use super::*;

    fn screen(output: &str) -> Snapshot {
        let mut terminal = Terminal::new(Size { cols: 40, rows: 6 }, Options::default());
        terminal.feed("\x1b[?2004h");
        terminal.feed(output);
        terminal.snapshot()
    }

    #[test]
    fn a_menu_is_no_input_box() {
        let drawn_box = "\x1b[?25l│ > \x1b[7m \x1b[m Type here │\r\n~/src\r\n";
        let cases = [
            ("> ", "an answer\r\n> ", true),
            ("> ", "an answer\r\narchitect> ", true),
            ("> ", "1. One\r\n2. Two\r\n> ", true),
            ("> ", "Shall I go on?\r\n> ", true),
            ("> ", "1. One\r\n2. Two\r\nChoice> ", false),
            ("> ", "Delete it? [y/N]\r\n\r\n> ", false),
            ("> ", "> \x1b[2mrun the tests\x1b[m\x1b[3G", true),
            ("> ", "\x1b[?2004lPress Enter to go on...", false),
            ("> ", "> 1. Yes\r\n  2. No\r\n", false),
            ("> ", "> 1. Yes\r\n  2. No", false),
            ("> ", "> 1. Yes\r\n  2. No\x1b[1;3H", false),
            ("> ", "\x1b[?25l> 1. Yes\r\n  2. No\r\n> ", false),
            (drawn_box, &format!("1. One\r\n2. Two\r\n{drawn_box}"), true),
            (drawn_box, "\x1b[?25l│ ● 1. Allow │\r\n│   2. Deny │\r\n~/src\r\n", false),
            (drawn_box, "\x1b[?25l│ \x1b[7mAllow\x1b[m Deny │\r\n", false),
        ];
        for (before, after, is_box) in cases {
            let caret = Caret::of(&screen(before)).unwrap();
            assert_eq!(caret.is_back_on(&screen(after)), is_box, "{after:?}");
        }
        assert!(shows_framed_menu(&screen("│● 1. Allow │\r\n│  2. Deny │")));
        assert!(!shows_framed_menu(&screen("● 1. One\r\n  2. Two\r\n│ > │")));
    }
}
