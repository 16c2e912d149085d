//! What the window does when the host speaks, arrives or goes away.

use std::time::Duration;

use oriel_protocol::layout::{Edit, Layout};
use oriel_protocol::viewer::{
    Activity, Launch, Notice, NoticeKind, Restore, SessionInfo, ToHost, ToViewer, WindowId,
};
use oriel_protocol::{Error, SessionId};

use super::{Badge, Effect, Phase, Session, Ui};
use crate::Start;
use crate::desktop::clipboard::Board;

/// How long a pane stays lit after an agent used it.
const LIGHT: Duration = Duration::from_secs(2);
/// The least time between two notifications that one program sends.
const QUIET: Duration = Duration::from_secs(2);
/// Changes to the titles and progress of hidden tabs are gathered for this long into one frame.
const UNHURRIED: Duration = Duration::from_millis(500);

/// What is done with text that the host was asked for. It travels as the request's token.
#[derive(Clone, Copy)]
pub enum Purpose {
    Primary,
    Clipboard,
    LastOutput,
}

impl Ui {
    /// A connection has opened: the first, or one to a new host.
    pub fn connected(&mut self) {
        let first = if self.start.is_plain() { Restore::Any } else { Restore::No };
        self.send(ToHost::Theme(self.colors.palette));
        // The host begins with a `Synced` of its own.
        self.keyboard.wait(self.now);
        self.open_layout(self.number.map_or(first, Restore::Window));
    }

    fn open_layout(&mut self, restore: Restore) {
        let Start { command, cwd, profile, .. } = self.start.clone();
        let launch = Launch {
            command,
            profile,
            cwd: cwd.map(Into::into),
            beside: None,
            size: self.settings.window.size,
        };
        self.ask(ToHost::Open { launch, restore });
    }

    /// The host has died. The panes keep their last picture until a new one is there.
    pub fn disconnected(&mut self) {
        if self.phase == Phase::Closing {
            self.effects.push(Effect::Exit(Ok(0)));
        } else if self.command.is_some() {
            let message = "the host ended unexpectedly, and the command with it";
            self.effects.push(Effect::Exit(Err(message.into())));
        }
        self.phase = Phase::Reconnecting;
        self.keyboard = super::keys::Keyboard::new(self.now);
        (self.overlay, self.has_keyboard) = (None, None);
        self.sessions.clear();
        self.dirty = true;
    }

    /// The person closes the window.
    pub fn close(&mut self) {
        if std::mem::replace(&mut self.phase, Phase::Closing) == Phase::Open {
            self.send(ToHost::CloseWindow);
            self.send(ToHost::Sync);
            self.keyboard.wait(self.now);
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
            ToViewer::Synced => self.done_waiting(),
            ToViewer::Opened { window, others } => self.opened(window, others),
            ToViewer::Layout(layout) => self.layout_changed(layout),
            ToViewer::Spawned(_) => {}
            ToViewer::Frames(frames) => {
                for frame in frames {
                    self.panes
                        .get_mut(&frame.session)
                        .map(|pane| pane.update(frame))
                        .unwrap_or_default();
                }
                self.follow_text();
                self.dirty = true;
            }
            ToViewer::Text { token, text } => self.copied(token, text),
            ToViewer::Found { session, found } => self.found(session, found),
            ToViewer::ConfirmClose { session, job } => self.confirm_close(vec![session], &job),
            ToViewer::Activity { session, activity } => self.light(session, activity),
            ToViewer::Notice(notice) => self.notice(notice),
            ToViewer::Bell(session) => {
                if self.settings.notifications.bell && self.layout.tab_of(session).is_some() {
                    self.mark(session, Badge::Rang);
                }
            }
            ToViewer::SetClipboard { clipboard, text } => {
                self.effects.push(Effect::Copy(clipboard, text));
            }
            ToViewer::SettingsChanged => self.reload_settings(),
            ToViewer::Failed(error) => self.failed(error),
            ToViewer::Call { id: number, call } => self.answer(number, call),
            ToViewer::Stopping => self.effects.push(Effect::Exit(Ok(0))),
        }
    }

    fn opened(&mut self, number: WindowId, others: usize) {
        self.number = Some(number);
        if std::mem::replace(&mut self.phase, Phase::Open) == Phase::Reconnecting {
            return self.tell(
                "Oriel's host ended unexpectedly. These are new shells in the same directories.",
            );
        }
        if let Some(title) = self.start.title.clone() {
            self.edit(Edit::RenameTab(Some(title)));
        }
        // That window opens the next in its turn.
        if others > 0 {
            self.effects.push(Effect::NewWindow(None));
        }
    }

