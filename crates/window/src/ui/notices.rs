//! How the window draws the person's attention to a session: borders, badges and notifications.

use std::time::Duration;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Activity, Notice, NoticeKind};

use super::status::RecentActivity;
use super::{Effect, Ui};

/// How long a pane stays lit after an agent used it.
const ACTIVITY_SHOWN_FOR: Duration = Duration::from_secs(2);
/// The least time between two notifications that one program sends.
const NOTIFICATION_GAP: Duration = Duration::from_secs(2);

impl Ui {
    pub(super) fn show_activity(&mut self, session: SessionId, activity: Activity) {
        let Some(session) = self.sessions.get_mut(&session) else { return };
        // A read that follows at once must not hide that the agent typed.
        let shows_typing = session.activity.is_some_and(|recent| recent.kind == Activity::Typed);
        if !(shows_typing && activity == Activity::Read) {
            session.activity =
                Some(RecentActivity { kind: activity, until: self.now + ACTIVITY_SHOWN_FOR });
            self.dirty = true;
        }
    }

    pub(super) fn rang(&mut self, session: SessionId) {
        let is_ours = self.layout.tab_of(session).is_some();
        if self.settings.notifications.bell && is_ours && !self.view.focused {
            self.effects.push(Effect::RequestAttention);
        }
    }

    pub(super) fn notice(&mut self, Notice { session: id, kind, title, body }: Notice) {
        let Some(session) =
            self.sessions.get_mut(&id).filter(|_| self.view.keyboard_session != Some(id))
        else {
            return;
        };
        let settings = &self.settings.notifications;
        let long = f64::from(settings.long_command_seconds);
        let wanted = match kind {
            NoticeKind::Blocked | NoticeKind::Finished => settings.agents,
            NoticeKind::Command(seconds) => long > 0.0 && seconds >= long,
            NoticeKind::Program => {
                session.notified.take_if(|&mut time| time + NOTIFICATION_GAP <= self.now);
                let wanted = settings.programs && session.notified.is_none();
                session.notified.get_or_insert(self.now);
                wanted
            }
        };
        let body = if body.is_empty() {
            format!("{} in {}", session.title, session.directory())
        } else {
            body
        };
        if wanted {
            self.effects.push(Effect::Notify { title, body });
        }
        if wanted && matches!(kind, NoticeKind::Blocked | NoticeKind::Program) && !self.view.focused
        {
            self.effects.push(Effect::RequestAttention);
        }
    }
}
