//! Moving panes and tabs: by key, from a menu, or by dragging them.

use oriel_protocol::SessionId;
use oriel_protocol::layout::{Axis, Edit, Movable, Place};
use oriel_protocol::viewer::ToHost;
use oriel_render::{Point, Rect};

use super::mouse::Drag;
use super::{Effect, Ui};
use crate::geometry::{PaneArea, cut};
use crate::tree::Control;

/// A pointer that is nearer than this share of a pane to one of its edges would split it there.
const EDGE: f32 = 0.3;

/// What letting go does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Landing {
    At(Place),
    Swap(SessionId),
    /// It is outside the window, perhaps over another.
    Outside,
}

/// Where something that is being dragged would go.
pub struct DropTarget {
    pub landing: Landing,
    /// The room that it would take, if that is on screen.
    pub preview: Option<Rect>,
}

impl Ui {
    /// Moves a pane or a tab, and follows it if it leaves the window.
    pub(super) fn relocate(&mut self, what: Movable, place: Place) {
        if place == Place::Window && self.layout.is_whole(what) {
            return self.show_toast("It has a window of its own already");
        }
        let edit = Edit::Move { what, place };
        let is_elsewhere = |beside| self.layout.tab_of(beside).is_none();
        if place == Place::Window || place.beside().is_some_and(is_elsewhere) {
            self.edit_layout(edit);
            self.effects.push(Effect::Reveal(what.session()));
        } else if self.size_after(edit.clone(), what.session()).is_some() {
            self.edit_layout(edit);
            if place == Place::BackgroundTab {
                self.edit_layout(Edit::Focus(what.session()));
            }
        }
    }

    /// What is being dragged, and where the pointer is.
    pub fn carried(&self) -> Option<(Movable, Point)> {
        let Some(Drag::Carry(what)) = self.mouse.drag else { return None };
        Some((what, self.mouse.at?))
    }

    /// Where `what` would go if it were let go now.
    pub fn drop_target(&self, what: Movable) -> Option<DropTarget> {
        let at = self.mouse.at?;
        let beside = |beside| Landing::At(Place::Split { beside, axis: Axis::Horizontal });
        let without_preview = |landing| DropTarget { landing, preview: None };
        let target = match self.mouse.hover {
            _ if !self.tree.place.contains(at) => without_preview(Landing::Outside),
            Some(Control::Terminal(id) | Control::Header(id) | Control::Scrollbar(id)) => {
                let can_swap = what == Movable::Pane(what.session())
                    || self.layout.is_tab(Movable::Pane(what.session()));
                target_in_pane(&self.view.geometry.pane(id)?, at, can_swap)
            }
            Some(Control::Tab(index) | Control::CloseTab(index)) => {
                without_preview(beside(self.layout.tabs.get(index)?.focus))
            }
            Some(Control::Session(id)) if self.sessions.get(&id)?.info.in_window => {
                without_preview(beside(id))
            }
            Some(Control::Bar | Control::Button(_)) => {
                without_preview(Landing::At(Place::BackgroundTab))
            }
            _ => return None,
        };
        let is_pointless = match target.landing {
            Landing::At(place) => self.layout.is_circular(what, place),
            Landing::Swap(other) => other == what.session(),
            Landing::Outside => false,
        };
        (!is_pointless).then_some(target)
    }

    /// Says whether anything was being dragged.
    pub(super) fn cancel_carrying(&mut self) -> bool {
        let carried = self.mouse.drag.take_if(|drag| matches!(drag, Drag::Carry(_)));
        self.dirty |= carried.is_some();
        carried.is_some()
    }

    pub(super) fn let_go(&mut self, what: Movable) {
        match self.drop_target(what).map(|target| target.landing) {
            Some(Landing::At(place)) => self.relocate(what, place),
            Some(Landing::Swap(other)) => {
                self.edit_layout(Edit::Swap(what.session(), other));
                self.edit_layout(Edit::Focus(what.session()));
            }
            Some(Landing::Outside) => self.request(ToHost::DroppedOutside(what)),
            None => {}
        }
    }

    /// Something has been dragged out of another window and let go, which is here if the pointer is.
    pub(super) fn take_drop(&mut self, what: Movable) -> Result<(), String> {
        // After a drag of its own, a window may have last seen the pointer outside itself.
        if !self.mouse.at.is_some_and(|at| self.tree.place.contains(at)) {
            return Err("the pointer is elsewhere".into());
        }
        self.close_overlay();
        self.refresh_tree();
        // The person has seen no preview here, so nothing is sent away in exchange.
        let place = match self.drop_target(what).map(|target| target.landing) {
            Some(Landing::At(place)) => place,
            _ => Place::BackgroundTab,
        };
        self.relocate(what, place);
        self.effects.push(Effect::Raise(None));
        Ok(())
    }
}

/// The half of the pane at the nearest edge, or from the middle all of it.
fn target_in_pane(pane: &PaneArea, at: Point, can_swap: bool) -> DropTarget {
    let outer = pane.outer;
    let beside = pane.session;
    let across = (at.x - outer.x) as f32 / outer.width as f32;
    let down = (at.y - outer.y) as f32 / outer.height as f32;
    let from_edge = |share: f32| share.min(1.0 - share);
    let (axis, share, length) = if from_edge(across) < from_edge(down) {
        (Axis::Horizontal, across, outer.width)
    } else {
        (Axis::Vertical, down, outer.height)
    };
    let (first, second) = cut(outer, axis, length / 2);
    let (landing, preview) = if can_swap && from_edge(share) > EDGE {
        (Landing::Swap(beside), outer)
    } else if share < 0.5 {
        (Landing::At(Place::SplitBefore { beside, axis }), first)
    } else {
        (Landing::At(Place::Split { beside, axis }), second)
    };
    DropTarget { landing, preview: Some(preview) }
}
