//! The small buttons that the bar and the sidebar share, the access light among them. No setting hides
//! that light: without either, it floats in a corner.

use oriel_config::appearance::Action;
use oriel_protocol::Level;
use oriel_protocol::viewer::Activity;
use oriel_render::{Rect, Rgba};
use oriel_screen::Rgb;

use super::{Builder, ChromeColors, trim};
use crate::tree::{Control, Node, Role};
use crate::ui::{Badge, Session};

/// The opacity of a chip's fill while it shows an agent's activity.
const ACTIVE_FILL: f32 = 0.85;

/// A button with a few words.
pub(super) struct Chip {
    text: String,
    color: Rgb,
    /// The opacity of that colour behind the text.
    fill: f32,
    action: Action,
}

impl Chip {
    pub fn plain(text: String, color: Rgb, action: Action) -> Self {
        Self { text, color, fill: 0.0, action }
    }

    pub fn lit_by(self, activity: Option<Activity>, colors: &ChromeColors) -> Self {
        match activity {
            Some(activity) => Self { color: colors.activity(activity), fill: ACTIVE_FILL, ..self },
            None => self,
        }
    }
}

/// The latest use of any of these sessions, with typing before reading.
pub(super) fn activity<'a>(sessions: impl Iterator<Item = &'a Session>) -> Option<Activity> {
    sessions
        .filter_map(|session| Some(session.activity?.kind))
        .max_by_key(|&kind| kind == Activity::Typed)
}

