//! One pane's cells, with the cursor and whatever is selected, found or pointed at.

use oriel_render::{CursorStyle, Highlight, Scene, mix};
use oriel_screen::Position;

use crate::geometry::PaneArea;
use crate::text::{self, RowMap};
use crate::ui::{Overlay, Pane, Phase, Ui};

pub(super) fn draw(ui: &Ui, scene: &mut Scene, area: &PaneArea) {
    let Some(pane) = ui.panes.get(&area.session) else { return };
    let is_focus = ui.focus() == Some(area.session);
    let typing_here = is_focus && ui.view.focused && ui.overlay.is_none();
    let palette = &ui.appearance.colors.palette;
    let cursor = CursorStyle {
        shape: pane.screen.cursor.shape.unwrap_or(ui.settings.cursor.shape),
        hollow: !typing_here,
        color: Some(if pane.copy.is_some() {
            ui.appearance.chrome.accent
        } else {
            palette.cursor.unwrap_or(palette.foreground)
        }),
    };
    let blinked_off = typing_here && ui.cursor_blinks() && !ui.blink_on();
    scene.pane(&oriel_render::Pane {
        area: area.body,
        origin: area.grid.origin(),
        highlights: &highlights(ui, area, pane),
        cursor: (!blinked_off).then_some(cursor),
        blink_on: ui.blink_on(),
        clock: &pane.clock,
        dim: match ui.connection.phase {
            Phase::Reconnecting => 0.6,
            _ if is_focus => 0.0,
            _ => 0.18,
        },
        minimum_contrast: ui.settings.theme.minimum_contrast,
        ..oriel_render::Pane::new(&pane.screen, palette)
    });
}

fn highlights(ui: &Ui, area: &PaneArea, pane: &Pane) -> Vec<Highlight> {
    let colors = ui.appearance.chrome;
    let rows = std::cell::LazyCell::new(|| RowMap::new(&pane.screen));
    let filled = |background, foreground| Highlight {
        background: Some(background),
        foreground,
        ..Highlight::default()
    };
    let underlined = Highlight { underline: true, ..Highlight::default() };
    let mut all = Vec::new();
    let selected = filled(ui.appearance.colors.selection, ui.appearance.colors.selected_text);
    let matched = filled(mix(colors.background, colors.warning, 0.3), Some(colors.text));
    if let Some(view) = &pane.copy {
        for (cells, style) in [(&view.matches, &matched), (&view.selected, &selected)] {
            all.extend(cells.iter().cloned().map(|(row, cols)| Highlight { row, cols, ..*style }));
        }
    }
    if let Some(selection) = &pane.selection {
        all.extend(selection.cells(&rows).map(|(row, cols)| Highlight { row, cols, ..selected }));
    }
    let mut mark = |range: std::ops::Range<Position>, style: &Highlight| {
        all.extend(rows.cells(range).map(|(row, cols)| Highlight { row, cols, ..*style }));
    };
    match &ui.overlay {
        Some(Overlay::Search(search)) if search.session == area.session => {
            if let Some(pattern) = &search.pattern {
                for found in text::matches(&pane.screen, pattern) {
                    mark(found, &matched);
                }
            }
            if let Some(current) = &search.current {
                mark(current.clone(), &filled(colors.warning, Some(colors.background)));
            }
        }
        Some(Overlay::Hints { session, hints, .. }) if *session == area.session => {
            for (_, target) in hints.remaining() {
                mark(target.range.clone(), &underlined);
            }
        }
        _ => {}
    }
    if let Some(link) = &ui.mouse.link
        && link.session == area.session
    {
        mark(link.target.range.clone(), &underlined);
    }
    all
}
