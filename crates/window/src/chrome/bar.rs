//! The bar at the top: tabs on the left; on the right, what waits and what agents may do.

use oriel_config::appearance::Action;
use oriel_protocol::Owner;
use oriel_protocol::layout::Tab;
use oriel_render::{Label, Rect, Rgba};

use super::chips::{Chip, activity};
use super::{Builder, trim};
use crate::tree::{Control, Node, Role};
use crate::ui::{Badge, Session};

/// In cells.
const NARROWEST_TAB: u32 = 14;

impl Builder<'_> {
    pub(super) fn bar(&mut self, place: Rect) {
        self.node(Node::new(Role::TabBar, "Tabs", place).control(Control::Bar), |bar| {
            bar.rect(place, bar.colors.bar);
            let mut room = trim(place.inset(bar.px(4)), bar.px(1), bar.px(1));
            // The chips say less, rather than push tabs out of the bar.
            let spare =
                room.width as i32 - bar.ui.layout.tabs.len() as i32 * bar.cols(NARROWEST_TAB + 4);
            let least = bar.cols(22).min(room.width as i32 / 4);
            let for_access = (spare - bar.cols(8)).clamp(least, room.width as i32 * 2 / 5);
            room = bar.chip(room, &bar.access_chip(for_access));
            let is_roomy = room.width as i32 > bar.cols(48);
            if is_roomy {
                room = bar.sidebar_button(room);
            }
            let waiting = bar.waiting_chip(spare > bar.cols(44));
            if let Some(chip) = waiting.or_else(|| bar.hidden_chip().filter(|_| is_roomy)) {
                room = bar.chip(room, &chip);
            }
            bar.tabs(room);
        });
    }

    fn tabs(&mut self, mut room: Rect) {
        let layout = &self.ui.layout;
        let gap = self.px(3);
        // The button for a new tab is a square as high as the bar.
        let side = room.height as i32;
        let count = layout.tabs.len();
        let narrowest = self.cols(NARROWEST_TAB);
        let fitting = |room: Rect| ((room.width as i32 - side) / narrowest).max(1) as usize;
        let more = format!("{count} tabs");
        let overflows = count > fitting(room);
        let chip_width = if overflows { self.width(&more) + self.px(22) } else { 0 };
        let shown = count.min(fitting(trim(room, 0, chip_width)));
        let first = layout.active.saturating_sub(shown / 2).min(count - shown);
        if overflows {
            // The chip shows agents' activity in the tabs that do not fit.
            let others = layout.tabs[..first].iter().chain(&layout.tabs[first + shown..]);
            let sessions = others.flat_map(|tab| tab.root.sessions());
            let lit = activity(sessions.filter_map(|id| self.ui.sessions.get(&id)));
            let chip = Chip::plain(more, self.colors.faint, Action::Sidebar);
            room = self.chip(room, &chip.lit_by(lit, &self.colors));
        }
        let step = ((room.width as i32 - side) / shown.max(1) as i32).clamp(0, self.cols(26));
        for (index, tab) in layout.tabs.iter().enumerate().skip(first).take(shown) {
            self.tab(Rect::between(room.x, room.y, room.x + step - gap, room.bottom()), index, tab);
            room = trim(room, step, 0);
        }
        let plus = Rect { width: room.height, ..room }.intersect(room);
        self.icon_button(plus, "+", Action::NewTab.title(), Control::Button(Action::NewTab));
    }

    fn tab(&mut self, area: Rect, index: usize, tab: &Tab) {
        let ui = self.ui;
        let sessions: Vec<_> =
            tab.root.sessions().iter().filter_map(|id| ui.sessions.get(id)).collect();
        // The mark and the title are those of one pane: the focused one, unless another is more urgent.
        let rank = |session: &&Session| {
            (session.badge().max(Badge::Interactive), session.info.id == tab.focus)
        };
        let lead = sessions.iter().copied().max_by_key(rank);
        let badge = lead.map_or(Badge::Idle, Session::badge);
        let title =
            tab.title.as_deref().or(lead.map(|lead| lead.title.as_str())).unwrap_or_default();
        // An agent's own session is always shared, so a narrow tab spends no room on saying that.
        let is_wide = area.width as i32 >= self.cols(NARROWEST_TAB + 6);
        let shows_sharing = |session: &Session| {
            session.info.shared && (is_wide || session.info.owner == Owner::Person)
        };
        let active = index == ui.layout.active;
        let hovered =
            self.is_hovered(Control::Tab(index)) || self.is_hovered(Control::CloseTab(index));
        let node = Node::new(Role::Tab, title, area).control(Control::Tab(index)).selected(active);
        self.node(node, |tab| {
            let colors = tab.colors;
            let radius = tab.px(6) as u32;
            if active {
                tab.rounded(area, radius, colors.raised);
                tab.outline(area, radius, tab.px(1) as u32, Rgba::new(colors.accent, 0.6));
            } else if let Some(tint) = colors.tint(badge) {
                tab.rounded(area, radius, colors.wash(tint, if hovered { 0.2 } else { 0.13 }));
            } else {
                tab.rounded(area, radius, colors.hover.faded(if hovered { 1.0 } else { 0.5 }));
            }
            if let Some(activity) = activity(sessions.iter().copied()) {
                tab.outline(area, radius, tab.px(1) as u32, colors.activity(activity));
            }
            if let Some(progress) = lead
                .and_then(|lead| lead.info.progress)
                .or_else(|| sessions.iter().find_map(|session| session.info.progress))
            {
                tab.progress(trim(area, radius as i32, radius as i32), progress);
            }

            let mut room = trim(area, tab.px(5), tab.px(8));
            if hovered {
                let close = trim(area, area.width as i32 - area.height as i32, 0);
                tab.icon_button(close.inset(tab.px(3)), "×", "Close tab", Control::CloseTab(index));
                room = trim(room, 0, close.width as i32 - tab.px(8));
            } else if sessions.iter().any(|session| shows_sharing(session)) {
                room = tab.text_right(room, "⇄", colors.good);
            }
            let room = tab.tab_number(room, index, active);
            let room = tab.badge(room, badge, "");
            let color = match colors.tint(badge) {
                _ if active => colors.text,
                Some(tint) => tint,
                None => colors.faint,
            };
            tab.write(room, title, Label { bold: active, ..Label::new(color) });
        });
    }

    /// The active tab's number stands on a solid patch. Returns the room that is left.
    fn tab_number(&mut self, room: Rect, index: usize, active: bool) -> Rect {
        let colors = self.colors;
        let number = (index + 1).to_string();
        let width = self.width(&number) + self.px(9);
        let patch =
            Rect::between(room.x, room.y + self.px(5), room.x + width, room.bottom() - self.px(5));
        let patch = patch.intersect(room);
        if active {
            let fill = if self.ui.view.focused { colors.accent } else { colors.faint };
            self.rounded(patch, self.px(4) as u32, fill);
        }
        self.text_centred(patch, &number, if active { colors.background } else { colors.faint });
        trim(room, width + self.px(6), 0)
    }
}
