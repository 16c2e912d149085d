//! `prompt_agent`: one turn of a coding agent that runs in a session.

use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::{PromptAgent, Turn, TurnOutcome};
use oriel_protocol::{Error, ErrorCode, Status, WaitKind};
use oriel_screen::Input;
use tokio::time::Instant;

use super::context::{budget, invalid};
use super::excerpt::news;
use super::input::{key, type_in};
use super::{Context, Outcome, text};
use crate::session::{State, Watch};
use crate::state::Hosted;
use crate::status::Reported;

/// Agents that we know by name. They may be slow to start, and older ones do not report.
const AGENTS: [&str; 9] =
    ["claude", "codex", "gemini", "oriel", "opencode", "aider", "cursor-agent", "amp", "droid"];
/// How long after its start a program may take to report, if it is one of those, and otherwise.
const KNOWN_START: Duration = Duration::from_secs(15);
const OTHER_START: Duration = Duration::from_secs(3);
/// How long an agent may take to show that it has the prompt, before and after a second Enter.
const DELIVERY: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(4)];
/// Agents report the end of a turn a moment before they have drawn it.
const DRAWING: Duration = Duration::from_millis(200);
const LONGEST_DRAWING: Duration = Duration::from_millis(1500);
/// How long an agent that does not report must be still to count as done.
const STILL: Duration = Duration::from_secs(2);

pub(super) async fn prompt_agent(context: &Context<'_>, arguments: PromptAgent) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let (deadline, budget) =
        (context.deadline(arguments.timeout_ms)?, budget(arguments.max_bytes)?);
    let mut watch = Watch::new(&hosted.session);
    let delivered = match arguments.prompt {
        Some(prompt) => deliver(context, &hosted, &mut watch, prompt).await?,
        None if hosted.session.lock().await.typing.turn.is_some() => true,
        None => return Err(invalid("no prompt has been sent to this session. Give `prompt`.")),
    };
    let outcome =
        if delivered { finish(&hosted, &mut watch, deadline).await } else { TurnOutcome::Failed };

    let (since, text, status, revision) = {
        let mut state = hosted.session.lock().await;
        let now = state.moment();
        let since = state.typing.turn.replace(now).unwrap_or_default();
        (since, state.text(), state.status(), state.revision())
    };
    // The alternate screen keeps nothing, so if its top row is this turn's, the start may have gone.
    let overflowed = text.fills_screen(&since);
    let (mut output, truncated) = news(hosted.id, text, since, budget).await;
    if overflowed {
        output.insert_str(
            0,
            "[earlier lines may have scrolled off: send_input keys=[\"pageup\"] shows them]\n",
        );
    }
    let truncated = truncated || overflowed;
    let turn = Turn { outcome, delivered, output, truncated, status, revision };
    context.reply(turn, |turn| text::result(&describe(&turn), turn.status.kind, &turn.output))
}

/// What became of the turn, and what to do next.
fn describe(turn: &Turn) -> String {
    let (more, reason) = ("prompt_agent without `prompt` waits on", &turn.status.reason);
    match turn.outcome {
        TurnOutcome::Failed if !turn.delivered => {
            "failed: no sign that the agent took the prompt; read_screen before you resend".into()
        }
        TurnOutcome::Failed | TurnOutcome::Done => format!("{}: {reason}", turn.outcome),
        TurnOutcome::Running => format!("running: the prompt was delivered; {more}"),
        TurnOutcome::Blocked => {
            let status = text::status(&turn.status);
            format!("blocked: {status}, {reason}; answer with send_input, then {more}")
        }
    }
}

fn is_known(state: &State) -> bool {
    AGENTS.contains(&state.judge.probe().facts.foreground.as_str())
}

