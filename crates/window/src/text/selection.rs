//! What the mouse has selected. It is kept as logical positions, so it stays on its text while
//! that scrolls or is rewrapped, and may reach far into history.

use std::ops::Range;

use oriel_screen::{Position, Snapshot};

use super::{Line, RowMap};

/// What a selection grows by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Character,
    Word,
    Line,
    /// A rectangle of cells.
    Block,
}

/// The cell of a pane that the pointer is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PointerCell {
    pub row: u16,
    pub col: u16,
    /// The pointer is nearer to the cell's right edge than to its left.
    pub right_half: bool,
}

impl PointerCell {
    /// The same place as the text counts it, in which the right half of a cell is its later half.
    pub fn in_text(self, screen: &Snapshot) -> Self {
        let order = screen.visual_order(self.row);
        let col = order.logical(self.col.into());
        Self { col: col as u16, right_half: self.right_half != order.is_reversed(col), ..self }
    }
}

/// One end of a selection: the unit under the pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
struct End {
    range: Range<Position>,
    /// The cell edge nearest to the pointer, counted on the screen.
    edge: u32,
    /// Where its row starts.
    row_start: Position,
}

/// A selection, from where the button went down to where the pointer is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    unit: Unit,
    anchor: End,
    head: End,
    /// What the pointer has swept within one row of right-to-left text.
    swept: Option<Range<Position>>,
}

impl Selection {
    pub fn start(screen: &Snapshot, pointer: PointerCell, unit: Unit, separators: &str) -> Self {
        let anchor = end_at(screen, pointer, unit, separators);
        Self { unit, head: anchor.clone(), anchor, swept: None }
    }

    /// A selection that the mouse did not make.
    pub fn of(range: Range<Position>) -> Self {
        let end = |at| End { range: at..at, edge: 0, row_start: at };
        Self { unit: Unit::Character, anchor: end(range.start), head: end(range.end), swept: None }
    }

    pub fn extend(&mut self, screen: &Snapshot, pointer: PointerCell, separators: &str) {
        self.head = end_at(screen, pointer, self.unit, separators);
        let is_in_one_row =
            self.unit == Unit::Character && self.anchor.row_start == self.head.row_start;
        self.swept = is_in_one_row.then(|| swept(screen, pointer.row, self.edges())).flatten();
    }

    fn edges(&self) -> Range<u32> {
        self.anchor.edge.min(self.head.edge)..self.anchor.edge.max(self.head.edge)
    }

    /// The selected text; for a block, its whole rows.
    pub fn range(&self) -> Range<Position> {
        if let Some(swept) = &self.swept {
            return swept.clone();
        }
        let anchor = &self.anchor.range;
        let head = &self.head.range;
        anchor.start.min(head.start)..anchor.end.max(head.end)
    }

    /// The screen columns of a block.
    pub fn block(&self) -> Option<Range<u32>> {
        (self.unit == Unit::Block).then(|| self.edges())
    }

    pub fn is_empty(&self) -> bool {
        self.range().is_empty() || self.block().is_some_and(|cols| cols.is_empty())
    }

    /// The visible cells that are selected.
    pub fn cells(&self, rows: &RowMap) -> impl Iterator<Item = (u16, Range<u32>)> {
        rows.cells(self.range()).map(|(row, cols)| (row, self.block().unwrap_or(cols)))
    }
}

fn end_at(screen: &Snapshot, pointer: PointerCell, unit: Unit, separators: &str) -> End {
    let edge = u32::from(pointer.col) + u32::from(pointer.right_half);
    let pointer = pointer.in_text(screen);
    let at = screen.position(pointer.row, pointer.col);
    let row_start = screen.position(pointer.row, 0);
    let range = match unit {
        Unit::Character => {
            let col = row_start.col + nearest_cell_edge(screen, pointer).unwrap_or(edge);
            Position { col, ..at }..Position { col, ..at }
        }
        Unit::Word => {
            word(screen, at, separators).unwrap_or(at..Position { col: at.col + 1, ..at })
        }
        Unit::Line => Position::start_of(at.line)..Position { col: u32::MAX, ..at },
        Unit::Block => row_start..Position { col: row_start.col + 1, ..at },
    };
    End { range, edge, row_start }
}

/// The least text that holds each cell of a reordered row that is drawn in `cols`. Where directions
/// meet, one edge on the screen is two places in the text, so the two ends alone cannot tell this.
fn swept(screen: &Snapshot, row: u16, cols: Range<u32>) -> Option<Range<Position>> {
    let order = Some(screen.visual_order(row)).filter(|order| !order.is_plain())?;
    let cells = screen.rows[usize::from(row)].cells();
    let mut cells = cells.filter(|cell| cols.contains(&order.visual(cell.col)));
    let first = cells.next()?;
    let end = cells.last().map_or(first.col + first.width, |last| last.col + last.width);
    let start = screen.position(row, 0);
    Some(
        Position { col: start.col + first.col, ..start }..Position {
            col: start.col + end,
            ..start
        },
    )
}

