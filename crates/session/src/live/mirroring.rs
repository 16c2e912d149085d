//! What a copy of the session's terminal on another machine is made from.

use std::sync::Arc;

use oriel_replay::{Bookmark, Clip};
use oriel_screen::Size;

use super::Session;

/// The terminal at one instant.
pub struct Dump {
    /// Its size.
    pub size: Size,
    /// Output that rebuilds it, with only the newest of its history.
    pub output: String,
    /// The oldest line of its history.
    pub first_line: u64,
    /// A synchronized update is open, and the output shows it half drawn.
    pub is_torn: bool,
    /// The place in the recording from which entries lead on from it.
    pub bookmark: Bookmark,
}

impl Session {
    /// The terminal as it is now.
    pub async fn dump(self: &Arc<Self>) -> Dump {
        self.with_blocking(|state| Dump {
            first_line: state.model.transcript().range().start,
            size: state.model.terminal().size(),
            output: state.model.terminal().dump(),
            is_torn: state.model.terminal().open_update().is_some(),
            bookmark: state.model.bookmark(),
        })
        .await
    }

    /// The entries after `from` and the place after them, if they are kept and hold no more than
    /// `max_bytes` of output.
    pub async fn entries_after(&self, from: Bookmark, max_bytes: u64) -> Option<(Clip, Bookmark)> {
        self.with(|state| {
            let to = Some(state.model.bookmark()).filter(|to| to.bytes_since(from) <= max_bytes)?;
            Some((state.model.clip(from, to)?, to))
        })
        .await
    }
}
