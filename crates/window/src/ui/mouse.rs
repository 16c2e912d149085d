//! What the mouse does: press controls, drag dividers, select, and open links.

use std::time::Instant;

use oriel_config::appearance::Action;
use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Edit};
use oriel_protocol::viewer::{ClipboardKind, ToHost};
use oriel_render::Point;
use oriel_screen::{Mods, MouseAction, MouseButton, MouseTracking};
use winit::window::CursorIcon;

use super::clipboard::CopyPurpose;
use super::mouse_reports::ReportedCell;
use super::{Command, Effect, MenuKind, Overlay, Phase, Ui};
use crate::chrome;
use crate::geometry::{Divider, PaneArea};
use crate::input::pointer::{Clicks, Wheel};
use crate::text::targets::{self, Target};
use crate::tree::Control;

const LINK_KEY: Mods = if cfg!(target_os = "macos") { Mods::SUPER } else { Mods::CTRL };

/// What a button that is down is doing.
#[derive(Clone, Debug)]
pub(super) enum Drag {
    Select(SessionId),
    /// The program gets the pointer's motion until the button is released.
    Report(SessionId, MouseButton),
    Divider(Divider),
    Thumb {
        session: SessionId,
        /// How far below its top the scrollbar's thumb was grabbed.
        grip: i32,
    },
    Tab(usize),
}

/// A link that the pointer is over.
#[derive(PartialEq)]
pub struct HoveredLink {
    pub session: SessionId,
    pub target: Target,
}

/// The pointer's state.
#[derive(Default)]
pub struct Mouse {
    pub hover: Option<Control>,
    /// The link under the pointer, while the key for opening it is held.
    pub link: Option<HoveredLink>,
    pub hidden: bool,
    /// When a selection that has left its pane next scrolls it.
    pub autoscroll: Option<Instant>,
    pub mods: Mods,
    pub(super) at: Option<Point>,
    pub(super) drag: Option<Drag>,
    /// The cell of the last event that a program got.
    pub(super) reported: Option<ReportedCell>,
    clicks: Clicks,
    pub(super) horizontal_wheel: Wheel,
    pub(super) vertical_wheel: Wheel,
}

impl Ui {
    pub fn set_mods(&mut self, mods: Mods) {
        self.mouse.mods = mods;
        self.hover();
    }