    fn layout_changed(&mut self, layout: Layout) {
        let first = layout.active_tab().map(|tab| tab.focus);
        if self.command.is_none() && !self.start.command.is_empty() {
            self.command =
                first.map(|id| (id, self.sessions.get(&id).and_then(|it| it.info.exit_code)));
        }
        if first.is_none() && (self.phase == Phase::Open || !self.layout.tabs.is_empty()) {
            let code = self.command.and_then(|(_, code)| code);
            return self.effects.push(Effect::Exit(Ok(code.unwrap_or(0))));
        }
        if self.phase == Phase::Reconnecting {
            self.panes.clear();
            self.view = Default::default();
        }
        self.panes.retain(|&session, _| layout.tab_of(session).is_some());
        self.layout = layout;
        self.lay_out();
    }

    fn session_changed(&mut self, info: SessionInfo) {
        if let Some((_, code)) = self.command.as_mut().filter(|(id, _)| *id == info.id) {
            *code = info.exit_code;
        }
        let Some(session) = self.sessions.get_mut(&info.id) else {
            self.sessions.insert(info.id, Session::new(info));
            return self.refresh_menu();
        };
        let can_wait = self.geometry.pane(info.id).is_none()
            && info.status == session.info.status
            && info.shared == session.info.shared;
        match session.update(info) {
            true if can_wait => _ = self.unhurried.get_or_insert(self.now + UNHURRIED),
            true => self.refresh_menu(),
            false => {}
        }
    }

    fn failed(&mut self, error: Error) {
        match self.phase {
            Phase::Open | Phase::Closing => self.tell(error.message),
            // A broken `shell` setting must not lock the person out of the place to fix it.
            _ if self.start.is_plain() => {
                self.settings_error = Some(error.message);
                self.start.command = vec![if cfg!(windows) { "cmd.exe" } else { "/bin/sh" }.into()];
                self.open_layout(Restore::No);
            }
            _ => self.effects.push(Effect::Exit(Err(error.message))),
        }
    }

    fn copied(&mut self, token: u64, text: String) {
        if token == Purpose::LastOutput as u64 {
            self.tell(match text.lines().count() {
                0 => "No output to copy. This needs shell integration.".into(),
                1 => "Copied 1 line of output".into(),
                lines => format!("Copied {lines} lines of output"),
            });
        }
        if text.is_empty() {
            return;
        }
        let primary = token == Purpose::Primary as u64;
        if primary && self.settings.mouse.copy_on_select {
            self.effects.push(Effect::Copy(Board::Clipboard, text.clone()));
        }
        let board = if primary { Board::Primary } else { Board::Clipboard };
        self.effects.push(Effect::Copy(board, text));
    }

    fn light(&mut self, session: SessionId, activity: Activity) {
        let Some(session) = self.sessions.get_mut(&session) else { return };
        // A read that follows at once must not hide that the agent typed.
        if !matches!((session.activity, activity), (Some((Activity::Typed, _)), Activity::Read)) {
            session.activity = Some((activity, self.now + LIGHT));
            self.dirty = true;
        }
    }

    /// Keeps news of a session until the person has seen it.
    fn mark(&mut self, id: SessionId, news: Badge) {
        let in_sight = self.focused && self.geometry.pane(id).is_some();
        let Some(session) = self.sessions.get_mut(&id).filter(|_| !in_sight) else { return };
        if session.news < Some(news) {
            session.news = Some(news);
            self.dirty = true;
            if news == Badge::Rang && !self.focused {
                self.effects.push(Effect::RequestAttention);
            }
        }
    }

    fn notice(&mut self, Notice { session: id, kind, title, body }: Notice) {
        let Some(session) = self.sessions.get_mut(&id).filter(|_| self.has_keyboard != Some(id))
        else {
            return;
        };
        let settings = &self.settings.notifications;
        let long = f64::from(settings.long_command_seconds);
        let (news, wanted) = match kind {
            NoticeKind::Blocked => (None, settings.agents),
            NoticeKind::Finished => (Some(Badge::Done), settings.agents),
            NoticeKind::Command(seconds) => {
                let wanted = long > 0.0 && seconds >= long;
                ((wanted || seconds >= 5.0).then_some(Badge::Done), wanted)
            }
            NoticeKind::Program => {
                session.notified.take_if(|&mut time| time + QUIET <= self.now);
                let wanted = settings.programs && session.notified.is_none();
                session.notified.get_or_insert(self.now);
                (Some(Badge::Rang), wanted)
            }
        };
        let body = if body.is_empty() {
            format!("{} in {}", session.title, session.place())
        } else {
            body
        };
        // A session in another window is that window's to mark.
        let is_ours = !session.info.in_window || self.layout.tab_of(id).is_some();
        if let Some(news) = news.filter(|_| is_ours) {
            self.mark(id, news);
        }
        if wanted {
            self.effects.push(Effect::Notify { title, body });
        }
        if wanted && kind == NoticeKind::Blocked && !self.focused {
            self.effects.push(Effect::RequestAttention);
        }
    }
}
