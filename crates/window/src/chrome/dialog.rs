//! A question with two buttons.

use oriel_protocol::layout::Axis;
use oriel_render::{Label, Rect, mix};

use super::overlay::wrap;
use super::{Builder, trim};
use crate::geometry::cut;
use crate::tree::{Control, Node, Role};
use crate::ui::Confirm;

impl Builder<'_> {
    pub(super) fn dialog(&mut self, confirm: &Confirm) {
        const COLS: u32 = 58;
        let colors = self.colors;
        let row = self.ui.view.measures.cell.height;
        let gap = self.px(10);
        let cols = (self.fitting_width(COLS) as i32 - 2 * gap) / self.cols(1);
        let message = wrap(&confirm.message, cols.max(1) as usize);
        let quote_height = confirm.quote.len() as u32 * row
            + if confirm.quote.is_empty() { 0 } else { 2 * gap as u32 };
        let buttons_height = self.ui.menu_line_height() + self.px(2) as u32;
        let height =
            (1 + message.len() as u32) * row + quote_height + buttons_height + 4 * gap as u32;
        let panel = self.modal_place(COLS, height);
        let inside = panel.inset(gap);
        self.panel(Role::Dialog, &confirm.title, panel, |dialog| {
            let mut line = Rect { height: row, ..inside };
            dialog.write(line, &confirm.title, Label { bold: true, ..Label::new(colors.text) });
            line = line.offset(0, row as i32 + gap / 2);
            for text in &message {
                dialog.text(line, text, colors.faint);
                line = line.offset(0, row as i32);
            }
            let quote = Rect { height: quote_height.saturating_sub(gap as u32), ..line };
            dialog.rounded(quote.offset(0, gap), dialog.px(5) as u32, colors.bar);
            line = trim(line, gap, gap).offset(0, gap + gap / 2);
            for text in &confirm.quote {
                dialog.text(line, text, colors.text);
                line = line.offset(0, row as i32);
            }
            let (_, buttons) = cut(inside, Axis::Vertical, inside.height - buttons_height);
            dialog.dialog_buttons(buttons, confirm);
        });
    }

    fn dialog_buttons(&mut self, mut room: Rect, confirm: &Confirm) {
        let colors = self.colors;
        let gap = self.px(10);
        let buttons = [
            (Control::Accept, format!("{} ⏎", confirm.button), colors.accent, colors.background),
            (Control::Cancel, "Cancel".into(), colors.line, colors.text),
        ];
        for (control, text, fill, text_color) in buttons {
            let place = trim(room, room.width as i32 - self.width(&text) - 3 * gap, 0);
            let lift = if self.is_hovered(control) { 0.15 } else { 0.0 };
            self.node(Node::new(Role::Button, &text, place).control(control), |button| {
                button.rounded(place, button.px(6) as u32, mix(fill, colors.text, lift));
                button.text_centred(place, &text, text_color);
            });
            room = trim(room, 0, place.width as i32 + gap);
        }
    }
}
