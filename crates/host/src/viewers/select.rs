//! A viewer's moves through a session's text: scrolling and copying.

use std::ops::Range;

use oriel_link::Arrived;
use oriel_protocol::viewer::{Scroll, Selection};
use oriel_protocol::{Error, ErrorCode, SessionId};
use oriel_screen::{MarkKind, Position};
use oriel_vt::Direction;

use crate::blocking;
use crate::state::{AnySession, Host, Pages, Viewer};

/// The most text that one selection gives.
const MAX_TEXT: usize = 64 << 20;

/// The text that a viewer has of a session: the present one, unless copy mode holds it still.
pub(super) async fn pages(target: &AnySession, viewer: &Viewer) -> Pages {
    let present = target.pages().await;
    let mut state = viewer.state();
    let Some(mode) = state.copying.get_mut(&target.id()) else { return present };
    if mode.pages.live.size != present.live.size || mode.pages.arrived == Arrived::Nothing {
        mode.pages = present;
    }
    mode.pages.clone()
}

/// Where a viewer's view of the pages begins.
pub(super) fn top(pages: &Pages, viewer: &Viewer, session: SessionId) -> Position {
    pages.nearest_top(viewer.state().tops.get(&session).copied().unwrap_or(pages.live.top))
}

pub(super) fn show(pages: &Pages, viewer: &Viewer, session: SessionId, top: Position) {
    viewer.scroll_to(session, (pages.nearest_top(top) < pages.live.top).then_some(top));
}

pub(super) async fn scroll(host: &Host, viewer: &Viewer, session: SessionId, scroll: Scroll) {
    let Some(target) = host.any_session(session) else { return };
    let pages = pages(&target, viewer).await;
    let top = top(&pages, viewer, session);
    let live = pages.live.clone();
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
    show(&pages, viewer, session, if near { target() } else { blocking(target).await });
}

pub(super) async fn text(
    host: &Host,
    viewer: &Viewer,
    session: SessionId,
    selection: Selection,
) -> Result<String, Error> {
    let Some(target) = host.any_session(session) else { return Ok(String::new()) };
    let (range, block) = match selection {
        Selection::Stream(range) => (range, None),
        Selection::Block { first, last, cols } => (first..last, Some(cols)),
        Selection::LastOutput => {
            let mut text = last_output(&target).await?;
            text.truncate(text.floor_char_boundary(MAX_TEXT));
            return Ok(text);
        }
    };
    copy(pages(&target, viewer).await, viewer, range, block).await
}

/// The output of a session's latest command. It is never empty.
pub(super) async fn last_output(session: &AnySession) -> Result<String, Error> {
    let explained =
        |error: Error| error.code.with(format!("The output has not come: {}", error.message));
    let output = session.last_output().await.map_err(explained)?;
    if output.is_empty() {
        return Err(ErrorCode::Unsupported
            .with("The last command has no output, or this shell has no integration."));
    }
    Ok(output)
}

/// The selected text. The viewer is warned if the selection reaches up to lines that are not here.
pub(super) async fn copy(
    pages: Pages,
    viewer: &Viewer,
    range: Range<Position>,
    block: Option<Range<u16>>,
) -> Result<String, Error> {
    pages.require_text()?;
    if pages.lack_text() && range.start.line <= pages.range().start {
        viewer.report(Err(ErrorCode::MachineUnavailable.with(
            "Older lines have not arrived from this session's machine, and were not copied.",
        )));
    }
    Ok(blocking(move || text_between(&pages, range, block)).await)
}

/// The text of `range`, or these screen columns of the rows that its two ends are in.
fn text_between(pages: &Pages, range: Range<Position>, block: Option<Range<u16>>) -> String {
    let mut text = String::new();
    for (number, line) in pages.lines(range.start.line..range.end.line.saturating_add(1)) {
        let bound = |at: Position, otherwise| if at.line == number { at.col } else { otherwise };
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
}
