//! Messages that float over the panes without taking the keyboard.

use oriel_render::Rect;
use oriel_screen::Rgb;

use super::overlay::wrap;
use super::{Canvas, trim};
use crate::text::targets::Destination;
use crate::ui::{Control, Phase};

impl Canvas<'_> {
    /// Draws the mistake in the settings, if there is one, and at most one passing message.
    pub(super) fn messages(&mut self) {
        let ui = self.ui;
        let colors = self.colors;
        let mut stacked = 0;
        if let Some(error) = &ui.settings_error {
            let inside = self.message(&mut stacked, error, colors.bad);
            self.control(inside.inset(-self.px(6)), Control::Banner);
        }
        if let Some(text) = self.passing_message() {
            self.message(&mut stacked, &text, colors.text);
            // The panel is no control, or it would take the pointer from the link that it describes.
            self.drawn.controls.pop();
        }
    }

    fn passing_message(&self) -> Option<String> {
        if self.ui.phase == Phase::Reconnecting {
            return Some("Reconnecting to Oriel's host…".into());
        }
        match self.ui.mouse.link.as_ref().and_then(|link| link.target.destination.as_ref()) {
            Some(Destination::Url(url)) => Some(url.clone()),
            Some(Destination::Path(path)) => Some(path.display().to_string()),
            None => self.ui.toast.as_ref().map(|toast| toast.text.clone()),
        }
    }

    /// Draws a message at the bottom, or at the top if the cursor is down there, and returns its
    /// inside. `stacked` is the height that earlier messages have taken.
    fn message(&mut self, stacked: &mut i32, text: &str, color: Rgb) -> Rect {
        let row = self.ui.measures.cell.height;
        let margin = self.px(6);
        let cols = (self.fitting_width(110) as i32 - 2 * margin) / self.cols(1);
        let lines = wrap(text, cols.max(1) as usize);
        let width =
            lines.iter().map(|line| self.width(line)).max().unwrap_or(0).min(self.cols(1) * cols)
                + 2 * margin;
        let height = lines.len() as u32 * row;
        *stacked += height as i32 + self.px(20);
        let bottom = self.ui.size.height as i32;
        let y = match self.drawn.caret {
            Some(caret) if caret.y > bottom * 3 / 4 => {
                self.ui.measures.bar_height() as i32 + *stacked - height as i32
            }
            _ => bottom - *stacked,
        };
        let inside = Rect::new((self.ui.size.width as i32 - width) / 2, y, width as u32, height);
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
