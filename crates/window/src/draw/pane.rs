//! One pane: its header, its cells with their highlights, its scrollbar, and the border that shows
//! an agent's activity.

use oriel_protocol::viewer::Activity;
use oriel_render::{CursorStyle, Highlight, Label, Rect, Rgba, mix};
use oriel_screen::Position;

use super::{Canvas, trim};
use crate::geometry::PaneArea;
use crate::text::{self, RowMap};
use crate::ui::{Badge, Control, Overlay, Pane, Phase, Session};

impl Canvas<'_> {
    pub(super) fn pane(&mut self, area: &PaneArea) {
        let session = self.ui.sessions.get(&area.session);
        self.scene.clip(Some(area.outer));
        self.cells(area);
        self.scrollbar(area);
        self.hints_and_preedit(area);
        if let Some(header) = area.header
            && let Some(session) = session
        {
            self.header(header, session);
        }
        if let Some(activity) = session.and_then(|session| session.activity) {
            let color = self.colors.activity(activity.kind);
            let words = match activity.kind {
                Activity::Read => "agent reading",
                Activity::Typed => "agent typing",
            };
            self.scene.outline(area.outer, 0, self.px(2) as u32, color);
            let width = self.width(words) + self.px(16);
            let height = self.ui.measures.cell.height + self.px(6) as u32;
            let tag = Rect::new(area.outer.right() - width, area.outer.y, width as u32, height);
            self.scene.rect(tag, color);
            self.text_centred(tag, words, self.colors.background);
        }
        self.scene.clip(None);
    }

    pub(super) fn cells(&mut self, area: &PaneArea) {
        let ui = self.ui;
        let Some(pane) = ui.panes.get(&area.session) else { return };
        let is_focus = ui.focus() == Some(area.session);
        let typing_here = is_focus && ui.focused && ui.overlay.is_none();
        let cursor = CursorStyle {
            shape: pane.screen.cursor.shape.unwrap_or(ui.settings.cursor.shape),
            hollow: !typing_here,
            color: Some(ui.colors.cursor),
        };
        let blinked_off = typing_here && ui.cursor_blinks() && !ui.blink_on();
        self.scene.pane(&oriel_render::Pane {
            area: area.body,
            origin: area.grid.origin(),
            highlights: &self.highlights(area, pane),
            cursor: (!blinked_off).then_some(cursor),
            blink_on: ui.blink_on(),
            dim: match ui.phase {
                Phase::Reconnecting => 0.6,
                _ if is_focus => 0.0,
                _ => 0.18,
            },
            ..oriel_render::Pane::new(&pane.screen, &ui.colors.palette)
        });
    }

    fn highlights(&self, area: &PaneArea, pane: &Pane) -> Vec<Highlight> {
        let ui = self.ui;
        let colors = self.colors;
        let rows = std::cell::LazyCell::new(|| RowMap::new(&pane.screen));
        let filled = |background, foreground| Highlight {
            background: Some(background),
            foreground,
            ..Highlight::default()
        };
        let underlined = Highlight { underline: true, ..Highlight::default() };
        let mut all = Vec::new();
        if let Some(selection) = &pane.selection {
            let style = filled(ui.colors.selection, None);
            all.extend(selection.cells(&rows).map(|(row, cols)| Highlight { row, cols, ..style }));
        }
        let mut mark = |range: std::ops::Range<Position>, style: &Highlight| {
            all.extend(rows.cells(range).map(|(row, cols)| Highlight { row, cols, ..*style }));
        };
        match &ui.overlay {
            Some(Overlay::Search(search)) if search.session == area.session => {
                if let Some(pattern) = &search.pattern {
                    let other =
                        filled(mix(colors.background, colors.warning, 0.3), Some(colors.text));
                    for found in text::matches(&pane.screen, pattern) {
                        mark(found, &other);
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

    /// The scrollbar shows only while the pane is scrolled or the pointer is on it.
    fn scrollbar(&mut self, area: &PaneArea) {
        let Some(bar) = self.ui.scrollbar(area.session) else { return };
        let hovered = self.control(bar.track, Control::Scrollbar(area.session));
        if hovered || self.ui.panes[&area.session].scrolled {
            let thumb = trim(bar.thumb.inset(self.px(2)), if hovered { 0 } else { self.px(2) }, 0);
            self.scene.rounded(
                thumb,
                thumb.width,
                Rgba::new(self.colors.text, if hovered { 0.5 } else { 0.32 }),
            );
        }
    }

    /// Hint labels, and what an input method is composing at the cursor.
    fn hints_and_preedit(&mut self, area: &PaneArea) {
        let ui = self.ui;
        let colors = self.colors;
        let Some(pane) = ui.panes.get(&area.session).filter(|_| ui.focus() == Some(area.session))
        else {
            return;
        };
        let over = |canvas: &Self, cell: Rect, text: &str| {
            let width = canvas.width(text);
            Rect { x: cell.x.min(area.grid.right() - width), width: width as u32, ..cell }
        };
        let cursor = area.cell(pane.screen.cursor.row, pane.screen.cursor.col);
        self.drawn.caret = Some(cursor);
        match &ui.overlay {
            Some(Overlay::Hints { hints, .. }) => {
                let rows = RowMap::new(&pane.screen);
                for (label, target) in hints.remaining() {
                    let Some((row, cols)) = rows.cells(target.range.clone()).next() else {
                        continue;
                    };
                    let tag = over(self, area.cell(row, cols.start as u16), label);
                    self.scene.rounded(
                        trim(tag, -self.px(2), 0),
                        self.px(3) as u32,
                        colors.warning,
                    );
                    self.write(tag, label, Label { bold: true, ..Label::new(colors.background) });
                }
            }
            None if !ui.preedit.is_empty() => {
                let room = over(self, cursor, &ui.preedit);
                self.scene.rect(room, colors.line);
                self.write(room, &ui.preedit, Label { underline: true, ..Label::new(colors.text) });
            }
            _ => {}
        }
    }

    fn header(&mut self, header: Rect, session: &Session) {
        let ui = self.ui;
        let colors = self.colors;
        let badge = session.badge();
        let is_focus = ui.focus() == Some(session.info.id);
        let (tint, strength) = match badge {
            Badge::Blocked => (colors.warning, 0.16),
            _ if is_focus => (colors.accent, 0.13),
            _ => (colors.text, 0.035),
        };
        self.scene.rect(header, Rgba::new(tint, strength));
        if let Some(progress) = session.info.progress {
            self.progress(header, progress);
        }
        let margin = (ui.measures.padding as i32).max(self.px(4));
        let mut room = trim(header, margin, margin);
        let state = session.status_text();
        let zoomed = ui.layout.active_tab().is_some_and(|tab| tab.zoomed);
        let mut notes = Vec::new();
        if session.info.shared {
            notes.push(("⇄ shared", colors.good));
        }
        if zoomed {
            notes.push(("zoomed", colors.accent));
        }
        if badge == Badge::Blocked {
            notes.push((&state, colors.warning));
        } else if badge >= Badge::Working {
            notes.push((&state, colors.faint));
        }
        for (note, color) in notes {
            if room.width as i32 > self.width(note) + self.cols(10) {
                room = self.text_right(room, note, color);
            }
        }
        let room = self.badge(room, badge, "·");
        self.text(room, &session.title, if is_focus { colors.text } else { colors.faint });
    }
}
