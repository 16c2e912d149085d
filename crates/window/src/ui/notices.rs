//! How the window draws the person's attention to a session: borders, badges and notifications.

use std::time::Duration;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Activity, Notice, NoticeKind};

use super::status::RecentActivity;
use super::{Badge, Effect, Ui};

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

    /// Keeps news of a session until the person has seen it.
    pub(super) fn mark_unseen(&mut self, id: SessionId, news: Badge) {
        let in_sight = self.view.focused && self.view.geometry.pane(id).is_some();
        let Some(session) = self.sessions.get_mut(&id).filter(|_| !in_sight) else { return };
        if session.unseen < Some(news) {
            session.unseen = Some(news);
            self.dirty = true;
            if news == Badge::Rang && !self.view.focused {
                self.effects.push(Effect::RequestAttention);
            }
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
        let (news, wanted) = match kind {
            NoticeKind::Blocked => (None, settings.agents),
            NoticeKind::Finished => (Some(Badge::Done), settings.agents),
            NoticeKind::Command(seconds) => {
                let wanted = long > 0.0 && seconds >= long;
                ((wanted || seconds >= 5.0).then_some(Badge::Done), wanted)
            }
            NoticeKind::Program => {
                session.notified.take_if(|&mut time| time + NOTIFICATION_GAP <= self.now);
                let wanted = settings.programs && session.notified.is_none();
                session.notified.get_or_insert(self.now);
                (Some(Badge::Rang), wanted)
            }
        };
        let body = if body.is_empty() {
            format!("{} in {}", session.title, session.directory())
        } else {
            body
        };
        // A session in another window is that window's to mark.
        let is_ours = !session.info.in_window || self.layout.tab_of(id).is_some();
        if let Some(news) = news.filter(|_| is_ours) {
            self.mark_unseen(id, news);
        }
        if wanted {
            self.effects.push(Effect::Notify { title, body });
        }
        if wanted && kind == NoticeKind::Blocked && !self.view.focused {
            self.effects.push(Effect::RequestAttention);
        }
    }
}
