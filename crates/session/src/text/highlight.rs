//! Where a menu's selection has moved to, which shows in styles and not in text.
//!
//! Nothing says which look means "selected". But a selection stands out, so cells have gained it if
//! their look is rarer on the screen than the one that they had.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use oriel_screen::{Attrs, Color, Row, Snapshot, Style};

use super::{Moment, Text};

/// A row in which something has become highlighted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight<'a> {
    /// The row's text.
    pub row: &'a str,
    /// The highlighted part of it, without outer blanks.
    pub part: &'a str,
}

/// What fills the cell behind the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Backdrop {
    Background(Color),
    InverseOf(Color),
}

fn backdrop(style: Style) -> Backdrop {
    if style.attrs.contains(Attrs::INVERSE) {
        Backdrop::InverseOf(style.fg)
    } else {
        Backdrop::Background(style.bg)
    }
}

/// Adjacent cells of one row whose look has changed.
struct Change<Look> {
    row: usize,
    first_col: u32,
    before: Vec<Look>,
    after: Vec<Look>,
}

impl Text {
    /// The rows that a highlight has moved to since a moment.
    pub fn new_highlights(&self, since: &Moment) -> Vec<Highlight<'_>> {
        let new = &*self.snapshot;
        let old = if self.is_alternate() { &since.alternate } else { &since.primary };
        let Some(old) = old.as_deref().filter(|old| old.size == new.size && old.top == new.top)
        else {
            return Vec::new();
        };
        let has_same_text = |row: usize| old.rows[row].trimmed() == new.rows[row].trimmed();
        // A row with new text has new colours as well. There, only a bar from another row counts.
        let (gained, lost) = gained_and_lost(old, new, self.is_alternate(), backdrop);
        let left: HashSet<_> = lost.iter().map(|change| change.before[0]).collect();
        // A row that has scrolled with its bar had that before.
        let has_scrolled = |row: usize| old.rows.contains(&new.rows[row]);
        let has_moved = |change: &&Change<Backdrop>| {
            has_same_text(change.row)
                || self.is_alternate()
                    && !has_scrolled(change.row)
                    && left.contains(&change.after[0])
                    && lost.iter().all(|other| other.row != change.row)
        };
        let bars = highlights(new, gained.iter().filter(has_moved));
        if !bars.is_empty() {
            return bars;
        }
        let (gained, _) = gained_and_lost(old, new, false, |style| style);
        highlights(new, gained.iter().filter(|change| has_same_text(change.row)))
    }
}

/// The changes to a rarer look, and the others. Rows whose text has changed count only if `any_text`.
fn gained_and_lost<Look: Copy + Eq + Hash>(
    old: &Snapshot,
    new: &Snapshot,
    any_text: bool,
    look_of: fn(Style) -> Look,
) -> (Vec<Change<Look>>, Vec<Change<Look>>) {
    let looks = |row: &Row| {
        let mut looks = Vec::new();
        for cell in row.cells() {
            looks.resize(looks.len() + cell.width as usize, look_of(cell.span.style));
        }
        looks.resize(new.size.cols.into(), look_of(Style::default()));
        looks
    };
    let mut changes = Vec::new();
    for (row, (before, after)) in old.rows.iter().zip(&new.rows).enumerate() {
        if before != after && (any_text || before.trimmed() == after.trimmed()) {
            changes.extend(changes_in_row(row, &looks(before), &looks(after)));
        }
    }
    if changes.is_empty() {
        return (Vec::new(), Vec::new());
    }
    let mut counts: HashMap<Look, usize> = HashMap::new();
    for run in new.rows.iter().map(|row| looks(row)) {
        for same in run.chunk_by(|one, other| one == other) {
            *counts.entry(same[0]).or_default() += same.len();
        }
    }
    let commonness =
        |looks: &[Look]| looks.iter().filter_map(|look| counts.get(look)).sum::<usize>();
    changes.into_iter().partition(|change| commonness(&change.after) < commonness(&change.before))
}

fn changes_in_row<Look: Copy + Eq>(
    row: usize,
    before: &[Look],
    after: &[Look],
) -> Vec<Change<Look>> {
    let changed: Vec<usize> = (0..after.len()).filter(|&col| before[col] != after[col]).collect();
    // In a row of buttons, one may lose the highlight right beside the one that gains it.
    let is_one_change = |&left: &usize, &right: &usize| {
        left + 1 == right && !(before[left] == after[right] && after[left] == before[right])
    };
    let change = |cols: &[usize]| Change {
        row,
        first_col: cols[0] as u32,
        before: cols.iter().map(|&col| before[col]).collect(),
        after: cols.iter().map(|&col| after[col]).collect(),
    };
    changed.chunk_by(is_one_change).map(change).collect()
}

/// One highlight for each row with text, from its first change to its last.
fn highlights<'a, 'b, Look: 'b>(
    screen: &'a Snapshot,
    changes: impl Iterator<Item = &'b Change<Look>>,
) -> Vec<Highlight<'a>> {
    let changes: Vec<_> = changes.collect();
    let mut highlights = Vec::new();
    for in_row in changes.chunk_by(|one, other| one.row == other.row) {
        let first = in_row[0];
        let last = in_row[in_row.len() - 1];
        let row = &screen.rows[first.row];
        let end_col = last.first_col + last.after.len() as u32;
        let part = row.text()[row.offset_of(first.first_col)..row.offset_of(end_col)].trim();
        if !row.trimmed().is_empty() {
            highlights.push(Highlight { row: row.trimmed(), part });
        }
    }
    highlights
}
