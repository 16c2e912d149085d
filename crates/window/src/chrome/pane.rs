//! One pane: its header, its terminal, its scrollbar, and the border that shows an agent's activity.

use oriel_protocol::layout::Axis;
use oriel_protocol::viewer::Activity;
use oriel_render::{Label, Rect, Rgba};

use super::{Builder, trim};
use crate::geometry::PaneArea;
use crate::text::RowMap;
use crate::tree::{Control, Node, Role};
use crate::ui::{Badge, Overlay, Session};

impl Builder<'_> {
    pub(super) fn pane(&mut self, area: &PaneArea) {
        let id = area.session;
        let session = self.ui.sessions.get(&id);
        let title = session.map_or("", |session| &session.title);
        let node = Node::new(Role::Pane, title, area.outer).selected(self.ui.focus() == Some(id));
        self.node(node, |pane| {
            pane.leaf(
                Node::new(Role::Terminal(id), title, area.body).control(Control::Terminal(id)),
            );
            pane.scrollbar(area);
            pane.hints_and_preedit(area);
            let Some(session) = session else { return };
            if let Some(place) = area.header {
                let node = Node::new(Role::Header, title, place).control(Control::Header(id));
                pane.node(node, |header| header.header(place, session));
            }
            pane.machine_banner(area, &session.info);
            if let Some(activity) = session.activity {
                pane.activity_border(area.outer, activity.kind);
            }
        });
    }

    /// Each divider can be grabbed a little to either side of its line.
    pub(super) fn dividers(&mut self) {
        let reach = self.px(3);
        for (index, divider) in self.ui.view.geometry.dividers.iter().enumerate() {
            let label = match divider.axis {
                Axis::Horizontal => "Divider between left and right",
                Axis::Vertical => "Divider between top and bottom",
            };
            let place = divider.line.inset(-reach).intersect(divider.area);
            let node = Node::new(Role::Divider, label, place).control(Control::Divider(index));
            self.node(node, |inner| inner.rect(divider.line, inner.colors.line));
        }
    }

    fn activity_border(&mut self, outer: Rect, activity: Activity) {
        let color = self.colors.activity(activity);
        let words = match activity {
            Activity::Read => "agent reading",
            Activity::Typed => "agent typing",
        };
        self.outline(outer, 0, self.px(2) as u32, color);
        let width = self.width(words) + self.px(16);
        let height = self.ui.view.measures.cell.height + self.px(6) as u32;
        let tag = Rect::new(outer.right() - width, outer.y, width as u32, height);
        self.rect(tag, color);
        self.text_centred(tag, words, self.colors.background);
    }

    /// The scrollbar shows only while the pane is scrolled or the pointer is on it.
    fn scrollbar(&mut self, area: &PaneArea) {
        let Some(bar) = self.ui.scrollbar(area.session) else { return };
        let control = Control::Scrollbar(area.session);
        let hovered = self.is_hovered(control);
        self.node(Node::new(Role::Scrollbar, "History", bar.track).control(control), |track| {
            if hovered || track.ui.panes[&area.session].scrolled {
                let slimmer = if hovered { 0 } else { track.px(2) };
                let thumb = trim(bar.thumb.inset(track.px(2)), slimmer, 0);
                let color = Rgba::new(track.colors.text, if hovered { 0.5 } else { 0.32 });
                track.rounded(thumb, thumb.width, color);
            }
        });
    }

    /// Hint labels, and what an input method is composing at the cursor.
    fn hints_and_preedit(&mut self, area: &PaneArea) {
        let ui = self.ui;
        let colors = self.colors;
        let Some(pane) = ui.panes.get(&area.session).filter(|_| ui.focus() == Some(area.session))
        else {
            return;
        };
        let over = |builder: &Self, cell: Rect, text: &str| {
            let width = builder.width(text);
            Rect { x: cell.x.min(area.grid.right() - width), width: width as u32, ..cell }
        };
        let cursor =
            area.cell_of_text(&pane.screen, pane.screen.cursor.row, pane.screen.cursor.col);
        self.leaf(Node::new(Role::Caret, "", cursor));
        match &ui.overlay {
            Some(Overlay::Hints { hints, .. }) => {
                let rows = RowMap::new(&pane.screen);
                for (label, target) in hints.remaining() {
                    let Some((row, cols)) = rows.cells(target.range.clone()).next() else {
                        continue;
                    };
                    let tag =
                        over(self, area.cell_of_text(&pane.screen, row, cols.start as u16), label);
                    self.rounded(trim(tag, -self.px(2), 0), self.px(3) as u32, colors.warning);
                    self.write(tag, label, Label { bold: true, ..Label::new(colors.background) });
                }
            }
            None if !ui.keyboard.preedit.is_empty() => {
                let room = over(self, cursor, &ui.keyboard.preedit);
                self.rect(room, colors.line);
                self.write(
                    room,
                    &ui.keyboard.preedit,
                    Label { underline: true, ..Label::new(colors.text) },
                );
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
        self.rect(header, Rgba::new(tint, strength));
        if let Some(progress) = session.info.progress {
            self.progress(header, progress);
        }
        let margin = (ui.view.measures.padding as i32).max(self.px(4));
        let mut room = trim(header, margin, margin);
        let state = session.status_text();
        let zoomed = ui.layout.active_tab().is_some_and(|tab| tab.zoomed);
        let mut notes = Vec::new();
        if session.info.shared {
            notes.push(("⇄ shared", colors.good));
        }
        // The text holds still meanwhile, and the label that says so follows the keyboard.
        if !is_focus && ui.is_copying(session.info.id) {
            notes.push(("copy mode", colors.accent));
        }
        if zoomed {
            notes.push(("zoomed", colors.accent));
        }
        if badge == Badge::Blocked {
            notes.push((&state, colors.warning));
        } else if matches!(badge, Badge::Failed | Badge::NewlyFailed) {
            notes.push((&state, colors.bad));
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
