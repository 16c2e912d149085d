//! A session's text at one instant, read without the model: what is new in it since a [`Moment`],
//! where a pattern matches, and what a command wrote.
//!
//! On the primary screen, lines have numbers: a line is new as far as it differs from what the
//! moment's screen showed under that number. The alternate screen has only rows, which programs move
//! about, so there a row is new if the moment's screen showed its text nowhere.

pub(crate) mod command_line;
mod command_output;
mod echo;
mod highlight;
mod input_box;
mod lines;
mod moment;
mod new_text;
mod search;
mod sieve;
mod turn_rows;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use command_output::OutputCursor;
pub use command_output::{CommandOutput, Omission, Printed};
pub(crate) use echo::{Echo, TypedLines};
pub use highlight::Highlight;
pub(crate) use input_box::{BoxShape, Caret, shows_empty_box, shows_framed_menu};
pub use lines::Lines;
pub use moment::Moment;
use oriel_screen::{Position, Row, Size, Snapshot};
use oriel_vt::Transcript;
pub use search::Match;
pub(crate) use search::{InPrompt, Search};
pub(crate) use sieve::Sieve;
pub(crate) use turn_rows::{TurnLandmarks, is_crowded};

use crate::model::{LineTimes, Unattended};

/// A session's text at one instant. It shares its pages with the session, so it is cheap to take.
#[derive(Clone)]
pub struct Text {
    pub(crate) transcript: Transcript,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) echo: Echo,
    /// The prompt that the shell shows, or is drawing.
    pub(crate) prompt: Option<Range<Position>>,
    pub(crate) line_times: LineTimes,
    pub(crate) unattended: Unattended,
}

impl Text {
    /// The faint text after the cursor, which nobody typed.
    pub fn suggestion(&self) -> Option<String> {
        oriel_protocol::tools::suggestion(&self.snapshot)
    }

    /// The text of the cursor's line up to the cursor, where a question stands.
    pub fn before_cursor(&self) -> String {
        let cursor = self.snapshot.cursor;
        self.start_of_line(self.snapshot.position(cursor.row, cursor.col)).trim_end().to_owned()
    }

    /// Whether the alternate screen is shown.
    pub fn is_alternate(&self) -> bool {
        self.snapshot.modes.alternate_screen
    }

    /// The screen's size.
    pub fn size(&self) -> Size {
        self.snapshot.size
    }

    /// The text of a line up to `end`, blanks included.
    fn start_of_line(&self, end: Position) -> String {
        if end.col == 0 {
            return String::new();
        }
        let line = self.transcript.lines(end.line..end.line.saturating_add(1)).next();
        line.map(|(_, line)| up_to_column(&line, end.col)).unwrap_or_default()
    }
}

/// Whether a line is only a rule across the screen, or empty.
pub fn is_rule(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '─' | '━' | '═' | '╌' | '┄' | '▔'))
}

/// The first `col` columns of a line, with blanks where it is shorter.
fn up_to_column(line: &Row, col: u32) -> String {
    let blanks = col.saturating_sub(line.width()) as usize;
    line.text()[..line.offset_of(col)].to_owned() + &" ".repeat(blanks)
}
