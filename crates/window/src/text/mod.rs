//! Finding things in a pane's visible text: words, links, matches, and the cells that they cover.

pub mod hints;
pub mod paths;
pub mod selection;
pub mod targets;

use std::ops::Range;

pub use oriel_screen::RowMap;
use oriel_screen::{Position, Row, Snapshot};
use regex::Regex;

/// Where a cell starts, in a line's text and in the session.
struct CellStart {
    offset: usize,
    position: Position,
}

/// The visible part of one logical line, in which byte offsets become positions.
struct Line {
    row: Row,
    /// One entry for each cell, and a last one for the end of the line.
    cells: Vec<CellStart>,
}

impl Line {
    fn new((start, row): (Position, Row)) -> Self {
        let end = (row.text().len(), row.width());
        let cells = row.cells().map(|cell| (cell.offset, cell.col)).chain([end]);
        let cells = cells.map(|(offset, col)| CellStart {
            offset,
            position: Position { col: start.col + col, ..start },
        });
        Self { cells: cells.collect(), row }
    }

    fn containing(screen: &Snapshot, at: Position) -> Option<Self> {
        screen.logical_lines().into_iter().find(|(start, _)| start.line == at.line).map(Self::new)
    }

    /// The whole cells that hold these bytes.
    fn range(&self, bytes: Range<usize>) -> Range<Position> {
        let first = self.cells.partition_point(|cell| cell.offset <= bytes.start) - 1;
        let end = self.cells.partition_point(|cell| cell.offset < bytes.end);
        self.cells[first].position..self.cells[end].position
    }
}

/// Every visible match, top first.
pub fn matches(screen: &Snapshot, pattern: &Regex) -> Vec<Range<Position>> {
    let mut found = Vec::new();
    let lines = screen.logical_lines().into_iter();
    for line in lines.filter(|(_, row)| pattern.is_match(row.trimmed())).map(Line::new) {
        let in_line = pattern.find_iter(line.row.trimmed()).filter(|found| !found.is_empty());
        found.extend(in_line.map(|found| line.range(found.range())));
    }
    found
}

/// A screen of these logical lines, the first of which is line 10.
#[cfg(test)]
pub fn screen(cols: u16, lines: &[&str]) -> Snapshot {
    use oriel_screen::{Size, Style};

    let line = |text: &&str| Row::of_text(text, Style::default()).wrap(cols);
    let rows: Vec<_> = lines.iter().flat_map(line).map(Into::into).collect();
    let size = Size { cols, rows: rows.len() as u16 };
    Snapshot { rows, top: Position::start_of(10), ..Snapshot::blank(size) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_follows_wide_characters_across_a_wrap() {
        let screen = screen(6, &["none", "日本 needle"]);
        let found = matches(&screen, &Regex::new("needle").unwrap());
        assert_eq!(found.len(), 1);
        let cells: Vec<_> = RowMap::new(&screen).cells(found[0].clone()).collect();
        assert_eq!(cells, [(1, 5..6), (2, 0..5)]);
    }

    #[test]
    fn only_the_visible_part_of_a_range_has_cells() {
        let map = RowMap::new(&screen(6, &["one", "two"]));
        let cells = |from, to| -> Vec<_> {
            map.cells(Position::start_of(from)..Position { line: to, col: 2 }).collect()
        };
        assert_eq!(cells(0, 11), [(0, 0..6), (1, 0..2)]);
        assert_eq!(cells(0, 5), []);
        assert_eq!(cells(12, 20), []);
    }
}
