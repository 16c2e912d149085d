//! What the mouse does: press controls, drag dividers, select, scroll, open links, or reach the
//! program.

use std::time::Instant;

use oriel_config::appearance::Action;
use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Edit};
use oriel_protocol::viewer::{Scroll, ToHost};
use oriel_render::Rect;
use oriel_screen::{
    Input, Mods, MouseAction, MouseButton, MouseEncoding, MouseEvent, MouseTracking,
};
use winit::window::CursorIcon;

use super::host::Purpose;
use super::{Command, Effect, MenuKind, Overlay, Phase, Ui};
use crate::desktop::clipboard::Board;
use crate::geometry::{Divider, PaneArea};
use crate::input::pointer::{Clicks, Wheel};
use crate::text::targets::{self, Target};

const LINK_KEY: Mods = if cfg!(target_os = "macos") { Mods::SUPER } else { Mods::CTRL };

/// Something drawn that the mouse can be over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Bar,
    Tab(usize),
    CloseTab(usize),
    Button(Action),
    Scrollbar(SessionId),
    MenuLine(usize),
    Accept,
    Cancel,
    Banner,
    /// A panel's background.
    Inert,
}

/// What a button that is down is doing.
#[derive(Clone, Debug)]
pub(super) enum Drag {
    Select(SessionId),
    Report(SessionId, MouseButton),
    Divider(Divider),
    /// With how far below the thumb's top it was grabbed.
    Thumb(SessionId, i32),
    Tab(usize),
}

/// The pointer's state.
#[derive(Default)]
pub struct Mouse {
    /// The controls of the last frame, back to front.
    pub controls: Vec<(Rect, Control)>,
    pub hover: Option<Control>,
    /// The link under the pointer, while the key for opening it is held.
    pub link: Option<(SessionId, Target)>,
    pub hidden: bool,
    /// When a selection that has left its pane next scrolls it.
    pub autoscroll: Option<Instant>,
    pub mods: Mods,
    pub(super) at: Option<(i32, i32)>,
    pub(super) drag: Option<Drag>,
    /// The cell of the last event that a program got.
    reported: Option<(SessionId, u16, u16)>,
    clicks: Clicks,
    wheel: [Wheel; 2],
}

impl Ui {
    pub fn set_mods(&mut self, mods: Mods) {
        self.mouse.mods = mods;
        self.hover();
    }

