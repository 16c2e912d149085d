//! `prompt_agent`: one turn of a coding agent that runs in a session.

use oriel_protocol::tools::{PromptAgent, Turn, TurnOutcome};

use super::context::{budget, invalid};
use super::new_output::Output;
use super::text::{self, Layout};
use super::{Context, Outcome};

const SCROLLED_OFF: &str =
    "[earlier lines may have scrolled off: send_input keys=[\"pageup\"] shows them]\n";

pub(super) async fn prompt_agent(context: &Context<'_>, arguments: PromptAgent) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let session = &hosted.session;
    let deadline = context.deadline(arguments.timeout_ms)?;
    let budget = budget(arguments.max_bytes)?;
    let delivered = match arguments.prompt {
        Some(prompt) if prompt.trim().is_empty() => {
            return Err(invalid("`prompt` is empty. Omit it to go on waiting."));
        }
        Some(prompt) => session.prompt_agent(prompt, || context.journal("ok")).await?,
        None if session.has_agent_turn().await => true,
        None => return Err(invalid("no prompt has been sent to this session. Give `prompt`.")),
    };
    let outcome = if delivered { session.await_turn(deadline).await } else { TurnOutcome::Failed };

    let turn = session.read_turn(&context.cursor(&hosted)).await;
    let mut output = Output::since(hosted.id, turn.text, turn.since, budget).await;
    if turn.overflowed {
        output.text.insert_str(0, SCROLLED_OFF);
    }
    let result = Turn {
        outcome,
        delivered,
        output: output.text,
        truncated: output.truncated || turn.overflowed,
        missing: output.missing,
        status: turn.status,
        revision: turn.revision,
    };
    context.advance(&hosted, &turn.told);
    context.reply(result, |turn| {
        let mut heading = describe(&turn);
        if let Some(code) = turn.status.exit_code {
            heading += &format!("; the agent ended with exit code {code}");
        }
        heading += &format!("; {}", text::session_at(&hosted, turn.revision));
        Layout::new(&heading).asking(turn.status.kind).missing(&turn.missing).body(&turn.output)
    })
}

/// What became of the turn, and what to do next.
fn describe(turn: &Turn) -> String {
    let more = "prompt_agent without `prompt` waits on";
    let reason = &turn.status.reason;
    match turn.outcome {
        TurnOutcome::Failed if !turn.delivered => {
            "failed: no sign that the agent took the prompt; read_screen before you resend".into()
        }
        TurnOutcome::Failed | TurnOutcome::Done => format!("{}: {reason}", turn.outcome),
        TurnOutcome::Running => format!("running: the prompt was delivered; {more}"),
        TurnOutcome::Blocked => {
            let status = text::status(&turn.status);
            let answer = text::how_to_answer(turn.status.kind);
            format!("blocked: {status}, {reason}; {answer}, then {more}")
        }
    }
}