    /// `None` when the pointer has left the window.
    pub fn pointer_moved(&mut self, to: Option<Point>) {
        if to == self.mouse.at || to.is_none() && self.mouse.drag.is_some() {
            return;
        }
        self.mouse.at = to;
        self.mouse.hidden = false;
        self.hover();
        let Some(at) = to else { return };
        match (self.mouse.drag.clone(), self.mouse.hover) {
            (Some(Drag::Select(_)), _) => self.extend_selection(),
            (Some(Drag::Report(session, button)), _) => {
                self.report_mouse(session, MouseAction::Move(Some(button)));
            }
            (Some(Drag::Divider(divider)), _) => {
                self.send(ToHost::Edit(Edit::SetRatio {
                    path: divider.path.clone(),
                    ratio: divider.ratio_at(at),
                }));
            }
            (Some(Drag::Thumb { session, grip }), _) => self.drag_thumb(session, at.y - grip),
            (Some(Drag::Tab(from)), Some(Control::Tab(to) | Control::CloseTab(to)))
                if to != from =>
            {
                self.mouse.drag = Some(Drag::Tab(to));
                self.edit_layout(Edit::MoveTab(to));
            }
            (None, Some(Control::MenuLine(line))) => {
                if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
                    menu.select(line);
                }
            }
            (None, _) => {
                if let Some(area) = self.text_under_pointer() {
                    self.report_mouse(area.session, MouseAction::Move(None));
                }
            }
            _ => {}
        }
    }

    /// Brings the tree up to date with the state, and the hovered control with the tree.
    pub fn refresh_tree(&mut self) {
        if self.dirty {
            self.tree = chrome::tree(self);
        }
        // Hovering can bring up another control under the pointer, such as a tab's close button.
        for _ in 0..2 {
            let hover = self.control_under_pointer();
            if hover == self.mouse.hover {
                return;
            }
            self.mouse.hover = hover;
            self.dirty = true;
            self.tree = chrome::tree(self);
        }
    }

    fn control_under_pointer(&self) -> Option<Control> {
        match self.mouse.drag {
            Some(Drag::Thumb { session, .. }) => Some(Control::Scrollbar(session)),
            Some(Drag::Select(session) | Drag::Report(session, _)) => {
                Some(Control::Terminal(session))
            }
            Some(Drag::Divider(_)) => None,
            Some(Drag::Tab(_)) | None => self.tree.control_at(self.mouse.at?),
        }
    }

    /// Works out what the pointer is over.
    fn hover(&mut self) {
        self.refresh_tree();
        let wants_link = self.mouse.mods.contains(LINK_KEY) && !self.mouse.hidden;
        let link = if wants_link { self.link_under_pointer() } else { None };
        self.dirty |= link != self.mouse.link;
        self.mouse.link = link;
    }

    fn link_under_pointer(&self) -> Option<HoveredLink> {
        let area = self.text_under_pointer()?;
        let screen = &self.panes.get(&area.session)?.screen;
        let cell = area.nearest_cell(self.mouse.at?);
        let cwd = self.cwd(area.session);
        let mut target = targets::at(screen, cwd.as_deref(), screen.position(cell.row, cell.col))?;
        target.keep_to_machine_of(area.session);
        target.destination.as_ref()?;
        Some(HoveredLink { session: area.session, target })
    }

    /// Updates the selection and the hovered link, since new text may have moved under the pointer.
    pub(super) fn follow_text(&mut self) {
        self.extend_selection();
        if self.mouse.link.is_some() {
            self.hover();
        }
    }

    /// Whether the panes are out of the pointer's reach.
    pub fn is_modal(&self) -> bool {
        !matches!(self.overlay, None | Some(Overlay::Search(_)))
            || self.connection.phase != Phase::Open
    }

    fn divider_under_pointer(&self) -> Option<&Divider> {
        let Some(Control::Divider(index)) = self.mouse.hover else { return None };
        self.view.geometry.dividers.get(index)
    }

    fn text_under_pointer(&self) -> Option<PaneArea> {
        let Some(Control::Terminal(session)) = self.mouse.hover else { return None };
        self.view.geometry.pane(session)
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
        let clicks = self.mouse.clicks.press(self.now, at, self.view.measures.px(4));
        self.hover();
        self.dirty = true;
        if let Some(control) = self.mouse.hover {
            self.press_control(control, button, clicks, at);
        }
    }

    fn press_control(&mut self, control: Control, button: MouseButton, clicks: u8, at: Point) {
        match (control, button) {
            (Control::Terminal(session) | Control::Header(session), _) => {
                if let Some(area) = self.view.geometry.pane(session) {
                    self.press_pane(area, button, clicks, at);
                }
            }
            (Control::Dismiss, _) => self.close_overlay(),
            (Control::Tab(index), MouseButton::Middle)
            | (Control::CloseTab(index), MouseButton::Left) => {
                self.close_tab(index);
            }
            (_, button) if button != MouseButton::Left => {}
            (Control::Tab(_), _) if clicks == 2 => self.run(Command::Action(Action::RenameTab)),
            (Control::Tab(index), _) => {
                self.close_overlay();
                self.mouse.drag = Some(Drag::Tab(index));
                self.edit_layout(Edit::SelectTab(index));
            }
            (Control::Divider(_), _) if clicks == 2 => {
                self.run(Command::Action(Action::EqualizePanes))
            }
            (Control::Divider(_), _) => {
                self.mouse.drag = self.divider_under_pointer().cloned().map(Drag::Divider);
            }
            (Control::Bar, _) if clicks == 2 => self.run(Command::Action(Action::NewTab)),
            (Control::Bar, _) if !self.settings.window.decorations => {
                self.effects.push(Effect::DragWindow)
            }
            (Control::Button(action), _) => self.run(Command::Action(action)),
            (Control::Scrollbar(session), _) => {
                let Some(thumb) = self.scrollbar(session).map(|bar| bar.thumb) else { return };
                let grip =
                    if thumb.contains(at) { at.y - thumb.y } else { thumb.height as i32 / 2 };
                self.mouse.drag = Some(Drag::Thumb { session, grip });
                self.drag_thumb(session, at.y - grip);
            }
            (Control::MenuLine(line), _) => {
                if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
                    menu.select(line);
                    self.accept();
                }
            }
            (Control::Accept, _) => self.accept(),
            (Control::Cancel, _) => self.close_overlay(),
            (Control::Banner, _) => self.messages.settings_error = None,
            (Control::Bar | Control::Panel | Control::CloseTab(_), _) => {}
        }
    }

    fn press_pane(&mut self, area: PaneArea, button: MouseButton, clicks: u8, at: Point) {
        let session = area.session;
        if self.focus() != Some(session) {
            self.edit_layout(Edit::Focus(session));
        }
        let link = self.mouse.link.as_ref().and_then(|link| link.target.destination.clone());
        let on_header = !area.body.contains(at);
        match (button, link) {
            (MouseButton::Left, _) if on_header && clicks == 2 => {
                self.edit_layout(Edit::ToggleZoom)
            }
            (MouseButton::Left, _) if on_header => {}
            (MouseButton::Left, Some(destination)) => self.open(destination),
            _ if !on_header && self.report_mouse(session, MouseAction::Press(button)) => {
                self.mouse.drag = Some(Drag::Report(session, button));
            }
            (MouseButton::Left, None) => self.start_selection(area, clicks, at),
            (MouseButton::Middle, _) => self.paste(ClipboardKind::Primary, session),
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
                self.report_mouse(session, MouseAction::Release(button));
            }
            Some(Drag::Select(session)) => self.copy(session, CopyPurpose::Primary),
            _ => {}
        }
        self.hover();
    }
}