    /// `None` when the pointer has left the window.
    pub fn pointer_moved(&mut self, to: Option<(i32, i32)>) {
        if to == self.mouse.at || to.is_none() && self.mouse.drag.is_some() {
            return;
        }
        (self.mouse.at, self.mouse.hidden) = (to, false);
        self.hover();
        let Some(at) = to else { return };
        match (self.mouse.drag.clone(), self.mouse.hover) {
            (Some(Drag::Select(_)), _) => self.extend_selection(),
            (Some(Drag::Report(session, button)), _) => {
                self.forward(session, MouseAction::Move(Some(button)));
            }
            (Some(Drag::Divider(divider)), _) => {
                self.send(ToHost::Edit(Edit::SetRatio {
                    path: divider.path.clone(),
                    ratio: divider.ratio_at(at),
                }));
            }
            (Some(Drag::Thumb(session, grip)), _) => self.drag_thumb(session, at.1 - grip),
            (Some(Drag::Tab(from)), Some(Control::Tab(to) | Control::CloseTab(to)))
                if to != from =>
            {
                self.mouse.drag = Some(Drag::Tab(to));
                self.edit(Edit::MoveTab(to));
            }
            (None, Some(Control::MenuLine(line))) => {
                if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
                    menu.select(line);
                }
            }
            (None, _) => {
                if let Some(area) = self.text_under_pointer() {
                    self.forward(area.session, MouseAction::Move(None));
                }
            }
            _ => {}
        }
    }

    /// Works out what the pointer is over.
    pub fn hover(&mut self) {
        let under = |(x, y)| self.mouse.controls.iter().rfind(|(area, _)| area.contains(x, y));
        let hover = match self.mouse.drag {
            Some(Drag::Thumb(session, _)) => Some(Control::Scrollbar(session)),
            Some(Drag::Tab(_)) | None => self.mouse.at.and_then(under).map(|&(_, control)| control),
            Some(_) => None,
        };
        self.dirty |= std::mem::replace(&mut self.mouse.hover, hover) != hover;
        let wants_link = self.mouse.mods.contains(LINK_KEY) && !self.mouse.hidden;
        let link = self.text_under_pointer().filter(|_| wants_link).and_then(|area| {
            let (screen, spot) =
                (&self.panes.get(&area.session)?.screen, area.spot(self.mouse.at?));
            let cwd = self.cwd(area.session);
            Some((
                area.session,
                targets::at(screen, cwd.as_deref(), screen.position(spot.row, spot.col))?,
            ))
        });
        self.dirty |= link != self.mouse.link;
        self.mouse.link = link;
    }

    /// New text may have moved under the pointer.
    pub(super) fn follow_text(&mut self) {
        self.extend_selection();
        if self.mouse.link.is_some() {
            self.hover();
        }
    }

    fn is_modal(&self) -> bool {
        !matches!(self.overlay, None | Some(Overlay::Search(_))) || self.phase != Phase::Open
    }

    fn divider_under_pointer(&self) -> Option<&Divider> {
        let reach = self.measures.px(3);
        self.geometry.divider_at(self.mouse.at?, reach).filter(|_| !self.is_modal())
    }

    fn text_under_pointer(&self) -> Option<PaneArea> {
        let (x, y) = self.mouse.at.filter(|_| self.mouse.hover.is_none() && !self.is_modal())?;
        self.geometry.pane_at((x, y)).filter(|area| area.body.contains(x, y))
    }

    pub fn pointer_icon(&self) -> CursorIcon {
        let divider = match &self.mouse.drag {
            Some(Drag::Divider(divider)) => Some(divider),
            Some(Drag::Select(_)) => return CursorIcon::Text,
            Some(_) => None,
            None => self.divider_under_pointer(),
        };
        let selects =
            |area: PaneArea| self.tracking(area.session, self.mouse.mods) == MouseTracking::Off;
        match divider.map(|divider| divider.axis) {
            Some(Axis::Horizontal) => CursorIcon::ColResize,
            Some(Axis::Vertical) => CursorIcon::RowResize,
            None if self.mouse.link.is_some() => CursorIcon::Pointer,
            None if self.text_under_pointer().is_some_and(selects) => CursorIcon::Text,
            None => CursorIcon::Default,
        }
    }

    pub fn press(&mut self, button: MouseButton) {
        let Some(at) = self.mouse.at.filter(|_| self.mouse.drag.is_none()) else { return };
        let clicks = self.mouse.clicks.press(self.now, at, self.measures.px(4));
        self.dirty = true;
        self.hover();
        if let Some(divider) = self.divider_under_pointer().cloned() {
            match (button, clicks) {
                (MouseButton::Left, 2) => self.run(Command::Action(Action::EqualizePanes)),
                (MouseButton::Left, _) => self.mouse.drag = Some(Drag::Divider(divider)),
                _ => {}
            }
        } else if let Some(control) = self.mouse.hover {
            self.press_control(control, button, clicks, at);
        } else if self.is_modal() {
            self.close_overlay();
        } else if let Some(area) = self.geometry.pane_at(at) {
            self.press_pane(area, button, clicks, at);
        }
    }

    fn press_control(&mut self, control: Control, button: MouseButton, clicks: u8, at: (i32, i32)) {
        match (control, button) {
            (Control::Tab(index), MouseButton::Middle)
            | (Control::CloseTab(index), MouseButton::Left) => {
                self.close_tab(index);
            }
            (_, button) if button != MouseButton::Left => {}
            (Control::Tab(_), _) if clicks == 2 => self.run(Command::Action(Action::RenameTab)),
            (Control::Tab(index), _) => {
                self.close_overlay();
                self.mouse.drag = Some(Drag::Tab(index));
                self.edit(Edit::SelectTab(index));
            }
            (Control::Bar, _) if clicks == 2 => self.run(Command::Action(Action::NewTab)),
            (Control::Bar, _) if !self.settings.window.decorations => {
                self.effects.push(Effect::DragWindow)
            }
            (Control::Button(action), _) => self.run(Command::Action(action)),
            (Control::Scrollbar(session), _) => {
                let Some(thumb) = self.scrollbar(session).map(|bar| bar.thumb) else { return };
                let grip = if thumb.contains(at.0, at.1) {
                    at.1 - thumb.y
                } else {
                    thumb.height as i32 / 2
                };
                self.mouse.drag = Some(Drag::Thumb(session, grip));
                self.drag_thumb(session, at.1 - grip);
            }
            (Control::MenuLine(line), _) => {
                if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
                    menu.select(line);
                    self.accept();
                }
            }
            (Control::Accept, _) => self.accept(),
            (Control::Cancel, _) => self.close_overlay(),
            (Control::Banner, _) => self.settings_error = None,
            (Control::Bar | Control::Inert | Control::CloseTab(_), _) => {}
        }
    }

    fn press_pane(&mut self, area: PaneArea, button: MouseButton, clicks: u8, at: (i32, i32)) {
        let session = area.session;
        if self.focus() != Some(session) {
            self.edit(Edit::Focus(session));
        }
        let link = self.mouse.link.as_ref().and_then(|(_, target)| target.destination.clone());
        let on_header = !area.body.contains(at.0, at.1);
        match (button, link) {
            (MouseButton::Left, _) if on_header && clicks == 2 => self.edit(Edit::ToggleZoom),
            (MouseButton::Left, _) if on_header => {}
            (MouseButton::Left, Some(destination)) => self.open(destination),
            _ if !on_header && self.forward(session, MouseAction::Press(button)) => {
                self.mouse.drag = Some(Drag::Report(session, button));
            }
            (MouseButton::Left, None) => self.start_selection(area, clicks, at),
            (MouseButton::Middle, _) => self.paste(Board::Primary, session),
            (MouseButton::Right, _) => self.show_menu(MenuKind::Context(at)),
            _ => {}
        }
    }

    pub fn release(&mut self, button: MouseButton) {
        let began = if let Some(Drag::Report(_, began)) = self.mouse.drag {
            began
        } else {
            MouseButton::Left
        };
        match self.mouse.drag.take_if(|_| button == began) {
            Some(Drag::Report(session, _)) => {
                self.forward(session, MouseAction::Release(button));
            }
            Some(Drag::Select(session)) => self.copy(session, Purpose::Primary),
            _ => {}
        }
        self.hover();
    }

    /// The wheel or touchpad moved by so many notches; positive is left and up.
    pub fn wheel(&mut self, notches: (f32, f32)) {
        let per_notch = self.settings.mouse.scroll_lines;
        let [across, along] = &mut self.mouse.wheel;
        if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
            menu.scroll(-along.turn(notches.1 * per_notch) as isize);
            self.dirty = true;
            return;
        }
        let columns = across.turn(notches.0);
        let Some(area) =
            self.mouse.at.and_then(|at| self.geometry.pane_at(at)).filter(|_| !self.is_modal())
        else {
            return;
        };
        // A program that tracks the mouse decides for itself how far a notch goes.
        let tracks = self.tracking(area.session, self.mouse.mods) != MouseTracking::Off;
        let rows = self.mouse.wheel[1].turn(notches.1 * if tracks { 1.0 } else { per_notch });
        let vertical = if rows > 0 { MouseButton::WheelUp } else { MouseButton::WheelDown };
        let horizontal = if columns > 0 { MouseButton::WheelLeft } else { MouseButton::WheelRight };
        let mut step = |button| self.forward(area.session, MouseAction::Press(button));
        (0..columns.abs()).all(|_| step(horizontal));
        if !(0..rows.abs()).all(|_| step(vertical)) {
            self.send(ToHost::Scroll {
                session: area.session,
                scroll: Scroll::Rows(-i64::from(rows)),
            });
        }
    }

    /// Shift keeps the mouse for the window, and so does looking at history.
    fn tracking(&self, session: SessionId, mods: Mods) -> MouseTracking {
        let pane =
            self.panes.get(&session).filter(|pane| !pane.scrolled && !mods.contains(Mods::SHIFT));
        pane.map_or(MouseTracking::Off, |pane| pane.screen.modes.mouse)
    }

    /// The event for the program, if it wants this one.
    pub(super) fn report(
        &self,
        area: &PaneArea,
        action: MouseAction,
        at: (i32, i32),
        mods: Mods,
    ) -> Option<MouseEvent> {
        use MouseButton::{WheelDown, WheelUp};
        let modes = self.panes.get(&area.session)?.screen.modes;
        let wanted = match (action, self.tracking(area.session, mods)) {
            (MouseAction::Release(_), _) => modes.mouse != MouseTracking::Off,
            (MouseAction::Press(WheelUp | WheelDown), MouseTracking::Off) => {
                modes.alternate_screen && modes.mouse == MouseTracking::Off
            }
            (MouseAction::Press(_), tracking) => tracking != MouseTracking::Off,
            (MouseAction::Move(button), MouseTracking::Drag) => button.is_some(),
            (MouseAction::Move(_), tracking) => tracking == MouseTracking::Motion,
        };
        let spot = area.spot(at);
        wanted.then_some(MouseEvent {
            action,
            row: spot.row,
            col: spot.col,
            pixel: Some(area.pixel(at)),
            mods,
        })
    }

    /// Returns whether the program took the event.
    fn forward(&mut self, session: SessionId, action: MouseAction) -> bool {
        let event =
            || self.report(&self.geometry.pane(session)?, action, self.mouse.at?, self.mouse.mods);
        let Some(event) = event() else { return false };
        let Some(pane) = self.panes.get_mut(&session) else { return false };
        let cell = Some((session, event.row, event.col));
        let same_cell = std::mem::replace(&mut self.mouse.reported, cell) == cell;
        match action {
            MouseAction::Move(_)
                if same_cell && pane.screen.modes.mouse_encoding != MouseEncoding::SgrPixels =>
            {
                return true;
            }
            MouseAction::Press(_) => self.dirty |= pane.selection.take().is_some(),
            _ => {}
        }
        self.send(ToHost::Input { session, input: Input::Mouse(event) });
        true
    }
}