impl Builder<'_> {
    pub(super) fn chip_width(&self, chip: &Chip) -> i32 {
        self.width(&chip.text) + 2 * self.px(9)
    }

    /// Puts a chip at the right of `room`, and returns the room that is left.
    pub(super) fn chip(&mut self, room: Rect, chip: &Chip) -> Rect {
        let place = trim(room, (room.width as i32 - self.chip_width(chip)).max(0), 0);
        let control = Control::Button(chip.action);
        let fill = chip.fill + if self.is_hovered(control) { 0.1 } else { 0.0 };
        let color = if fill > 0.5 { self.colors.background } else { chip.color };
        self.node(Node::new(Role::Button, chip.action.title(), place).control(control), |button| {
            button.rounded(place, button.px(6) as u32, Rgba::new(chip.color, fill));
            button.text_centred(place, &chip.text, color);
        });
        trim(room, 0, place.width as i32 + self.px(4))
    }

    /// Says what agents may do, in as many words as fit in `width`. It lights up when an agent uses a
    /// session that is in no window, and so has no border that could show it.
    pub(super) fn access_chip(&self, width: i32) -> Chip {
        let ui = self.ui;
        let colors = self.colors;
        let observe = ui.access.observe;
        let (color, words) = match (observe, ui.access.act.min(observe)) {
            (Level::Off, _) => (colors.faint, "off"),
            (Level::Shared, Level::Off) => (colors.good, "read shared"),
            (Level::Shared, _) => (colors.good, "use shared"),
            (Level::All, Level::Off) => (colors.warning, "read all"),
            (Level::All, Level::Shared) => (colors.warning, "read all, use shared"),
            (Level::All, Level::All) => (colors.bad, "use all"),
        };
        let (dot, fill) = if observe == Level::Off { ('○', 0.0) } else { ('●', 0.13) };
        let export = if ui.access.export && observe != Level::Off { " + export" } else { "" };
        let forms = [
            format!("{dot} agent access: {words}{export}"),
            format!("{dot} access: {words}{export}"),
            format!("{dot} access: {words}"),
            format!("{dot} {words}"),
        ];
        let text = forms.into_iter().find(|text| self.width(text) < width).unwrap_or(dot.into());
        let windowless = activity(ui.sessions.values().filter(|session| !session.info.in_window));
        Chip { text, color, fill, action: Action::AgentAccess }.lit_by(windowless, &colors)
    }

    fn sessions_out_of_sight(&self) -> impl Iterator<Item = &Session> {
        let geometry = &self.ui.view.geometry;
        self.ui.sessions.values().filter(|session| geometry.pane(session.info.id).is_none())
    }

    /// Counts the sessions out of sight that need the person, if there are any.
    pub(super) fn waiting_chip(&self, is_roomy: bool) -> Option<Chip> {
        let blocked =
            self.sessions_out_of_sight().filter(|session| session.badge() == Badge::Blocked);
        let count = Some(blocked.count()).filter(|&count| count > 0)?;
        let text = format!("◆ {count}{}", if is_roomy { " waiting" } else { "" });
        Some(Chip { text, color: self.colors.warning, fill: 0.16, action: Action::NextWaiting })
    }

    /// Counts the sessions without a window, if there are any.
    pub(super) fn hidden_chip(&self) -> Option<Chip> {
        let is_hidden = |session: &&Session| !session.info.in_window && !session.info.has_exited();
        let count = Some(self.sessions_out_of_sight().filter(is_hidden).count())
            .filter(|&count| count > 0)?;
        Some(Chip::plain(format!("{count} hidden"), self.colors.faint, Action::Sessions))
    }

    /// The access light of a window with neither bar nor sidebar. It is a dot, to cover no text, and
    /// says more when the pointer is on it.
    pub(super) fn corner_light(&mut self) {
        let colors = self.colors;
        let control = Control::Button(Action::AgentAccess);
        let window = self.parent.place;
        let strip = Rect { height: self.ui.view.measures.bar_height(), ..window }.inset(self.px(4));
        let access = self.access_chip(strip.width as i32 - self.px(32));
        let corner = trim(
            Rect { height: self.px(14) as u32, ..window },
            window.width as i32 - self.px(14),
            0,
        );
        let mut chips = Vec::new();
        if self.is_hovered(control) {
            chips.push(self.access_chip(strip.width as i32 - self.px(32)));
        }
        chips.extend(self.waiting_chip(false));
        let mut room = trim(strip, 0, self.px(9));
        for chip in &chips {
            let place = trim(room, room.width as i32 - self.chip_width(chip), 0);
            self.rounded(place, self.px(6) as u32, colors.raised);
            room = self.chip(room, chip);
        }
        self.node(Node::new(Role::Button, &access.text, corner).control(control), |light| {
            // The ring keeps it apart from whatever a program paints there.
            light.rounded(corner.inset(light.px(1)), corner.width, colors.background);
            let dot = corner.inset(light.px(3));
            let thickness = if access.fill > 0.0 { dot.width } else { light.px(1) as u32 };
            light.outline(dot, dot.width, thickness, access.color);
        });
    }

    /// A button of one character.
    pub(super) fn icon_button(&mut self, place: Rect, icon: &str, label: &str, control: Control) {
        self.quiet_button(place, label, control, |button| {
            button.text_centred(place, icon, button.colors.faint);
        });
    }

    /// Puts the button that opens and closes the sidebar at the right of `room`, and returns the room
    /// that is left.
    pub(super) fn sidebar_button(&mut self, room: Rect) -> Rect {
        let place = trim(room, (room.width as i32 - room.height as i32).max(0), 0);
        let action = Action::ToggleSidebar;
        self.quiet_button(place, action.title(), Control::Button(action), |button| {
            let faint = button.colors.faint;
            let line = button.px(1) as u32;
            let size = place.height as i32;
            let icon = trim(place.inset(size * 2 / 7), -size / 14, -size / 14);
            button.outline(icon, button.px(3) as u32, line, faint);
            button.rect(Rect { x: icon.x + icon.width as i32 / 3, width: line, ..icon }, faint);
        });
        trim(room, 0, place.width as i32 + self.px(4))
    }

    /// A button that has a fill only while the pointer is over it.
    fn quiet_button(
        &mut self,
        place: Rect,
        label: &str,
        control: Control,
        face: impl FnOnce(&mut Self),
    ) {
        self.node(Node::new(Role::Button, label, place).control(control), |button| {
            if button.is_hovered(control) {
                button.rounded(place, button.px(6) as u32, button.colors.hover);
            }
            face(button);
        });
    }
}
