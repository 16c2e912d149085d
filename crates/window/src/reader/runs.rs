//! A [`Text`] as AccessKit's runs: one or more nodes for each row.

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
        let run = (place.index / RUN_LENGTH).min(last_run(row));
        let character_index = place.index - run * RUN_LENGTH;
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
        let run = (0..=last_run(row)).find(|&run| run_id(owner, row, run) == place.node)?;
        let index = run * RUN_LENGTH + place.character_index;
        let col = row.characters.get(index).map_or(row.width(), |character| character.col);
        Some(Position { col: row.start.col + col, ..row.start })
    })
}

fn run_id(owner: NodeId, row: &TextRow, run: usize) -> NodeId {
    child_id(owner, (row.id, run))
}

fn last_run(row: &TextRow) -> usize {
    row.characters.len().saturating_sub(1) / RUN_LENGTH
}

fn runs_of_row(owner: NodeId, row: &TextRow, ends_line: bool, cell: Rect) -> Vec<(NodeId, Node)> {
    let mut runs = Vec::new();
    let mut rest = row.text.as_str();
    let mut is_in_word = false;
    for run in 0..=last_run(row) {
        let is_last = run == last_run(row);
        let mut characters: Vec<_> =
            row.characters.iter().skip(run * RUN_LENGTH).take(RUN_LENGTH).copied().collect();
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
            characters.push(Character { len: 1, col: row.width(), width: 0 });
        }
        let mut node = placed_run(&characters, cell);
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
    let first = characters.first().map_or(0, |first| first.col);
    let end = characters.last().map_or(0, |last| last.col + last.width);
    let pixels = |cols: u32| (cols * cell.width) as f32;
    let mut node = Node::new(Role::TextRun);
    let area = Rect { width: (end - first) * cell.width, ..cell };
    node.set_bounds(bounds(area.offset((first * cell.width) as i32, 0)));
    node.set_text_direction(TextDirection::LeftToRight);
    let each = || characters.iter();
    node.set_character_lengths(Vec::from_iter(each().map(|one| one.len)));
    node.set_character_positions(Vec::from_iter(each().map(|one| pixels(one.col - first))));
    node.set_character_widths(Vec::from_iter(each().map(|one| pixels(one.width))));
    node
}
