//! The panel beside a row of the sidebar that shows in full what the row had to cut.

use oriel_protocol::{Checkout, SessionId};
use oriel_render::{Label, Rect};

use super::Builder;
use super::overlay::wrap;
use crate::tree::{Control, Node, Role};

impl Builder<'_> {
    /// It is for the row under the cursor, or else under the pointer. It never covers the pane that it
    /// describes.
    pub(super) fn row_details(&mut self) {
        let ui = self.ui;
        let colors = self.colors;
        let cursor =
            ui.sidebar_input().and_then(|_| ui.sidebar_cursor(&ui.sidebar_rows().sessions()));
        let pointed = match ui.mouse.hover {
            Some(Control::Session(id)) if !ui.mouse.hidden => Some(id),
            _ => None,
        };
        let is_wanted =
            |id: &SessionId| ui.focus() != Some(*id) && !ui.is_modal() && ui.carried().is_none();
        let Some(id) = cursor.filter(is_wanted).or(pointed.filter(is_wanted)) else { return };
        let is_cut = |node: &Node| {
            matches!(node.role, Role::Text(_)) && self.width(&node.label) > node.place.width as i32
        };
        let lacks_message = |row: &Node| {
            ui.sessions[&id].message().is_some()
                && row.place.height < 2 * ui.view.measures.cell.height
        };
        let row = self.parent.find(&|node| node.control == Some(Control::Session(id)));
        let Some(top) = row
            .filter(|row| row.find(&is_cut).is_some() || lacks_message(row))
            .map(|row| row.place.y)
        else {
            return;
        };

        let session = &ui.sessions[&id];
        let panes = ui.view.regions.panes.inset(self.px(8));
        let margin = self.px(10);
        let cols = ((panes.width as i32 - 2 * margin) / self.cols(1)).clamp(1, 60) as usize;
        let branch = session.info.checkout.as_ref().and_then(Checkout::head_name);
        let paragraphs = [
            (session.full_title(), Label { bold: true, ..Label::new(colors.text) }),
            (branch.unwrap_or_default().into(), Label::new(colors.faint)),
            (session.directory(), Label::new(colors.faint)),
            (session.message().unwrap_or_default().into(), Label::new(colors.text)),
        ];
        let mut lines = Vec::new();
        for (text, style) in paragraphs {
            lines.extend(wrap(&text, cols).into_iter().map(|line| (line, style)));
        }
        let row_height = ui.view.measures.cell.height;
        let widest = lines.iter().map(|(line, _)| self.width(line)).max().unwrap_or(0);
        let width = ((widest + 2 * margin) as u32).min(panes.width);
        let height = lines.len() as u32 * row_height + 2 * margin as u32;
        let place =
            Rect::new(panes.x, top.min(panes.bottom() - height as i32).max(panes.y), width, height);
        self.node(Node::new(Role::Details, &session.title, place), |details| {
            details.raised(place);
            let mut room = Rect { height: row_height, ..place.inset(margin) };
            for (line, style) in &lines {
                details.write(room, line, *style);
                room = room.offset(0, row_height as i32);
            }
        });
    }
}
