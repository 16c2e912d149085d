//! The latest turn of a coding agent in the session: how it began, and how it stands.

use std::time::Duration;

use oriel_protocol::tools::TurnOutcome;
use oriel_protocol::{Status, WaitKind};
use oriel_screen::{Input, Key, Mods};
use serde::{Deserialize, Serialize};

use super::Model;
use crate::status::{Conclusion, ReportedState, ends_as_question};
use crate::text::{Caret, Moment, TurnLandmarks, shows_framed_menu};

/// The bytes of Escape and Ctrl+C, where another terminal has encoded them.
const STOP_BYTES: [&[u8]; 2] = [b"\x1b", b"\x03"];
/// How a turn of the wheel upwards and Page Up begin.
const SCROLL_UP_BYTES: [&[u8]; 4] = [b"\x1b[<64;", b"\x1b[M`", b"\x1b[5~", b"\x1b[5;"];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Turn {
    /// Just before the prompt was typed.
    pub since: Moment,
    pub landmarks: TurnLandmarks,
    /// The caret in the empty input box, if the agent showed one.
    #[serde(default)]
    caret: Option<Caret>,
    /// The prompt is a slash command, which an agent may carry out without any report.
    pub is_command: bool,
    /// The count of active reports when it began.
    reports_before: u64,
    /// Escape or Ctrl+C was pressed while it was under way.
    was_told_to_stop: bool,
    /// Someone has scrolled the agent's view up since, so it may not show the turn's end.
    pub was_scrolled_up: bool,
}

impl Model {
    pub(crate) fn agent_turn(&self) -> Option<&Turn> {
        self.known.typing.agent_turn.as_ref()
    }

    pub(crate) fn begin_agent_turn(&mut self, time: Duration, prompt: &str) {
        self.known.typing.agent_turn = Some(Turn {
            since: self.moment(time),
            landmarks: TurnLandmarks::new(&self.snapshot(), prompt),
            caret: Caret::of(&self.snapshot()),
            is_command: is_slash_command(prompt),
            reports_before: self.known.evidence.active_reports(),
            was_told_to_stop: false,
            was_scrolled_up: false,
        });
    }

    /// Notes a key that stops a turn.
    pub(super) fn stop_key_typed(&mut self) {
        if self.turn_outcome().is_none_or(|outcome| outcome == TurnOutcome::Blocked)
            && let Some(turn) = &mut self.known.typing.agent_turn
        {
            turn.was_told_to_stop = true;
        }
    }

    pub(crate) fn view_scrolled_up(&mut self) {
        if let Some(turn) = &mut self.known.typing.agent_turn {
            turn.was_scrolled_up = true;
        }
    }

    /// Whether the agent has reported anything but `idle` since the latest turn began.
    pub(crate) fn turn_is_reported(&self) -> bool {
        let reports = self.known.evidence.active_reports();
        self.agent_turn().is_some_and(|turn| reports > turn.reports_before)
    }

    /// Whether the latest turn is a slash command that has left a full-screen agent away from its
    /// input box, as in a dialog of settings. Agents report those as `idle`.
    pub(crate) fn command_left_dialog(&mut self) -> bool {
        self.agent_turn().is_some_and(|turn| turn.is_command) && self.is_away_from_input_box()
    }

    /// Whether a full-screen agent's cursor is not where it was in the empty box before the latest turn.
    pub(crate) fn is_away_from_input_box(&mut self) -> bool {
        let screen = self.snapshot();
        let is_elsewhere = |turn: &Turn| !turn.landmarks.is_at_input_box(&screen);
        screen.modes.alternate_screen && self.agent_turn().is_some_and(is_elsewhere)
    }

    /// Whether an agent that sends no reports waits at what reads as a question, or anywhere else than in
    /// its input box.
    pub(crate) fn asks_unreported(&mut self) -> bool {
        if self.reports() || self.status().status != Status::AwaitingInput {
            return false;
        }
        let screen = self.snapshot();
        let caret = self.agent_turn().and_then(|turn| turn.caret.clone());
        let question = self.known.assessment.question_line.and(self.summary().caption.as_deref());
        question.is_some_and(ends_as_question)
            || caret.is_some_and(|caret| !caret.is_back_on(&screen))
            || shows_framed_menu(&screen)
    }

    /// The code of an agent that has ended: the session's, or that of the command that it was.
    fn agent_exit_code(&self) -> Option<i32> {
        match self.known.ended {
            Some(ended) => ended.exit_code,
            None => self.latest_command()?.exit_code(),
        }
    }

    /// How the latest turn has ended or is blocked; `None` while it runs.
    pub(crate) fn turn_outcome(&mut self) -> Option<TurnOutcome> {
        let asks_unreported = self.asks_unreported();
        let turn = self.agent_turn()?;
        let evidence = &self.known.evidence;
        let verdict = self.status();
        let reported = evidence.deciding_report().map(|report| report.state);
        match (reported, verdict.status, verdict.kind) {
            (_, Status::Running, _) => return None,
            _ if asks_unreported => return Some(TurnOutcome::Blocked),
            (Some(_), Status::Idle, _) | (None, _, Some(WaitKind::Input)) => {}
            (_, Status::AwaitingInput, _) => return Some(TurnOutcome::Blocked),
            // The agent has ended, and the session or its shell is all that is left.
            _ if turn.is_command && self.agent_exit_code() == Some(0) => {
                return Some(TurnOutcome::Done);
            }
            _ => return Some(TurnOutcome::Failed),
        }
        // What the agent has said of an earlier turn says nothing of this one.
        let is_reported = self.turn_is_reported();
        let lacks_its_done = is_reported && evidence.reports_done() && !turn.is_command;
        Some(match evidence.conclusion().filter(|_| is_reported) {
            Some(Conclusion::Error) => TurnOutcome::Failed,
            _ if is_reported && reported == Some(ReportedState::Error) => TurnOutcome::Failed,
            None if turn.was_told_to_stop || lacks_its_done => TurnOutcome::Interrupted,
            _ => TurnOutcome::Done,
        })
    }
}

/// A prompt that starts with a path, such as `/etc/hosts is wrong`, is no command.
fn is_slash_command(prompt: &str) -> bool {
    let name = prompt.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.is_empty() && !name.contains('/'))
}

pub(super) fn stops_turn(inputs: &[Input], bytes: &[u8]) -> bool {
    inputs.iter().any(is_stop_key) || STOP_BYTES.contains(&bytes)
}

pub(crate) fn scrolls_up(bytes: &[u8]) -> bool {
    let holds = |start: &&[u8]| bytes.windows(start.len()).any(|window| window == *start);
    SCROLL_UP_BYTES.iter().any(holds)
}

fn is_stop_key(input: &Input) -> bool {
    let Input::Key(event) = input else { return false };
    event.key == Key::Escape || event.key == Key::Char('c') && event.mods == Mods::CTRL
}
