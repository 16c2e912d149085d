//! Carries out what keys, menus and buttons ask for.

use oriel_config::appearance::Action;
use oriel_protocol::layout::{Axis, Edit, Node, Place, Tab};
use oriel_protocol::viewer::{self, ClipboardKind, Scroll, ToHost};
use oriel_protocol::{AccessChange, Level, SessionId};
use oriel_screen::Input;

use super::clipboard::CopyPurpose;
use super::panes_and_tabs::IfBusy;
use super::{Badge, Command, Effect, HintAction, MenuKind, Overlay, Ui};
use crate::Start;
use crate::desktop::editor;
use crate::geometry::{self, Direction};
use crate::text::hints::Hints;

use crate::text::targets::{self, Destination};
use crate::widget::field::Field;

impl Ui {
    pub(super) fn run(&mut self, command: Command) {
        self.dirty = true;
        match command {
            Command::Action(action) => {
                if let Some(tab) = self.layout.active_tab().cloned() {
                    self.act(action, &tab);
                }
            }
            Command::Profile(name) => self.spawn(Place::Tab, Some(name), Vec::new()),
            Command::Connect(name) => self.run_oriel_in_tab(&["connect", "--in-tab", "--", &name]),
            Command::Disconnect(name) => self.run_oriel_in_tab(&["disconnect", "--", &name]),
            Command::GoTo(session) if self.layout.tab_of(session).is_some() => {
                self.edit_layout(Edit::Focus(session));
            }
            Command::GoTo(session)
                if self.sessions.get(&session).is_some_and(|known| known.info.in_window) =>
            {
                self.effects.push(Effect::Reveal(session));
            }
            Command::GoTo(session) => self.request(ToHost::Reveal { session, activation: None }),
            Command::SetAccess(change) => self.send(ToHost::SetAccess(change)),
            Command::Close(sessions) => self.close_sessions(sessions, IfBusy::End),
            Command::Paste(session, text) => {
                self.send(ToHost::Input { session, input: Input::Paste(text) })
            }
            Command::Open(destination) => self.effects.push(Effect::Open(destination)),
            Command::Copy(text) => {
                self.show_toast("Copied");
                self.effects.push(Effect::Copy(ClipboardKind::Clipboard, text));
            }
        }
    }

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
            | ResizeRight | ResizeUp | ResizeDown | EqualizePanes | ZoomPane => {
                self.layout.active_tab().is_some_and(is_split)
            }
            ScrollLineUp | ScrollLineDown | ScrollPageUp | ScrollPageDown | ScrollToTop
            | ScrollToBottom | PreviousPrompt | NextPrompt => {
                self.panes.get(&session).is_some_and(|pane| !pane.screen.modes.alternate_screen)
            }
            _ => true,
        }
    }

    fn act(&mut self, action: Action, tab: &Tab) {
        use Action as A;
        let session = tab.focus;
        let active = self.layout.active;
        let tabs = self.layout.tabs.len();
        let page =
            self.view.geometry.pane(session).map_or(1, |area| i64::from(area.size.rows.max(2) - 1));
        let split = |axis| Place::Split { beside: session, axis };
        let name = action.name();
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

            A::Copy => self.copy(session, CopyPurpose::Clipboard),
            A::Paste => self.paste(ClipboardKind::Clipboard, session),
            A::PasteSelection => self.paste(ClipboardKind::Primary, session),
            A::SelectAll => self.select_all(session),
            A::CopyLastOutput => {
                let selection = viewer::Selection::LastOutput;
                let token = CopyPurpose::LastOutput;
                self.request(ToHost::Text { session, selection, token });
            }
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
            A::ClearHistory => {
                self.send(ToHost::ClearHistory(session));
                self.show_toast("History and recording cleared");
            }

            A::FontBigger => self.zoom_by(1.0),
            A::FontSmaller => self.zoom_by(-1.0),
            A::FontReset => self.set_zoom(0.0),
            A::Fullscreen => self.effects.push(Effect::ToggleFullscreen),
            A::OpenSettings => self.open_settings(),

            A::Palette => self.show_menu(MenuKind::Palette),
            A::Sessions => self.show_menu(MenuKind::Sessions),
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

    /// Opens a link or a file. An unusual scheme needs the person's consent, because any program can
    /// print a link, and a scheme starts whichever application has registered it.
    pub(super) fn open(&mut self, destination: Destination) {
        let is_usual = |url: &str| {
            let scheme = url.split(':').next().unwrap_or_default().to_lowercase();
            matches!(scheme.as_str(), "http" | "https" | "mailto" | "ftp")
        };
        match destination {
            Destination::Url(url) if !is_usual(&url) => self.confirm_open(url),
            usual => self.effects.push(Effect::Open(usual)),
        }
    }

    /// Opens the file in the person's editor, in a tab; without one, in the desktop's.
    fn open_settings(&mut self) {
        let path = self.home.settings().to_owned();
        if let Err(error) = oriel_config::write_template(&path)
            && !path.exists()
        {
            return self.show_toast(format!("Cannot create {error}"));
        }
        match editor::command() {
            Ok(Some(editor)) => {
                let command = editor.into_iter().map(Into::into).chain([path.into()]);
                self.spawn(Place::Tab, None, command.collect());
            }
            Ok(None) => self.effects.push(Effect::Open(Destination::Path(path))),
            Err(why) => self.show_toast(why),
        }
    }

    fn toggle_sharing(&mut self, session: SessionId) {
        let Some(info) = self.sessions.get(&session).map(|session| &session.info) else { return };
        if info.owner == oriel_protocol::Owner::Agent {
            return self.show_toast("An agent started this session, so it is always shared");
        }
        let share = !info.shared;
        self.request(ToHost::Share { session, shared: share });
        self.show_toast(match self.access.observe {
            Level::Off if share => "Shared, but agent access is still off",
            _ if share => "This pane is shared with agents",
            Level::All => "No longer shared, but access still covers every pane",
            _ => "This pane is no longer shared",
        });
    }

    /// Goes round the sessions that are blocked or have news; failing those, any that awaits input.
    fn next_waiting(&mut self, from: SessionId) {
        let after = self.sessions.range(from..).chain(self.sessions.range(..from));
        let others =
            after.filter(|(id, _)| **id != from).map(|(&id, session)| (id, session.badge()));
        let waiting = others.filter(|&(_, badge)| badge.is_news() || badge == Badge::Interactive);
        match waiting.min_by_key(|&(_, badge)| std::cmp::Reverse(badge)) {
            Some((session, _)) => self.run(Command::GoTo(session)),
            None => self.show_toast("No other session is waiting"),
        }
    }
}
