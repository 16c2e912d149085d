//! The window's life with the host: opening a layout, losing the host, finding another, and closing.

use std::collections::BTreeMap;

use oriel_protocol::layout::Edit;
use oriel_protocol::tools::Ended;
use oriel_protocol::viewer::{Launch, Restore, SessionInfo, ToHost, WindowId, WindowSize};
use oriel_protocol::{Error, SessionId};

use super::held::Awaited;
use super::{Effect, Session, Ui};
use crate::Start;

/// Where the window is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Opening,
    Open,
    Reconnecting,
    Closing,
}

/// The session that `-e` started. The window ends with its exit code.
struct StartCommand {
    session: SessionId,
    /// What the window is to end with, once the command has exited.
    exit_code: Option<i32>,
    /// The host has ended, and the next has not said yet whether the command still runs.
    is_in_doubt: bool,
}

/// What the window was started for, and what the host knows it by.
pub struct Connection {
    pub phase: Phase,
    pub start: Start,
    /// The token that gives the focus to whichever window shows the session of `start`.
    pub activation: Option<String>,
    /// The host's name for this window, by which a new host finds its layout again.
    id: Option<WindowId>,
    /// The size for the host to keep with the layout.
    pub(super) window_size: Option<WindowSize>,
    command: Option<StartCommand>,
}

impl Connection {
    pub(super) fn new(start: Start) -> Self {
        Self {
            phase: Phase::Opening,
            start,
            activation: None,
            id: None,
            window_size: None,
            command: None,
        }
    }

    /// The first pane of a window that was started with a command is that command's.
    pub(super) fn note_first_pane(
        &mut self,
        first: Option<SessionId>,
        sessions: &BTreeMap<SessionId, Session>,
    ) {
        if self.command.is_none() && (self.start.hold || !self.start.command.is_empty()) {
            self.command = first.map(|session| {
                let exit_code =
                    sessions.get(&session).and_then(|known| code_to_pass_on(&known.info));
                StartCommand { session, exit_code, is_in_doubt: false }
            });
        }
    }

    pub(super) fn note_session(&mut self, info: &SessionInfo) {
        if let Some(command) = &mut self.command
            && command.session == info.id
        {
            command.exit_code = code_to_pass_on(info);
        }
    }

    /// The code with which the window ends. A command that still runs has not succeeded.
    pub(super) fn exit_code(&self) -> i32 {
        self.command
            .as_ref()
            .map_or(0, |command| command.exit_code.unwrap_or(Ended::NO_CODE.into()))
    }
}

fn code_to_pass_on(info: &SessionInfo) -> Option<i32> {
    info.exit_code.or(info.has_exited().then_some(Ended::NO_CODE.into()))
}

impl Ui {
    /// A connection has opened: the first, or one to a new host.
    pub fn connected(&mut self) {
        self.send(ToHost::Theme(self.appearance.colors.palette.clone()));
        // The host sends one `Synced` unasked when a connection opens, so keys wait for that too.
        self.held.wait_for(Awaited::Answer, self.now);
        let is_in_doubt =
            self.connection.command.as_ref().is_some_and(|command| command.is_in_doubt);
        if !is_in_doubt && self.connection.start.session.is_none() {
            let first = if self.connection.start.is_plain() { Restore::Any } else { Restore::No };
            self.open_layout(self.connection.id.map_or(first, Restore::Window));
        }
    }

    /// The host has listed its sessions. If the one to go to is in an open window, this one is not needed.
    pub(super) fn look_for_session(&mut self) {
        let Some(wanted) = self.connection.start.session.take() else { return };
        let is_wanted = |info: &&SessionInfo| {
            info.id.to_string() == wanted || info.name.as_ref() == Some(&wanted)
        };
        let found = self.sessions.values().map(|session| &session.info).rfind(is_wanted);
        let activation = self.connection.activation.take();
        match found {
            Some(&SessionInfo { id, in_window: true, .. }) => {
                self.connection.phase = Phase::Closing;
                self.request(ToHost::Reveal { session: id, activation });
            }
            Some(&SessionInfo { id, .. }) => {
                self.open_layout(Restore::Session(id));
                self.effects.extend(activation.map(|token| Effect::Raise(Some(token))));
            }
            None => self.effects.push(Effect::Exit(Err(format!("there is no session {wanted:?}")))),
        }
    }

