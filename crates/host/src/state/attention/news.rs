//! The news that waits to be told, and the notifications that are on the desktop.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use oriel_protocol::SessionId;
use oriel_protocol::tools::Ended;
use oriel_protocol::viewer::{Notice, NoticeKind};
use oriel_session::Event;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, oneshot};

use super::hook_queue::HookQueue;
use crate::lock;
use crate::state::viewers::Viewers;

/// After any notification, those that the session's program sends are dropped for this long.
const PROGRAM_GAP: Duration = Duration::from_secs(2);
/// Each notification on the desktop takes a process, so beyond these the oldest is taken down.
const MAX_SHOWN: usize = 32;

/// How much of a session the person could see when something happened in it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Sight {
    Focused,
    /// It is beside the pane that has the keyboard.
    Beside,
    Unseen,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct News {
    pub notice: Notice,
    pub sight: Sight,
}

struct Shown {
    notice: Notice,
    /// Dropping it takes the notification down.
    stays: oneshot::Sender<()>,
}

#[derive(Default)]
struct State {
    /// At most one of each kind for a session.
    waiting: BTreeMap<SessionId, Vec<News>>,
    shown: Vec<Shown>,
    last_notified: HashMap<SessionId, Instant>,
    /// Somebody has asked for their end, which is therefore no news.
    closing: BTreeSet<SessionId>,
}

#[derive(Default)]
pub(crate) struct Attention {
    state: Mutex<State>,
    pub(super) has_news: Notify,
    pub(super) hook: HookQueue,
    /// Told when [`Attention::unfinished`] may have changed.
    pub changed: Notify,
}

/// What a host has not finished telling. Its notifications go down with it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Unfinished {
    pub(super) waiting: Vec<News>,
    pub(super) shown: Vec<Notice>,
    pub(super) for_hook: Vec<String>,
}

pub(crate) fn is_question(kind: NoticeKind) -> bool {
    matches!(kind, NoticeKind::Blocked | NoticeKind::Question)
}

/// The news that a session's program has ended by itself, `time` after its start.
pub(crate) fn exit_notice(time: Duration, ended: Ended) -> Event {
    let title = match ended.shell_code() {
        Some(0) => "Program finished".to_owned(),
        None => "Program ended with an unknown exit code".to_owned(),
        Some(code) => format!("Program failed with exit code {code}"),
    };
    Event::Notice { kind: NoticeKind::Exited(time.as_secs_f64()), title, body: String::new() }
}

impl Attention {
    pub fn add(&self, notice: Notice, viewers: &Viewers) {
        if self.is_closing(notice.session) {
            return;
        }
        let sight = if viewers.is_focused(notice.session) {
            Sight::Focused
        } else if viewers.state().is_in_sight(notice.session) {
            Sight::Beside
        } else {
            Sight::Unseen
        };
        self.keep(News { notice, sight });
    }

    pub(super) fn keep(&self, news: News) {
        let mut state = lock(&self.state);
        let waiting = state.waiting.entry(news.notice.session).or_default();
        let count = waiting.len();
        waiting.retain(|older| discriminant(&older.notice.kind) != discriminant(&news.notice.kind));
        waiting.push(news);
        self.has_news.notify_one();
        // A flood of one kind is noted once.
        if waiting.len() > count {
            self.changed.notify_one();
        }
    }

    pub(super) fn take(&self) -> BTreeMap<SessionId, Vec<News>> {
        self.changed.notify_one();
        std::mem::take(&mut lock(&self.state).waiting)
    }

    /// Whether a notification would be a new one, and if so notes it. An agent that blocks often
    /// also sends one of its own about that.
    pub(super) fn admit(&self, session: SessionId, kind: NoticeKind) -> bool {
        let mut state = lock(&self.state);
        let is_recent =
            state.last_notified.get(&session).is_some_and(|at| at.elapsed() < PROGRAM_GAP);
        let is_blocked = |Shown { notice, .. }: &Shown| {
            notice.session == session && notice.kind == NoticeKind::Blocked
        };
        if kind == NoticeKind::Program && (is_recent || state.shown.iter().any(is_blocked)) {
            return false;
        }
        state.last_notified.insert(session, Instant::now());
        true
    }

    /// Makes room for a notification on the desktop. The receiver resolves when it is out of date.
    pub(super) fn show(&self, notice: Notice) -> oneshot::Receiver<()> {
        let shown = &mut lock(&self.state).shown;
        let is_status = |kind| kind != NoticeKind::Program;
        let is_replaced = |old: &Notice| {
            old.session == notice.session && is_status(old.kind) && is_status(notice.kind)
        };
        shown.retain(|old| !old.stays.is_closed() && !is_replaced(&old.notice));
        if shown.len() == MAX_SHOWN {
            shown.remove(0);
        }
        let (stays, outdated) = oneshot::channel();
        shown.push(Shown { notice, stays });
        self.changed.notify_one();
        outdated
    }

    /// What the session has asked needs no answer any more.
    pub fn answered(&self, session: SessionId) {
        let mut state = lock(&self.state);
        state
            .shown
            .retain(|Shown { notice, .. }| notice.session != session || !is_question(notice.kind));
        if let Some(waiting) = state.waiting.get_mut(&session) {
            waiting.retain(|news| !is_question(news.notice.kind));
        }
    }

    /// The person has turned to the session.
    pub fn seen(&self, session: SessionId) {
        lock(&self.state).shown.retain(|shown| shown.notice.session != session);
    }

    /// What the next host would have to go on with.
    pub fn unfinished(&self) -> Unfinished {
        let state = lock(&self.state);
        let open = state.shown.iter().filter(|shown| !shown.stays.is_closed());
        Unfinished {
            waiting: state.waiting.values().flatten().cloned().collect(),
            shown: open.map(|shown| shown.notice.clone()).collect(),
            for_hook: self.hook.waiting(),
        }
    }

    pub fn closing(&self, session: SessionId) {
        lock(&self.state).closing.insert(session);
    }

    pub fn is_closing(&self, session: SessionId) -> bool {
        lock(&self.state).closing.contains(&session)
    }

    pub fn forget(&self, session: SessionId) {
        self.seen(session);
        let mut state = lock(&self.state);
        state.closing.remove(&session);
        state.last_notified.remove(&session);
    }
}
