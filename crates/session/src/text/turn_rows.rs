//! Finding one turn of a conversation on a coding agent's full screen.
//!
//! Such an agent repeats each prompt above its answer, behind the marker that also starts its input
//! box. A turn is the rows from there down to the box. Where it repeats none, as for some commands, the
//! turn is what follows the rows that it showed before.

use oriel_screen::Snapshot;
use serde::{Deserialize, Serialize};

use super::{is_rule, up_to_column};
use crate::programs::SHELL_PROMPT_MARKERS;

/// How many of a prompt's letters and digits tell it from others. They fit into any first row.
const SAMPLE_LENGTH: usize = 12;
/// So many rows at the top of a screen may be pinned there.
const PINNED_ROWS: usize = 2;
const BOX_CORNERS: [char; 4] = ['┌', '┐', '╭', '╮'];

/// What shows where a turn starts and ends. Both are text that the screen shows too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TurnLandmarks {
    /// The first sign in the empty input box with its indent, such as `❯`. What follows it may be an
    /// animation.
    marker: String,
    /// The cursor's column in the empty box.
    col: u16,
    /// The first letters and digits of the prompt. Its other signs may be shown as styles.
    sample: String,
    /// The prompt starts with `!`, and is repeated behind another marker.
    #[serde(default)]
    is_for_shell: bool,
}

impl TurnLandmarks {
    /// `screen` shows the empty input box.
    pub fn new(screen: &Snapshot, prompt: &str) -> Self {
        let first_line = prompt.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        Self {
            marker: marker_of(screen),
            col: screen.cursor.col,
            sample: sample_of(first_line),
            is_for_shell: prompt.starts_with('!'),
        }
    }

    /// The first letters and digits of the prompt.
    pub fn sample(&self) -> &str {
        &self.sample
    }

    /// Whether the cursor is at the start of the input box.
    pub fn is_at_input_box(&self, screen: &Snapshot) -> bool {
        screen.cursor.col == self.col && marker_of(screen) == self.marker
    }

    /// Whether the input box still holds the prompt. An agent may report that it works before it has
    /// moved the prompt from there into the conversation.
    pub fn is_prompt_in_box(&self, screen: &Snapshot) -> bool {
        let cursor = screen.cursor;
        if !cursor.visible || cursor.col == 0 || self.is_at_input_box(screen) {
            return false;
        }
        let down_to_cursor = screen.lines().take(usize::from(cursor.row) + 1);
        let box_top = down_to_cursor.filter(|row| row.starts_with(&self.marker)).last();
        box_top.is_some_and(|row| self.repeats_prompt(&row))
    }

    /// The turn's rows, if the screen shows its start. No two blank rows follow each other.
    pub fn rows(&self, earlier: Option<&Snapshot>, screen: &Snapshot) -> Option<Vec<String>> {
        let mut rows = self.conversation(screen);
        let starts: Vec<_> =
            (0..rows.len()).filter(|&row| self.repeats_prompt(&rows[row])).collect();
        let old = earlier.map(|earlier| self.conversation(earlier)).unwrap_or_default();
        // An answer may quote the prompt, but not just below the end of the turn before, or the hint under that.
        let follows_old = |start: &&usize| {
            let above = rows[..**start].iter().rfind(|row| !row.is_empty());
            old.iter().rev().filter(|row| !row.is_empty()).take(2).any(|row| Some(row) == above)
        };
        // Agents pin the prompt to the top row once its answer has scrolled under it.
        let last = starts.last().filter(|_| starts[0] > 0);
        let start = *starts.iter().rfind(follows_old).or(last)?;
        Some(rows.split_off(start))
    }

    /// The rows that follow those of `earlier`. An answer may repeat these, so `screen` must show the whole
    /// conversation, and them only once.
    pub fn rows_after(&self, earlier: &Snapshot, screen: &Snapshot) -> Option<Vec<String>> {
        let mut old = self.conversation(earlier);
        old.retain(|row| !row.is_empty());
        // The row above the box may be a hint that comes and goes.
        let (steady, last) = match old.len() {
            length if length > 3 * PINNED_ROWS => (&old[PINNED_ROWS..length - 1], old.last()),
            _ => (&old[..], None),
        };
        if steady.is_empty() || is_crowded(screen) || !self.is_at_input_box(screen) {
            return None;
        }
        let mut rows = self.conversation(screen);
        let (places, texts): (Vec<_>, Vec<_>) =
            rows.iter().cloned().enumerate().filter(|(_, row)| !row.is_empty()).unzip();
        let found = texts.windows(steady.len()).enumerate().filter(|(_, part)| *part == steady);
        let [(start, _)] = found.collect::<Vec<_>>()[..] else { return None };
        let end = start + steady.len();
        let has_stayed = last.is_some() && texts.get(end) == last;
        Some(rows.split_off(*places.get(end + usize::from(has_stayed))?))
    }

    /// The rows above the input box, or else all. No two blank rows follow each other.
    fn conversation(&self, screen: &Snapshot) -> Vec<String> {
        let mut rows: Vec<_> = screen.lines().map(String::from).collect();
        if self.is_at_input_box(screen) {
            rows.truncate(screen.cursor.row.into());
        }
        while rows.last().is_some_and(|row| is_rule(row.trim_matches(BOX_CORNERS))) {
            rows.pop();
        }
        rows.dedup_by(|row, above| row.is_empty() && above.is_empty());
        rows
    }

    /// How many rows look like the turn's start. Earlier prompts may have begun with the same words.
    pub fn start_count(&self, screen: &Snapshot) -> usize {
        screen.lines().filter(|row| self.repeats_prompt(row)).count()
    }

    fn repeats_prompt(&self, row: &str) -> bool {
        let for_shell = SHELL_PROMPT_MARKERS.into_iter().filter(|_| self.is_for_shell);
        let mut rests = for_shell.chain([&*self.marker]).filter_map(|it| row.strip_prefix(it));
        rests.any(|rest| !rest.is_empty() && sample_of(rest) == self.sample)
    }
}

/// Whether the conversation may not fit the screen. One that fits leaves room between its end and the box.
pub(crate) fn is_crowded(screen: &Snapshot) -> bool {
    let mut lower_rows = screen.lines().skip(screen.rows.len() / 2).take(screen.rows.len() / 4);
    lower_rows.any(|row| !row.is_empty())
}

/// What stands before the cursor, up to and with the first sign that is no letter or digit.
fn marker_of(screen: &Snapshot) -> String {
    let row = up_to_column(&screen.rows[usize::from(screen.cursor.row)], screen.cursor.col.into());
    let sign = row.char_indices().find(|(_, c)| !c.is_whitespace() && !c.is_alphanumeric());
    let end = sign.map_or(row.trim_end().len(), |(offset, c)| offset + c.len_utf8());
    row[..end].to_owned()
}

fn sample_of(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).take(SAMPLE_LENGTH).collect()
}
