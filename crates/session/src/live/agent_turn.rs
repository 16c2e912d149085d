//! One turn of a coding agent that runs in the session: giving it a prompt, and awaiting its answer.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::TurnOutcome;
use oriel_protocol::{Error, ErrorCode, Status, StatusReport, WaitKind};
use oriel_pty::Blocked;
use oriel_screen::Input;
use tokio::time::Instant;

use super::Session;
use super::send::enter;
use super::state::State;
use super::watch::{Check, Watch};
use crate::model::Model;
use crate::programs::is_coding_agent;
use crate::status::ReportedState;
use crate::text::{Moment, Text};
use crate::wait::Cursor;

/// How long after its start a program may take to report, if it is a known agent, and otherwise.
const KNOWN_START: Duration = Duration::from_secs(15);
const OTHER_START: Duration = Duration::from_secs(3);
/// How long an agent may take to show that it has the prompt, before and after a second Enter.
const FIRST_DELIVERY: Duration = Duration::from_secs(2);
const SECOND_DELIVERY: Duration = Duration::from_secs(4);
/// Agents report the end of a turn a moment before they have drawn it.
const DRAWING: Duration = Duration::from_millis(200);
const LONGEST_DRAWING: Duration = Duration::from_millis(1500);
/// How long an agent that does not report must be still to count as done.
const STILL: Duration = Duration::from_secs(2);
/// How many characters of a prompt are looked for in the agent's input box.
const SAMPLE_LENGTH: usize = 12;

/// A coding agent's turn so far.
pub struct AgentTurn {
    /// The text.
    pub text: Text,
    /// From when it is new to the reader.
    pub since: Moment,
    /// The turn reaches the top of the alternate screen, so its start may have scrolled off.
    pub overflowed: bool,
    /// The status. Its `exit_code` is also that of a command that ended meanwhile, such as the agent.
    pub status: StatusReport,
    /// The screen's revision.
    pub revision: u64,
    /// What the reader is told, for [`Cursor::advance`].
    pub told: Cursor,
}

impl Session {
    /// Submits a prompt, and says whether the agent showed that it has it. `typed` is called as soon
    /// as anything has been typed.
    pub async fn prompt_agent(
        self: &Arc<Self>,
        prompt: String,
        typed: impl FnOnce(),
    ) -> Result<bool, Error> {
        let mut watch = Watch::new(self);
        let reports = self.agent_reports(&mut watch).await;
        let last_line = prompt.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        let sample: String = last_line.trim().chars().take(SAMPLE_LENGTH).collect();
        let several_lines = prompt.contains(['\n', '\r']);
        let reports_before = watch.look(|state| state.model.evidence().active_reports()).await;
        let admit = move |state: &mut State| {
            check_ready(&mut state.model, several_lines)?;
            state.model.begin_agent_turn(state.now());
            Ok(())
        };
        let mut inputs = vec![Input::Paste(prompt)];
        if reports {
            inputs.push(enter());
        }
        self.type_for_agent(inputs, admit).await?;
        typed();
        if !reports {
            // Without reports a dialog looks like an input box, but only a box shows what was pasted.
            let shown = |state: &mut State| {
                let model = &mut state.model;
                (model.has_draft() || model.snapshot().text().contains(&sample))
                    .then_some(())
                    .into()
            };
            if watch.until(Instant::now() + FIRST_DELIVERY, shown).await.is_none() {
                return Ok(false);
            }
            self.type_for_agent(vec![enter()], |_| Ok(())).await?;
        }
        let taken = |state: &mut State| {
            let evidence = state.model.evidence();
            let works =
                evidence.active_reports() > reports_before || !reports && evidence.title_spins();
            works.then(|| state.model.agent_took_prompt()).into()
        };
        if watch.until(Instant::now() + FIRST_DELIVERY, taken).await.is_some() {
            return Ok(true);
        }
        let repeated = self.repeat_swallowed_enter(reports_before).await;
        let left_its_box = !reports && !repeated;
        Ok(left_its_box || watch.until(Instant::now() + SECOND_DELIVERY, taken).await.is_some())
    }

    /// Some agents swallow an Enter that follows a paste. It is safe to repeat only if the agent has
    /// read everything, is still idle, and still shows the text in its box.
    async fn repeat_swallowed_enter(self: &Arc<Self>, reports_before: u64) -> bool {
        self.probe().await;
        let was_swallowed = move |state: &mut State| {
            let evidence = state.model.evidence();
            let waits = evidence.probe().facts.blocked >= Blocked::Polling;
            if waits && evidence.active_reports() == reports_before && state.model.has_draft() {
                return Ok(());
            }
            Err(ErrorCode::SessionBusy.with("a second Enter could answer a dialog"))
        };
        self.type_for_agent(vec![enter()], was_swallowed).await.is_ok()
    }

