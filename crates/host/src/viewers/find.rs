//! Finding the next match in a session's text, and counting them all.

use std::ops::{ControlFlow, Range};

use oriel_protocol::SessionId;
use oriel_screen::copy::{MatchCount, Way};
use oriel_screen::{Position, Row};
use oriel_vt::Direction;
use regex::Regex;

use super::select;
use crate::blocking;
use crate::state::{Host, Pages, Viewer};

/// Each key of a search waits for the count, so it covers only so many of the newest lines and matches.
const MAX_COUNTED_LINES: u64 = 1_000_000;
const MAX_COUNTED: u32 = 9999;

/// Finds the next match for a viewer, and scrolls it into view.
pub(super) async fn find(
    host: &Host,
    viewer: &Viewer,
    session: SessionId,
    pattern: &str,
    from: Position,
    way: Way,
) -> (Option<Range<Position>>, MatchCount) {
    let pattern = crate::pattern::pattern("the search", Some(pattern));
    let (Ok(Some(pattern)), Some(target)) = (pattern, host.any_session(session)) else {
        return (None, MatchCount::default());
    };
    let pages = select::pages(&target, viewer).await;
    let searched = pages.clone();
    let search = move || {
        let found = next_match(&searched, &pattern, from, way)?;
        let count = count(&searched, &pattern, found.start);
        Some((found, count))
    };
    let Some((found, count)) = blocking(search).await else { return (None, no_match(&pages)) };
    let top = select::top(&pages, viewer, session);
    select::show(&pages, viewer, session, top_around(&pages, top, found.start));
    (Some(found), count)
}

/// The outcome of a search that has found nothing in the pages.
pub(super) fn no_match(pages: &Pages) -> MatchCount {
    MatchCount { lacks_text: pages.lack_text(), ..MatchCount::default() }
}

/// `top` if a view from there has the position, and else the top that puts it in the middle.
pub(super) fn top_around(pages: &Pages, top: Position, at: Position) -> Position {
    if pages.rows_from(top).contains(&pages.row_start(at, 0)) {
        return top;
    }
    pages.nearest_top(pages.row_start(at, -i64::from(pages.live.size.rows / 2)))
}

/// The nearest match that starts beyond `from`. The search wraps around.
pub(super) fn next_match(
    pages: &Pages,
    pattern: &Regex,
    from: Position,
    way: Way,
) -> Option<Range<Position>> {
    let before = 0..from.line.saturating_add(1);
    let after = from.line..u64::MAX;
    let is_back = way == Way::Back;
    let [near, far] = if is_back { [before, after] } else { [after, before] };
    let is_beyond =
        |found: &Range<Position>| if is_back { found.start < from } else { found.start > from };
    nearest(pages, pattern, near, way, is_beyond)
        .or_else(|| nearest(pages, pattern, far, way, |_| true))
}

/// The first match in `lines` that `wanted` accepts, in the direction of the search.
fn nearest(
    pages: &Pages,
    pattern: &Regex,
    lines: Range<u64>,
    way: Way,
    wanted: impl Fn(&Range<Position>) -> bool,
) -> Option<Range<Position>> {
    let mut found = None;
    each_matching_line(pages, pattern, lines, way, |line, _| {
        let row = pages.line(line);
        let mut matches = matches_in(pattern, Position::start_of(line), &row).filter(&wanted);
        found = if way == Way::Back { matches.last() } else { matches.next() };
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}

/// The matches in the text of a row that begins at `start`.
pub(super) fn matches_in(
    pattern: &Regex,
    start: Position,
    row: &Row,
) -> impl Iterator<Item = Range<Position>> {
    // Matches and cells both come in order, so one pass over the cells places them all.
    let mut cells = row.cells().peekable();
    let width = row.width();
    let mut at = move |offset| {
        while cells.next_if(|cell| cell.offset < offset).is_some() {}
        Position { col: start.col + cells.peek().map_or(width, |cell| cell.col), ..start }
    };
    let matches = pattern.find_iter(row.trimmed()).filter(|found| !found.is_empty());
    matches.map(move |found| at(found.start())..at(found.end()))
}

fn each_matching_line(
    pages: &Pages,
    pattern: &Regex,
    lines: Range<u64>,
    way: Way,
    mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
) {
    if !pages.is_alternate() {
        let direction = if way == Way::Back { Direction::Backwards } else { Direction::Forwards };
        return pages.transcript.search(pattern, lines, direction, visit);
    }
    let mut lines: Vec<_> =
        pages.lines(lines).filter(|(_, row)| pattern.is_match(row.trimmed())).collect();
    if way == Way::Back {
        lines.reverse();
    }
    let _ = lines.iter().try_for_each(|(line, row)| visit(*line, row.trimmed()));
}

/// Where the match that starts at `at` stands among all.
pub(super) fn count(pages: &Pages, pattern: &Regex, at: Position) -> MatchCount {
    let all = pages.range();
    let first = all.end.saturating_sub(MAX_COUNTED_LINES);
    let mut count = MatchCount { may_have_more: first > all.start, ..no_match(pages) };
    each_matching_line(pages, pattern, first..all.end, Way::Back, |line, text| {
        if count.total >= MAX_COUNTED {
            count.may_have_more = true;
            return ControlFlow::Break(());
        }
        if line == at.line {
            let row = pages.line(line);
            let matches = matches_in(pattern, Position::start_of(line), &row);
            count.number =
                Some(count.total + matches.filter(|found| found.start >= at).count() as u32);
        }
        let text = text.trim_end_matches(' ');
        count.total += pattern.find_iter(text).filter(|found| !found.is_empty()).count() as u32;
        ControlFlow::Continue(())
    });
    count
}