    /// A new host has listed its sessions. The window goes on if its command still runs.
    pub(super) fn look_for_command(&mut self) {
        let Some(command) = self.connection.command.as_mut().filter(|command| command.is_in_doubt)
        else {
            return;
        };
        command.is_in_doubt = false;
        match (command.exit_code, self.connection.id) {
            (Some(_), Some(id))
                if self.connection.start.hold && self.sessions.contains_key(&command.session) =>
            {
                self.open_layout(Restore::Window(id));
            }
            (Some(code), _) => self.effects.push(Effect::Exit(Ok(code))),
            (None, Some(id)) if self.sessions.contains_key(&command.session) => {
                self.open_layout(Restore::Window(id));
            }
            _ => {
                let message = "the host ended unexpectedly, and the command with it";
                self.effects.push(Effect::Exit(Err(message.into())));
            }
        }
    }

    fn open_layout(&mut self, restore: Restore) {
        let Start { command, cwd, profile, hold, .. } = self.connection.start.clone();
        let launch = Launch {
            // Whatever becomes of the layout, the command is never run twice.
            command: if self.connection.command.is_some() { Vec::new() } else { command },
            profile: profile.filter(|_| self.connection.id.is_none()),
            cwd: cwd.map(Into::into),
            beside: None,
            size: self.settings.window.size,
            hold: hold && self.connection.command.is_none(),
        };
        self.request(ToHost::Open { launch, restore });
    }

    /// The host has ended. The panes keep their last picture until a new one is there.
    pub fn disconnected(&mut self) {
        if self.connection.phase == Phase::Closing {
            self.effects.push(Effect::Exit(Ok(self.connection.exit_code())));
        } else if let Some(command) = &mut self.connection.command {
            command.is_in_doubt = true;
        }
        if self.connection.phase != Phase::Reconnecting {
            self.held.drop_keys_and_clicks();
        }
        self.held.expect_no_answers();
        self.give_up_output();
        self.connection.phase = Phase::Reconnecting;
        self.overlay = None;
        self.view.keyboard_session = None;
        self.sessions.clear();
        self.dirty = true;
    }

    /// The system has given the window a new size.
    pub fn window_resized(&mut self, size: WindowSize) {
        self.connection.window_size = match self.connection.window_size {
            Some(before) if size.maximized => Some(WindowSize { maximized: true, ..before }),
            _ => Some(size),
        };
        self.report_window_size();
    }

    pub(super) fn report_window_size(&mut self) {
        if let Some(size) =
            self.connection.window_size.filter(|_| self.connection.phase == Phase::Open)
        {
            self.send(ToHost::Resized(WindowSize { sidebar: self.sidebar.chosen, ..size }));
        }
    }

    /// The person closes the window.
    pub fn close(&mut self) {
        let was_open = self.connection.phase == Phase::Open;
        self.connection.phase = Phase::Closing;
        if was_open {
            self.send(ToHost::CloseWindow);
            self.send(ToHost::Sync);
            self.held.wait_for(Awaited::Answer, self.now);
        } else {
            self.effects.push(Effect::Exit(Ok(self.connection.exit_code())));
        }
    }

    pub(super) fn opened(&mut self, id: WindowId, others: usize) {
        self.connection.id = Some(id);
        let was_reconnecting = self.connection.phase == Phase::Reconnecting;
        self.connection.phase = Phase::Open;
        self.report_window_size();
        if was_reconnecting {
            return;
        }
        if let Some(title) = self.connection.start.title.clone() {
            self.edit_layout(Edit::RenameTab(Some(title)));
        }
        // More kept layouts are waiting. Each new window takes one, and opens the next window.
        if others > 0 {
            self.open_window(Start::default(), None);
        }
    }

    /// The host has answered every request, so a window that is closing or has no pane can end.
    pub(super) fn exit_if_done(&mut self) {
        let phase = self.connection.phase;
        if phase == Phase::Closing || phase == Phase::Open && self.layout.tabs.is_empty() {
            self.effects.push(Effect::Exit(Ok(self.connection.exit_code())));
        }
    }

    pub(super) fn open_window(&mut self, start: Start, activation: Option<String>) {
        let Start { overrides, class, .. } = self.connection.start.clone();
        let start = Start { overrides, class, ..start };
        self.effects.push(Effect::NewWindow { start, activation });
    }

    pub(super) fn failed(&mut self, error: Error) {
        match self.connection.phase {
            Phase::Open | Phase::Closing => self.show_failure(error.message),
            // A broken `shell` setting must not lock the person out of the place to fix it.
            _ if self.connection.start.is_plain() => {
                self.messages.settings_error = Some(error.message);
                self.connection.start.command =
                    vec![if cfg!(windows) { "cmd.exe" } else { "/bin/sh" }.into()];
                self.open_layout(Restore::No);
            }
            _ => self.effects.push(Effect::Exit(Err(error.message))),
        }
    }
}
