//! What one reader has been told of one session.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text::{Moment, OutputCursor};

/// One reader's place in one session. The reader keeps it, so readers never affect each other.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Just after the line that last ended one of its waits.
    pub(crate) after_match: Option<Moment>,
    /// It has been told of the end of this many commands.
    pub(crate) commands_ended: u64,
    /// It knows of this many shells that have ended unasked, once it has run a command.
    pub(crate) shells_lost: Option<u64>,
    /// How far it has been given a command's output.
    pub(crate) output: Option<OutputCursor>,
    /// When it was last given that output, unless a match ended that call.
    pub(crate) output_moment: Option<Moment>,
    /// How far it has been given a coding agent's turn.
    pub(crate) turn: Option<TurnCursor>,
}

/// How far a reader has been given a coding agent's turn.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TurnCursor {
    pub moment: Moment,
    /// The turn's rows that it has, if the agent uses the alternate screen.
    pub rows: Arc<Vec<String>>,
}

impl Cursor {
    /// The same place in a few bytes. What stood below the cursor, or on the alternate screen, then
    /// counts as new.
    pub fn without_screens(&self) -> Self {
        let bare = |moment: &Option<Moment>| moment.as_ref().map(Moment::without_screens);
        Self {
            after_match: bare(&self.after_match),
            commands_ended: self.commands_ended,
            shells_lost: self.shells_lost,
            output: self.output.as_ref().map(OutputCursor::without_printout),
            output_moment: bare(&self.output_moment),
            turn: self.turn.as_ref().map(|turn| TurnCursor {
                moment: turn.moment.without_screens(),
                rows: turn.rows.clone(),
            }),
        }
    }

    /// Adds what a call has told the reader. That call's result holds it, as a cursor of its own.
    pub fn advance(&mut self, told: &Self) {
        if told.after_match.is_some() {
            self.after_match.clone_from(&told.after_match);
        }
        self.commands_ended = self.commands_ended.max(told.commands_ended);
        self.shells_lost = self.shells_lost.max(told.shells_lost);
        if told.output.is_some() {
            self.output.clone_from(&told.output);
            self.output_moment.clone_from(&told.output_moment);
        }
        if told.turn.is_some() {
            self.turn.clone_from(&told.turn);
        }
    }
}
