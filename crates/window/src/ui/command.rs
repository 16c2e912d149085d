//! What choosing a menu's line, or a dialog's button, does.

use oriel_config::appearance::Action;
use oriel_protocol::layout::{Axis, Edit, Movable, Place};
use oriel_protocol::viewer::ToHost;
use oriel_protocol::{AccessChange, SessionId};
use oriel_screen::Input;

use super::panes_and_tabs::IfBusy;
use super::sharing::Extent;
use super::{Effect, Ui};
use crate::text::targets::Destination;

/// Something to do, with all that it needs to know.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Action(Action),
    Profile(String),
    /// Connects the machine of this profile.
    Connect(String),
    Disconnect(String),
    GoTo(SessionId),
    Move(Movable, Place),
    /// Puts the focused pane beside this session.
    MoveBeside(SessionId, Axis),
    /// Puts this session beside the focused pane.
    Join(SessionId, Axis),
    /// Exchanges this session and the focused pane.
    SwapWith(SessionId),
    SetAccess(AccessChange),
    Share(SessionId, Extent),
    ClearHistory(SessionId),
    /// Ends the session, or asks first if a job runs in it.
    Close(SessionId),
    /// Ends the sessions without asking again.
    End(Vec<SessionId>),
    Paste(SessionId, String),
    Open(Destination),
    Copy(String),
}

impl Command {
    /// The session that a menu's line with this command stands for.
    pub fn listed_session(&self) -> Option<SessionId> {
        match *self {
            Self::GoTo(id) | Self::MoveBeside(id, _) | Self::Join(id, _) | Self::SwapWith(id) => {
                Some(id)
            }
            _ => None,
        }
    }

    /// What it is with Shift held: a split goes below, and not to the right.
    pub(super) fn shifted(self) -> Self {
        match self {
            Self::MoveBeside(id, _) => Self::MoveBeside(id, Axis::Vertical),
            Self::Join(id, _) => Self::Join(id, Axis::Vertical),
            other => other,
        }
    }
}

impl Ui {
    #[cfg(target_os = "macos")]
    pub fn chosen_in_menu_bar(&mut self, action: Action) {
        self.run(Command::Action(action));
    }

    pub(super) fn run(&mut self, command: Command) {
        self.dirty = true;
        let Some(tab) = self.layout.active_tab().cloned() else { return };
        match command {
            Command::Action(action) => self.act(action, &tab),
            Command::Profile(name) => self.spawn(Place::Tab, Some(name), Vec::new()),
            Command::Connect(name) => self.run_oriel_in_tab(&["connect", "--in-tab", "--", &name]),
            Command::Disconnect(name) => self.run_oriel_in_tab(&["disconnect", "--", &name]),
            Command::GoTo(session) => self.go_to(session),
            Command::Move(what, place) => self.relocate(what, place),
            Command::MoveBeside(beside, axis) => {
                self.relocate(Movable::Pane(tab.focus), Place::Split { beside, axis });
            }
            Command::Join(session, axis) => {
                self.relocate(Movable::Pane(session), Place::Split { beside: tab.focus, axis });
            }
            Command::SwapWith(other) => self.edit_layout(Edit::Swap(tab.focus, other)),
            Command::SetAccess(change) => self.send(ToHost::SetAccess(change)),
            Command::Share(session, extent) => self.share(session, extent),
            Command::ClearHistory(session) => {
                self.send(ToHost::ClearHistory(session));
                self.show_toast(match session.machine {
                    None => "History and recording cleared".into(),
                    // The host tells if that fails.
                    Some(machine) => format!("Clearing the history and recording on {machine}"),
                });
            }
            Command::Close(session) => self.close_sessions(vec![session], self.if_busy()),
            Command::End(sessions) => self.close_sessions(sessions, IfBusy::End),
            Command::Paste(session, text) => {
                self.send(ToHost::Input { session, input: Input::Paste(text) })
            }
            Command::Open(destination) => self.effects.push(Effect::Open(destination)),
            Command::Copy(text) => {
                self.show_toast("Copied");
                self.set_clipboard(text);
            }
        }
    }

    fn go_to(&mut self, session: SessionId) {
        if self.layout.tab_of(session).is_some() {
            self.edit_layout(Edit::Focus(session));
        } else if self.sessions.get(&session).is_some_and(|known| known.info.in_window) {
            self.effects.push(Effect::Reveal(session));
        } else {
            self.request(ToHost::Reveal { session, activation: None });
        }
    }
}
