//! `prompt_agent`: one turn of a coding agent that runs in a session.

use oriel_protocol::tools::{PromptAgent, Turn, TurnOutcome};
use oriel_protocol::{Confidence, SessionId, Status};
use oriel_session::{AgentTurn, Answer, SUSPENDED_CODES};

use super::context::{budget, invalid};
use super::decoration::without_rules;
use super::excerpt::{Fitted, room_for_output, shorten};
use super::new_output::Output;
use super::text::{self, Layout};
use super::{Context, Outcome};

const SCROLLED_OFF: &str =
    "earlier lines may have scrolled off; send_input keys=[\"pageup\"] shows them";
const SCROLLED_UP: &str = "perhaps its end, because the agent's view has been scrolled up";
const COMES_LATER: &str =
    "the turn is taller than the screen and comes whole once it ends; read_screen shows its end";

pub(super) async fn prompt_agent(context: &Context<'_>, arguments: PromptAgent) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let session = &hosted.session;
    let deadline = context.deadline(arguments.timeout_ms)?;
    let budget = budget(arguments.max_bytes)?;
    let no_turn = || invalid("no prompt has been sent to this session. Give `prompt`.");
    let deliver = async {
        match arguments.prompt {
            Some(prompt) if prompt.trim().is_empty() => {
                Err(invalid("`prompt` is empty. Omit it to go on waiting."))
            }
            Some(prompt) => session.prompt_agent(prompt, || context.journal("ok")).await,
            None if session.has_agent_turn().await => Ok(true),
            None => Err(no_turn()),
        }
    };
    let delivered = context.acted.once(&hosted, deliver).await?;
    let (outcome, turn) = loop {
        let outcome =
            if delivered { session.await_turn(deadline).await } else { TurnOutcome::Failed };
        let turn = session.read_turn(&context.cursor(&hosted)).await.ok_or_else(no_turn)?;
        // Reading a tall turn takes a while, in which its question may be answered.
        if outcome != TurnOutcome::Blocked || turn.status.status == Status::AwaitingInput {
            break (outcome, turn);
        }
        if tokio::time::Instant::now() >= deadline {
            break (TurnOutcome::Running, turn);
        }
    };
    let (mut output, row_count) = output_of(hosted.id, &turn, budget).await;
    if turn.may_lack_end {
        output.lacks(SCROLLED_UP.into());
    }
    context.advance(&hosted, &turn.told(row_count));
    let AgentTurn { status, revision, shows_dialog, .. } = turn;
    let result = Turn {
        outcome,
        delivered,
        output: output.text,
        truncated: output.truncated,
        missing: output.missing,
        status,
        revision,
    };
    context.reply(result, |turn| {
        let mut heading = describe(&turn);
        if shows_dialog && turn.outcome == TurnOutcome::Done {
            heading += "; its dialog is open, for send_input";
        }
        match turn.status.exit_code {
            Some(code) if SUSPENDED_CODES.contains(&code) => {
                heading += "; the agent has been stopped, as by ctrl+z; `fg` continues it";
            }
            Some(code) => heading += &format!("; the agent ended with exit code {code}"),
            None => {}
        }
        heading += &format!("; {}", text::session_at(&hosted, turn.revision));
        Layout::new(&heading).asking(turn.status.kind).missing(&turn.missing).body(&turn.output)
    })
}

/// The turn's output, and how many of a full-screen agent's rows that holds.
async fn output_of(session: SessionId, turn: &AgentTurn, budget: usize) -> (Output, usize) {
    match &turn.answer {
        Answer::Rows(rows) => first_rows(rows, budget),
        Answer::NewText { text, since, lacks_start } => {
            let mut output = Output::since(session, (**text).clone(), since.clone(), budget).await;
            if *lacks_start {
                output.lacks(SCROLLED_OFF.into());
            }
            (output, 0)
        }
        Answer::Later => {
            let mut output = Output::default();
            output.lacks(COMES_LATER.into());
            (output, 0)
        }
    }
}

/// No other tool can read these rows, so what does not fit is kept for the next call.
fn first_rows(rows: &[String], budget: usize) -> (Output, usize) {
    let room = room_for_output(budget);
    let mut lines = Vec::new();
    let mut bytes = 0;
    let mut is_cut = false;
    for row in rows.iter().map(|row| without_rules(row)) {
        bytes += row.len() + 1;
        if bytes > room && !lines.is_empty() {
            break;
        }
        is_cut |= row.len() > room;
        lines.push(shorten(row, room));
    }
    let mut output = Output::new(Fitted { text: lines.join("\n"), is_cut }, Vec::new());
    if lines.len() < rows.len() {
        let count = rows.len() - lines.len();
        output.lacks(format!("{count} more lines, which prompt_agent without `prompt` gives"));
    }
    (output, lines.len())
}

/// What became of the turn, and what to do next.
fn describe(turn: &Turn) -> String {
    let more = "prompt_agent without `prompt` waits on";
    let reason = &turn.status.reason;
    match turn.outcome {
        TurnOutcome::Failed if !turn.delivered => {
            "failed: no sign that the agent took the prompt; read_screen before you resend".into()
        }
        TurnOutcome::Done if turn.status.confidence == Confidence::Heuristic => {
            format!("probably done: {reason}")
        }
        TurnOutcome::Failed | TurnOutcome::Done => format!("{}: {reason}", turn.outcome),
        TurnOutcome::Interrupted => "interrupted: the turn was stopped before its end".into(),
        TurnOutcome::Running => format!("running: delivered; {more}"),
        TurnOutcome::Blocked => {
            let status = text::status(&turn.status);
            let answer = text::how_to_answer(turn.status.kind);
            format!("blocked: {status}, {reason}; {answer}, then {more}")
        }
    }
}