    /// Gives an agent that has just been started the time to report, and says whether it does.
    async fn agent_reports(self: &Arc<Self>, watch: &mut Watch<'_>) -> bool {
        self.probe().await;
        let check = |state: &mut State| {
            let model = &state.model;
            let began = model.open().map_or(Duration::ZERO, |command| command.began);
            let due = began + if is_known(model) { KNOWN_START } else { OTHER_START };
            let is_absent = matches!(model.status().status, Status::Idle | Status::Exited);
            if model.reports() || is_absent || due <= state.now() {
                return Check::Done(model.reports());
            }
            Check::Again(Some(due))
        };
        watch.until(Instant::now() + KNOWN_START, check).await.unwrap_or_default()
    }

    /// Whether any agent has been given a prompt in this session.
    pub async fn has_agent_turn(&self) -> bool {
        self.with(|state| state.model.agent_turn().is_some()).await
    }

    /// Waits for the latest turn to end or block, and for the screen to show that.
    pub async fn await_turn(self: &Arc<Self>, deadline: Instant) -> TurnOutcome {
        let mut watch = Watch::new(self);
        loop {
            let Some(found) = watch.until(deadline, |state| outcome(&state.model).into()).await
            else {
                return TurnOutcome::Running;
            };
            let is_guess = found == TurnOutcome::Done && !self.summary().reported;
            let quiet = if is_guess { STILL } else { DRAWING };
            self.silence(quiet, Instant::now() + LONGEST_DRAWING.max(quiet)).await;
            // The agent may have gone on by itself, or the person may have answered it.
            if watch.look(|state| outcome(&state.model)).await == Some(found) {
                return found;
            }
        }
    }

    /// The part of the latest turn that the reader has not been given.
    pub async fn read_turn(&self, cursor: &Cursor) -> AgentTurn {
        self.with(|state| {
            let now = state.now();
            let model = &mut state.model;
            let starts = model.agent_turn().into_iter().chain(&cursor.turn);
            let since = starts.max_by_key(|moment| moment.time).cloned().unwrap_or_default();
            let text = model.text();
            let mut status = model.summary().status.clone();
            let ended =
                model.commands().ends_after(since.commands_ended).max_by_key(|end| end.order);
            status.exit_code = status.exit_code.or(ended.and_then(|end| end.exit_code));
            AgentTurn {
                overflowed: text.fills_screen(&since),
                text,
                since,
                status,
                revision: model.revision(now),
                told: Cursor { turn: Some(model.moment(now)), ..Cursor::default() },
            }
        })
        .await
    }
}

fn is_known(model: &Model) -> bool {
    is_coding_agent(&model.evidence().probe().facts.foreground)
}

/// Refuses unless an agent is idle with an empty input box.
fn check_ready(model: &mut Model, several_lines: bool) -> Result<(), Error> {
    let status = model.summary().status.clone();
    let program = status.foreground.unwrap_or_default();
    let reports = model.reports();
    let pastes = model.terminal().modes().bracketed_paste;
    if !(reports || is_known(model) && pastes) {
        return Err(ErrorCode::Unsupported.with(format!(
            "{program} is not an agent that reports its state (OSC 7501). Nothing was typed. Use \
             run_command for a shell, and send_input for anything else."
        )));
    }
    if several_lines && !pastes {
        return Err(ErrorCode::Unsupported
            .with(format!("{program} would submit each line by itself. Give one line.")));
    }
    let why = match (status.status, status.kind) {
        (Status::Running, _) => "the agent is still working. Wait for status idle first.".into(),
        (_, Some(WaitKind::Password)) => {
            "the agent asks for a password. Leave that to the person.".into()
        }
        (_, Some(kind)) if reports || kind != WaitKind::Input => format!(
            "the agent is waiting for an answer ({kind}). Read the screen, and answer with send_input."
        ),
        _ if model.has_draft() => {
            "there is unsent text in the agent's input box. Read the screen.".into()
        }
        _ => return Ok(()),
    };
    Err(ErrorCode::SessionBusy.with(format!("{why} Nothing was typed.")))
}

fn outcome(model: &Model) -> Option<TurnOutcome> {
    let verdict = model.status();
    let reported = model.evidence().deciding_report().map(|report| report.state);
    match (reported, verdict.status, verdict.kind) {
        (Some(ReportedState::Error), ..) => Some(TurnOutcome::Failed),
        (_, Status::Running, _) => None,
        (Some(_), Status::Idle, _) | (None, _, Some(WaitKind::Input)) => Some(TurnOutcome::Done),
        (_, Status::AwaitingInput, _) => Some(TurnOutcome::Blocked),
        // The agent has ended, and the session or its shell is all that is left.
        _ => Some(TurnOutcome::Failed),
    }
}
