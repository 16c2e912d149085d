//! A question with its buttons.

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
        for (index, choice) in confirm.choices.iter().enumerate().rev() {
            let control = Control::Choice(index);
            let selected = index == confirm.selected;
            let text = if selected { format!("{} ⏎", choice.label) } else { choice.label.into() };
            let fill = if selected { colors.accent } else { colors.line };
            let text_color = if selected { colors.background } else { colors.text };
            let width = self.width(choice.label) + self.cols(2) + 2 * gap;
            let place = trim(room, (room.width as i32 - width).max(0), 0);
            let lift = if self.is_hovered(control) { 0.15 } else { 0.0 };
            let node = Node::new(Role::Button, choice.label, place).control(control);
            self.node(node.selected(selected), |button| {
                button.rounded(place, button.px(6) as u32, mix(fill, colors.text, lift));
                button.text_centred(place, &text, text_color);
            });
            room = trim(room, 0, place.width as i32 + gap);
        }
    }
}
