//! Carries out what keys, menus and buttons ask for.

use oriel_config::appearance::Action;
use oriel_protocol::layout::{Axis, Edit, Node, Place, Tab};
use oriel_protocol::viewer::{self, Launch, Scroll, ToHost};
use oriel_protocol::{AccessChange, Level, SessionId, Status};
use oriel_screen::{Input, Position, Size};

use super::host::Purpose;
use super::{Badge, Command, Effect, MenuKind, Overlay, Ui};
use crate::desktop::clipboard::Board;
use crate::desktop::editor;
use crate::geometry::{self, Direction, Geometry};
use crate::text::hints::Hints;
use crate::text::selection::Selection;
use crate::text::targets::{self, Destination};
use crate::widget::field::Field;

/// A split that would leave less than this is refused.
const SMALLEST_PANE: Size = Size { cols: 8, rows: 2 };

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
            Command::GoTo(session) if self.layout.tab_of(session).is_some() => {
                self.edit(Edit::Focus(session));
            }
            Command::GoTo(session) => self.edit(Edit::Show { session, place: Place::Tab }),
            Command::SetAccess(change) => self.send(ToHost::SetAccess(change)),
            Command::Close(sessions) => self.close_sessions(sessions, true),
            Command::Paste(session, text) => {
                self.send(ToHost::Input { session, input: Input::Paste(text) })
            }
            Command::Open(destination) => self.effects.push(Effect::Open(destination)),
            Command::Copy(text) => {
                self.tell("Copied");
                self.effects.push(Effect::Copy(Board::Clipboard, text));
            }
        }
    }

    /// Whether the action has anything to act on.
    pub(super) fn applies(&self, action: Action, session: SessionId) -> bool {
        use Action::*;
        let is_split = |tab: &Tab| matches!(tab.root, Node::Split { .. });
        match action {
            NextTab | PreviousTab | MoveTabLeft | MoveTabRight | LastTab | Tab1 | Tab2 | Tab3
            | Tab4 | Tab5 | Tab6 | Tab7 | Tab8 => self.layout.tabs.len() > 1,
            FocusLeft | FocusRight | FocusUp | FocusDown | NextPane | PreviousPane | ResizeLeft
            | ResizeRight | ResizeUp | ResizeDown | EqualizePanes | ZoomPane => {
                self.layout.active_tab().is_some_and(is_split)
            }
            ScrollLineUp | ScrollLineDown | ScrollPageUp | ScrollPageDown | ScrollToTop
            | ScrollToBottom => {
                self.panes.get(&session).is_some_and(|pane| !pane.screen.modes.alternate_screen)
            }
            _ => true,
        }
    }

    fn act(&mut self, action: Action, tab: &Tab) {
        use Action as A;
        let (session, active, tabs) = (tab.focus, self.layout.active, self.layout.tabs.len());
        let page =
            self.geometry.pane(session).map_or(1, |area| i64::from(area.size.rows.max(2) - 1));
        let name = action.name();
        let stays =
            matches!(action, A::Paste | A::PasteSelection | A::Copy | A::CutAccess | A::Search);
        if !stays && !name.starts_with("scroll_") && !name.starts_with("font_") {
            self.close_overlay();
        }
        match action {
            A::NewWindow => {
                let cwd = self.cwd(session).filter(|cwd| cwd.is_dir());
                self.effects.push(Effect::NewWindow(Some(cwd.unwrap_or(".".into()))));
            }
            A::NewTab => self.spawn(Place::Tab, None, Vec::new()),
            A::SplitRight => self.spawn(
                Place::Split { beside: session, axis: Axis::Horizontal },
                None,
                Vec::new(),
            ),
            A::SplitDown => {
                self.spawn(Place::Split { beside: session, axis: Axis::Vertical }, None, Vec::new())
            }
            A::ClosePane => self.close_sessions(vec![session], !self.settings.window.confirm_close),
            A::CloseTab => self.close_tab(active),
            A::CloseWindow => self.close(),
            A::HidePane => self.edit(Edit::Hide(session)),

            A::NextTab => self.edit(Edit::SelectTab((active + 1) % tabs)),
            A::PreviousTab => self.edit(Edit::SelectTab((active + tabs - 1) % tabs)),
            A::MoveTabRight => self.edit(Edit::MoveTab((active + 1) % tabs)),
            A::MoveTabLeft => self.edit(Edit::MoveTab((active + tabs - 1) % tabs)),
            A::Tab1 | A::Tab2 | A::Tab3 | A::Tab4 | A::Tab5 | A::Tab6 | A::Tab7 | A::Tab8 => {
                self.edit(Edit::SelectTab(action as usize - A::Tab1 as usize));
            }
            A::LastTab => self.edit(Edit::SelectTab(tabs - 1)),
            A::RenameTab => {
                let mut field = Field::default();
                field.insert(tab.title.as_deref().unwrap_or_default());
                self.overlay = Some(Overlay::Rename(field));
            }

            A::FocusLeft => self.focus_towards(tab, (-1, 0)),
            A::FocusRight => self.focus_towards(tab, (1, 0)),
            A::FocusUp => self.focus_towards(tab, (0, -1)),
            A::FocusDown => self.focus_towards(tab, (0, 1)),
            A::NextPane | A::PreviousPane => {
                let mut panes = tab.root.sessions();
                if action == A::PreviousPane {
                    panes.reverse();
                }
                let next = panes.iter().skip_while(|&&id| id != session).nth(1);
                self.edit(Edit::Focus(*next.unwrap_or(&panes[0])));
            }
            A::ResizeLeft => self.move_divider(session, (-1, 0)),
            A::ResizeRight => self.move_divider(session, (1, 0)),
            A::ResizeUp => self.move_divider(session, (0, -1)),
            A::ResizeDown => self.move_divider(session, (0, 1)),
            A::EqualizePanes => {
                for (path, ratio) in geometry::equal_ratios(&tab.root, &[]) {
                    self.edit(Edit::SetRatio { path, ratio });
                }
            }
            A::ZoomPane => self.edit(Edit::ToggleZoom),

            A::Copy => self.copy(session, Purpose::Clipboard),
            A::Paste => self.paste(Board::Clipboard, session),
            A::PasteSelection => self.paste(Board::Primary, session),
            A::SelectAll => self.select_all(session),
            A::CopyLastOutput => {
                let (selection, token) =
                    (viewer::Selection::LastOutput, Purpose::LastOutput as u64);
                self.ask(ToHost::Text { session, selection, token });
            }
            A::Search => self.start_search(session),
            A::OpenHint | A::CopyHint => self.show_hints(session, action == A::CopyHint),

            A::ScrollLineUp => self.send(ToHost::Scroll { session, scroll: Scroll::Rows(-1) }),
            A::ScrollLineDown => self.send(ToHost::Scroll { session, scroll: Scroll::Rows(1) }),
            A::ScrollPageUp => self.send(ToHost::Scroll { session, scroll: Scroll::Rows(-page) }),
            A::ScrollPageDown => self.send(ToHost::Scroll { session, scroll: Scroll::Rows(page) }),
            A::ScrollToTop => self.send(ToHost::Scroll { session, scroll: Scroll::Line(0) }),
            A::ScrollToBottom => self.send(ToHost::Scroll { session, scroll: Scroll::Bottom }),
            A::PreviousPrompt => {
                self.send(ToHost::Scroll { session, scroll: Scroll::PreviousPrompt })
            }
            A::NextPrompt => self.send(ToHost::Scroll { session, scroll: Scroll::NextPrompt }),
            A::ClearHistory => {
                self.send(ToHost::ClearHistory(session));
                self.tell("History and recording cleared");
            }

            A::FontBigger => self.set_zoom(self.zoom + 1.0),
            A::FontSmaller => self.set_zoom(self.zoom - 1.0),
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
                self.tell("Agent access is off");
            }
            A::NextWaiting => self.next_waiting(session),
        }
    }

    fn spawn(&mut self, place: Place, profile: Option<String>, command: Vec<std::ffi::OsString>) {
        // The session starts at the size that it will have, so that its first prompt fits.
        let (new, mut layout) = (SessionId(u64::MAX), self.layout.clone());
        layout.apply(Edit::Show { session: new, place });
        let area = layout
            .active_tab()
            .and_then(|tab| Geometry::new(tab, self.size, self.measures).pane(new));
        let Some(size) = area.map(|area| area.size) else { return };
        if place != Place::Tab && (size.cols < SMALLEST_PANE.cols || size.rows < SMALLEST_PANE.rows)
        {
            return self.tell("This pane is too small to split");
        }
        let launch = Launch { command, profile, cwd: None, beside: self.focus(), size };
        self.ask(ToHost::Spawn { launch, place: Some(place) });
    }

    fn close_sessions(&mut self, sessions: Vec<SessionId>, force: bool) {
        sessions.into_iter().for_each(|session| self.ask(ToHost::Close { session, force }));
    }

    /// Asks before any pane is closed, so that Cancel leaves the tab whole.
    pub(super) fn close_tab(&mut self, index: usize) {
        let Some(sessions) = self.layout.tabs.get(index).map(|tab| tab.root.sessions()) else {
            return;
        };
        let mut infos = sessions.iter().filter_map(|id| self.sessions.get(id)).map(|it| &it.info);
        let busy = infos
            .find(|info| info.reported || !matches!(info.status, Status::Idle | Status::Exited));
        match (busy.map(|info| info.foreground.clone()), self.settings.window.confirm_close) {
            (Some(job), true) if sessions.len() > 1 => self.confirm_close(sessions, &job),
            (_, confirm) => self.close_sessions(sessions, !confirm),
        }
    }

    fn focus_towards(&mut self, tab: &Tab, direction: Direction) {
        let all = Geometry::new(&Tab { zoomed: false, ..tab.clone() }, self.size, self.measures);
        if let Some(neighbour) = all.neighbour(tab.focus, direction) {
            self.edit(Edit::Focus(neighbour));
        }
    }

    fn move_divider(&mut self, session: SessionId, (dx, dy): Direction) {
        let axis = if dx == 0 { Axis::Vertical } else { Axis::Horizontal };
        let Some(divider) = self.geometry.divider_of(session, axis) else { return };
        let (width, height) = (self.measures.cell.0 as i32, self.measures.cell.1 as i32);
        let ratio =
            divider.ratio_at((divider.line.x + 2 * dx * width, divider.line.y + dy * height));
        self.edit(Edit::SetRatio { path: divider.path.clone(), ratio });
    }

    /// Asks the host for the selected text, which may reach beyond what is on screen.
    pub(super) fn copy(&mut self, session: SessionId, purpose: Purpose) {
        let selected = self.panes.get(&session).and_then(|pane| pane.selection.as_ref());
        let Some(selected) = selected.filter(|selection| !selection.is_empty()) else { return };
        let range = selected.range();
        let selection = match selected.block() {
            Some(cols) => viewer::Selection::Block {
                first: range.start,
                last: Position { col: range.end.col - 1, ..range.end },
                cols: cols.start as u16..cols.end as u16,
            },
            None => viewer::Selection::Stream(range),
        };
        self.ask(ToHost::Text { session, selection, token: purpose as u64 });
    }

    fn select_all(&mut self, session: SessionId) {
        let Some(pane) = self.panes.get_mut(&session) else { return };
        let top = pane.screen.top.line;
        let first = if pane.history.is_empty() { top } else { pane.history.start };
        let last = match pane.scrolled {
            true => pane.history.end + u64::from(pane.screen.size.rows),
            false => {
                let rows = pane.screen.rows.iter().rposition(|row| !row.trimmed().is_empty());
                pane.screen.position(rows.unwrap_or(0) as u16, 0).line
            }
        };
        pane.selection =
            Some(Selection::of(Position::start_of(first)..Position { line: last, col: u32::MAX }));
        self.copy(session, Purpose::Primary);
    }

    fn show_hints(&mut self, session: SessionId, copy: bool) {
        let Some(pane) = self.panes.get(&session) else { return };
        let mut targets = targets::all(&pane.screen, self.cwd(session).as_deref());
        targets.retain(|target| copy || target.destination.is_some());
        if targets.is_empty() {
            return self.tell("No link or path is on screen");
        }
        self.overlay = Some(Overlay::Hints { session, hints: Hints::new(targets), copy });
    }

    /// Any program can print a link, and an unusual scheme starts whatever has registered it.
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
        let create = || std::fs::OpenOptions::new().append(true).create(true).open(&path).map(drop);
        if !path.exists()
            && let Err(error) =
                path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| create())
        {
            return self.tell(format!("Cannot create {}: {error}", path.display()));
        }
        match editor::command() {
            Ok(Some(editor)) => {
                let command = editor.into_iter().map(Into::into).chain([path.into()]);
                self.spawn(Place::Tab, None, command.collect());
            }
            Ok(None) => self.effects.push(Effect::Open(Destination::Path(path))),
            Err(why) => self.tell(why),
        }
    }

    fn set_zoom(&mut self, points: f32) {
        let size = self.settings.font.size;
        self.zoom = points.clamp(4.0 - size, 144.0 - size);
        self.tell(format!("{} pt", size + self.zoom));
    }

    fn toggle_sharing(&mut self, session: SessionId) {
        let Some(info) = self.sessions.get(&session).map(|session| &session.info) else { return };
        if info.owner == oriel_protocol::Owner::Agent {
            return self.tell("An agent started this session, so it is always shared");
        }
        let share = !info.shared;
        self.ask(ToHost::Share { session, shared: share });
        self.tell(match (share, self.access.observe) {
            (true, Level::Off) => "Shared, but agent access is still off",
            (true, _) => "This pane is shared with agents",
            (false, Level::All) => "No longer shared, but access still covers every pane",
            (false, _) => "This pane is no longer shared",
        });
    }

    /// Goes round the sessions that are blocked or have news; failing those, any that awaits input.
    fn next_waiting(&mut self, from: SessionId) {
        let after = self.sessions.range(from..).chain(self.sessions.range(..from));
        let others =
            after.filter(|(id, _)| **id != from).map(|(&id, session)| (id, session.badge()));
        let waiting =
            others.filter(|&(_, badge)| badge >= Badge::Rang || badge == Badge::Interactive);
        match waiting.min_by_key(|&(_, badge)| std::cmp::Reverse(badge)) {
            Some((session, _)) => self.run(Command::GoTo(session)),
            None => self.tell("No other session is waiting"),
        }
    }
}
