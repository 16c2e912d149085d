//! Leads from one text to the next in steps.
//!
//! AccessKit reports an update as one replacement, from the first character that differs to the last.
//! A scroll changes both the top and the bottom, and so would be read as a whole new screen. Each step
//! therefore changes only one stretch of rows. They go from the top down, so that the offsets of each
//! hold in the final text, where a reader looks them up.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::text::{Text, TextRow};

/// The changes past so many are made at once.
const MOST_STEPS: usize = 12;

/// The texts after `old`, of which the last says what `new` says. The first `gone` rows of `old` are
/// known to have scrolled away. Comparing could not tell, where the rows that came are like them.
pub fn between(old: &Text, gone: usize, mut new: Text) -> Vec<Text> {
    let kept = &old.rows[gone..];
    let changes = capture_diff_slices(Algorithm::Myers, &contents(kept), &contents(&new.rows));
    let changes: Vec<_> = changes.iter().map(|change| change.as_tag_tuple()).collect();

    let first_unused = old.rows.iter().map(|row| row.id + 1).max().unwrap_or(0);
    let mut ids: Vec<usize> = (first_unused..).take(new.rows.len()).collect();
    for (_, before, after) in &changes {
        for (row, id) in kept[before.clone()].iter().zip(&mut ids[after.clone()]) {
            *id = row.id;
        }
    }
    renumber(&mut new, &ids);

    let mut steps = Vec::new();
    if gone > 0 {
        steps.push(halfway(old, &[], kept));
    }
    for (tag, before, after) in changes.iter().skip(1).rev().skip(1).rev() {
        // Blank rows are alike by chance, and would cut one piece of output into several.
        let parts_changes =
            *tag == DiffTag::Equal && !kept[before.clone()].iter().all(TextRow::is_blank);
        if parts_changes && steps.len() < MOST_STEPS {
            steps.push(halfway(old, &new.rows[..after.start], &kept[before.start..]));
        }
    }
    steps.push(new);
    steps
}

fn contents(rows: &[TextRow]) -> Vec<(&str, bool)> {
    rows.iter().map(|row| (row.text.as_str(), row.wraps)).collect()
}

/// Gives rows whose ids count from 0 these ids instead.
fn renumber(text: &mut Text, ids: &[usize]) {
    for row in &mut text.rows {
        row.id = ids[row.id];
    }
    if let Some(selected) = &mut text.selected {
        selected.anchor.row_id = ids[selected.anchor.row_id];
        selected.caret.row_id = ids[selected.caret.row_id];
    }
}

/// The caret stays where it was, if its row is still there, so that it is heard to move only once.
fn halfway(old: &Text, done: &[TextRow], rest: &[TextRow]) -> Text {
    let mut rows = [done, rest].concat();
    let has = |id| rows.iter().any(|row| row.id == id);
    let selected =
        old.selected.filter(|selected| has(selected.anchor.row_id) && has(selected.caret.row_id));
    if rows.is_empty() {
        rows.push(TextRow::default());
    }
    Text { rows, selected, cursor_line: None }
}
