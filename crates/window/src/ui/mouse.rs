//! Where the pointer is, what it is over, and what moving it does.

use std::time::Instant;

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Edit, Movable};
use oriel_protocol::viewer::ToHost;
use oriel_render::Point;
use oriel_screen::{Mods, MouseAction, MouseButton, MouseTracking};
use winit::window::CursorIcon;

use super::mouse_reports::ReportedCell;
use super::{Overlay, Phase, Ui};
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
    /// A tab that moves along the bar.
    Tab {
        index: usize,
        /// The pane that had the focus before, and gets it back if the tab is dragged off the bar.
        before: Option<SessionId>,
    },
    /// A pane's header or its row in the sidebar, until the pointer has moved away from `from`.
    Pressed {
        session: SessionId,
        from: Point,
    },
    Carry(Movable),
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
    pub(super) mods: Mods,
    pub(super) at: Option<Point>,
    pub(super) drag: Option<Drag>,
    /// The cell of the last event that a program got.
    pub(super) reported: Option<ReportedCell>,
    pub(super) clicks: Clicks,
    pub(super) horizontal_wheel: Wheel,
    pub(super) vertical_wheel: Wheel,
}

impl Ui {
    pub(super) fn set_mods(&mut self, mods: Mods) {
        self.mouse.mods = mods;
        self.hover();
    }

    /// `None` when the pointer has left the window.
    pub(super) fn pointer_moved(&mut self, to: Option<Point>) {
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
            (Some(Drag::Tab { index, before }), _) => self.drag_tab(index, before, at),
            (Some(Drag::Pressed { session, from }), _) => {
                if at.x.abs_diff(from.x).max(at.y.abs_diff(from.y)) > self.view.measures.px(6) {
                    self.mouse.drag = Some(Drag::Carry(Movable::Pane(session)));
                    self.dirty = true;
                }
            }
            (Some(Drag::Carry(_)), _) => self.dirty = true,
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
        }
    }

    /// Along the bar a tab changes its place, and away from the bar it is carried.
    fn drag_tab(&mut self, index: usize, before: Option<SessionId>, at: Point) {
        let near_bar = self.view.regions.navigation.inset(-(self.view.measures.px(12) as i32));
        if !near_bar.contains(at) {
            self.mouse.drag =
                self.layout.tabs.get(index).map(|tab| Drag::Carry(Movable::Tab(tab.focus)));
            self.dirty = true;
            if let Some(before) = before {
                self.edit_layout(Edit::Focus(before));
            }
        } else if let Some(Control::Tab(to) | Control::CloseTab(to)) = self.mouse.hover
            && to != index
        {
            self.mouse.drag = Some(Drag::Tab { index: to, before });
            self.edit_layout(Edit::MoveTab(to));
        }
    }

    /// Brings the tree up to date with the state, and the hovered control with the tree.
    pub fn refresh_tree(&mut self) {
        if self.dirty {
            self.remake_tree();
        } else if self.screens_changed {
            let navigation = std::mem::take(&mut self.tree).into_navigation();
            self.tree = chrome::tree(self, navigation);
        }
        // Hovering can bring up another control under the pointer, such as a tab's close button.
        for _ in 0..2 {
            let hover = self.control_under_pointer();
            if hover == self.mouse.hover {
                return;
            }
            self.mouse.hover = hover;
            self.dirty = true;
            self.remake_tree();
        }
    }

    fn remake_tree(&mut self) {
        self.tree = chrome::tree(self, None);
        self.navigation_version += 1;
        self.schedule_ages();
    }

    fn control_under_pointer(&self) -> Option<Control> {
        match self.mouse.drag {
            Some(Drag::Thumb { session, .. }) => Some(Control::Scrollbar(session)),
            Some(Drag::Select(session) | Drag::Report(session, _)) => {
                Some(Control::Terminal(session))
            }
            Some(Drag::Divider(_)) => None,
            Some(Drag::Tab { .. } | Drag::Pressed { .. } | Drag::Carry(_)) | None => {
                self.tree.control_at(self.mouse.at?)
            }
        }
    }

    /// Works out what the pointer is over.
    pub(super) fn hover(&mut self) {
        self.refresh_tree();
        let wants_link = self.mouse.mods.contains(LINK_KEY) && !self.mouse.hidden;
        let link =
            if wants_link && self.mouse.drag.is_none() { self.link_under_pointer() } else { None };
        self.dirty |= link != self.mouse.link;
        self.mouse.link = link;
    }

    fn link_under_pointer(&self) -> Option<HoveredLink> {
        let area = self.text_under_pointer()?;
        let screen = &self.panes.get(&area.session)?.screen;
        let cell = area.nearest_cell(self.mouse.at?).in_text(screen);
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
        !matches!(self.overlay, None | Some(Overlay::Search(_) | Overlay::Sidebar(_)))
            || self.connection.phase != Phase::Open
    }

    pub(super) fn divider_under_pointer(&self) -> Option<&Divider> {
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
            Some(Drag::Carry(_)) => return CursorIcon::Grabbing,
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
}
