//! What is new on a session's screen, as the output of a result.

use oriel_protocol::SessionId;
use oriel_protocol::tools::MatchDetails;
use oriel_screen::Size;
use oriel_session::{Ending, Highlight, Moment, Omission, Text, Waited};

use super::decoration::{without_frame, without_rules};
use super::excerpt::{Excerpt, Fitted, Source, shorten};
use crate::blocking;
use crate::state::Hosted;

/// So few lines are fitted at once, and more off the async thread.
pub(super) const FEW_LINES: u64 = 200;
/// The same for the cells that are searched for a highlight.
const FEW_CELLS: u32 = 20_000;
const MAX_MATCHED_BYTES: usize = 1000;

/// A result's output, and what it lacks.
#[derive(Default)]
pub(super) struct Output {
    pub text: String,
    /// Anything is cut or missing.
    pub truncated: bool,
    /// What is missing, apart from the cuts that the text marks.
    pub missing: Vec<String>,
}

impl Output {
    pub fn new(fitted: Fitted, missing: Vec<String>) -> Self {
        Self { text: fitted.text, truncated: fitted.is_cut || !missing.is_empty(), missing }
    }

    /// Says that something more is missing.
    pub fn lacks(&mut self, what: String) {
        self.missing.push(what);
        self.truncated = true;
    }

    /// What is new in `text` since a moment.
    pub async fn since(session: SessionId, text: Text, since: Moment, budget: usize) -> Self {
        let lines = text.lines_since(&since);
        let cells = u32::from(text.size().cols) * u32::from(text.size().rows);
        let is_quick = lines.end.saturating_sub(lines.start) < FEW_LINES && cells < FEW_CELLS;
        let fit = move || {
            let mut excerpt = Excerpt::new(budget);
            excerpt.push_range(lines, Size::MAX.rows.into(), |excerpt, lines| {
                text.each_new_line(&since, lines, |number, line| {
                    // Under a full-screen program, the blank line at the hidden cursor is no news.
                    if !line.is_empty() || !text.is_alternate() {
                        excerpt.push(Some(number), without_rules(line));
                    }
                });
            });
            let highlights = text.new_highlights(&since);
            for row in text.new_rows(&since) {
                if highlights.iter().all(|highlight| highlight.row != row)
                    && let Some(row) = without_frame(&row)
                {
                    excerpt.push(None, row);
                }
            }
            for highlight in &highlights {
                excerpt.push(None, &highlighted(highlight));
            }
            let missing = match text.lines_lost_since(&since) {
                0 => Vec::new(),
                count => vec![Omission::EarlierLines(count).to_string()],
            };
            Self::new(excerpt.finish(Source { session, command: None }), missing)
        };
        if is_quick { fit() } else { blocking(fit).await }
    }

    /// What was new to a wait.
    pub async fn of_wait(session: SessionId, waited: &Waited, budget: usize) -> Self {
        let mut output =
            Self::since(session, waited.text.clone(), waited.since.clone(), budget).await;
        if let Some(what) = unsearched(waited) {
            output.lacks(what);
        }
        output
    }
}

/// That the pattern may have been in lines that went by too fast, if that is so.
pub(super) fn unsearched(waited: &Waited) -> Option<String> {
    let count = waited.unsearched_lines;
    (count > 0).then(|| format!("{count} lines left the history before they could be searched"))
}

/// The line that ended a wait, and what else is known of it.
pub(super) fn match_of(hosted: &Hosted, waited: &Waited) -> (Option<String>, MatchDetails) {
    let Ending::Matched(found) = &waited.ending else { return Default::default() };
    let age = found.printed.map(|time| hosted.session.now().saturating_sub(time));
    let details = MatchDetails {
        line_age_ms: age.map(|age| age.as_millis() as u64),
        line_age_unknown: found.was_unattended,
        newest_match: found.newest.as_ref().map(|line| shorten(line, MAX_MATCHED_BYTES)),
    };
    (Some(shorten(&found.line, MAX_MATCHED_BYTES)), details)
}

/// A row, with a note that says which part of it is now highlighted unless all of it is.
fn highlighted(Highlight { row, part }: &Highlight) -> String {
    let row = without_frame(row).unwrap_or(row);
    if part.is_empty() || *part == row.trim() {
        return format!("{row} [highlighted]");
    }
    format!("{row} [highlighted: {part}]")
}
