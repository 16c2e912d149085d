//! What the window does when the host speaks, arrives or goes away.

use std::time::Duration;

use oriel_protocol::Error;
use oriel_protocol::layout::{Edit, Layout};
use oriel_protocol::viewer::{
    Launch, Restore, SessionInfo, ToHost, ToViewer, WindowId, WindowSize,
};

use super::{Badge, Effect, Phase, Session, StartCommand, Ui};
use crate::Start;

/// Changes to the titles and progress of hidden tabs are gathered for this long into one frame.
const REDRAW_DELAY: Duration = Duration::from_millis(500);

impl Ui {
    /// A connection has opened: the first, or one to a new host.
    pub fn connected(&mut self) {
        self.send(ToHost::Theme(self.colors.palette));
        // The host sends one `Synced` unasked when a connection opens, so keys wait for that too.
        self.keyboard.hold_until_answer(self.now);
        if self.command.as_ref().is_none_or(|command| !command.is_in_doubt) {
            let first = if self.start.is_plain() { Restore::Any } else { Restore::No };
            self.open_layout(self.id.map_or(first, Restore::Window));
        }
    }

    /// A new host has listed its sessions. The window goes on if its command still runs.
    fn look_for_command(&mut self) {
        let Some(command) = self.command.as_mut().filter(|command| command.is_in_doubt) else {
            return;
        };
        command.is_in_doubt = false;
        match (command.exit_code, self.id) {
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
        let Start { command, cwd, profile, .. } = self.start.clone();
        let launch = Launch {
            // Whatever becomes of the layout, the command is never run twice.
            command: if self.command.is_some() { Vec::new() } else { command },
            profile,
            cwd: cwd.map(Into::into),
            beside: None,
            size: self.settings.window.size,
        };
        self.request(ToHost::Open { launch, restore });
    }

    /// The host has ended. The panes keep their last picture until a new one is there.
    pub fn disconnected(&mut self) {
        if self.phase == Phase::Closing {
            self.effects.push(Effect::Exit(Ok(0)));
        } else if let Some(command) = &mut self.command {
            command.is_in_doubt = true;
        }
        if self.phase != Phase::Reconnecting {
            self.keyboard.drop_held_keys();
        }
        self.keyboard.expect_no_answers();
        self.phase = Phase::Reconnecting;
        self.overlay = None;
        self.keyboard_session = None;
        self.sessions.clear();
        self.dirty = true;
    }

    /// The system has given the window a new size.
    pub fn window_resized(&mut self, size: WindowSize) {
        self.window_size = match self.window_size {
            Some(before) if size.maximized => Some(WindowSize { maximized: true, ..before }),
            _ => Some(size),
        };
        self.report_window_size();
    }

    fn report_window_size(&mut self) {
        if let Some(size) = self.window_size.filter(|_| self.phase == Phase::Open) {
            self.send(ToHost::Resized(size));
        }
    }

    /// The person closes the window.
    pub fn close(&mut self) {
        let was_open = self.phase == Phase::Open;
        self.phase = Phase::Closing;
        if was_open {
            self.send(ToHost::CloseWindow);
            self.send(ToHost::Sync);
            self.keyboard.hold_until_answer(self.now);
        } else {
            self.effects.push(Effect::Exit(Ok(0)));
        }
    }

    pub fn receive(&mut self, message: ToViewer) {
        match message {
            ToViewer::Access(access) => {
                self.access = access;
                self.refresh_menu();
            }
            ToViewer::Session(info) => self.session_changed(info),
            ToViewer::Gone(session) => {
                self.sessions.remove(&session);
                self.panes.remove(&session);
                self.refresh_menu();
            }
            ToViewer::Synced => {
                self.look_for_command();
                self.answer_came();
            }
            ToViewer::Opened { window, others } => self.opened(window, others),
            ToViewer::Resize(size) if self.phase == Phase::Opening => {
                self.window_size = Some(size);
                self.effects.push(Effect::RestoreSize(size));
            }
            // A window that has only lost its host has the size that the person wants.
            ToViewer::Resize(_) => {}
            ToViewer::Layout(layout) => self.layout_changed(layout),
            ToViewer::Spawned(_) => {}
            ToViewer::Frames(frames) => {
                for frame in frames {
                    if let Some(pane) = self.panes.get_mut(&frame.session) {
                        pane.update(frame);
                    }
                }
                self.follow_text();
                self.dirty = true;
            }
            ToViewer::Text { token, text } => self.copied(token, text),
            ToViewer::Found { session, found } => self.found(session, found),
            ToViewer::ConfirmClose { session, job } => self.confirm_close(vec![session], &job),
            ToViewer::Activity { session, activity } => self.show_activity(session, activity),
            ToViewer::Notice(notice) => self.notice(notice),
            ToViewer::Bell(session) => {
                if self.settings.notifications.bell && self.layout.tab_of(session).is_some() {
                    self.mark_unseen(session, Badge::Rang);
                }
            }
            ToViewer::SetClipboard { clipboard, text } => {
                self.effects.push(Effect::Copy(clipboard, text));
            }
            ToViewer::SettingsChanged => self.reload_settings(),
            ToViewer::Failed(error) => self.failed(error),
            ToViewer::Call { id, call } => self.answer(id, call),
            ToViewer::Stopping => self.effects.push(Effect::Exit(Ok(0))),
        }
    }

    fn opened(&mut self, id: WindowId, others: usize) {
        self.id = Some(id);
        let was_reconnecting = self.phase == Phase::Reconnecting;
        self.phase = Phase::Open;
        self.report_window_size();
        if was_reconnecting {
            return;
        }
        if let Some(title) = self.start.title.clone() {
            self.edit_layout(Edit::RenameTab(Some(title)));
        }
        // More kept layouts are waiting. Each new window takes one, and opens the next window.
        if others > 0 {
            self.effects.push(Effect::NewWindow(None));
        }
    }

    fn layout_changed(&mut self, layout: Layout) {
        let first = layout.active_tab().map(|tab| tab.focus);
        if self.command.is_none() && !self.start.command.is_empty() {
            self.command = first.map(|session| {
                let exit_code = self.sessions.get(&session).and_then(|known| known.info.exit_code);
                StartCommand { session, exit_code, is_in_doubt: false }
            });
        }
        if first.is_none() && (self.phase == Phase::Open || !self.layout.tabs.is_empty()) {
            let code = self.command.as_ref().and_then(|command| command.exit_code);
            return self.effects.push(Effect::Exit(Ok(code.unwrap_or(0))));
        }
        if self.phase == Phase::Reconnecting {
            if self.layout.sessions().iter().any(|session| !self.sessions.contains_key(session)) {
                self.keyboard.drop_held_keys();
                self.show_toast(
                    "Oriel's host ended unexpectedly. These are new shells in the same directories.",
                );
            }
            self.panes.clear();
            self.view = Default::default();
        }
        self.panes.retain(|&session, _| layout.tab_of(session).is_some());
        self.layout = layout;
        self.lay_out();
    }

    fn session_changed(&mut self, info: SessionInfo) {
        if let Some(command) = &mut self.command
            && command.session == info.id
        {
            command.exit_code = info.exit_code;
        }
        let Some(session) = self.sessions.get_mut(&info.id) else {
            self.sessions.insert(info.id, Session::new(info));
            return self.refresh_menu();
        };
        let can_wait = self.geometry.pane(info.id).is_none()
            && info.status == session.info.status
            && info.shared == session.info.shared;
        if !session.update(info) {
            return;
        }
        if can_wait {
            self.deferred_redraw.get_or_insert(self.now + REDRAW_DELAY);
        } else {
            self.refresh_menu();
        }
    }

    fn failed(&mut self, error: Error) {
        match self.phase {
            Phase::Open | Phase::Closing => self.show_toast(error.message),
            // A broken `shell` setting must not lock the person out of the place to fix it.
            _ if self.start.is_plain() => {
                self.settings_error = Some(error.message);
                self.start.command = vec![if cfg!(windows) { "cmd.exe" } else { "/bin/sh" }.into()];
                self.open_layout(Restore::No);
            }
            _ => self.effects.push(Effect::Exit(Err(error.message))),
        }
    }
}
