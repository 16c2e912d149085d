//! Where the motions lead that depend on nothing but the text.

use std::ops::RangeInclusive;

use oriel_screen::copy::{Way, Words};
use oriel_screen::{MarkKind, Position, Row};
use oriel_vt::Direction;

use crate::state::Pages;

const BRACKETS: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['{', '}']];
/// A bracket's partner is sought this many cells away at most.
const BRACKET_REACH: usize = 1 << 20;

/// A cell, by its place and its first character.
type Spot = (Position, char);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Blank,
    Letter,
    Sign,
}

fn class(character: char, words: Words) -> Class {
    if character.is_whitespace() {
        Class::Blank
    } else if words == Words::Big || character.is_alphanumeric() || character == '_' {
        Class::Letter
    } else {
        Class::Sign
    }
}

/// A line's cells, without the blanks at its end.
fn spots_of(line: u64, row: &Row) -> Vec<Spot> {
    let length = row.trimmed().len();
    let cells = row.cells().take_while(|cell| cell.offset < length);
    cells
        .map(|cell| (Position { line, col: cell.col }, cell.text.chars().next().unwrap_or(' ')))
        .collect()
}

pub(super) fn line_spots(pages: &Pages, line: u64) -> Vec<Spot> {
    spots_of(line, &pages.line(line))
}

/// The cells from `from` on, one way, with a blank at each line's end.
fn walk(pages: &Pages, from: Position, way: Way) -> Box<dyn Iterator<Item = Spot> + '_> {
    let with_end = |(line, row): (u64, Row)| {
        let mut spots = spots_of(line, &row);
        spots.push((Position { line, col: u32::MAX }, '\n'));
        spots
    };
    match way {
        Way::Ahead => {
            let spots = pages.lines(from.line..u64::MAX).flat_map(with_end);
            Box::new(spots.skip_while(move |&(at, _)| at < from))
        }
        Way::Back => {
            let spots = pages.lines(0..from.line + 1).flat_map(with_end).rev();
            Box::new(spots.skip_while(move |&(at, _)| at > from))
        }
    }
}

/// The start of the cell at a position, or of the line's last if the position lies beyond that.
pub(super) fn nearest_cell(pages: &Pages, at: Position) -> Position {
    let spots = line_spots(pages, at.line);
    spots
        .iter()
        .map(|&(start, _)| start)
        .rfind(|&start| start <= at)
        .unwrap_or(Position::start_of(at.line))
}

/// The next cell of the same line.
pub(super) fn next_cell(pages: &Pages, from: Position, way: Way) -> Option<Position> {
    let mut starts = line_spots(pages, from.line).into_iter().map(|(start, _)| start);
    if way == Way::Ahead {
        starts.find(|&start| start > from)
    } else {
        starts.rfind(|&start| start < from)
    }
}

pub(super) fn first_non_blank(pages: &Pages, line: u64) -> Position {
    let mut spots = line_spots(pages, line).into_iter();
    spots
        .find(|(_, character)| !character.is_whitespace())
        .map_or(Position::start_of(line), |(at, _)| at)
}

pub(super) fn next_word_start(pages: &Pages, from: Position, words: Words) -> Option<Position> {
    let mut spots =
        walk(pages, from, Way::Ahead).map(|(at, character)| (at, class(character, words)));
    let (_, own) = spots.next()?;
    let mut rest = spots.skip_while(|&(_, class)| class == own);
    rest.find(|&(_, class)| class != Class::Blank).map(|(at, _)| at)
}

/// The far edge of the next word: its end ahead, or its start back.
pub(super) fn next_word_edge(
    pages: &Pages,
    from: Position,
    way: Way,
    words: Words,
) -> Option<Position> {
    let mut spots = walk(pages, from, way).filter(|&(at, _)| at != from);
    let (near, _) = spots.find(|(_, character)| !character.is_whitespace())?;
    Some(word_edge(pages, near, way, words))
}

/// The last cell, one way, of the word that a position is in.
fn word_edge(pages: &Pages, from: Position, way: Way, words: Words) -> Position {
    let mut spots = walk(pages, from, way).map(|(at, character)| (at, class(character, words)));
    let own = spots.next().map(|(_, class)| class).filter(|&class| class != Class::Blank);
    spots.take_while(|&(_, class)| Some(class) == own).last().map_or(from, |(at, _)| at)
}

pub(super) fn word_at(pages: &Pages, at: Position, words: Words) -> RangeInclusive<Position> {
    word_edge(pages, at, Way::Back, words)..=word_edge(pages, at, Way::Ahead, words)
}

/// The next `target` in the same line.
pub(super) fn find_character(
    pages: &Pages,
    from: Position,
    way: Way,
    target: char,
) -> Option<Position> {
    let mut spots = walk(pages, from, way).take_while(|(at, _)| at.line == from.line);
    spots.find(|&(at, character)| character == target && at != from).map(|(at, _)| at)
}

/// The partner of the first bracket from here to the line's end.
pub(super) fn matching_bracket(pages: &Pages, from: Position) -> Option<Position> {
    let mut rest = walk(pages, from, Way::Ahead).take_while(|(at, _)| at.line == from.line);
    let (start, own, pair) = rest.find_map(|(at, character)| {
        Some((at, character, BRACKETS.into_iter().find(|pair| pair.contains(&character))?))
    })?;
    let way = if own == pair[0] { Way::Ahead } else { Way::Back };
    let mut depth = 0;
    for (at, character) in walk(pages, start, way).take(BRACKET_REACH) {
        if pair.contains(&character) {
            depth += if character == own { 1 } else { -1 };
            if depth == 0 {
                return Some(at);
            }
        }
    }
    None
}

/// The next blank line beyond some text, or else the first or last line.
pub(super) fn next_paragraph(pages: &Pages, from: Position, way: Way) -> Position {
    let all = pages.range();
    let (lines, last): (Box<dyn Iterator<Item = (u64, Row)>>, _) = match way {
        Way::Ahead => (pages.lines(from.line..all.end), all.end - 1),
        Way::Back => (Box::new(pages.lines(0..from.line + 1).rev()), all.start),
    };
    let is_blank = |(_, row): &(u64, Row)| row.trimmed().is_empty();
    Position::start_of(lines.skip_while(is_blank).find(is_blank).map_or(last, |(line, _)| line))
}

pub(super) fn next_prompt(pages: &Pages, from: Position, way: Way) -> Option<Position> {
    let direction = if way == Way::Back { Direction::Backwards } else { Direction::Forwards };
    pages.transcript.find_mark(MarkKind::Prompt, from, direction).filter(|_| !pages.is_alternate())
}
