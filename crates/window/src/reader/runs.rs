//! A [`Text`] as AccessKit's runs: one or more nodes for each row, each in one direction.

use std::ops::Range;

use accesskit::{Node, NodeId, Role, TextDirection, TextPosition, TextSelection};
use oriel_render::Rect;
use oriel_screen::Position;

use super::nodes::{bounds, child_id};
use super::text::{Character, Place, Text, TextRow};

/// AccessKit numbers a run's characters in one byte, and the line break is one of them.
const RUN_LENGTH: usize = 250;

/// Gives the node with the id `owner` this text, and returns the runs. `first_cell` is where it starts.
pub fn fill(node: &mut Node, owner: NodeId, text: &Text, first_cell: Rect) -> Vec<(NodeId, Node)> {
    let mut runs = Vec::new();
    for (index, row) in text.rows.iter().enumerate() {
        let cell = first_cell.offset(0, index as i32 * first_cell.height as i32);
        let ends_line = !row.wraps && index + 1 < text.rows.len();
        runs.extend(runs_of_row(owner, row, ends_line, cell));
    }
    node.set_children(Vec::from_iter(runs.iter().map(|(id, _)| *id)));
    let in_run = |place: Place| {
        let row = text.rows.iter().find(|row| row.id == place.row_id)?;
        let ranges = run_ranges(row);
        let run = ranges.iter().rposition(|range| range.start <= place.index)?;
        let character_index = place.index - ranges[run].start;
        Some(TextPosition { node: run_id(owner, row, run), character_index })
    };
    if let Some(selected) = text.selected
        && let (Some(anchor), Some(focus)) = (in_run(selected.anchor), in_run(selected.caret))
    {
        node.set_text_selection(TextSelection { anchor, focus });
    }
    runs
}

/// Where in the session a place in one of the runs is.
pub fn position(text: &Text, owner: NodeId, place: TextPosition) -> Option<Position> {
    text.rows.iter().find_map(|row| {
        let mut ranges = run_ranges(row).into_iter().enumerate();
        let (_, range) = ranges.find(|&(run, _)| run_id(owner, row, run) == place.node)?;
        let index = range.start + place.character_index;
        let col = row.characters.get(index).map_or(row.width(), |character| character.col);
        Some(Position { col: row.start.col + col, ..row.start })
    })
}

fn run_id(owner: NodeId, row: &TextRow, run: usize) -> NodeId {
    child_id(owner, (row.id, run))
}

/// The characters of each run, by their indices. Even an empty row has one run.
fn run_ranges(row: &TextRow) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for run in row.characters.chunk_by(is_drawn_next).flat_map(|part| part.chunks(RUN_LENGTH)) {
        ranges.push(start..start + run.len());
        start += run.len();
    }
    if ranges.is_empty() {
        ranges.push(0..0);
    }
    ranges
}

/// Whether `next` goes on from `character`, in the same direction.
fn is_drawn_next(character: &Character, next: &Character) -> bool {
    let [left, right] = if character.is_reversed { [next, character] } else { [character, next] };
    left.is_reversed == right.is_reversed && left.drawn_col + left.width == right.drawn_col
}

fn runs_of_row(owner: NodeId, row: &TextRow, ends_line: bool, cell: Rect) -> Vec<(NodeId, Node)> {
    let mut runs = Vec::new();
    let mut rest = row.text.as_str();
    let mut is_in_word = false;
    for (run, range) in run_ranges(row).into_iter().enumerate() {
        let is_last = range.end == row.characters.len();
        let mut node = placed_run(&row.characters[range.clone()], cell);
        let mut characters = row.characters[range].to_vec();
        let mut value = String::new();
        let mut word_starts = Vec::new();
        for (index, character) in characters.iter().enumerate() {
            let (cluster, after) = rest.split_at(character.len.into());
            if cluster != " " && !is_in_word {
                word_starts.push(index as u8);
            }
            is_in_word = cluster != " ";
            value.push_str(cluster);
            rest = after;
        }
        if is_last && ends_line {
            value.push('\n');
            characters.push(Character { len: 1, col: row.width(), ..Character::default() });
        }
        set_characters(&mut node, &characters, cell.width);
        node.set_value(value);
        node.set_word_starts(word_starts);
        if run > 0 {
            node.set_previous_on_line(run_id(owner, row, run - 1));
        }
        if !is_last {
            node.set_next_on_line(run_id(owner, row, run + 1));
        }
        runs.push((run_id(owner, row, run), node));
    }
    runs
}

/// A run of these characters, in the row that starts with `cell`.
fn placed_run(characters: &[Character], cell: Rect) -> Node {
    let left = characters.iter().map(|character| character.drawn_col).min().unwrap_or(0);
    let cols: u32 = characters.iter().map(|character| character.width).sum();
    let mut node = Node::new(Role::TextRun);
    let area = Rect { width: cols * cell.width, ..cell };
    node.set_bounds(bounds(area.offset((left * cell.width) as i32, 0)));
    node.set_text_direction(match characters.first() {
        Some(first) if first.is_reversed => TextDirection::RightToLeft,
        _ => TextDirection::LeftToRight,
    });
    node
}

/// Positions count from the edge at which the run starts, whichever way it goes.
fn set_characters(node: &mut Node, characters: &[Character], cell_width: u32) {
    let first = characters.first().map_or(0, |first| first.col);
    let pixels = |cols: u32| (cols * cell_width) as f32;
    let each = || characters.iter();
    node.set_character_lengths(Vec::from_iter(each().map(|one| one.len)));
    node.set_character_positions(Vec::from_iter(each().map(|one| pixels(one.col - first))));
    node.set_character_widths(Vec::from_iter(each().map(|one| pixels(one.width))));
}
