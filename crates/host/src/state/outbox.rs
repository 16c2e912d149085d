//! The messages that wait to be sent to one viewer.

use std::collections::VecDeque;
use std::mem::discriminant;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{ToViewer, ViewerCall};

/// How many messages of one kind may wait about one session. Later ones are dropped. The limit is
/// for each session, so that one's flood of notices never costs another's.
const MAX_PER_SESSION: usize = 64;
/// While this many answers wait, or this much text, the viewer's requests wait too.
const MAX_ANSWERS: usize = 1024;
const MAX_TEXT_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Outbox {
    messages: VecDeque<ToViewer>,
    answers: usize,
    text_bytes: usize,
    /// Nothing more can be sent.
    closed: bool,
}

impl Outbox {
    /// Queues a message. One that states the whole of something replaces its predecessor.
    pub fn push(&mut self, message: ToViewer) {
        if self.closed {
            return;
        }
        // A window must get its first layout, even if its only session has ended meanwhile.
        let newest_first = self.messages.iter_mut().rev();
        let mut since_opening =
            newest_first.take_while(|queued| !matches!(queued, ToViewer::Opened { .. }));
        if let Some(queued) = since_opening.find(|queued| replaces(&message, queued)) {
            *queued = message;
            return;
        }
        if let Some(session) = unasked_about(&message) {
            let alike = |queued: &&ToViewer| {
                discriminant(*queued) == discriminant(&message)
                    && unasked_about(queued) == Some(session)
            };
            if self.messages.iter().filter(alike).count() >= MAX_PER_SESSION {
                return;
            }
        } else {
            self.answers += 1;
        }
        if let ToViewer::Text { text, .. } = &message {
            self.text_bytes += text.len();
        }
        self.messages.push_back(message);
    }

    pub fn has_room(&self) -> bool {
        self.answers < MAX_ANSWERS && self.text_bytes < MAX_TEXT_BYTES
    }

    pub fn take(&mut self) -> VecDeque<ToViewer> {
        self.answers = 0;
        self.text_bytes = 0;
        std::mem::take(&mut self.messages)
    }

    /// Drops what waits, and whatever comes later.
    pub fn close(&mut self) {
        *self = Self { closed: true, ..Self::default() };
    }
}

fn replaces(message: &ToViewer, queued: &ToViewer) -> bool {
    use ToViewer::{Access, Bell, Failed, Layout, SetClipboard, SettingsChanged};
    match (message, queued) {
        (Layout(_), Layout(_)) | (Access(_), Access(_)) | (SettingsChanged, SettingsChanged) => {
            true
        }
        (SetClipboard { clipboard: a, .. }, SetClipboard { clipboard: b, .. }) => a == b,
        (Bell(a), Bell(b)) => a == b,
        (Failed(a), Failed(b)) => a == b,
        _ => false,
    }
}

/// The session that a message is about, if it is of a kind that a program or an agent causes.
fn unasked_about(message: &ToViewer) -> Option<SessionId> {
    match message {
        ToViewer::Bell(session) | ToViewer::Activity { session, .. } => Some(*session),
        ToViewer::Notice(notice) => Some(notice.session),
        ToViewer::Call { call, .. } => match call {
            ViewerCall::Capture { session, .. }
            | ViewerCall::GenerateInput { session, .. }
            | ViewerCall::Resize { session, .. }
            | ViewerCall::ReadClipboard { session, .. } => Some(*session),
            ViewerCall::Drop(what) => Some(what.session()),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use oriel_protocol::viewer::{Notice, NoticeKind};

    use super::*;

    #[test]
    fn a_flood_of_notices_is_bounded_and_costs_no_other_session_its_own() {
        let mut outbox = Outbox::default();
        for session in [1; 5000].into_iter().chain([2]).map(SessionId::local) {
            let (title, body) = Default::default();
            outbox.push(ToViewer::Notice(Notice {
                session,
                kind: NoticeKind::Program,
                title,
                body,
            }));
        }
        assert!(outbox.has_room());
        let messages = outbox.take();
        assert_eq!(messages.len(), MAX_PER_SESSION + 1);
        assert_eq!(messages.back().and_then(unasked_about), Some(SessionId::local(2)));
    }
}
