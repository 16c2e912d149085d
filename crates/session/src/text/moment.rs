//! A moment in a session, with what its screens showed.

use std::sync::Arc;
use std::time::Duration;

use oriel_screen::{Position, Snapshot};
use serde::{Deserialize, Serialize};

/// A moment in a session, to tell what is new since. The default is its start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Moment {
    pub(crate) time: Duration,
    /// The primary screen's cursor. Without `primary`, all that follows it is new.
    pub(crate) cursor: Position,
    pub(crate) primary: Option<Arc<Snapshot>>,
    /// The alternate screen, if it was shown.
    pub(crate) alternate: Option<Arc<Snapshot>>,
    pub(crate) used_up: Option<UsedUp>,
    /// How many commands had ended.
    pub(crate) commands_ended: u64,
}

/// The lines up to a match. They came after the moment, but are new only if they change again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UsedUp {
    pub last_line: u64,
    /// The primary screen when the match was found, if it was shown.
    pub screen: Option<Arc<Snapshot>>,
}

impl Moment {
    /// Frees the screens. What stood below the cursor then counts as new.
    pub(crate) fn forget_screens(&mut self) {
        self.primary = None;
        self.alternate = None;
    }

    pub(crate) fn without_screens(&self) -> Self {
        let used_up = self.used_up.as_ref().map(|used_up| UsedUp { screen: None, ..*used_up });
        Self { primary: None, alternate: None, used_up, ..*self }
    }

    /// The first line that can be new.
    pub(crate) fn first_line(&self) -> u64 {
        let top = self.primary.as_ref().map_or(self.cursor.line, |screen| screen.top.line);
        let Some(used_up) = &self.used_up else { return top };
        let still_on_screen = used_up.screen.as_ref().map_or(u64::MAX, |screen| screen.top.line);
        top.max(still_on_screen.min(used_up.last_line + 1))
    }
}
