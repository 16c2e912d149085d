//! What the menus list.

use oriel_config::appearance::{Action, Binding};
use oriel_protocol::layout::Axis;
use oriel_protocol::{AccessChange, Level, SessionId, journal};

use oriel_render::Point;

use super::{Command, Overlay, Session, Ui};
use crate::widget::menu::{Item, Menu};

/// Which menu it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuKind {
    /// Sessions with news, profiles, actions, and then the other sessions.
    Palette,
    Sessions,
    /// Where to put the focused pane.
    MovePane,
    /// Which session to put beside it.
    JoinPane,
    /// Which session to exchange it with.
    SwapPane,
    Access,
    Journal,
    /// The right button's menu, at a point, for the focused pane or for a row of the sidebar.
    Context(Point, Option<SessionId>),
}

/// The lines of the access menu: what agents may observe, what they may act on, and the title.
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
            let current = ACCESS.iter().position(|&(observe, act, _)| (observe, act) == now);
            menu.select(current.unwrap_or(0));
        }
        self.overlay = Some(Overlay::Menu(kind, menu));
        self.fit_overlay();
    }

    /// Brings an open menu up to date after a session or the access has changed.
    pub(super) fn refresh_menu(&mut self) {
        self.dirty = true;
        let Some(Overlay::Menu(kind, _)) = self.overlay else { return };
        // The journal comes from the disk, so it is read only when its menu opens.
        if kind == MenuKind::Journal {
            return;
        }
        let items = self.items(kind);
        if let Some(Overlay::Menu(_, menu)) = &mut self.overlay {
            menu.replace(items);
        }
    }

    pub fn menu_line_height(&self) -> u32 {
        self.view.measures.cell.height + self.view.measures.px(8)
    }

    /// Follows a change of the window's size or its focused pane.
    pub(super) fn fit_overlay(&mut self) {
        let lines = (self.view.size.height / self.menu_line_height()) as usize;
        let focus = self.focus();
        let has_sidebar = self.has_sidebar();
        match &mut self.overlay {
            Some(Overlay::Menu(MenuKind::Context(..), menu)) => {
                menu.set_room(lines.saturating_sub(1))
            }
            Some(Overlay::Menu(_, menu)) => menu.set_room(lines.saturating_sub(5).min(14)),
            Some(
                Overlay::Search(super::Search { session, .. }) | Overlay::Hints { session, .. },
            ) if Some(*session) != focus => {
                self.overlay = None;
            }
            Some(Overlay::Sidebar(_)) if !has_sidebar => self.overlay = None,
            _ => {}
        }
    }

    fn items(&self, kind: MenuKind) -> Vec<Item<Command>> {
        use Action::*;
        let actions =
            |actions: &'static [Action]| actions.iter().map(|&action| self.action_item(action));
        let go_to = |session: &Session| Some(Command::GoTo(session.info.id));
        match kind {
            MenuKind::Palette => {
                let urgent =
                    self.sessions.values().filter(|session| session.badge().is_news()).count();
                let mut items: Vec<_> = self.session_items(go_to);
                items.splice(
                    urgent..urgent,
                    self.profile_items().chain(self.machine_items()).chain(actions(Action::ALL)),
                );
                items
            }
            MenuKind::Sessions => self.session_items(go_to),
            MenuKind::MovePane => self.move_items(),
            MenuKind::JoinPane => self.other_session_items(|session| {
                Some(Command::Join(session.info.id, Axis::Horizontal))
            }),
            MenuKind::SwapPane => {
                self.other_session_items(|session| Some(Command::SwapWith(session.info.id)))
            }
            MenuKind::Access => self.access_items().chain(actions(&[SharePane, Journal])).collect(),
            MenuKind::Journal => self.journal_items(),
            MenuKind::Context(_, Some(session)) => self.items_for_session(session),
            MenuKind::Context(_, None) => actions(&[
                Copy, Paste, Search, SplitRight, SplitDown, MovePane, SharePane, Palette, ClosePane,
            ])
            .collect(),
        }
    }

    /// The name of the key that has this binding, or an empty string if none has.
    pub fn key_for(&self, binding: &Binding) -> String {
        self.settings.keys.chord_for(binding).map(|chord| chord.to_string()).unwrap_or_default()
    }

    pub(super) fn action_item(&self, action: Action) -> Item<Command> {
        let shared = self
            .focus()
            .and_then(|id| self.sessions.get(&id))
            .is_some_and(|session| session.info.shared);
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

    /// One line for each entry of the journal, the newest first. Choosing one copies it.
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
}
