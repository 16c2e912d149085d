//! The overlay that has the keyboard, and the panels and fields that all overlays are made of.

use oriel_render::{PixelSize, Rect, label_cols, mix};
use oriel_screen::text::printable;
use oriel_screen::unicode::text_width;
use oriel_screen::{Row, Style, VisualOrder};

use super::{Builder, trim};
use crate::tree::{Control, Node, Role, Shape};
use crate::ui::{MenuKind, Overlay, Search};
use crate::widget::field::Field;

impl Builder<'_> {
    pub(super) fn overlay(&mut self) {
        self.backdrop();
        match &self.ui.overlay {
            Some(Overlay::Menu(MenuKind::Context(at, _), menu)) => self.context_menu(*at, menu),
            Some(Overlay::Menu(kind, menu)) => self.menu(*kind, menu),
            Some(Overlay::Confirm(confirm)) => self.dialog(confirm),
            Some(Overlay::Search(search)) => self.search_bar(search),
            Some(Overlay::Rename(field)) => {
                let inside = self.modal_place(44, self.ui.menu_line_height());
                self.panel(Role::Dialog, "Name this tab", inside, |panel| {
                    panel.field(trim(inside, panel.px(8), panel.px(8)), field, "Name this tab");
                });
            }
            Some(Overlay::Hints { .. } | Overlay::Sidebar(_)) | None => {}
        }
    }

    /// Keeps the pointer from the panes while an overlay is modal, and dims them behind a panel.
    fn backdrop(&mut self) {
        if !self.ui.is_modal() {
            return;
        }
        let PixelSize { width, height } = self.ui.view.size;
        let place = Rect::new(0, self.ui.view.regions.panes.y, width, height);
        let dims = !matches!(
            self.ui.overlay,
            None | Some(Overlay::Hints { .. } | Overlay::Menu(MenuKind::Context(..), _))
        );
        self.node(Node::new(Role::Backdrop, "", place).control(Control::Dismiss), |backdrop| {
            if dims {
                backdrop.rect(place, backdrop.colors.shadow);
            }
        });
    }

    /// A raised panel around `inside`, whose parts `fill` adds.
    pub(super) fn panel(
        &mut self,
        role: Role,
        label: &str,
        inside: Rect,
        fill: impl FnOnce(&mut Self),
    ) {
        let place = inside.inset(-self.px(6));
        self.node(Node::new(role, label, place).control(Control::Panel), |panel| {
            panel.raised(place);
            fill(panel);
        });
    }

    /// The shadow, fill and border of something that floats.
    pub(super) fn raised(&mut self, area: Rect) {
        let colors = self.colors;
        let radius = self.px(9) as u32;
        let blur = self.px(14) as u32;
        let below = area.offset(0, self.px(3));
        self.shape(Shape::Shadow { area: below, radius, blur, color: colors.shadow });
        self.rounded(area, radius, colors.raised);
        self.outline(area, radius, self.px(1) as u32, mix(colors.line, colors.text, 0.06));
    }

    /// The width of `cols` cells, or as much of that as the window has room for.
    pub(super) fn fitting_width(&self, cols: u32) -> u32 {
        self.cols(cols).min(self.ui.view.size.width as i32 - self.px(32)).max(0) as u32
    }

    /// The inside of a panel in the middle, near the top.
    pub(super) fn modal_place(&self, cols: u32, height: u32) -> Rect {
        let PixelSize { width: window_width, height: window_height } = self.ui.view.size;
        let bar = self.ui.view.measures.bar_height();
        let width = self.fitting_width(cols);
        let y = (bar as i32 + self.px(28)).min(window_height as i32 - height as i32 - self.px(8));
        Rect::new((window_width - width) as i32 / 2, y.max(self.px(8)), width, height)
    }

    /// Editable text. When it is too long, the part before the caret slides left.
    pub(super) fn field(&mut self, room: Rect, field: &Field, placeholder: &str) {
        let node = Node::new(Role::Field, placeholder, room);
        self.node(node, |inner| inner.field_text(room, field, placeholder));
    }

    fn field_text(&mut self, room: Rect, field: &Field, placeholder: &str) {
        let (before, after) = field.text().split_at(field.before_caret().len());
        let preedit = &self.ui.keyboard.preedit;
        let text = format!("{before}{preedit}{after}");
        let order = VisualOrder::of(&Row::of_text(&printable(&text), Style::default()));
        let edge_after = |part: &str| self.cols(order.caret(label_cols(part)));
        let to_preedit = edge_after(before);
        let to_caret = edge_after(&text[..text.len() - after.len()]);
        let line = trim(room, (room.width as i32 - self.cols(1) - to_caret).min(0), 0);
        if text.is_empty() {
            self.text(trim(room, self.px(3), 0), placeholder, self.colors.faint);
        }
        self.text(line, &text, self.colors.text);
        let height = self.ui.view.measures.cell.height;
        let y = room.y + (room.height as i32 - height as i32) / 2;
        let caret = Rect::new(line.x + to_caret, y, self.px(2) as u32, height);
        if !preedit.is_empty() {
            let x = line.x + to_preedit.min(to_caret);
            let width = to_preedit.abs_diff(to_caret);
            let underline = Rect::new(x, caret.bottom() - self.px(2), width, self.px(1) as u32);
            self.rect(underline, self.colors.text);
        }
        self.rect(caret, self.colors.accent);
        self.leaf(Node::new(Role::Caret, "", caret));
    }

    /// Puts the search bar at the pane's top right, or lower down if it would cover the match.
    fn search_bar(&mut self, search: &Search) {
        let Some(area) = self.ui.view.geometry.pane(search.session) else { return };
        let room = area.body.inset(self.px(16));
        let height = self.ui.view.measures.cell.height + self.px(2) as u32;
        let mut inside =
            Rect { height, ..trim(room, (room.width as i32 - self.cols(38)).max(0), 0) };
        let screen = &self.ui.panes[&search.session].screen;
        let rows = crate::text::RowMap::new(screen);
        let covered = trim(inside.inset(-self.px(6)), 0, -self.px(16));
        let covers_match = search.current.as_ref().is_some_and(|found| {
            let mut last_cells = rows
                .cells(found.clone())
                .map(|(row, cols)| area.cell_of_text(screen, row, cols.end as u16 - 1));
            last_cells.any(|cell| !cell.intersect(covered).is_empty())
        });
        if covers_match {
            inside.y = room.bottom() - height as i32;
        }
        let is_empty = search.field.text().is_empty();
        let count = search.count.map(|count| count.to_string());
        let (note, color) = if search.pattern.is_none() && !is_empty {
            ("incomplete", self.colors.bad)
        } else if let Some(count) = &count {
            (
                count.as_str(),
                if search.current.is_some() { self.colors.faint } else { self.colors.bad },
            )
        } else if search.is_regex {
            ("regex", self.colors.accent)
        } else if is_empty {
            ("Ctrl+R regex", self.colors.faint)
        } else {
            ("↑ ↓", self.colors.faint)
        };
        self.panel(Role::Dialog, "Find", inside, |panel| {
            let room = panel.text_right(trim(inside, panel.px(4), panel.px(4)), note, color);
            panel.field(room, &search.field, "Find");
        });
    }
}

/// At most eight lines of at most `cols` cells, broken after spaces and slashes. A longer word gets a
/// line of its own, which is cut when it is drawn.
pub(super) fn wrap(text: &str, cols: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive([' ', '/']) {
            if !line.is_empty() && text_width(&line) + text_width(word.trim_end()) > cols {
                lines.push(std::mem::take(&mut line));
            }
            line.push_str(word);
        }
        lines.push(line);
    }
    lines.iter().take(8).map(|line| line.trim_end().to_owned()).collect()
}
