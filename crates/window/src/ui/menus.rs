//! What the menus list and what the dialogs ask.

use oriel_config::appearance::{Action, Binding};
use oriel_protocol::{AccessChange, Level, SessionId, journal};

use super::{Badge, Overlay, Ui};
use crate::text::targets::Destination;
use crate::widget::menu::{Item, Menu};

/// What choosing a menu's line, or a dialog's button, does.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Action(Action),
    Profile(String),
    GoTo(SessionId),
    SetAccess(AccessChange),
    /// Ends the sessions without asking again.
    Close(Vec<SessionId>),
    Paste(SessionId, String),
    Open(Destination),
    Copy(String),
}

/// Which menu it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuKind {
    /// Sessions with news, profiles, actions, and then the other sessions.
    Palette,
    Sessions,
    Access,
    Journal,
    /// The right button's menu, at a point.
    Context((i32, i32)),
}

/// A question.
pub struct Confirm {
    pub title: String,
    pub message: String,
    /// Text from outside, quoted line by line.
    pub quote: Vec<String>,
    pub button: &'static str,
    pub command: Command,
}

const ACCESS: [(Level, Level, &str); 6] = [
    (Level::Off, Level::Off, "Off"),
    (Level::Shared, Level::Off, "Read shared panes"),
    (Level::Shared, Level::Shared, "Read and type in shared panes"),
    (Level::All, Level::Off, "Read every pane"),
    (Level::All, Level::Shared, "Read every pane, type in shared panes"),
    (Level::All, Level::All, "Read and type in every pane"),
];

impl Ui {
    pub(super) fn show_menu(&mut self, kind: MenuKind) {
        let mut menu = Menu::new(self.items(kind));
        if kind == MenuKind::Access {
            let now = (self.access.observe, self.access.act.min(self.access.observe));
            menu.select(
                ACCESS.iter().position(|&(observe, act, _)| (observe, act) == now).unwrap_or(0),
            );
        }
        self.overlay = Some(Overlay::Menu(kind, menu));
        self.fit_overlay();
    }

    /// A session or the access has changed.
    pub(super) fn refresh_menu(&mut self) {
        self.dirty = true;
        let Some(Overlay::Menu(kind, _)) = self.overlay else { return };
        let items = (kind != MenuKind::Journal).then(|| self.items(kind));
        if let (Some(Overlay::Menu(_, menu)), Some(items)) = (&mut self.overlay, items) {
            menu.replace(items);
        }
    }

    pub fn menu_line_height(&self) -> u32 {
        self.measures.cell.1 + self.measures.px(8)
    }

    /// Follows a change of the window's size or its focused pane.
    pub(super) fn fit_overlay(&mut self) {
        let (lines, focus) = ((self.size.1 / self.menu_line_height()) as usize, self.focus());
        match &mut self.overlay {
            Some(Overlay::Menu(MenuKind::Context(_), menu)) => {
                menu.set_room(lines.saturating_sub(1))
            }
            Some(Overlay::Menu(_, menu)) => menu.set_room(lines.saturating_sub(5).min(14)),
            Some(
                Overlay::Search(super::Search { session, .. }) | Overlay::Hints { session, .. },
            ) if Some(*session) != focus => {
                self.overlay = None;
            }
            _ => {}
        }
    }

    fn items(&self, kind: MenuKind) -> Vec<Item<Command>> {
        use Action::*;
        let actions =
            |actions: &'static [Action]| actions.iter().map(|&action| self.action_item(action));
        match kind {
            MenuKind::Palette => {
                let urgent = self.sessions.values().filter(|it| it.badge() > Badge::Failed).count();
                let mut items: Vec<_> = self.session_items().collect();
                items.splice(urgent..urgent, self.profile_items().chain(actions(Action::ALL)));
                items
            }
            MenuKind::Sessions => self.session_items().collect(),
            MenuKind::Access => self.access_items().chain(actions(&[SharePane, Journal])).collect(),
            MenuKind::Journal => self.journal_items(),
            MenuKind::Context(_) => actions(&[
                Copy, Paste, Search, SplitRight, SplitDown, SharePane, Palette, ClosePane,
            ])
            .collect(),
        }
    }

    /// The key for a binding, or nothing.
    pub fn key_for(&self, binding: &Binding) -> String {
        self.settings.keys.chord_for(binding).map(|chord| chord.to_string()).unwrap_or_default()
    }

