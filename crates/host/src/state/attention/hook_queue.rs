//! The news that waits for its turn with `hooks.on_attention`.

use std::collections::VecDeque;
use std::sync::Mutex;

use oriel_protocol::tools::SessionEntry;
use tokio::sync::Notify;

use crate::lock;

const MAX_WAITING: usize = 256;

/// The sessions, as lines of JSON, that the hook has yet to be run for.
#[derive(Default)]
pub(super) struct HookQueue {
    waiting: Mutex<VecDeque<String>>,
    pub added: Notify,
}

impl HookQueue {
    pub fn push(&self, entry: &SessionEntry) {
        if lock(&self.waiting).len() >= MAX_WAITING {
            return tracing::warn!(
                "hooks.on_attention is too slow, and was not run for {}",
                entry.session
            );
        }
        self.extend([serde_json::to_string(entry).expect("it is plain data") + "\n"]);
    }

    pub fn extend(&self, lines: impl IntoIterator<Item = String>) {
        lock(&self.waiting).extend(lines);
        self.added.notify_one();
    }

    pub fn pop(&self) -> Option<String> {
        lock(&self.waiting).pop_front()
    }

    pub fn waiting(&self) -> Vec<String> {
        lock(&self.waiting).iter().cloned().collect()
    }
}
