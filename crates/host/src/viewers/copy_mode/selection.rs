//! What copy mode has selected, as text and as cells of a screen.

use std::ops::Range;

use oriel_protocol::viewer::{CopyPurpose, ToViewer};
use oriel_screen::copy::{CopyView, Shape};
use oriel_screen::{Position, RowMap, Snapshot};

use super::cursor::LINE_END;
use crate::blocking;
use crate::state::{CopyMode, Viewer};
use crate::viewers::{find, select};

struct Selected {
    range: Range<Position>,
    /// A block's screen columns.
    cols: Option<Range<u16>>,
}

/// Both ends belong to a selection, each with the whole of its cell.
fn selected(mode: &CopyMode) -> Option<Selected> {
    let (anchor, shape) = mode.selection?;
    let pages = &mode.pages;
    let width = |at: Position| {
        pages.line(at.line).cells().find(|cell| cell.col == at.col).map_or(1, |cell| cell.width)
    };
    let first = anchor.min(mode.cursor);
    let last = anchor.max(mode.cursor);
    Some(match shape {
        Shape::Characters => {
            Selected { range: first..Position { col: last.col + width(last), ..last }, cols: None }
        }
        Shape::Lines => Selected {
            range: Position::start_of(first.line)..Position { col: u32::MAX, ..last },
            cols: None,
        },
        Shape::Block => {
            let left = pages.screen_col(first).min(pages.screen_col(last));
            let right = match mode.wanted_col {
                Some(LINE_END) => pages.live.size.cols.into(),
                _ => (pages.screen_col(first) + width(first))
                    .max(pages.screen_col(last) + width(last)),
            };
            let range = pages.row_start(first, 0)..pages.row_start(last, 0);
            Selected { range, cols: Some(left as u16..right as u16) }
        }
    })
}

/// Sends the viewer the selected text, if there is a selection.
pub(super) async fn copy(mode: CopyMode, viewer: &Viewer) {
    let pages = mode.pages.clone();
    let Some(Selected { range, cols }) = blocking(move || selected(&mode)).await else { return };
    let text = select::copy(pages, viewer, range, cols).await;
    viewer.room_for_answers().await;
    let token = CopyPurpose::Clipboard;
    viewer.report(text.map(|text| viewer.send(ToViewer::Text { token, text })));
}

/// Puts copy mode's cursor on a screen of its pages, and gives what else to show there.
pub(crate) fn view(mode: &CopyMode, screen: &mut Snapshot) -> CopyView {
    let rows = RowMap::new(screen);
    let cell_at = |at: Position| Position { col: at.col.saturating_add(1), ..at };
    let cursor = rows.cells(mode.cursor..cell_at(mode.cursor)).last();
    screen.cursor = Default::default();
    if let Some((row, cols)) = cursor {
        screen.cursor.row = row;
        screen.cursor.col = cols.start as u16;
        screen.cursor.visible = true;
    }
    let selected = match selected(mode) {
        Some(Selected { range, cols: Some(cols) }) => {
            let block = rows.cells(range.start..cell_at(range.end));
            block.map(|(row, _)| (row, cols.start.into()..cols.end.into())).collect()
        }
        Some(Selected { range, cols: None }) => rows.cells(range).collect(),
        None => Vec::new(),
    };
    let mut matches = Vec::new();
    if let Some(pattern) = &mode.pattern {
        for (start, line) in screen.logical_lines() {
            matches.extend(
                find::matches_in(pattern, start, &line).flat_map(|found| rows.cells(found)),
            );
        }
    }
    CopyView { selected, matches, count: mode.count }
}