    fn action_item(&self, action: Action) -> Item<Command> {
        let shared =
            self.focus().and_then(|id| self.sessions.get(&id)).is_some_and(|it| it.info.shared);
        let title = match action {
            Action::SharePane if shared => "Stop sharing this pane with agents",
            _ => action.title(),
        };
        Item {
            note: self.key_for(&Binding::Action(action)),
            ..Item::new(title, Command::Action(action))
        }
    }

    fn profile_items(&self) -> impl Iterator<Item = Item<Command>> {
        self.settings.profiles.keys().map(|name| Item {
            detail: "profile".into(),
            note: self.key_for(&Binding::Profile(name.clone())),
            ..Item::new(format!("New tab: {name}"), Command::Profile(name.clone()))
        })
    }

    /// The most urgent first.
    fn session_items(&self) -> impl Iterator<Item = Item<Command>> {
        let mut sessions: Vec<_> = self.sessions.values().collect();
        sessions.sort_by_key(|session| std::cmp::Reverse(session.badge().max(Badge::Failed)));
        sessions.into_iter().map(|session| {
            let id = session.info.id;
            let shown = match self.layout.tab_of(id) {
                Some(index) => format!("tab {}", index + 1),
                None if session.info.in_window => "other window".into(),
                None => "no window".into(),
            };
            Item {
                detail: format!("{id}  {}", session.place()),
                note: format!("{} · {shown}", session.state()),
                ..Item::new(&session.title, Command::GoTo(id))
            }
        })
    }

    fn access_items(&self) -> impl Iterator<Item = Item<Command>> {
        let access = self.access;
        let levels = ACCESS.into_iter().map(move |(observe, act, title)| {
            let export = (observe == Level::Off).then_some(false);
            let change = AccessChange { observe: Some(observe), act: Some(act), export };
            let current = (access.observe, access.act.min(access.observe)) == (observe, act);
            Item {
                note: if current { "✓ now" } else { "" }.into(),
                ..Item::new(title, Command::SetAccess(change))
            }
        });
        let change = AccessChange { export: Some(!access.export), ..AccessChange::default() };
        let title = if access.export { "Forbid replay exports" } else { "Allow replay exports" };
        levels.chain([Item::new(title, Command::SetAccess(change))])
    }

    /// The newest first. Choosing one copies it.
    fn journal_items(&self) -> Vec<Item<Command>> {
        let item = |entry: &journal::Entry| {
            let count = if entry.count > 1 { format!(" ×{}", entry.count) } else { String::new() };
            let time = entry.time.get(5..19).unwrap_or_default().replace('T', " ");
            Item {
                detail: entry.caller.clone(),
                note: format!("{} · {time} UTC", entry.outcome),
                ..Item::new(
                    format!("{} {}{count}", entry.tool, entry.target),
                    Command::Copy(entry.to_string()),
                )
            }
        };
        match journal::read(&self.home) {
            Ok(entries) => entries.iter().rev().map(item).collect(),
            Err(error) => vec![Item::new(
                format!("Cannot read the journal: {error}"),
                Command::Copy(error.to_string()),
            )],
        }
    }

    fn confirm(&mut self, confirm: Confirm) {
        self.overlay = Some(Overlay::Confirm(confirm));
        self.dirty = true;
    }

    pub(super) fn confirm_close(&mut self, mut sessions: Vec<SessionId>, job: &str) {
        if let Some(Overlay::Confirm(Confirm { command: Command::Close(earlier), .. })) =
            &mut self.overlay
        {
            sessions.append(earlier);
        }
        self.confirm(Confirm {
            title: match sessions.len() {
                1 => "Close this pane?".into(),
                count => format!("Close these {count} panes?"),
            },
            message: format!("{job} is still running, and will be ended."),
            quote: Vec::new(),
            button: "Close",
            command: Command::Close(sessions),
        });
    }

    pub(super) fn confirm_paste(&mut self, session: SessionId, text: String) {
        let lines = || text.lines().flat_map(|line| line.split('\r'));
        self.confirm(Confirm {
            title: match lines().count() {
                1 => "Paste this line?".into(),
                count => format!("Paste {count} lines?"),
            },
            message: "This program takes a paste as typing, so each line may run at once.".into(),
            quote: lines().take(6).map(|line| line.chars().take(200).collect()).collect(),
            button: "Paste",
            command: Command::Paste(session, text.clone()),
        });
    }

    pub(super) fn confirm_open(&mut self, url: String) {
        self.confirm(Confirm {
            title: "Open this link?".into(),
            message: "It is not a web address, and will start another application.".into(),
            quote: vec![url.clone()],
            button: "Open",
            command: Command::Open(Destination::Url(url)),
        });
    }
}
