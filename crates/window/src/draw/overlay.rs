//! What floats over the panes: menus, dialogs, the search bar and messages.

use oriel_protocol::layout::Axis;
use oriel_render::{Label, Rect, Rgba, mix};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, trim};
use crate::geometry::cut;
use crate::text::targets::Destination;
use crate::ui::{Command, Confirm, Control, MenuKind, Overlay, Phase, Search};
use crate::widget::field::Field;
use crate::widget::menu::Menu;

impl Canvas<'_> {
    pub(super) fn overlay(&mut self) {
        match &self.ui.overlay {
            Some(Overlay::Menu(MenuKind::Context(at), menu)) => self.context_menu(*at, menu),
            Some(Overlay::Menu(kind, menu)) => self.menu(*kind, menu),
            Some(Overlay::Confirm(confirm)) => self.dialog(confirm),
            Some(Overlay::Search(search)) => self.search_bar(search),
            Some(Overlay::Rename(field)) => {
                let inside = self.sheet(44, self.ui.menu_line_height());
                self.field(trim(inside, self.px(8), self.px(8)), field, "Name this tab");
            }
            Some(Overlay::Hints { .. }) | None => {}
        }
    }

    /// Draws a raised panel around `inside`.
    fn panel(&mut self, inside: Rect) {
        let (area, radius) = (inside.inset(-self.px(6)), self.px(9) as u32);
        self.scene.shadow(area.offset(0, self.px(3)), radius, self.px(14) as u32, self.look.shadow);
        self.scene.rounded(area, radius, self.look.raised);
        self.scene.outline(
            area,
            radius,
            self.px(1) as u32,
            mix(self.look.line, self.look.text, 0.06),
        );
        self.control(area, Control::Inert);
    }

    /// The width of `cols` cells, or as much of that as the window has room for.
    fn fitted(&self, cols: u32) -> u32 {
        self.cols(cols).min(self.ui.size.0 as i32 - self.px(32)).max(0) as u32
    }

    /// A panel in the middle, near the top, over dimmed panes. Returns its inside.
    fn sheet(&mut self, cols: u32, height: u32) -> Rect {
        let ((window_width, window_height), bar) = (self.ui.size, self.ui.measures.bar_height());
        self.scene.rect(Rect::new(0, bar as i32, window_width, window_height), self.look.shadow);
        let width = self.fitted(cols);
        let y = (bar as i32 + self.px(28)).min(window_height as i32 - height as i32 - self.px(8));
        let inside = Rect::new((window_width - width) as i32 / 2, y.max(self.px(8)), width, height);
        self.panel(inside);
        inside
    }

    /// Editable text. When it is too long, the part before the caret slides left.
    fn field(&mut self, room: Rect, field: &Field, placeholder: &str) {
        let (before, after) = field.text().split_at(field.before_caret().len());
        let preedit = &self.ui.preedit;
        let to_caret = self.width(before) + self.width(preedit);
        let line = trim(room, (room.width as i32 - self.cols(1) - to_caret).min(0), 0);
        self.scene.clip(Some(room));
        if field.text().is_empty() && preedit.is_empty() {
            self.text(trim(room, self.px(3), 0), placeholder, self.look.faint);
        }
        let rest = self.text(line, before, self.look.text);
        let rest =
            self.write(rest, preedit, Label { underline: true, ..Label::new(self.look.text) });
        self.text(rest, after, self.look.text);
        let height = self.ui.measures.cell.1;
        let caret = Rect::new(
            rest.x,
            room.y + (room.height as i32 - height as i32) / 2,
            self.px(2) as u32,
            height,
        );
        self.scene.rect(caret, self.look.accent);
        self.scene.clip(None);
        self.drawn.caret = Some(caret);
    }

    fn menu(&mut self, kind: MenuKind, menu: &Menu<Command>) {
        let (cols, placeholder, nothing) = match kind {
            MenuKind::Sessions => (80, "Go to a session", "No session matches"),
            MenuKind::Access => (62, "What may agents do?", "Nothing matches"),
            MenuKind::Journal => (104, "What agents did or tried, newest first", "No entries"),
            _ => (80, "Search actions, sessions and profiles", "Nothing matches"),
        };
        let (line, gap) = (self.ui.menu_line_height(), self.px(6));
        let lines = menu.visible().count().max(1) as u32;
        let inside = self.sheet(cols, (lines + 1) * line + 2 * gap as u32);
        let (top, rest) = cut(inside, Axis::Vertical, line);
        let mut room = trim(top, self.px(8), self.px(8));
        if menu.len() > lines as usize {
            room = self.text_right(
                room,
                &format!("{}/{}", menu.selected() + 1, menu.len()),
                self.look.faint,
            );
        }
        self.field(room, &menu.filter, placeholder);
        let rule = Rect { y: rest.y + gap, height: self.px(1) as u32, ..trim(rest, -gap, -gap) };
        self.scene.rect(rule, self.look.line);
        let list = Rect { height: line, ..rest }.offset(0, 2 * gap);
        if menu.len() == 0 {
            self.text(trim(list, self.px(8), 0), nothing, self.look.faint);
        }
        self.menu_lines(list, menu);
    }

    fn context_menu(&mut self, (x, y): (i32, i32), menu: &Menu<Command>) {
        let (line, margin) = (self.ui.menu_line_height(), self.px(8));
        let (width, height) = (self.fitted(52), line * menu.visible().count() as u32);
        let within = |at: i32, length: u32, limit: u32| {
            (at + margin).min(limit as i32 - length as i32 - margin).max(margin)
        };
        let inside = Rect::new(
            within(x, width, self.ui.size.0),
            within(y, height, self.ui.size.1),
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
                self.scene.rounded(area, self.px(5) as u32, Rgba::new(self.look.accent, 0.2));
            }
            let mut room = trim(area, self.px(8), self.px(8));
            if room.width as i32 > self.width(&item.note) + self.cols(16) {
                room = self.text_right(room, &item.note, self.look.faint);
            }
            if let Command::GoTo(id) = item.value
                && let Some(session) = self.ui.sessions.get(&id)
            {
                room = self.badge(room, session.badge(), "·");
            }
            let room = self.text(room, &item.title, self.look.text);
            self.text(trim(room, self.cols(2), 0), &item.detail, self.look.faint);
            area = area.offset(0, area.height as i32);
        }
    }

    fn dialog(&mut self, confirm: &Confirm) {
        const COLS: u32 = 58;
        let (look, row, gap) = (self.look, self.ui.measures.cell.1, self.px(10));
        let cols = (self.fitted(COLS) as i32 - 2 * gap) / self.cols(1);
        let message = wrap(&confirm.message, cols.max(1) as usize);
        let quote_height = confirm.quote.len() as u32 * row
            + if confirm.quote.is_empty() { 0 } else { 2 * gap as u32 };
        let buttons_height = self.ui.menu_line_height() + self.px(2) as u32;
        let height =
            (1 + message.len() as u32) * row + quote_height + buttons_height + 4 * gap as u32;
        let inside = self.sheet(COLS, height).inset(gap);

        let mut line = Rect { height: row, ..inside };
        self.write(line, &confirm.title, Label { bold: true, ..Label::new(look.text) });
        line = line.offset(0, row as i32 + gap / 2);
        for text in &message {
            self.text(line, text, look.faint);
            line = line.offset(0, row as i32);
        }
        let quote = Rect { height: quote_height.saturating_sub(gap as u32), ..line }.offset(0, gap);
        self.scene.rounded(quote, self.px(5) as u32, look.bar);
        for (index, text) in (0..).zip(&confirm.quote) {
            self.text(
                trim(line, gap, gap).offset(0, gap + gap / 2 + index * row as i32),
                text,
                look.text,
            );
        }

        let mut room = cut(inside, Axis::Vertical, inside.height - buttons_height).1;
        let accept =
            (Control::Accept, format!("{} ⏎", confirm.button), look.accent, look.background);
        for (control, text, fill, ink) in
            [accept, (Control::Cancel, "Cancel".into(), look.line, look.text)]
        {
            let button = trim(room, room.width as i32 - self.width(&text) - 3 * gap, 0);
            let lift = if self.control(button, control) { 0.15 } else { 0.0 };
            self.scene.rounded(button, self.px(6) as u32, mix(fill, look.text, lift));
            self.text_centred(button, &text, ink);
            room = trim(room, 0, button.width as i32 + gap);
        }
    }

    /// At the pane's top right, unless the current match is there.
    fn search_bar(&mut self, search: &Search) {
        let Some(area) = self.ui.geometry.pane(search.session) else { return };
        let (room, height) =
            (area.body.inset(self.px(16)), self.ui.measures.cell.1 + self.px(2) as u32);
        let mut inside =
            Rect { height, ..trim(room, (room.width as i32 - self.cols(38)).max(0), 0) };
        let rows = crate::text::RowMap::new(&self.ui.panes[&search.session].screen);
        let mut cells = search.current.iter().flat_map(|found| rows.cells(found.clone()));
        let covered = inside.inset(-self.px(6));
        if cells.any(|(row, cols)| {
            !area
                .cell(row, cols.end as u16 - 1)
                .intersect(trim(covered, 0, -self.px(16)))
                .is_empty()
        }) {
            inside.y = room.bottom() - height as i32;
        }
        self.panel(inside);
        let (note, color) = match (&search.pattern, search.field.text().is_empty(), search.is_regex)
        {
            (None, false, _) => ("incomplete", self.look.bad),
            _ if search.failed => ("no match", self.look.bad),
            (.., true) => ("regex", self.look.accent),
            (_, true, _) => ("Ctrl+R regex", self.look.faint),
            _ => ("↑ ↓", self.look.faint),
        };
        let room = self.text_right(trim(inside, self.px(4), self.px(4)), note, color);
        self.field(room, &search.field, "Find");
    }

    /// A mistake in the settings, and one passing message.
    pub(super) fn messages(&mut self) {
        let (ui, look) = (self.ui, self.look);
        let mut stacked = 0;
        if let Some(error) = &ui.settings_error {
            let inside = self.message(&mut stacked, error, look.bad);
            self.control(inside.inset(-self.px(6)), Control::Banner);
        }
        let link =
            ui.mouse.link.as_ref().and_then(|(_, target)| match target.destination.as_ref()? {
                Destination::Url(url) => Some(url.clone()),
                Destination::Path(path) => Some(path.display().to_string()),
            });
        let lost = (ui.phase == Phase::Reconnecting)
            .then(|| "Oriel's host has ended. Starting a new one…".into());
        if let Some(text) = lost.or(link).or_else(|| Some(ui.toast.as_ref()?.0.clone())) {
            self.message(&mut stacked, &text, look.text);
            // It must not take the pointer from the link that it describes.
            self.drawn.controls.pop();
        }
    }

    /// At the bottom, or at the top if the cursor is down there. `stacked` is the room taken so far.
    fn message(&mut self, stacked: &mut i32, text: &str, color: oriel_screen::Rgb) -> Rect {
        let (row, margin) = (self.ui.measures.cell.1, self.px(6));
        let cols = (self.fitted(110) as i32 - 2 * margin) / self.cols(1);
        let lines = wrap(text, cols.max(1) as usize);
        let width =
            lines.iter().map(|line| self.width(line)).max().unwrap_or(0).min(self.cols(1) * cols)
                + 2 * margin;
        let height = lines.len() as u32 * row;
        *stacked += height as i32 + self.px(20);
        let bottom = self.ui.size.1 as i32;
        let y = match self.drawn.caret {
            Some(caret) if caret.y > bottom * 3 / 4 => {
                self.ui.measures.bar_height() as i32 + *stacked - height as i32
            }
            _ => bottom - *stacked,
        };
        let inside = Rect::new((self.ui.size.0 as i32 - width) / 2, y, width as u32, height);
        self.panel(inside);
        for (index, line) in (0..).zip(&lines) {
            self.text(
                Rect { height: row, ..trim(inside, margin, 0) }.offset(0, index * row as i32),
                line,
                color,
            );
        }
        inside
    }
}

/// At most eight lines of at most `cols` cells, broken after spaces and slashes. A longer word gets a
/// line of its own, which is cut when it is drawn.
fn wrap(text: &str, cols: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive([' ', '/']) {
            if !line.is_empty() && line.width() + word.trim_end().width() > cols {
                lines.push(std::mem::take(&mut line));
            }
            line.push_str(word);
        }
        lines.push(line);
    }
    lines.iter().take(8).map(|line| line.trim_end().to_owned()).collect()
}
