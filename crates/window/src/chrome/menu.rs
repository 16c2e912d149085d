//! The command palette and the other menus.

use oriel_protocol::layout::Axis;
use oriel_render::{Point, Rect, Rgba, label_cols};

use super::{Builder, trim};
use crate::geometry::cut;
use crate::tree::{Control, Node, Role};
use crate::ui::{Command, MenuKind};
use crate::widget::menu::{Item, Menu};

impl Builder<'_> {
    pub(super) fn menu(&mut self, kind: MenuKind, menu: &Menu<Command>) {
        let (cols, placeholder, nothing) = match kind {
            MenuKind::Sessions => (80, "Go to a session", "No session matches"),
            MenuKind::MovePane => {
                (80, "Move this pane to, or beside… (Shift+Enter: below)", "There is nowhere else")
            }
            MenuKind::JoinPane => {
                (80, "Bring beside this pane… (Shift+Enter: below)", "No other session matches")
            }
            MenuKind::SwapPane => (80, "Swap this pane with…", "No other session matches"),
            MenuKind::Access => (62, "What may agents do?", "Nothing matches"),
            MenuKind::Journal => (104, "What agents did or tried, newest first", "No entries"),
            _ => (80, "Search actions, sessions and profiles", "Nothing matches"),
        };
        let line = self.ui.menu_line_height();
        let gap = self.px(6);
        let lines = menu.visible().count().max(1) as u32;
        let inside = self.modal_place(cols, (lines + 1) * line + 2 * gap as u32);
        let (top, rest) = cut(inside, Axis::Vertical, line);
        let faint = self.colors.faint;
        self.panel(Role::Menu, placeholder, inside, |panel| {
            let mut room = trim(top, panel.px(8), panel.px(8));
            if menu.len() > lines as usize {
                let count = format!("{}/{}", menu.selected() + 1, menu.len());
                room = panel.text_right(room, &count, faint);
            }
            panel.field(room, &menu.filter, placeholder);
            let rule =
                Rect { y: rest.y + gap, height: panel.px(1) as u32, ..trim(rest, -gap, -gap) };
            panel.rect(rule, panel.colors.line);
            let list = Rect { height: line, ..rest }.offset(0, 2 * gap);
            if menu.len() == 0 {
                panel.text(trim(list, panel.px(8), 0), nothing, faint);
            }
            panel.menu_lines(list, menu);
        });
    }

    pub(super) fn context_menu(&mut self, Point { x, y }: Point, menu: &Menu<Command>) {
        let line = self.ui.menu_line_height();
        let margin = self.px(8);
        let needed = |item: &Item<Command>| label_cols(&item.title) + label_cols(&item.note) + 5;
        let width = self
            .fitting_width(menu.visible().map(|(_, item)| needed(item)).max().unwrap_or(0).max(24));
        let height = line * menu.visible().count() as u32;
        let within = |at: i32, length: u32, limit: u32| {
            (at + margin).min(limit as i32 - length as i32 - margin).max(margin)
        };
        let inside = Rect::new(
            within(x, width, self.ui.view.size.width),
            within(y, height, self.ui.view.size.height),
            width,
            height,
        );
        self.panel(Role::Menu, "Actions", inside, |panel| {
            panel.menu_lines(Rect { height: line, ..inside }, menu);
        });
    }

    fn menu_lines(&mut self, mut area: Rect, menu: &Menu<Command>) {
        for (line, item) in menu.visible() {
            let selected = line == menu.selected();
            let node = Node::new(Role::MenuItem, &item.title, area)
                .control(Control::MenuLine(line))
                .selected(selected);
            self.node(node, |inner| {
                if selected {
                    inner.rounded(area, inner.px(5) as u32, Rgba::new(inner.colors.accent, 0.2));
                }
                inner.menu_item(area, item);
            });
            area = area.offset(0, area.height as i32);
        }
    }

    fn menu_item(&mut self, area: Rect, item: &Item<Command>) {
        let mut room = trim(area, self.px(8), self.px(8));
        if room.width as i32 > self.width(&item.note) + self.cols(16) {
            room = self.text_right(room, &item.note, self.colors.faint);
        }
        if let Some(id) = item.value.listed_session().filter(|_| !item.note.is_empty())
            && let Some(session) = self.ui.sessions.get(&id)
        {
            room = self.badge(room, session.badge(), "·");
        }
        let room = self.text(room, &item.title, self.colors.text);
        self.text(trim(room, self.cols(2), 0), &item.detail, self.colors.faint);
    }
}
