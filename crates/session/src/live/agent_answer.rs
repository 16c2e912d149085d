//! Reading a coding agent's turn: the part that the reader has not been given, however tall.

use std::sync::Arc;

use oriel_protocol::{Status, StatusReport};
use oriel_screen::Snapshot;

use super::Session;
use super::tall_screen::Reading;
use crate::model::{Model, Turn};
use crate::programs::starts_new_conversation;
use crate::text::{Moment, Text, TurnLandmarks, is_crowded};
use crate::wait::{Cursor, TurnCursor};

/// What is new in a turn.
pub enum Answer {
    /// These rows of a full-screen agent's conversation.
    Rows(Vec<String>),
    /// What is new in the text since a moment.
    NewText {
        /// The text.
        text: Box<Text>,
        /// From when it is new to the reader.
        since: Moment,
        /// The turn's start has scrolled off the alternate screen, and the agent did not show it again.
        lacks_start: bool,
    },
    /// The turn still runs, and has outgrown the alternate screen. It is read once it holds still.
    Later,
}

/// A coding agent's turn so far.
pub struct AgentTurn {
    /// What the reader has not been given.
    pub answer: Answer,
    /// The turn is a slash command, and its dialog is open.
    pub shows_dialog: bool,
    /// Someone has scrolled a full-screen agent's view up, so the answer may end where that does.
    pub may_lack_end: bool,
    /// The status. Its `exit_code` is also that of a command that ended meanwhile, such as the agent.
    pub status: StatusReport,
    /// The screen's revision.
    pub revision: u64,
    /// The reader's place, before any of [`Answer::Rows`].
    place: TurnCursor,
}

impl AgentTurn {
    /// What the reader is told, for [`Cursor::advance`], if it is given so many of [`Answer::Rows`].
    pub fn told(&self, row_count: usize) -> Cursor {
        let mut place = self.place.clone();
        match &self.answer {
            Answer::Rows(rows) => {
                Arc::make_mut(&mut place.rows).extend_from_slice(&rows[..row_count])
            }
            Answer::NewText { .. } => {}
            Answer::Later => return Cursor::default(),
        }
        Cursor { turn: Some(place), ..Cursor::default() }
    }
}

impl Session {
    /// The part of the latest turn that the reader has not been given, if there has been a turn.
    pub async fn read_turn(self: &Arc<Self>, cursor: &Cursor) -> Option<AgentTurn> {
        let rows = self.turn_rows().await;
        self.with(|state| {
            let now = state.now();
            let model = &mut state.model;
            let turn = model.agent_turn()?;
            let was_scrolled_up = turn.was_scrolled_up;
            let start = turn.since.clone();
            let earlier = cursor.turn.as_ref().filter(|earlier| earlier.moment.time > start.time);
            let since = earlier.map_or(start, |earlier| earlier.moment.clone());
            let mut given = earlier.map(|earlier| earlier.rows.clone()).unwrap_or_default();
            let mut status = model.summary().status.clone();
            let ended =
                model.commands().ends_after(since.commands_ended).max_by_key(|end| end.order);
            status.exit_code = status.exit_code.or(ended.and_then(|end| end.exit_code));

            let shows_dialog = model.command_left_dialog();
            let text = Box::new(model.text());
            let lacks_start = rows.is_none() && may_lack_start(model, &text, &since);
            let may_lack_end = was_scrolled_up && text.is_alternate();
            let answer = match rows {
                Some(rows) if rows.is_empty() => Answer::Rows(rows),
                // A row that has changed, as a dialog does into its result, is given again.
                Some(mut rows) => {
                    let known = rows.iter().zip(given.iter()).take_while(|(a, b)| a == b).count();
                    Arc::make_mut(&mut given).truncate(known);
                    Answer::Rows(rows.split_off(known))
                }
                None if lacks_start && status.status == Status::Running => Answer::Later,
                None => Answer::NewText { text, since, lacks_start },
            };
            let place = TurnCursor { moment: model.moment(now), rows: given };
            let revision = model.revision(now);
            Some(AgentTurn { answer, shows_dialog, may_lack_end, status, revision, place })
        })
        .await
    }

    /// All rows of the latest turn, if it is on the alternate screen and its start can be found.
    async fn turn_rows(self: &Arc<Self>) -> Option<Vec<String>> {
        let view = self.with(|state| TurnView::of(&mut state.model)).await?;
        if !view.is_still && view.landmarks.is_prompt_in_box(&view.screen) {
            return Some(Vec::new());
        }
        if let Some(rows) = view.rows_on(&view.screen) {
            return Some(rows);
        }
        if !view.is_still || !is_crowded(&view.screen) {
            return None;
        }
        self.read_taller(move |tall| view.read_tall(tall)).await
    }
}

/// Whether a turn whose rows have not been found may have begun above the alternate screen.
fn may_lack_start(model: &mut Model, text: &Text, since: &Moment) -> bool {
    let starts_afresh =
        |turn: &Turn| turn.is_command && starts_new_conversation(turn.landmarks.sample());
    if model.agent_turn().is_some_and(starts_afresh) {
        return false;
    }
    let is_read_on = model.agent_turn().is_some_and(|turn| turn.since.time < since.time);
    let is_crowded = |view: TurnView| view.is_still && is_crowded(&view.screen);
    let is_in_conversation = model.turn_is_reported() || !model.command_left_dialog();
    is_in_conversation && text.fills_screen(since)
        || !is_read_on && TurnView::of(model).is_some_and(is_crowded)
}

/// A full-screen agent's screen, and what tells its latest turn there.
struct TurnView {
    screen: Arc<Snapshot>,
    /// The screen before the turn.
    earlier: Option<Arc<Snapshot>>,
    landmarks: TurnLandmarks,
    is_still: bool,
}

impl TurnView {
    /// There is none where the turn may have no start of its own, so that an earlier turn's is not taken for it.
    fn of(model: &mut Model) -> Option<Self> {
        let screen = Some(model.snapshot()).filter(|screen| screen.modes.alternate_screen)?;
        let turn = model.agent_turn()?;
        let landmarks = turn.landmarks.clone();
        let is_still = !matches!(model.status().status, Status::Running | Status::Exited);
        let earlier = turn.since.alternate.clone();
        let earlier_starts = earlier.as_ref().map_or(0, |screen| landmarks.start_count(screen));
        let has_start = if turn.is_command {
            model.turn_is_reported()
        } else {
            is_still || landmarks.start_count(&screen) > earlier_starts
        };
        has_start.then_some(Self { screen, earlier, landmarks, is_still })
    }

    fn rows_on(&self, screen: &Snapshot) -> Option<Vec<String>> {
        let earlier = self.earlier.as_deref();
        let after_earlier =
            || self.landmarks.rows_after(earlier.filter(|_| self.is_still)?, screen);
        self.landmarks.rows(earlier, screen).or_else(after_earlier)
    }

    fn read_tall(&self, tall: &Snapshot) -> Reading<Vec<String>> {
        // The box is drawn last, so without it the frame is not whole.
        if self.landmarks.is_at_input_box(&self.screen) && !self.landmarks.is_at_input_box(tall) {
            return Reading::Undrawn;
        }
        match self.rows_on(tall) {
            Some(rows) => Reading::Found(rows),
            None if is_crowded(tall) => Reading::TooLow,
            None => Reading::Undrawn,
        }
    }
}
