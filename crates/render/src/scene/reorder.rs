//! Turns a row with right-to-left text into one that is drawn from left to right like any other.
//!
//! Each letter keeps its own cell. One that joins a neighbour gets a zero-width joiner on that side,
//! from which the font picks its form.

use oriel_screen::unicode::without_leading_mark;
use oriel_screen::{Cell, Fit, Row, Span, VisualOrder};
use swash::text::{Codepoint, JoiningType};

use super::Highlight;
use super::row::{RowCursor, RowView};
use crate::fonts::JOINER;

const NON_JOINER: char = '\u{200c}';
const LAM: char = '\u{644}';
const ALEFS: [char; 5] = ['\u{622}', '\u{623}', '\u{625}', '\u{627}', '\u{671}'];

/// A cell as it is drawn.
struct Placed<'a> {
    col: u32,
    text: String,
    is_wide: bool,
    span: &'a Span,
}

/// The cells of `row` in their visual order, mirrored and joined.
pub(super) fn visual_row(row: &Row, order: &VisualOrder, view: &RowView) -> Row {
    let mut placed = Vec::new();
    let mut cells = row.cells().peekable();
    let mut joins_previous = false;
    while let Some(first) = cells.next() {
        let alef = cells.next_if(|next| is_ligature(&first, next, view));
        let last = alef.unwrap_or(first);
        let text = &row.text()[first.offset..last.offset + last.text.len()];
        let mut text = without_leading_mark(text).to_owned();
        let is_reversed = order.is_reversed(first.col);
        if is_reversed && let Some(mirror) = base(&first).mirror() {
            text.replace_range(..base(&first).len_utf8(), mirror.encode_utf8(&mut [0; 4]));
        }
        if joins_previous {
            text.insert(0, JOINER);
        }
        joins_previous = is_reversed && cells.peek().is_some_and(|next| join(&last, next));
        if joins_previous {
            text.push(JOINER);
        }
        let last_col = last.col + last.width - 1;
        let col = order.visual(first.col).min(order.visual(last_col));
        placed.push(Placed { col, text, is_wide: last_col > first.col, span: first.span });
    }
    placed.sort_by_key(|cell| cell.col);
    let mut visual = Row::with_capacity(row.text().len());
    for Placed { text, is_wide, span, .. } in placed {
        visual.push(&text, Fit::of_cell(&text, is_wide), span.style, span.link.as_ref());
    }
    visual
}

/// `view`, with its cursor and highlights where their cells are drawn.
pub(super) fn visual_view(view: &RowView, order: &VisualOrder) -> RowView {
    let mut highlights = Vec::new();
    for highlight in &view.highlights {
        let mut cols: Vec<_> = highlight.cols.clone().map(|col| order.visual(col)).collect();
        cols.sort_unstable();
        for part in cols.chunk_by(|left, right| left + 1 == *right) {
            highlights.push(Highlight { cols: part[0]..part[0] + part.len() as u32, ..*highlight });
        }
    }
    let cursor = view.cursor.map(|cursor| RowCursor {
        col: order.visual(cursor.col),
        is_reversed: order.is_reversed(cursor.col),
        ..cursor
    });
    RowView { highlights, cursor, ..*view }
}

fn base(cell: &Cell<'_>) -> char {
    without_leading_mark(cell.text).chars().next().unwrap_or(' ')
}

/// Whether a stroke connects the letter of `cell` with that of the `next`.
fn join(cell: &Cell<'_>, next: &Cell<'_>) -> bool {
    use JoiningType::{Alaph, D, DalathRish, L, R};
    matches!(base(cell).joining_type(), D | L)
        && matches!(base(next).joining_type(), D | R | Alaph | DalathRish)
        && !cell.text.contains(NON_JOINER)
}

/// Whether two cells are drawn as one lam-alef. They stay apart where they must look different.
fn is_ligature(lam: &Cell<'_>, alef: &Cell<'_>, view: &RowView) -> bool {
    base(lam) == LAM
        && alef.text.starts_with(ALEFS)
        && join(lam, alef)
        && lam.width + alef.width == 2
        && lam.span.style == alef.span.style
        && view.next_edge(lam.col) != Some(alef.col)
}
