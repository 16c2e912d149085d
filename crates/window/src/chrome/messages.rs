//! Messages that float over the panes without taking the keyboard.

use oriel_render::Rect;
use oriel_screen::Rgb;

use super::overlay::wrap;
use super::{Builder, trim};
use crate::text::targets::Destination;
use crate::tree::{Control, Node, Role};
use crate::ui::Phase;

/// Around a message's text, in logical pixels.
const MARGIN: u32 = 6;

impl Builder<'_> {
    /// Shows the mistake in the settings, if there is one, at most one passing message, and the failures.
    pub(super) fn messages(&mut self) {
        let ui = self.ui;
        let colors = self.colors;
        let mut stacked = 0;
        if let Some(error) = &ui.messages.settings_error {
            self.message(&mut stacked, error, colors.bad, Some(Control::Banner));
        }
        if let Some(text) = self.passing_message() {
            // It is no control, or it would take the pointer from the link that it describes.
            self.message(&mut stacked, &text, colors.text, None);
        }
        self.failures(&mut stacked);
    }

    fn passing_message(&self) -> Option<String> {
        if self.ui.connection.phase == Phase::Reconnecting {
            return Some("Reconnecting to Oriel's host…".into());
        }
        if let Some(begun) = &self.ui.keyboard.begun {
            return Some(format!("{begun} …"));
        }
        if let Some(label) = self.ui.copy_mode_label() {
            return Some(label);
        }
        match self.ui.mouse.link.as_ref().and_then(|link| link.target.destination.as_ref()) {
            Some(Destination::Url(url)) => Some(url.clone()),
            Some(Destination::Path(path)) => Some(path.display().to_string()),
            Some(Destination::Source(path, at)) => Some(format!("{}:{}", path.display(), at.line)),
            None => self
                .ui
                .messages
                .toast
                .as_ref()
                .map(|toast| toast.text.clone())
                .or_else(|| self.exit_message()),
        }
    }

    fn exit_message(&self) -> Option<String> {
        let info = &self.ui.sessions.get(&self.ui.focus()?)?.info;
        let code = info.exit_code.map_or("an unknown code".into(), |code| format!("code {code}"));
        info.has_exited().then(|| format!("Exited with {code}. Enter closes this pane."))
    }

    fn message(&mut self, stacked: &mut i32, text: &str, color: Rgb, control: Option<Control>) {
        let lines = self.message_lines(text);
        let inside = self.float(stacked, self.widest(&lines), self.height_of(&lines));
        let place = inside.inset(-self.px(MARGIN));
        self.node(Node { control, ..Node::new(Role::Message, text, place) }, |message| {
            message.raised(place);
            message.lines(inside, &lines, color);
        });
    }

    /// One panel for all, oldest first. It takes at most half of the panes' height, and the rest come
    /// into view as the first ones expire.
    fn failures(&mut self, stacked: &mut i32) {
        let failures = &self.ui.messages.failures;
        let row = self.ui.view.measures.cell.height as i32;
        let gap = self.px(13);
        let room = self.ui.view.regions.panes.height as i32 / 2 - *stacked;
        let mut shown = Vec::new();
        let mut height = -gap;
        for failure in failures {
            let lines = self.message_lines(&failure.text);
            let taller = height + gap + self.height_of(&lines);
            if !shown.is_empty() && taller > room {
                break;
            }
            height = taller;
            shown.push((&failure.text, lines));
        }
        let Some(width) = shown.iter().map(|(_, lines)| self.widest(lines)).max() else { return };
        let more = failures.len() - shown.len();
        let mut room = self.float(stacked, width, height + if more > 0 { row } else { 0 });
        self.raised(room.inset(-self.px(MARGIN)));
        for (index, (text, lines)) in shown.iter().enumerate() {
            if index > 0 {
                let rule = Rect { y: room.y + gap / 2, height: self.px(1) as u32, ..room };
                self.rect(trim(rule, self.px(MARGIN), self.px(MARGIN)), self.colors.line);
                room.y += gap;
            }
            room.height = self.height_of(lines) as u32;
            self.node(Node::new(Role::Message, *text, room), |message| {
                message.lines(room, lines, message.colors.bad);
            });
            room.y = room.bottom();
        }
        if more > 0 {
            self.lines(room, &[format!("and {more} more")], self.colors.faint);
        }
    }

    fn message_cols(&self) -> i32 {
        let width = self.cols(110).min(self.ui.view.regions.panes.width as i32 - self.px(32));
        ((width - 2 * self.px(MARGIN)) / self.cols(1)).max(1)
    }

    fn message_lines(&self, text: &str) -> Vec<String> {
        wrap(text, self.message_cols() as usize)
    }

    fn widest(&self, lines: &[String]) -> i32 {
        let widest = lines.iter().map(|line| self.width(line)).max().unwrap_or(0);
        widest.min(self.cols(1) * self.message_cols())
    }

    fn height_of(&self, lines: &[String]) -> i32 {
        lines.len() as i32 * self.ui.view.measures.cell.height as i32
    }

    /// The place for text of this size: at the bottom, or at the top if the cursor is down there. It is
    /// never over the bar. `stacked` is the height that earlier messages have taken.
    fn float(&self, stacked: &mut i32, text_width: i32, height: i32) -> Rect {
        let panes = self.ui.view.regions.panes;
        let width = text_width + 2 * self.px(MARGIN);
        *stacked += height + self.px(20);
        let y = match self.parent.caret() {
            Some(caret) if caret.y > panes.bottom() * 3 / 4 => panes.y + *stacked - height,
            _ => (panes.bottom() - *stacked).max(panes.y + self.px(MARGIN)),
        };
        Rect::new(panes.x + (panes.width as i32 - width) / 2, y, width as u32, height as u32)
    }

    fn lines(&mut self, inside: Rect, lines: &[String], color: Rgb) {
        let row = self.ui.view.measures.cell.height;
        let mut room = Rect { height: row, ..trim(inside, self.px(MARGIN), 0) };
        for line in lines {
            self.text(room, line, color);
            room = room.offset(0, row as i32);
        }
    }
}
