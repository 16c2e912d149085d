//! Carries out what keys, menus and buttons ask for.

use oriel_config::appearance::Action;
use oriel_protocol::layout::{Axis, Edit, Movable, Node, Place, Tab};
use oriel_protocol::viewer::{ClipboardKind, Readable, Reader, Scroll, ToHost};
use oriel_protocol::{AccessChange, SessionId};

use super::{Badge, Command, Effect, HintAction, MenuKind, Overlay, Ui};
use crate::Start;
use crate::geometry::{self, Direction};
use crate::text::hints::Hints;
use crate::text::targets;
use crate::widget::field::Field;

impl Ui {
    /// Whether the action has anything to act on.
    pub(super) fn applies(&self, action: Action, session: SessionId) -> bool {
        use Action::*;
        let is_split = |tab: &Tab| matches!(tab.root, Node::Split { .. });
        match action {
            NextTab | PreviousTab | MoveTabLeft | MoveTabRight | LastTab => {
                self.layout.tabs.len() > 1
            }
            Tab1 | Tab2 | Tab3 | Tab4 | Tab5 | Tab6 | Tab7 | Tab8 => {
                self.layout.tabs.len() > (action as usize - Tab1 as usize).max(1)
            }
            FocusLeft | FocusRight | FocusUp | FocusDown | NextPane | PreviousPane | ResizeLeft
            | ResizeRight | ResizeUp | ResizeDown | EqualizePanes | ZoomPane | SwapLeft
            | SwapRight | SwapUp | SwapDown | PaneToTab => {
                self.layout.active_tab().is_some_and(is_split)
            }
            ScrollLineUp | ScrollLineDown | ScrollPageUp | ScrollPageDown | ScrollToTop
            | ScrollToBottom | PreviousPrompt | NextPrompt => {
                self.panes.get(&session).is_some_and(|pane| !pane.screen.modes.alternate_screen)
            }
            PaneToWindow => !self.layout.is_whole(Movable::Pane(session)),
            _ => true,
        }
    }

