//! One turn of a coding agent that runs in the session: giving it a prompt, and awaiting its answer.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::TurnOutcome;
use oriel_protocol::{Error, ErrorCode, Status, WaitKind};
use oriel_pty::Blocked;
use oriel_screen::Input;
use tokio::time::Instant;

use super::Session;
use super::backup::Step;
use super::refusal::busy;
use super::send::enter;
use super::settling::{LATEST_DIALOG, settle_screen};
use super::state::State;
use super::watch::{Check, Watch};
use crate::model::Model;
use crate::programs::{self, is_coding_agent};

/// How long after its start a program may take to report, if it is a known agent, and otherwise.
const KNOWN_START: Duration = Duration::from_secs(15);
const OTHER_START: Duration = Duration::from_secs(3);
/// How long an agent may take to show that it has the prompt, before and after a second Enter.
const FIRST_DELIVERY: Duration = Duration::from_secs(2);
const SECOND_DELIVERY: Duration = Duration::from_secs(4);
/// How long an agent that does not report must be still to count as done.
const STILL: Duration = Duration::from_secs(2);
/// How long such an agent must be still to have drawn all of a paste.
const DRAWN: Duration = Duration::from_millis(50);
/// How many characters of a prompt are looked for in the agent's input box.
const SAMPLE_LENGTH: usize = 12;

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
        let has_lent_terminal =
            self.with_blocking(|state| state.reporter_has_lent_terminal()).await;
        let admitted = prompt.clone();
        let admit = move |state: &mut State| {
            if state.has_untold_departure() {
                return Err(ErrorCode::Unsupported.with(
                    "the agent has ended or been stopped. Nothing was typed. Read the screen.",
                ));
            }
            check_ready(&mut state.model, admitted.contains(['\n', '\r']))?;
            if has_lent_terminal || state.model.has_left_agents_box() {
                return Err(busy(
                    "the cursor is not in the agent's input box, so an editor or a shell may have the \
                     terminal. Read the screen.",
                ));
            }
            state.model.begin_agent_turn(state.now(), &admitted);
            state.back_up(Step::AgentTurn(admitted));
            Ok(())
        };
        let blank = if programs::changes_agents_enter(&prompt) { " " } else { "" };
        let mut inputs = vec![Input::Paste(format!("{prompt}{blank}"))];
        if reports {
            inputs.push(enter());
        }
        self.type_for_agent(inputs, admit).await?;
        typed();
        let mut before_enter = None;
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
            self.silence(DRAWN, Instant::now() + FIRST_DELIVERY).await;
            before_enter = Some(watch.look(|state| letters_on_screen(&mut state.model)).await);
            self.type_for_agent(vec![enter()], |_| Ok(())).await?;
        }
        let works = |state: &mut State| {
            let model = &mut state.model;
            let works = model.turn_is_reported() || !reports && model.evidence().title_spins();
            works.then(|| state.agent_took_prompt()).into()
        };
        if watch.until(Instant::now() + FIRST_DELIVERY, works).await.is_some() {
            return Ok(true);
        }
        if self.repeat_swallowed_enter(sample.clone(), before_enter).await {
            if watch.until(Instant::now() + SECOND_DELIVERY, works).await.is_some() {
                return Ok(true);
            }
        } else if !reports {
            return Ok(true);
        }
        Ok(watch.look(|state| took_without_report(state, &prompt, &sample)).await)
    }

    /// Some agents swallow an Enter that follows a paste. It is safe to repeat only if the agent has
    /// read everything, is still idle, and still shows the text in its box. One that does not report
    /// may have put a question there, so it must show just the letters that it showed `before_enter`.
    async fn repeat_swallowed_enter(
        self: &Arc<Self>,
        sample: String,
        before_enter: Option<String>,
    ) -> bool {
        self.probe().await;
        let was_swallowed = move |state: &mut State| {
            let model = &mut state.model;
            let has_answered = model.turn_is_reported()
                || before_enter.is_some_and(|letters| letters != letters_on_screen(model));
            if waits(model) && !has_answered && is_in_box(model, &sample) {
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
            let outcome = |state: &mut State| state.model.turn_outcome();
            let Some(found) = watch.until(deadline, |state| outcome(state).into()).await else {
                return TurnOutcome::Running;
            };
            if self.summary().reported {
                settle_screen(&mut watch, Instant::now() + LATEST_DIALOG).await;
            } else if self.summary().status.status == Status::AwaitingInput {
                self.silence(STILL, Instant::now() + STILL).await;
            }
            // The agent may have gone on by itself, or the person may have answered it.
            if watch.look(outcome).await == Some(found) {
                return found;
            }
        }
    }
}

fn is_known(model: &Model) -> bool {
    is_coding_agent(&model.evidence().probe().facts.foreground)
}

/// Whether the agent waits for input, as far as the system tells.
fn waits(model: &Model) -> bool {
    model.evidence().probe().facts.blocked >= Blocked::Polling
}

fn letters_on_screen(model: &mut Model) -> String {
    model.snapshot().text().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether the prompt is still in the input box. A command may have opened a dialog that looks like
/// a draft, so for one only its own text counts.
fn is_in_box(model: &mut Model, sample: &str) -> bool {
    let screen = model.snapshot();
    let shows_sample = screen.rows[usize::from(screen.cursor.row)].text().contains(sample);
    let is_command = model.agent_turn().is_some_and(|turn| turn.is_command);
    model.has_draft() && (shows_sample || !is_command)
}

/// Whether an agent has dealt with a prompt of which it has reported nothing. That is so for many
/// commands, and for a turn that was over before the agent's next report was due.
fn took_without_report(state: &mut State, prompt: &str, sample: &str) -> bool {
    let model = &mut state.model;
    let Some(turn) = model.agent_turn().cloned() else { return false };
    let is_at_rest = matches!(model.status().status, Status::Idle | Status::Exited);
    let has_stayed = !turn.is_command && model.is_away_from_input_box();
    if !is_at_rest || has_stayed || is_in_box(model, sample) {
        return false;
    }
    let text = model.text();
    let has_changed = model.last_output().max(model.status_since()) > turn.since.time;
    let took = if turn.is_command { has_changed } else { text.has_answer(&turn.since, prompt) };
    if took {
        state.agent_took_prompt();
    }
    took
}

/// Whether anything has been typed but the line with which a shell started the agent.
fn has_typing_for_agent(model: &Model) -> bool {
    model.is_mid_line() || model.open().is_none_or(|agent| model.last_input().time > agent.began)
}

impl State {
    fn agent_took_prompt(&mut self) {
        self.model.agent_took_prompt();
        self.back_up(Step::PromptTaken);
    }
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
        (_, Some(kind)) if reports || kind != WaitKind::Input || model.asks_unreported() => format!(
            "the agent is waiting for an answer ({kind}). Read the screen, and answer with send_input."
        ),
        _ if model.command_left_dialog() => {
            "the last command has left a dialog open. Read the screen; send_input escape closes most."
                .into()
        }
        _ if has_typing_for_agent(model) && model.has_draft() => {
            "there is unsent text in the agent's input box. If it is yours, clear it with send_input ctrl+u.".into()
        }
        _ => return Ok(()),
    };
    Err(ErrorCode::SessionBusy.with(format!("{why} Nothing was typed.")))
}
