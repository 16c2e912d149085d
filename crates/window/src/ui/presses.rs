//! What pressing and releasing a mouse button does.

use std::time::Instant;

use oriel_config::appearance::Action;
use oriel_protocol::layout::Edit;
use oriel_protocol::viewer::ClipboardKind;
use oriel_render::Point;
use oriel_screen::{MouseAction, MouseButton};

use super::clipboard::CopyPurpose;
use super::mouse::Drag;
use super::{Command, Effect, MenuKind, Overlay, Ui};
use crate::geometry::PaneArea;
use crate::tree::Control;

impl Ui {
    pub(super) fn press(&mut self, button: MouseButton, time: Instant) {
        let Some(at) = self.mouse.at.filter(|_| self.mouse.drag.is_none()) else { return };
        let clicks = self.mouse.clicks.press(time, at, self.view.measures.px(4));
        self.hover();
        self.dirty = true;
        if let Some(control) = self.mouse.hover {
            self.press_control(control, button, clicks, at);
        }
    }

    pub(super) fn press_control(
        &mut self,
        control: Control,
        button: MouseButton,
        clicks: u8,
        at: Point,
    ) {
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
            (Control::Session(session), MouseButton::Middle) => self.run(Command::Close(session)),
            (Control::Session(session), MouseButton::Right) => {
                self.show_menu(MenuKind::Context(at, Some(session)))
            }
            (_, button) if button != MouseButton::Left => {}
            (Control::Session(session), _) if clicks == 2 && self.focus() == Some(session) => {
                self.run(Command::Action(Action::RenameTab));
            }
            (Control::Session(session), _) => {
                self.mouse.drag = Some(Drag::Pressed { session, from: at })
            }
            (Control::Group(member), _) => self.toggle_group(member),
            (Control::Filter, _) => self.enter_sidebar(),
            (Control::Tab(_), _) if clicks == 2 => self.run(Command::Action(Action::RenameTab)),
            (Control::Tab(index), _) => {
                self.close_overlay();
                self.mouse.drag = Some(Drag::Tab { index, before: self.focus() });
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
                    self.accept(self.mouse.mods);
                }
            }
            (Control::Choice(index), _) => {
                if let Some(Overlay::Confirm(confirm)) = &mut self.overlay {
                    confirm.selected = index;
                    self.accept(self.mouse.mods);
                }
            }
            (Control::Banner, _) => self.messages.settings_error = None,
            (Control::Bar | Control::Panel | Control::CloseTab(_), _) => {}
        }
    }

    fn press_pane(&mut self, area: PaneArea, button: MouseButton, clicks: u8, at: Point) {
        let session = area.session;
        if self.sidebar_input().is_some() {
            self.close_overlay();
        }
        if self.focus() != Some(session) {
            self.edit_layout(Edit::Focus(session));
        }
        let link = self.mouse.link.as_ref().and_then(|link| link.target.destination.clone());
        let on_header = !area.body.contains(at);
        match (button, link) {
            (MouseButton::Left, _) if on_header && clicks == 2 => {
                self.edit_layout(Edit::ToggleZoom)
            }
            (MouseButton::Left, _) if on_header => {
                self.mouse.drag = Some(Drag::Pressed { session, from: at })
            }
            (MouseButton::Left, Some(destination)) => self.open(destination),
            _ if !on_header && self.report_mouse(session, MouseAction::Press(button)) => {
                self.mouse.drag = Some(Drag::Report(session, button));
            }
            (MouseButton::Left, None) => self.start_selection(area, clicks, at),
            (MouseButton::Middle, _) => self.paste(ClipboardKind::Primary, session),
            (MouseButton::Right, _) => self.show_menu(MenuKind::Context(at, None)),
            _ => {}
        }
    }

    pub(super) fn release(&mut self, button: MouseButton) {
        self.refresh_tree();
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
            Some(Drag::Pressed { session, .. }) => {
                self.close_overlay();
                self.run(Command::GoTo(session));
            }
            Some(Drag::Carry(what)) => {
                self.dirty = true;
                self.let_go(what);
            }
            _ => {}
        }
        self.hover();
    }
}
