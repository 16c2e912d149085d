//! A pane or a tab that is being dragged: where it would land, and a tag beside the pointer.

use oriel_protocol::layout::Place;
use oriel_render::{Rect, Rgba};

use super::{Builder, trim};
use crate::tree::{Node, Role};
use crate::ui::Landing;

impl Builder<'_> {
    pub(super) fn carried(&mut self) {
        let ui = self.ui;
        let colors = self.colors;
        let Some((what, at)) = ui.carried() else { return };
        let Some(session) = ui.sessions.get(&what.session()) else { return };
        let target = ui.drop_target(what);
        if let Some(preview) = target.as_ref().and_then(|target| target.preview) {
            let preview = preview.inset(self.px(4));
            self.rounded(preview, self.px(8) as u32, Rgba::new(colors.accent, 0.18));
            self.outline(preview, self.px(8) as u32, self.px(2) as u32, colors.accent);
        }
        let outcome = match target.map(|target| target.landing) {
            Some(Landing::At(Place::BackgroundTab)) => "new tab",
            Some(Landing::At(_)) => "split",
            Some(Landing::Swap(_)) => "swap",
            Some(Landing::Outside) => "other window",
            None => "",
        };
        let window = self.parent.place;
        let title_width = self.width(&session.title).min(self.cols(24));
        let gap = if outcome.is_empty() { 0 } else { self.cols(1) };
        let width = title_width + gap + self.width(outcome) + self.px(20);
        let height = ui.menu_line_height();
        let x = (at.x + self.px(12)).min(window.right() - width).max(0);
        let y = (at.y + self.px(12)).min(window.bottom() - height as i32).max(0);
        let place = Rect::new(x, y, width as u32, height);
        self.node(Node::new(Role::Message, outcome, place), |tag| {
            tag.raised(place);
            let room = tag.text_right(trim(place, tag.px(10), tag.px(10)), outcome, colors.accent);
            tag.text(room, &session.title, colors.text);
        });
    }
}