/// The column of the cell edge nearest to the pointer, which is never inside a wide character.
fn nearest_cell_edge(screen: &Snapshot, pointer: PointerCell) -> Option<u32> {
    let col = u32::from(pointer.col);
    let row = screen.rows.get(usize::from(pointer.row))?;
    let cell = row.cells().find(|cell| col < cell.col + cell.width)?;
    let after = if cell.width == 1 { pointer.right_half } else { col > cell.col };
    Some(cell.col + if after { cell.width } else { 0 })
}

fn word(screen: &Snapshot, at: Position, separators: &str) -> Option<Range<Position>> {
    let line = Line::containing(screen, at)?;
    let index = line.cells.partition_point(|cell| cell.position <= at).checked_sub(1)?;
    let text = line.row.text();
    let offset = line.cells[index].offset;
    let ends_word = |character: char| character.is_whitespace() || separators.contains(character);
    let length = text[offset..].find(ends_word).unwrap_or(text.len() - offset);
    let start = text[..offset].trim_end_matches(|character| !ends_word(character)).len();
    (length > 0).then(|| line.range(start..offset + length))
}

#[cfg(test)]
mod tests {
    use super::super::screen;
    use super::*;

    fn pointer(row: u16, col: u16) -> PointerCell {
        PointerCell { row, col, right_half: false }
    }

    fn dragged(
        screen: &Snapshot,
        unit: Unit,
        from: PointerCell,
        to: PointerCell,
    ) -> Vec<(u16, Range<u32>)> {
        let mut selection = Selection::start(screen, from, unit, "()");
        selection.extend(screen, to, "()");
        selection.cells(&RowMap::new(screen)).collect()
    }

    #[test]
    fn a_click_selects_nothing_until_it_crosses_a_cells_middle() {
        let screen = screen(10, &["abc"]);
        assert!(Selection::start(&screen, pointer(0, 1), Unit::Character, "").is_empty());
        let right = PointerCell { right_half: true, ..pointer(0, 1) };
        assert_eq!(dragged(&screen, Unit::Character, pointer(0, 1), right), [(0, 1..2)]);
    }

    #[test]
    fn wide_characters_are_selected_whole() {
        let screen = screen(10, &["a日本語"]);
        assert_eq!(dragged(&screen, Unit::Character, pointer(0, 4), pointer(0, 1)), [(0, 1..5)]);
    }

    #[test]
    fn right_to_left_text_is_selected_where_it_is_drawn() {
        let screen = screen(20, &["a \u{5d0}\u{5d1}\u{5d2} \u{5d3}\u{5d4}"]);
        let right_end = PointerCell { right_half: true, ..pointer(0, 7) };
        assert_eq!(dragged(&screen, Unit::Character, right_end, pointer(0, 6)), [(0, 2..4)]);
        assert_eq!(dragged(&screen, Unit::Word, pointer(0, 2), pointer(0, 2)), [(0, 6..8)]);
    }

    #[test]
    fn words_cross_wraps_and_end_at_separators() {
        let screen = screen(8, &["f(src/main.rs) x"]);
        assert_eq!(
            dragged(&screen, Unit::Word, pointer(1, 1), pointer(1, 1)),
            [(0, 2..8), (1, 0..5)]
        );
        assert_eq!(dragged(&screen, Unit::Word, pointer(0, 1), pointer(0, 1)), [(0, 1..2)]);
    }

    #[test]
    fn dragging_back_keeps_the_first_word() {
        let screen = screen(20, &["one two three"]);
        assert_eq!(dragged(&screen, Unit::Word, pointer(0, 5), pointer(0, 1)), [(0, 0..7)]);
    }

    #[test]
    fn a_drag_from_outside_right_to_left_text_selects_the_letters_that_it_passes() {
        // Drawn as "1 ", the second word, a blank and the first word.
        let screen = screen(20, &["1 \u{5d0}\u{5d1}\u{5d2} \u{5d3}\u{5d4}"]);
        for (from, to, cols) in [(12, 5, 2..5), (12, 2, 2..8), (0, 9, 0..8), (1, 4, 1..8)] {
            let selected = dragged(&screen, Unit::Character, pointer(0, from), pointer(0, to));
            assert_eq!(selected, [(0, cols)], "from {from} to {to}");
        }
    }

    #[test]
    fn a_line_is_the_logical_line() {
        let screen = screen(4, &["a", "wrapped", "b"]);
        assert_eq!(
            dragged(&screen, Unit::Line, pointer(2, 1), pointer(2, 1)),
            [(1, 0..4), (2, 0..4)]
        );
    }

    #[test]
    fn a_block_has_the_same_columns_in_every_row() {
        let screen = screen(4, &["a", "wrapped", "b"]);
        let cells = dragged(&screen, Unit::Block, pointer(2, 1), pointer(0, 3));
        assert_eq!(cells, [(0, 1..3), (1, 1..3), (2, 1..3)]);
    }
}
