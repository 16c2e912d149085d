//! How the window draws the person's attention to a session: borders, and a call on the window manager.

use std::time::Duration;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Activity, Notice, NoticeKind};

use super::status::RecentActivity;
use super::{Effect, Ui};

/// How long a pane stays lit after an agent used it.
const ACTIVITY_SHOWN_FOR: Duration = Duration::from_secs(2);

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

    /// The host has sent the desktop a notification.
    pub(super) fn notice(&mut self, notice: Notice) {
        let is_urgent =
            matches!(notice.kind, NoticeKind::Blocked | NoticeKind::Question | NoticeKind::Program);
        if is_urgent && !self.view.focused {
            self.effects.push(Effect::RequestAttention);
        }
    }
}
