//! Messages that float over the panes without taking the keyboard.

use oriel_render::Rect;
use oriel_screen::Rgb;

use super::overlay::wrap;
use super::{Builder, trim};
use crate::text::targets::Destination;
use crate::tree::{Control, Node, Role};
use crate::ui::Phase;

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
        for failure in &ui.messages.failures {
            self.message(&mut stacked, &failure.text, colors.bad, None);
        }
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

    /// Puts a message at the bottom, or at the top if the cursor is down there. `stacked` is the height
    /// that earlier messages have taken.
    fn message(&mut self, stacked: &mut i32, text: &str, color: Rgb, control: Option<Control>) {
        let panes = self.ui.view.regions.panes;
        let row = self.ui.view.measures.cell.height;
        let margin = self.px(6);
        let cols =
            (self.cols(110).min(panes.width as i32 - self.px(32)) - 2 * margin) / self.cols(1);
        let lines = wrap(text, cols.max(1) as usize);
        let width = lines
            .iter()
            .map(|line| self.width(line))
            .max()
            .unwrap_or(0)
            .min(self.cols(1) * cols.max(0))
            + 2 * margin;
        let height = lines.len() as u32 * row;
        *stacked += height as i32 + self.px(20);
        let bottom = panes.bottom();
        let y = match self.parent.caret() {
            Some(caret) if caret.y > bottom * 3 / 4 => panes.y + *stacked - height as i32,
            _ => bottom - *stacked,
        };
        let inside = Rect::new(panes.x + (panes.width as i32 - width) / 2, y, width as u32, height);
        let place = inside.inset(-margin);
        self.node(Node { control, ..Node::new(Role::Message, text, place) }, |message| {
            message.raised(place);
            let mut room = Rect { height: row, ..trim(inside, margin, 0) };
            for line in &lines {
                message.text(room, line, color);
                room = room.offset(0, row as i32);
            }
        });
    }
}
