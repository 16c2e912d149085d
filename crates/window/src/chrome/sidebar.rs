//! The sidebar: a filter, every session by repository, and the access light.

use oriel_config::appearance::Action;
use oriel_protocol::SessionId;
use oriel_protocol::layout::Axis;
use oriel_render::{Label, Rect, Rgba};

use super::{Builder, trim};
use crate::geometry::cut;
use crate::tree::{Control, Node, Role};
use crate::ui::Badge;
use crate::ui::sidebar_rows::{Heading, Line, Project, Row, SidebarRows};

impl Builder<'_> {
    pub(super) fn sidebar(&mut self, place: Rect) {
        let rows = self.ui.sidebar_rows();
        let listed = rows.sessions();
        let cursor = self.ui.sidebar_cursor(&listed);
        self.node(Node::new(Role::Sidebar, "Sessions", place).control(Control::Bar), |sidebar| {
            let colors = sidebar.colors;
            sidebar.rect(place, colors.bar);
            if let Some(top) = rows.top {
                sidebar.sidebar_top(top.inset(sidebar.px(8)));
            }
            for row in &rows.pinned {
                sidebar.sidebar_row(row, cursor);
            }
            sidebar.scrolling_rows(&rows, cursor);
            sidebar.scrolling_edges(&rows);
            if rows.pinned.is_empty() && rows.grouped.is_empty() {
                let line = Rect { height: rows.bottom.height, ..rows.viewport };
                sidebar.text_centred(line, "No session matches", colors.faint);
            }
            sidebar.sidebar_bottom(rows.bottom.inset(sidebar.px(8)));
            sidebar.rect(trim(place, place.width as i32 - sidebar.px(1), 0), colors.line);
        });
    }

    fn sidebar_top(&mut self, room: Rect) {
        let colors = self.colors;
        let room = self.sidebar_button(room);
        let plus = trim(room, (room.width as i32 - room.height as i32).max(0), 0);
        self.icon_button(plus, "+", Action::NewTab.title(), Control::Button(Action::NewTab));
        let place = trim(room, 0, plus.width as i32 + self.px(6));
        let inside = trim(place, self.px(8), self.px(8));
        let radius = self.px(6) as u32;
        let placeholder = "Filter sessions";
        self.node(Node::new(Role::Button, placeholder, place).control(Control::Filter), |filter| {
            if let Some(input) = filter.ui.sidebar_input() {
                filter.rounded(place, radius, colors.raised);
                filter.outline(place, radius, filter.px(1) as u32, colors.accent);
                filter.field(inside, &input.filter, placeholder);
            } else {
                let strength = if filter.is_hovered(Control::Filter) { 1.0 } else { 0.7 };
                filter.rounded(place, radius, colors.hover.faded(strength));
                filter.text(trim(inside, filter.px(3), 0), placeholder, colors.faint);
            }
        });
    }

    fn sidebar_bottom(&mut self, mut room: Rect) {
        if let Some(waiting) = self.waiting_chip(false) {
            room = self.chip(room, &waiting);
        }
        let access = self.access_chip(room.width as i32 - self.px(16));
        let width = (self.chip_width(&access) as u32).min(room.width);
        self.chip(Rect { width, ..room }, &access);
    }

    fn scrolling_rows(&mut self, rows: &SidebarRows, cursor: Option<SessionId>) {
        let mut room = rows.viewport;
        if let Some(heading) = &rows.held_heading {
            self.sidebar_row(heading, cursor);
            (_, room) = cut(room, Axis::Vertical, heading.place.height);
        }
        self.node(Node::new(Role::List, "By repository", room), |list| {
            for row in rows.grouped.iter().filter(|row| !row.place.intersect(room).is_empty()) {
                list.sidebar_row(row, cursor);
            }
        });
    }

    /// The rules above and below the rows that scroll, and their scrollbar.
    fn scrolling_edges(&mut self, rows: &SidebarRows) {
        let viewport = rows.viewport;
        let rule = Rect { height: self.px(1) as u32, ..viewport };
        if rows.scroll > 0 || !rows.pinned.is_empty() {
            self.rect(rule, self.colors.line);
        }
        if rows.hidden_height == 0 {
            return;
        }
        self.rect(rule.offset(0, viewport.height as i32 - self.px(1)), self.colors.line);
        let whole = u64::from(viewport.height + rows.hidden_height);
        let scaled = |length: u32| (u64::from(length) * u64::from(viewport.height) / whole) as u32;
        let x = viewport.right() - self.px(6);
        let y = viewport.y + scaled(rows.scroll) as i32;
        let thumb = Rect::new(x, y, self.px(3) as u32, scaled(viewport.height));
        self.rounded(thumb, thumb.width, Rgba::new(self.colors.text, 0.25));
    }

    fn sidebar_row(&mut self, row: &Row, cursor: Option<SessionId>) {
        let place = trim(row.place, self.px(8), self.px(8));
        // A heading stands nearer to its own rows than to those above.
        let heading_text = Rect { y: place.y + self.px(3), ..trim(place, self.px(8), self.px(8)) };
        match &row.line {
            Line::Waiting(count) => {
                let warning = self.colors.warning;
                let room = self.text_right(heading_text, &count.to_string(), warning);
                self.write(room, "Waiting for you", Label { bold: true, ..Label::new(warning) });
            }
            Line::Heading(heading) => self.group_heading(place, heading_text, heading),
            Line::Session(entry) => self.session_row(place, entry, cursor == Some(entry.id)),
        }
    }

    fn group_heading(&mut self, place: Rect, mut room: Rect, heading: &Heading) {
        let colors = self.colors;
        let name = match &heading.key.project {
            Project::Repository { name, .. } => name,
            Project::None => "No repository",
        };
        let parent = self.ui.distinguishing_parent(&self.ui.sessions[&heading.member]);
        let control = Control::Group(heading.member);
        let color = if self.is_hovered(control) { colors.text } else { colors.faint };
        self.node(Node::new(Role::Heading, name, place).control(control), |line| {
            if heading.is_folded {
                room = line.text_right(room, &format!("{} folded", heading.count), colors.faint);
                if heading.badge > Badge::Interactive {
                    let (glyph, color) = line.mark(heading.badge);
                    room = line.text_right(room, glyph, color);
                }
            }
            if let Some(machine) = &heading.key.machine {
                let style = Label { bold: true, ..Label::new(colors.accent) };
                room = trim(line.write(room, &format!("{machine}:"), style), line.cols(1), 0);
            }
            room = line.write(room, name, Label { bold: true, ..Label::new(color) });
            if let Some(parent) = parent {
                line.text(trim(room, line.cols(1), 0), &parent, colors.faint);
            }
        });
    }
}