/// Submits the prompt, and says whether the agent showed that it has it.
async fn deliver(
    context: &Context<'_>,
    hosted: &Arc<Hosted>,
    watch: &mut Watch,
    prompt: String,
) -> Result<bool, Error> {
    if prompt.trim().is_empty() {
        return Err(invalid("`prompt` is empty. Omit it to go on waiting."));
    }
    let reports = started(hosted, watch).await;
    let sample: String = prompt
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .unwrap_or_default()
        .trim()
        .chars()
        .take(12)
        .collect();
    let several_lines = prompt.contains(['\n', '\r']);
    let admit = move |state: &mut State| {
        check_ready(state, several_lines)?;
        state.typing.turn = Some(state.moment());
        Ok(state.judge.stirrings())
    };
    let enter = || key("enter").map(|enter| vec![enter]);
    let mut inputs = vec![Input::Paste(prompt)];
    inputs.extend(enter()?.into_iter().filter(|_| reports));
    let stirrings = type_in(context, hosted, inputs, admit).await?;
    if !reports {
        // Without reports a dialog looks like an input box, but only a box shows what was pasted.
        let shown = |state: &mut State| {
            (state.has_draft() || state.snapshot().text().contains(&sample)).then_some(())
        };
        if watch.until(Instant::now() + DELIVERY[0], shown).await.is_none() {
            return Ok(false);
        }
        type_in(context, hosted, enter()?, |_| Ok(())).await?;
    }
    let taken = |state: &mut State| {
        let spins = !reports && state.judge.title_spins();
        (state.judge.stirrings() > stirrings || spins).then(|| state.typing.line_taken())
    };
    if watch.until(Instant::now() + DELIVERY[0], taken).await.is_some() {
        return Ok(true);
    }
    // Some agents swallow an Enter that follows a paste. It is safe to repeat only if the agent has
    // read everything, is still idle, and still shows the text in its box.
    let swallowed = move |state: &mut State| {
        state.probe();
        let waits = state.judge.probe().facts.blocked >= oriel_pty::Blocked::Polling;
        let again = waits && state.judge.stirrings() == stirrings && state.has_draft();
        again.then_some(()).ok_or_else(|| invalid("no second Enter"))
    };
    let repeated = type_in(context, hosted, enter()?, swallowed).await.is_ok();
    let left_box = !reports && !repeated;
    Ok(left_box || watch.until(Instant::now() + DELIVERY[1], taken).await.is_some())
}

/// Gives an agent that has just been started the time to report, and says whether it does.
async fn started(hosted: &Hosted, watch: &mut Watch) -> bool {
    loop {
        let read = |state: &mut State| {
            state.probe();
            let began = state.commands.open().map_or(Duration::ZERO, |command| command.began);
            let patience = if is_known(state) { KNOWN_START } else { OTHER_START };
            let absent = matches!(state.status().status, Status::Idle | Status::Exited);
            (
                state.judge.report().is_some(),
                if absent {
                    Duration::ZERO
                } else {
                    (began + patience).saturating_sub(hosted.session.now())
                },
            )
        };
        let (reports, left) = watch.look(read).await.seen;
        if reports || left.is_zero() {
            return reports;
        }
        watch.changed(Instant::now() + left).await;
    }
}

/// Refuses unless an agent is idle with an empty input box.
fn check_ready(state: &mut State, several_lines: bool) -> Result<(), Error> {
    let status = state.status();
    let program = status.foreground.clone().unwrap_or_default();
    let (reports, pastes) =
        (state.judge.report().is_some(), state.terminal.modes().bracketed_paste);
    if !(reports || is_known(state) && pastes) {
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
        (_, Some(kind)) if reports || kind != WaitKind::Input => {
            format!(
                "the agent is waiting for an answer ({kind}). Read the screen, and answer with send_input."
            )
        }
        _ if state.has_draft() => {
            "there is unsent text in the agent's input box. Read the screen.".into()
        }
        _ => return Ok(()),
    };
    Err(ErrorCode::SessionBusy.with(format!("{why} Nothing was typed.")))
}

/// Waits for the turn's end, and for the screen to show it.
async fn finish(hosted: &Hosted, watch: &mut Watch, deadline: Instant) -> TurnOutcome {
    loop {
        let Some(outcome) = watch.until(deadline, outcome).await else {
            return TurnOutcome::Running;
        };
        let quiet = if hosted.session.summary().reported || outcome != TurnOutcome::Done {
            DRAWING
        } else {
            STILL
        };
        watch.silence(quiet, Instant::now() + LONGEST_DRAWING.max(quiet)).await;
        // The agent may have gone on by itself, or the person may have answered it.
        if watch.look(self::outcome).await.seen == Some(outcome) {
            return outcome;
        }
    }
}

fn outcome(state: &mut State) -> Option<TurnOutcome> {
    let status = state.status();
    match (state.judge.report().map(|record| record.state), status.status, status.kind) {
        (Some(Reported::Error), ..) => Some(TurnOutcome::Failed),
        (_, Status::Running, _) => None,
        (Some(_), Status::Idle, _) | (None, _, Some(WaitKind::Input)) => Some(TurnOutcome::Done),
        (_, Status::AwaitingInput, _) => Some(TurnOutcome::Blocked),
        // The agent has ended, and the session or its shell is all that is left.
        _ => Some(TurnOutcome::Failed),
    }
}
