//! A viewer's moves through a session's text: scrolling, copying and finding.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Scroll, Selection};
use oriel_screen::{MarkKind, Position, Row, Size, Snapshot};
use oriel_vt::{Direction, Transcript};
use regex::Regex;

use crate::blocking;
use crate::state::{Host, Viewer};

/// The most text that one selection gives.
const MAX_TEXT: usize = 64 << 20;

/// What a viewer's positions refer to: the alternate screen if it is shown, else the transcript.
struct Pages {
    live: Arc<Snapshot>,
    transcript: Transcript,
}

impl Pages {
    async fn of(host: &Host, session: SessionId) -> Option<Self> {
        let (live, transcript) = host.any_session(session)?.snapshot_and_transcript().await;
        Some(Self { live, transcript })
    }

    fn is_alternate(&self) -> bool {
        self.live.modes.alternate_screen
    }

    fn lines(&self, range: Range<u64>) -> Box<dyn Iterator<Item = (u64, Row)> + '_> {
        if !self.is_alternate() {
            return Box::new(self.transcript.lines(range));
        }
        let lines = self.live.logical_lines().into_iter().map(|(at, line)| (at.line, line));
        Box::new(lines.filter(move |(line, _)| range.contains(line)))
    }

    fn top(&self, viewer: &Viewer, session: SessionId) -> Position {
        viewer.state().tops.get(&session).copied().unwrap_or(self.live.top)
    }

    fn show(&self, viewer: &Viewer, session: SessionId, top: Position) {
        viewer.scroll_to(session, (top < self.live.top && !self.is_alternate()).then_some(top));
    }
}

pub(super) async fn scroll(host: &Host, viewer: &Viewer, session: SessionId, scroll: Scroll) {
    let Some(pages) = Pages::of(host, session).await else { return };
    let (top, live) = (pages.top(viewer, session), pages.live.clone());
    let transcript = pages.transcript.clone();
    let target = move || {
        let prompt = |direction| transcript.find_mark(MarkKind::Prompt, top, direction);
        let (from, rows) = match scroll {
            Scroll::Rows(rows) => (top, rows),
            Scroll::Line(line) if line < live.top.line => (Position::start_of(line), 0),
            Scroll::Line(_) | Scroll::Bottom => return live.top,
            Scroll::PreviousPrompt => (prompt(Direction::Backwards).unwrap_or(top), 0),
            Scroll::NextPrompt => (prompt(Direction::Forwards).unwrap_or(live.top), 0),
        };
        transcript.scroll(from, rows, live.size.cols)
    };
    let near = matches!(scroll, Scroll::Rows(-1000..=1000) | Scroll::Line(_) | Scroll::Bottom);
    pages.show(viewer, session, if near { target() } else { blocking(target).await });
}

pub(super) async fn text(host: &Host, session: SessionId, selection: Selection) -> Option<String> {
    let pages = Pages::of(host, session).await?;
    let (range, block) = match selection {
        Selection::Stream(range) => (range, None),
        Selection::Block { first, last, cols } => (first..last, Some(cols)),
        Selection::LastOutput => return last_output(host, session).await,
    };
    let copy = move || {
        let mut text = String::new();
        for (number, line) in pages.lines(range.start.line..range.end.line.saturating_add(1)) {
            let bound =
                |at: Position, otherwise| if at.line == number { at.col } else { otherwise };
            let (from, to) = (bound(range.start, 0), bound(range.end, u32::MAX));
            let Some(cols) = &block else {
                text.extend([&line.copy_text(from..to), "\n"]);
                continue;
            };
            let mut start = 0;
            for row in line.wrap(pages.live.size.cols) {
                let end = if row.wrapped { start + row.width() } else { u32::MAX };
                if from < end && start <= to {
                    let block = start + u32::from(cols.start)..end.min(start + u32::from(cols.end));
                    text.extend([line.copy_text(block).trim_end(), "\n"]);
                }
                start = end;
            }
        }
        text.pop();
        text.truncate(text.floor_char_boundary(MAX_TEXT));
        text
    };
    Some(blocking(copy).await)
}

async fn last_output(host: &Host, session: SessionId) -> Option<String> {
    let mut text = host.any_session(session)?.last_output().await?;
    text.truncate(text.floor_char_boundary(MAX_TEXT));
    Some(text)
}

pub(super) async fn find(
    host: &Host,
    viewer: &Viewer,
    session: SessionId,
    pattern: &str,
    from: Position,
    backwards: bool,
) -> Option<Range<Position>> {
    let pattern = crate::pattern::pattern("the search", Some(pattern)).ok()??;
    let pages = Pages::of(host, session).await?;
    let (pages, found) = blocking(move || {
        let (before, after) = (0..from.line.saturating_add(1), from.line..u64::MAX);
        let (near, far) = if backwards { (before, after) } else { (after, before) };
        let beyond = |found: &Range<Position>| {
            if backwards { found.start < from } else { found.start > from }
        };
        let found = nearest(&pages, &pattern, near, backwards, beyond);
        let found = found.or_else(|| nearest(&pages, &pattern, far, backwards, |_| true));
        (pages, found)
    })
    .await;
    let found = found?;
    let (Size { cols, rows }, top) = (pages.live.size, pages.top(viewer, session));
    let last_row = pages.transcript.scroll(top, i64::from(rows) - 1, cols);
    if !(top..=last_row).contains(&pages.transcript.scroll(found.start, 0, cols)) {
        pages.show(
            viewer,
            session,
            pages.transcript.scroll(found.start, -i64::from(rows / 2), cols),
        );
    }
    Some(found)
}

/// The first match in `lines` that `wanted` accepts, in the direction of the search.
fn nearest(
    pages: &Pages,
    pattern: &Regex,
    lines: Range<u64>,
    backwards: bool,
    wanted: impl Fn(&Range<Position>) -> bool,
) -> Option<Range<Position>> {
    let in_line = |line: u64, row: &Row| {
        // Matches and cells both come in order, so one pass over the cells places them all.
        let (mut cells, width) = (row.cells().peekable(), row.width());
        let mut at = |offset| {
            while cells.next_if(|cell| cell.offset < offset).is_some() {}
            Position { line, col: cells.peek().map_or(width, |cell| cell.col) }
        };
        let matches = pattern.find_iter(row.trimmed()).filter(|found| !found.is_empty());
        let mut matches = matches.map(|found| at(found.start())..at(found.end())).filter(&wanted);
        if backwards { matches.last() } else { matches.next() }
    };
    if pages.is_alternate() {
        let mut matches = pages.lines(lines).filter_map(|(line, row)| in_line(line, &row));
        return if backwards { matches.last() } else { matches.next() };
    }
    let mut found = None;
    let direction = if backwards { Direction::Backwards } else { Direction::Forwards };
    pages.transcript.search(pattern, lines, direction, |line, _| {
        found = pages.lines(line..line + 1).find_map(|(line, row)| in_line(line, &row));
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}
