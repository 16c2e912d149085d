//! Copy mode. It runs here, where the text is, so every kind of viewer has the same one.

mod cursor;
mod motions;
mod selection;

use oriel_protocol::SessionId;
use oriel_screen::Position;
use oriel_screen::copy::{CopyCommand, Motion, Shape, Way, Words, with_smart_case};
use regex::Regex;
pub(super) use selection::view;

use self::cursor::Cursor;
use super::select;
use crate::blocking;
use crate::pattern::pattern;
use crate::state::{CopyMode, Host, Pages, Viewer};

/// Carries out one step. Without a `command`, it only brings the cursor into the view.
pub(super) async fn step(
    host: &Host,
    viewer: &Viewer,
    session: SessionId,
    command: Option<CopyCommand>,
) {
    let Some(target) = host.any_session(session) else {
        return viewer.set_copy_mode(session, None);
    };
    let held = viewer.state().copying.get(&session).cloned();
    let mode = match (&command, held) {
        (Some(CopyCommand::Enter | CopyCommand::Refresh), held) => {
            let pages = target.pages().await;
            match held.filter(|held| held.pages.is_alternate() == pages.is_alternate()) {
                Some(held) if command == Some(CopyCommand::Refresh) => CopyMode { pages, ..held },
                _ => begin(pages),
            }
        }
        (_, Some(held)) => held,
        (_, None) => return,
    };
    if let Some(CopyCommand::Leave | CopyCommand::Copy) = command {
        viewer.set_copy_mode(session, None);
        viewer.scroll_to(session, None);
        if command == Some(CopyCommand::Copy) {
            selection::copy(mode, viewer).await;
        }
        return;
    }
    let mut cursor = Cursor { top: select::top(&mode.pages, viewer, session), mode };
    let Cursor { mode, top } = blocking(move || {
        cursor.come_into_view();
        if let Some(command) = command {
            apply(&mut cursor, command);
        }
        cursor
    })
    .await;
    select::show(&mode.pages, viewer, session, top);
    viewer.set_copy_mode(session, Some(mode));
}

fn begin(pages: Pages) -> CopyMode {
    let cursor = pages.live.position(pages.live.cursor.row, pages.live.cursor.col);
    CopyMode { pages, cursor, wanted_col: None, selection: None, pattern: None, count: None }
}

fn apply(cursor: &mut Cursor, command: CopyCommand) {
    let mode = &mut cursor.mode;
    match command {
        CopyCommand::Move { motion, count } => cursor.go(motion, count),
        CopyCommand::Select(shape) => {
            let anchor = mode.selection.map_or(mode.cursor, |(anchor, _)| anchor);
            mode.selection = shape.map(|shape| (anchor, shape));
        }
        CopyCommand::SelectWord(words) => {
            let (first, last) = motions::word_at(&mode.pages, mode.cursor, words).into_inner();
            mode.selection = Some((first, Shape::Characters));
            mode.cursor = last;
            mode.wanted_col = None;
        }
        CopyCommand::OtherEnd => {
            if let Some((anchor, _)) = &mut mode.selection {
                std::mem::swap(anchor, &mut mode.cursor);
                mode.wanted_col = None;
            }
        }
        CopyCommand::SelectOver { motion, count } => select_over(cursor, motion, count),
        CopyCommand::Search(text) => {
            let literal = || compile(&with_smart_case(&text, &regex::escape(&text)));
            mode.pattern = compile(&with_smart_case(&text, &text)).or_else(literal);
        }
        CopyCommand::SearchWord => {
            let (first, last) =
                motions::word_at(&mode.pages, mode.cursor, Words::Small).into_inner();
            let word = mode.pages.line(first.line).copy_text(first.col..last.col + 1);
            let is_letters =
                word.starts_with(|first: char| first.is_alphanumeric() || first == '_');
            let edge = if is_letters { r"\b" } else { "" };
            mode.pattern = compile(&format!("{edge}{}{edge}", regex::escape(&word)));
            mode.cursor = first;
        }
        CopyCommand::Enter | CopyCommand::Refresh | CopyCommand::Leave | CopyCommand::Copy => {}
    }
    cursor.scroll_to_cursor();
}

fn compile(expression: &str) -> Option<Regex> {
    pattern("the search", Some(expression)).ok()?
}

/// As in vi, some motions take whole lines, and some stop short of the later end.
fn select_over(cursor: &mut Cursor, motion: Motion, count: u32) {
    let from = cursor.mode.cursor;
    cursor.go(motion, count);
    let mode = &mut cursor.mode;
    if mode.cursor == from && must_move(motion) {
        return;
    }
    let pages = &mode.pages;
    let first = from.min(mode.cursor);
    let last = from.max(mode.cursor);
    let before_last = || {
        if last.line == first.line || motions::first_non_blank(pages, last.line) < last {
            return motions::next_cell(pages, last, Way::Back).unwrap_or(first);
        }
        let mut above = pages.lines(first.line..last.line);
        let line =
            above.rfind(|(_, row)| !row.trimmed().is_empty()).map_or(first.line, |(line, _)| line);
        motions::nearest_cell(pages, Position { line, col: u32::MAX })
    };
    let is_last_word = |words| motions::next_word_start(pages, first, words).is_none();
    let (last, shape) = match motion {
        Motion::WordStart(Way::Ahead, words) if is_last_word(words) => (last, Shape::Characters),
        Motion::WordEnd(_)
        | Motion::LineEnd
        | Motion::MatchingBracket
        | Motion::Find(Way::Ahead, _)
        | Motion::Till(Way::Ahead, _) => (last, Shape::Characters),
        Motion::Cell(_)
        | Motion::WordStart(..)
        | Motion::LineStart
        | Motion::FirstNonBlank
        | Motion::Find(..)
        | Motion::Till(..)
        | Motion::Paragraph(_)
        | Motion::Prompt(_)
        | Motion::Match(_) => (before_last().max(first), Shape::Characters),
        _ => (last, Shape::Lines),
    };
    mode.selection = Some((first, shape));
    mode.cursor = last;
}

/// Whether a motion that leaves the cursor where it is has passed over no text. The others take at
/// least the cursor's cell or line.
fn must_move(motion: Motion) -> bool {
    matches!(
        motion,
        Motion::Cell(Way::Back)
            | Motion::WordStart(Way::Back, _)
            | Motion::LineStart
            | Motion::FirstNonBlank
            | Motion::Find(..)
            | Motion::Till(..)
            | Motion::MatchingBracket
            | Motion::Paragraph(_)
            | Motion::Prompt(_)
            | Motion::Match(_)
    )
}
