//! The command palette and the other menus.

use oriel_protocol::layout::Axis;
use oriel_render::{Point, Rect, Rgba};

use super::{Canvas, trim};
use crate::geometry::cut;
use crate::ui::{Command, Control, MenuKind};
use crate::widget::menu::Menu;

impl Canvas<'_> {
    pub(super) fn menu(&mut self, kind: MenuKind, menu: &Menu<Command>) {
        let (cols, placeholder, nothing) = match kind {
            MenuKind::Sessions => (80, "Go to a session", "No session matches"),
            MenuKind::Access => (62, "What may agents do?", "Nothing matches"),
            MenuKind::Journal => (104, "What agents did or tried, newest first", "No entries"),
            _ => (80, "Search actions, sessions and profiles", "Nothing matches"),
        };
        let line = self.ui.menu_line_height();
        let gap = self.px(6);
        let lines = menu.visible().count().max(1) as u32;
        let inside = self.modal_panel(cols, (lines + 1) * line + 2 * gap as u32);
        let (top, rest) = cut(inside, Axis::Vertical, line);
        let mut room = trim(top, self.px(8), self.px(8));
        if menu.len() > lines as usize {
            room = self.text_right(
                room,
                &format!("{}/{}", menu.selected() + 1, menu.len()),
                self.colors.faint,
            );
        }
        self.field(room, &menu.filter, placeholder);
        let rule = Rect { y: rest.y + gap, height: self.px(1) as u32, ..trim(rest, -gap, -gap) };
        self.scene.rect(rule, self.colors.line);
        let list = Rect { height: line, ..rest }.offset(0, 2 * gap);
        if menu.len() == 0 {
            self.text(trim(list, self.px(8), 0), nothing, self.colors.faint);
        }
        self.menu_lines(list, menu);
    }

    pub(super) fn context_menu(&mut self, Point { x, y }: Point, menu: &Menu<Command>) {
        let line = self.ui.menu_line_height();
        let margin = self.px(8);
        let width = self.fitting_width(52);
        let height = line * menu.visible().count() as u32;
        let within = |at: i32, length: u32, limit: u32| {
            (at + margin).min(limit as i32 - length as i32 - margin).max(margin)
        };
        let inside = Rect::new(
            within(x, width, self.ui.size.width),
            within(y, height, self.ui.size.height),
            width,
            height,
        );
        self.panel(inside);
        self.menu_lines(Rect { height: line, ..inside }, menu);
    }

    fn menu_lines(&mut self, mut area: Rect, menu: &Menu<Command>) {
        for (line, item) in menu.visible() {
            self.control(area, Control::MenuLine(line));
            if line == menu.selected() {
                self.scene.rounded(area, self.px(5) as u32, Rgba::new(self.colors.accent, 0.2));
            }
            let mut room = trim(area, self.px(8), self.px(8));
            if room.width as i32 > self.width(&item.note) + self.cols(16) {
                room = self.text_right(room, &item.note, self.colors.faint);
            }
            if let Command::GoTo(id) = item.value
                && let Some(session) = self.ui.sessions.get(&id)
            {
                room = self.badge(room, session.badge(), "·");
            }
            let room = self.text(room, &item.title, self.colors.text);
            self.text(trim(room, self.cols(2), 0), &item.detail, self.colors.faint);
            area = area.offset(0, area.height as i32);
        }
    }
}
