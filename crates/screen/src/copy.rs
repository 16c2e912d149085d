//! Copy mode's words. A viewer turns keys into [`CopyCommand`]s, the host carries them out on the
//! session's text, and each frame comes with a [`CopyView`].

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Which way through the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    /// Left or up.
    Back,
    /// Right or down.
    Ahead,
}

impl Way {
    /// The other way.
    pub fn reversed(self) -> Self {
        if self == Self::Back { Self::Ahead } else { Self::Back }
    }
}

/// What counts as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Words {
    /// A run of letters, digits and underscores, or a run of other signs.
    Small,
    /// All that lies between blanks.
    Big,
}

/// A move of the cursor. A line is a logical line, and a row is one of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are vi's")]
pub enum Motion {
    Cell(Way),
    Row(Way),
    WordStart(Way, Words),
    WordEnd(Words),
    LineStart,
    FirstNonBlank,
    LineEnd,
    Find(Way, char),
    Till(Way, char),
    MatchingBracket,
    Paragraph(Way),
    Prompt(Way),
    Top,
    Bottom,
    ViewTop,
    ViewMiddle,
    ViewBottom,
    ScrollRow(Way),
    ScrollHalfPage(Way),
    ScrollPage(Way),
    /// To the next match of the latest search.
    Match(Way),
}

/// What a selection takes between its two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Shape {
    Characters,
    Lines,
    Block,
}

/// One step of copy mode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum CopyCommand {
    /// Holds the text still, and puts a cursor in it.
    Enter,
    /// Returns to the live screen.
    Leave,
    /// Takes in what the program has written since.
    Refresh,
    /// Moves `count` times.
    Move { motion: Motion, count: u32 },
    /// Starts a selection at the cursor, changes its shape, or drops it.
    Select(Option<Shape>),
    /// Selects the word under the cursor.
    SelectWord(Words),
    /// Swaps the cursor with the selection's other end.
    OtherEnd,
    /// Selects what vi's `y` would take with this motion.
    SelectOver { motion: Motion, count: u32 },
    /// Copies the selection to the clipboard, and leaves.
    Copy,
    /// Sets what [`Motion::Match`] looks for: a regular expression, or else literal text.
    Search(String),
    /// The same, with the word under the cursor.
    SearchWord,
}

/// Some cells of one row of a screen.
pub type Cells = (u16, Range<u32>);

/// What copy mode adds to a screen, whose cursor is then that of copy mode.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyView {
    /// The selected cells.
    pub selected: Vec<Cells>,
    /// The matches of the search.
    pub matches: Vec<Cells>,
    /// The outcome of the search, until the cursor moves on.
    pub count: Option<MatchCount>,
}

/// Where a match stands among all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchCount {
    /// Its number, if it is among those counted. The newest is 1.
    pub number: Option<u32>,
    /// How many were counted.
    pub total: u32,
    /// Counting stopped before the oldest line.
    pub may_have_more: bool,
    /// Some of the text has not arrived from the session's machine, and was not searched.
    pub lacks_text: bool,
}

impl fmt::Display for MatchCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, total, may_have_more, lacks_text } = *self;
        let more = if may_have_more { "+" } else { "" };
        match number {
            Some(number) if lacks_text => write!(f, "{number} of {total}{more} so far"),
            Some(number) => write!(f, "{number} of {total}{more}"),
            None if may_have_more => write!(f, "beyond {total}"),
            None if lacks_text => f.write_str("text is not all here"),
            None => f.write_str("no match"),
        }
    }
}

/// A regular expression in which case matters only if what was `typed` has a capital.
pub fn with_smart_case(typed: &str, expression: &str) -> String {
    let flags = if typed.contains(char::is_uppercase) { "" } else { "(?i)" };
    format!("{flags}{expression}")
}
