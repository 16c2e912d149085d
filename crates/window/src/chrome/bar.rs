//! The bar at the top: tabs on the left; on the right, what waits and what agents may do. No setting
//! hides it.

use oriel_config::appearance::Action;
use oriel_protocol::Level;
use oriel_protocol::layout::Tab;
use oriel_protocol::viewer::Activity;
use oriel_render::{Rect, Rgba};
use oriel_screen::Rgb;

use super::{Builder, trim};
use crate::tree::{Control, Node, Role};
use crate::ui::{Badge, Session};

/// The opacity of a chip's fill while it shows an agent's activity.
const ACTIVE_FILL: f32 = 0.85;

/// The latest use of any of these sessions, with typing before reading.
fn activity<'a>(sessions: impl Iterator<Item = &'a Session>) -> Option<Activity> {
    sessions
        .filter_map(|session| Some(session.activity?.kind))
        .max_by_key(|&kind| kind == Activity::Typed)
}

impl Builder<'_> {
    pub(super) fn bar(&mut self) {
        let place = Rect::new(0, 0, self.ui.view.size.width, self.ui.view.measures.bar_height());
        self.node(Node::new(Role::TabBar, "Tabs", place).control(Control::Bar), |bar| {
            bar.rect(place, bar.colors.bar);
            let room = bar.access_chip(trim(place.inset(bar.px(4)), bar.px(1), bar.px(1)));
            let room = bar.unseen_sessions_chip(room);
            bar.tabs(room);
        });
    }

    /// A button at the right of `room`. Returns the room that is left.
    fn chip(&mut self, room: Rect, text: &str, color: Rgb, fill: f32, action: Action) -> Rect {
        let left = room.right() - self.width(text) - 2 * self.px(9);
        let place = Rect::between(left.max(room.x), room.y, room.right(), room.bottom());
        let control = Control::Button(action);
        let fill = fill + if self.is_hovered(control) { 0.1 } else { 0.0 };
        self.node(Node::new(Role::Button, action.title(), place).control(control), |chip| {
            chip.rounded(place, chip.px(6) as u32, Rgba::new(color, fill));
            chip.text_centred(place, text, if fill > 0.5 { chip.colors.background } else { color });
        });
        trim(room, 0, place.width as i32 + self.px(4))
    }

    /// Shows what agents may do. It lights up when an agent uses a session that is in no window, and
    /// so has no border that could show it.
    fn access_chip(&mut self, room: Rect) -> Rect {
        let ui = self.ui;
        let colors = self.colors;
        let observe = ui.access.observe;
        let act = ui.access.act.min(observe);
        let (color, words) = match (observe, act) {
            (Level::Off, _) => (colors.faint, "off"),
            (Level::Shared, Level::Off) => (colors.good, "read shared"),
            (Level::Shared, _) => (colors.good, "use shared"),
            (Level::All, Level::Off) => (colors.warning, "read all"),
            (Level::All, Level::Shared) => (colors.warning, "read all, use shared"),
            (Level::All, Level::All) => (colors.bad, "use all"),
        };
        let (dot, fill) = if observe == Level::Off { ('○', 0.0) } else { ('●', 0.13) };
        let export = if ui.access.export && observe != Level::Off { " + export" } else { "" };
        let forms = [format!("{dot} agents: {words}{export}"), format!("{dot} {words}")];
        let text = forms.into_iter().find(|text| self.width(text) < room.width as i32 * 2 / 5);
        let windowless = activity(ui.sessions.values().filter(|session| !session.info.in_window));
        let (color, fill) = match windowless {
            Some(activity) => (colors.activity(activity), ACTIVE_FILL),
            None => (color, fill),
        };
        self.chip(room, &text.unwrap_or(dot.into()), color, fill, Action::AgentAccess)
    }

    /// Counts the sessions out of sight that need the person, or else those without a window.
    fn unseen_sessions_chip(&mut self, room: Rect) -> Rect {
        let ui = self.ui;
        let unseen = || {
            ui.sessions.values().filter(|session| ui.view.geometry.pane(session.info.id).is_none())
        };
        let blocked = unseen().filter(|session| session.badge() == Badge::Blocked).count();
        let hidden = unseen()
            .filter(|session| !session.info.in_window && session.info.exit_code.is_none())
            .count();
        let roomy = room.width as i32 > self.cols(48);
        let words = |words| if roomy { words } else { "" };
        if blocked > 0 {
            let text = format!("◆ {blocked}{}", words(" waiting"));
            self.chip(room, &text, self.colors.warning, 0.16, Action::NextWaiting)
        } else if hidden > 0 && roomy {
            self.chip(room, &format!("{hidden} hidden"), self.colors.faint, 0.0, Action::Sessions)
        } else {
            room
        }
    }

    fn tabs(&mut self, mut room: Rect) {
        let layout = &self.ui.layout;
        let gap = self.px(3);
        // The button for a new tab is a square as high as the bar.
        let side = room.height as i32;
        let count = layout.tabs.len();
        let narrowest = self.cols(12);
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
            let (color, fill) = match lit {
                Some(activity) => (self.colors.activity(activity), ACTIVE_FILL),
                None => (self.colors.faint, 0.0),
            };
            room = self.chip(room, &more, color, fill, Action::Sessions);
        }
        let step = ((room.width as i32 - side) / shown.max(1) as i32).clamp(0, self.cols(26));
        for (index, tab) in layout.tabs.iter().enumerate().skip(first).take(shown) {
            let place = Rect::between(room.x, room.y, room.x + step - gap, room.bottom());
            let node = Node::new(Role::Tab, self.ui.tab_title(tab), place)
                .control(Control::Tab(index))
                .selected(index == layout.active);
            self.node(node, |inner| inner.tab(place, index, tab));
            room = trim(room, step, 0);
        }
        let plus = Rect { width: room.height, ..room }.intersect(room);
        self.icon_button(plus, "+", Action::NewTab.title(), Control::Button(Action::NewTab));
    }

    /// A button of one character, which has a fill only while the pointer is over it.
    fn icon_button(&mut self, place: Rect, icon: &str, label: &str, control: Control) {
        self.node(Node::new(Role::Button, label, place).control(control), |button| {
            if button.is_hovered(control) {
                button.rounded(place, button.px(6) as u32, button.colors.hover);
            }
            button.text_centred(place, icon, button.colors.faint);
        });
    }

    fn tab(&mut self, area: Rect, index: usize, tab: &Tab) {
        let ui = self.ui;
        let colors = self.colors;
        let radius = self.px(6) as u32;
        let sessions: Vec<_> =
            tab.root.sessions().iter().filter_map(|id| ui.sessions.get(id)).collect();
        let badge = sessions.iter().map(|session| session.badge()).max().unwrap_or(Badge::Idle);
        let active = index == ui.layout.active;
        let hovered =
            self.is_hovered(Control::Tab(index)) || self.is_hovered(Control::CloseTab(index));
        if active {
            self.rounded(area, radius, colors.raised);
        } else {
            self.rounded(area, radius, colors.hover.faded(if hovered { 1.0 } else { 0.5 }));
        }
        if badge == Badge::Blocked {
            self.rounded(area, radius, Rgba::new(colors.warning, 0.14));
        }
        if let Some(activity) = activity(sessions.iter().copied()) {
            self.outline(area, radius, self.px(1) as u32, colors.activity(activity));
        }
        if let Some(progress) = sessions.iter().find_map(|session| session.info.progress) {
            self.progress(trim(area, radius as i32, radius as i32), progress);
        }

        let mut room = trim(area, self.px(10), self.px(8));
        if hovered {
            let close = Rect::between(
                area.right() - area.height as i32,
                area.y,
                area.right(),
                area.bottom(),
            );
            self.icon_button(close.inset(self.px(3)), "×", "Close tab", Control::CloseTab(index));
            room = trim(room, 0, close.width as i32 - self.px(8));
        } else if sessions.iter().any(|session| session.info.shared) {
            room = self.text_right(room, "⇄", colors.good);
        }
        let number = if index < 9 { (index + 1).to_string() } else { "·".into() };
        let room = self.badge(room, badge, &number);
        let color = match badge {
            Badge::Blocked => colors.warning,
            _ if active && ui.view.focused => colors.text,
            _ => colors.faint,
        };
        self.text(room, ui.tab_title(tab), color);
    }
}