    pub(super) fn act(&mut self, action: Action, tab: &Tab) {
        use Action as A;
        let session = tab.focus;
        let active = self.layout.active;
        let tabs = self.layout.tabs.len();
        let page =
            self.view.geometry.pane(session).map_or(1, |area| i64::from(area.size.rows.max(2) - 1));
        let split = |axis| Place::Split { beside: session, axis };
        let name = action.name();
        let was_in_sidebar = self.sidebar_input().is_some();
        let keeps_overlay =
            matches!(action, A::Paste | A::PasteSelection | A::Copy | A::CutAccess | A::Search);
        if !keeps_overlay && !name.starts_with("scroll_") && !name.starts_with("font_") {
            self.close_overlay();
        }
        match action {
            A::NewWindow => {
                let cwd = self.cwd(session).filter(|cwd| cwd.is_dir());
                self.open_window(
                    Start { cwd: Some(cwd.unwrap_or(".".into())), ..Start::default() },
                    None,
                );
            }
            A::NewTab => self.spawn(Place::Tab, None, Vec::new()),
            A::SplitRight => self.spawn(split(Axis::Horizontal), None, Vec::new()),
            A::SplitDown => self.spawn(split(Axis::Vertical), None, Vec::new()),
            A::ClosePane => self.close_sessions(vec![session], self.if_busy()),
            A::CloseTab => self.close_tab(active),
            A::CloseWindow => self.close(),
            A::HidePane => self.edit_layout(Edit::Hide(session)),

            A::NextTab => self.edit_layout(Edit::SelectTab((active + 1) % tabs)),
            A::PreviousTab => self.edit_layout(Edit::SelectTab((active + tabs - 1) % tabs)),
            A::MoveTabRight => self.edit_layout(Edit::MoveTab((active + 1) % tabs)),
            A::MoveTabLeft => self.edit_layout(Edit::MoveTab((active + tabs - 1) % tabs)),
            A::Tab1 | A::Tab2 | A::Tab3 | A::Tab4 | A::Tab5 | A::Tab6 | A::Tab7 | A::Tab8 => {
                self.edit_layout(Edit::SelectTab(action as usize - A::Tab1 as usize));
            }
            A::LastTab => self.edit_layout(Edit::SelectTab(tabs - 1)),
            A::RenameTab => {
                let mut field = Field::default();
                field.insert(tab.title.as_deref().unwrap_or_default());
                self.overlay = Some(Overlay::Rename(field));
            }

            A::FocusLeft => self.focus_towards(tab, Direction::Left),
            A::FocusRight => self.focus_towards(tab, Direction::Right),
            A::FocusUp => self.focus_towards(tab, Direction::Up),
            A::FocusDown => self.focus_towards(tab, Direction::Down),
            A::NextPane | A::PreviousPane => {
                let mut panes = tab.root.sessions();
                if action == A::PreviousPane {
                    panes.reverse();
                }
                let next = panes.iter().skip_while(|&&id| id != session).nth(1);
                self.edit_layout(Edit::Focus(*next.unwrap_or(&panes[0])));
            }
            A::ResizeLeft => self.move_divider(session, Direction::Left),
            A::ResizeRight => self.move_divider(session, Direction::Right),
            A::ResizeUp => self.move_divider(session, Direction::Up),
            A::ResizeDown => self.move_divider(session, Direction::Down),
            A::EqualizePanes => {
                for (path, ratio) in geometry::equal_ratios(&tab.root, &[]) {
                    self.edit_layout(Edit::SetRatio { path, ratio });
                }
            }
            A::ZoomPane => self.edit_layout(Edit::ToggleZoom),

            A::SwapLeft => self.swap_towards(tab, Direction::Left),
            A::SwapRight => self.swap_towards(tab, Direction::Right),
            A::SwapUp => self.swap_towards(tab, Direction::Up),
            A::SwapDown => self.swap_towards(tab, Direction::Down),
            A::PaneToTab if self.applies(action, session) => {
                self.relocate(Movable::Pane(session), Place::Tab)
            }
            A::PaneToTab => self.show_toast("It has a tab of its own already"),
            A::PaneToWindow => self.relocate(Movable::Pane(session), Place::Window),
            A::TabToWindow => self.relocate(Movable::Tab(session), Place::Window),
            A::MovePane => self.show_menu(MenuKind::MovePane),
            A::JoinPane => self.show_menu(MenuKind::JoinPane),
            A::SwapPane => self.show_menu(MenuKind::SwapPane),

            A::Copy => self.copy_selection(session),
            A::CopyMode => self.start_copy_mode(session),
            A::HistoryInPager => self.read(session, Readable::History, Reader::Pager),
            A::OutputInPager => self.read(session, Readable::LastOutput, Reader::Pager),
            A::HistoryInEditor => self.read(session, Readable::History, Reader::Editor),
            A::OutputInEditor => self.read(session, Readable::LastOutput, Reader::Editor),
            A::Paste => self.paste(ClipboardKind::Clipboard, session),
            A::PasteSelection => self.paste(ClipboardKind::Primary, session),
            A::SelectAll => self.select_all(session),
            A::CopyLastOutput => self.copy_last_output(session),
            A::Search => self.start_search(session),
            A::OpenHint => self.show_hints(session, HintAction::Open),
            A::CopyHint => self.show_hints(session, HintAction::Copy),

            A::ScrollLineUp => self.scroll(session, Scroll::Rows(-1)),
            A::ScrollLineDown => self.scroll(session, Scroll::Rows(1)),
            A::ScrollPageUp => self.scroll(session, Scroll::Rows(-page)),
            A::ScrollPageDown => self.scroll(session, Scroll::Rows(page)),
            A::ScrollToTop => self.scroll(session, Scroll::Line(0)),
            A::ScrollToBottom => self.scroll(session, Scroll::Bottom),
            A::PreviousPrompt => self.scroll(session, Scroll::PreviousPrompt),
            A::NextPrompt => self.scroll(session, Scroll::NextPrompt),
            A::ClearHistory => self.confirm_clear(session),

            A::FontBigger => self.zoom_by(1.0),
            A::FontSmaller => self.zoom_by(-1.0),
            A::FontReset => self.set_zoom(0.0),
            A::Fullscreen => self.effects.push(Effect::ToggleFullscreen),
            A::OpenSettings => self.open_settings(),

            A::Palette => self.show_menu(MenuKind::Palette),
            A::Sessions => self.show_menu(MenuKind::Sessions),
            A::Sidebar if was_in_sidebar => self.show_sidebar(false),
            A::Sidebar => self.enter_sidebar(),
            A::ToggleSidebar => self.show_sidebar(!self.has_sidebar()),
            A::AgentAccess => self.show_menu(MenuKind::Access),
            A::Journal => self.show_menu(MenuKind::Journal),
            A::SharePane => self.toggle_sharing(session),
            A::CutAccess => {
                self.send(ToHost::SetAccess(AccessChange::OFF));
                self.show_toast("Agent access is off");
            }
            A::NextWaiting => self.next_waiting(session),
        }
    }

    fn show_hints(&mut self, session: SessionId, action: HintAction) {
        let Some(pane) = self.panes.get(&session) else { return };
        let mut targets = targets::all(&pane.screen, self.cwd(session).as_deref());
        for target in &mut targets {
            target.keep_to_machine_of(session);
        }
        if action == HintAction::Open {
            targets.retain(|target| target.destination.is_some());
        }
        if targets.is_empty() {
            return self.show_toast("No link or path is on screen");
        }
        self.overlay = Some(Overlay::Hints { session, hints: Hints::new(targets), action });
    }

    fn open_settings(&mut self) {
        let path = self.home.settings().to_owned();
        if let Err(error) = oriel_config::write_template(&path)
            && !path.exists()
        {
            return self.show_toast(format!("Cannot create {error}"));
        }
        self.edit_file(&path, None);
    }

    /// Goes round the sessions that are blocked or have news; failing those, any that awaits input.
    fn next_waiting(&mut self, from: SessionId) {
        let after = self.sessions.range(from..).chain(self.sessions.range(..from));
        let others =
            after.filter(|(id, _)| **id != from).map(|(&id, session)| (id, session.badge()));
        let waiting = others.filter(|&(_, badge)| {
            badge.is_news() || matches!(badge, Badge::Interactive | Badge::Prompting)
        });
        match waiting.min_by_key(|&(_, badge)| std::cmp::Reverse(badge)) {
            Some((session, _)) => self.run(Command::GoTo(session)),
            None if self.sessions.values().any(|session| session.badge() == Badge::LinkDown) => {
                self.show_toast("No other session is known to wait, but a machine's link is down");
            }
            None => self.show_toast("No other session is waiting"),
        }
    }
}
