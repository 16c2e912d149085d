//! What the window does with each message of the host.

use oriel_protocol::layout::Layout;
use oriel_protocol::viewer::{ClipboardKind, INPUT_LOST, SessionInfo, ToViewer};

use super::timers::REDRAW_DELAY;
use super::{Effect, Phase, Session, Ui};
use crate::Start;

const HOST_ENDED: &str =
    "Oriel's host ended unexpectedly. These are new shells in the same directories.";

impl Ui {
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
            ToViewer::Vanished(session) => self.vanished(session),
            ToViewer::Synced => {
                self.look_for_session();
                self.look_for_command();
                self.answer_came();
            }
            ToViewer::Opened { window, others } => self.opened(window, others),
            ToViewer::Resize(size) if self.connection.phase == Phase::Opening => {
                self.connection.window_size = Some(size);
                self.sidebar.chosen = size.sidebar;
                self.effects.push(Effect::RestoreSize(size));
            }
            // A window that has only lost its host has the size that the person wants.
            ToViewer::Resize(_) => {}
            ToViewer::Layout(layout) => self.layout_changed(layout),
            ToViewer::Raise { activation } => {
                // The person has come for a session, and their next key is meant for that.
                self.close_overlay();
                self.effects.push(Effect::Raise(activation));
            }
            ToViewer::Reopen { session, activation } => {
                self.open_window(
                    Start { session: Some(session.to_string()), ..Start::default() },
                    activation,
                );
            }
            ToViewer::Spawned(_) => self.held.pane_came(),
            ToViewer::Typed(_) | ToViewer::Leaving => {}
            ToViewer::Frames(frames) => {
                for frame in frames {
                    self.note_new_text(&frame);
                    if let Some(pane) = self.panes.get_mut(&frame.session) {
                        pane.update(frame);
                    }
                }
                self.screens_changed = true;
                self.follow_text();
                self.search_new_text();
            }
            ToViewer::Text { token, text } => self.copied(token, text),
            ToViewer::Found { session, found, count } => self.found(session, found, count),
            ToViewer::ConfirmClose { session, job } => self.confirm_close(vec![session], vec![job]),
            ToViewer::Activity { session, activity } => self.show_activity(session, activity),
            ToViewer::Notice(notice) => self.notice(notice),
            ToViewer::Bell(session) => self.rang(session),
            ToViewer::SetClipboard { clipboard: ClipboardKind::Clipboard, text } => {
                self.set_clipboard(text);
            }
            ToViewer::SetClipboard { clipboard, text } => {
                self.effects.push(Effect::Copy(clipboard, text));
            }
            ToViewer::SettingsChanged => self.reload_settings(),
            ToViewer::Failed(error) => self.failed(error),
            ToViewer::InputLost => {
                self.held.drop_keys_and_clicks();
                self.show_failure(INPUT_LOST.into());
            }
            ToViewer::Call { id, call } => self.answer(id, call),
            ToViewer::Stopping => self.effects.push(Effect::Exit(Ok(self.connection.exit_code()))),
        }
    }

    fn layout_changed(&mut self, layout: Layout) {
        let first = layout.active_tab().map(|tab| tab.focus);
        self.connection.note_first_pane(first, &self.sessions);
        if first.is_none() && (self.connection.phase == Phase::Open || !self.layout.tabs.is_empty())
        {
            return self.effects.push(Effect::Exit(Ok(self.connection.exit_code())));
        }
        if self.connection.phase == Phase::Reconnecting {
            if self.layout.sessions().iter().any(|session| !self.sessions.contains_key(session)) {
                self.held.drop_keys_and_clicks();
                self.show_failure(HOST_ENDED.into());
            }
            self.panes.clear();
            self.view.forget_report();
        }
        self.panes.retain(|&session, _| layout.tab_of(session).is_some());
        self.layout = layout;
        self.lay_out();
        self.follow_layout_in_copy_mode();
    }

    fn session_changed(&mut self, info: SessionInfo) {
        self.connection.note_session(&info);
        let Some(session) = self.sessions.get_mut(&info.id) else {
            self.sessions.insert(info.id, Session::new(info));
            // The layout follows the first list of sessions, and one frame then shows them all.
            if self.connection.phase != Phase::Opening {
                self.refresh_menu();
            }
            return;
        };
        let id = info.id;
        let can_wait = self.view.geometry.pane(id).is_none()
            && info.status == session.info.status
            && info.unseen == session.info.unseen
            && info.shared == session.info.shared;
        if !session.update(info) {
            return;
        }
        if can_wait {
            return self.timers.redraw_by(self.now + REDRAW_DELAY);
        }
        self.follow_focus_in_sidebar();
        match self.timers.echo_deadline(self.now).filter(|_| self.focus() == Some(id)) {
            Some(deadline) => self.timers.redraw_by(deadline),
            None => self.refresh_menu(),
        }
    }
}
