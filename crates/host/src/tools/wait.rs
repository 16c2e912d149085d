//! `wait_for`.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use oriel_protocol::tools::{WaitFor, WaitOutcome, WaitResult};
use oriel_protocol::{Error, Format, Status};
use oriel_session::{Ending, Scope, Start, Wait, Waited};
use tokio::time::Instant;

use super::context::{budget, check_revision, invalid, millis, pattern};
use super::forward::{Forward, Forwarded};
use super::new_output::{Output, match_of};
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::state::{AnySession, Hosted, RemoteSession};

/// How much new output a wait returns unless the caller asks for more.
const LAST_LINES_BYTES: usize = 2400;
/// The least that each of several sessions gets of that.
const LEAST_BYTES: usize = 100;
const MAX_SESSIONS: usize = 1000;

/// A wait on one session that has ended.
struct Ended {
    /// The session's place in the caller's list.
    index: usize,
    part: Part,
}

enum Part {
    Local {
        hosted: Arc<Hosted>,
        waited: Box<Waited>,
    },
    /// The host of another machine has waited, and has worded the result.
    Remote {
        result: Box<WaitResult>,
        forwarded: Forwarded,
    },
}

impl Part {
    fn timed_out(&self) -> bool {
        match self {
            Self::Local { waited, .. } => matches!(waited.ending, Ending::Timeout),
            Self::Remote { result, .. } => result.outcome == WaitOutcome::Timeout,
        }
    }
}

pub(super) async fn wait_for(context: &Context<'_>, arguments: WaitFor) -> Outcome {
    let names = session_names(&arguments)?;
    if arguments.status.iter().flatten().any(|status| *status == Status::Unknown) {
        return Err(invalid(
            "`status` cannot be unknown. wait_for_events tells when a link is down.",
        ));
    }
    let wait = Wait {
        pattern: pattern("pattern", arguments.pattern.as_deref())?,
        statuses: arguments.status.clone().unwrap_or_default(),
        silence: arguments.quiet_ms.map(millis),
        start: arguments.since.map_or(Start::Cursor, Start::Revision),
        scope: Scope::Job,
    };
    let deadline = context.deadline(arguments.timeout_ms)?;
    let budget = budget(arguments.max_bytes.or(Some(LAST_LINES_BYTES)))?;
    let for_all = arguments.all.unwrap_or_default();
    let budget_each = if for_all { (budget / names.len()).max(LEAST_BYTES) } else { budget };

    let mut waits = FuturesUnordered::new();
    for (index, name) in names.iter().enumerate() {
        let session = context.any_session(name)?;
        if let (AnySession::Local(hosted), Some(_)) = (&session, arguments.since) {
            check_revision(arguments.since, hosted.session.revision().await)?;
        }
        let wait = wait.clone();
        waits.push(async move {
            let part = match session {
                AnySession::Local(hosted) => {
                    let waited =
                        hosted.session.wait(wait, &context.cursor(&hosted), deadline).await;
                    Part::Local { hosted, waited: Box::new(waited) }
                }
                AnySession::Remote(remote) => {
                    wait_there(context, &remote, deadline, budget_each).await?
                }
            };
            Ok::<_, Error>(Ended { index, part })
        });
    }
    let mut ended = Vec::new();
    while let Some(one) = waits.next().await {
        let one = one?;
        if !for_all && !one.part.timed_out() {
            ended = vec![one];
            break;
        }
        ended.push(one);
    }
    drop(waits);
    let last_to_end = ended.last().map(|one| one.index);
    ended.sort_by_key(|one| one.index);
    if !for_all {
        ended.truncate(1);
    }
    // The last to end is up to date.
    for one in ended.iter_mut().filter(|one| Some(one.index) != last_to_end && for_all) {
        if let Part::Local { hosted, waited } = &mut one.part {
            hosted.session.update_status(waited).await;
        }
    }
    reply(context, ended, for_all, budget_each).await
}

async fn wait_there(
    context: &Context<'_>,
    session: &RemoteSession,
    deadline: Instant,
    budget: usize,
) -> Result<Part, Error> {
    let mut forward =
        Forward { format: Format::Both, deadline: Some(deadline), ..Forward::of(context) };
    forward.arguments.retain(|key, _| key != "sessions" && key != "all");
    forward.arguments.insert("max_bytes".into(), budget.into());
    let mut forwarded = forward.on(context, session).await?;
    let result = serde_json::from_value(std::mem::take(&mut forwarded.result).into());
    let result: WaitResult = result.map_err(|_| session.route.garbled())?;
    let result = Box::new(WaitResult { sessions: None, ..result });
    Ok(Part::Remote { result, forwarded })
}

fn session_names(arguments: &WaitFor) -> Result<Vec<String>, Error> {
    let names = match (&arguments.session, &arguments.sessions) {
        (Some(name), None) => vec![name.clone()],
        (None, Some(names)) if (1..=MAX_SESSIONS).contains(&names.len()) => names.clone(),
        _ => {
            return Err(invalid(format!(
                "give either `session`, or `sessions` with 1 to {MAX_SESSIONS} of them"
            )));
        }
    };
    if names.len() > 1 && arguments.since.is_some() {
        return Err(invalid(
            "`since` is one session's revision, so it does not go with several sessions",
        ));
    }
    Ok(names)
}

async fn reply(
    context: &Context<'_>,
    ended: Vec<Ended>,
    for_all: bool,
    budget_each: usize,
) -> Outcome {
    let mut results = Vec::new();
    let mut texts = Vec::new();
    for Ended { part, .. } in &ended {
        match part {
            Part::Local { hosted, waited } => {
                let result = result_of(hosted, waited, budget_each).await;
                texts.push(describe(hosted, waited, &result));
                results.push(result);
            }
            Part::Remote { result, forwarded } => {
                texts.push(forwarded.text.clone());
                results.push(WaitResult::clone(result));
            }
        }
    }
    for Ended { part, .. } in ended {
        match part {
            Part::Local { hosted, waited } => context.advance(&hosted, &waited.told),
            Part::Remote { mut forwarded, .. } => forwarded.use_up(),
        }
    }
    // The result's own fields are those of the session that most needs the caller.
    let timed_out = results.iter().find(|result| result.outcome == WaitOutcome::Timeout);
    let unmatched = results.iter().find(|result| result.outcome != WaitOutcome::Matched);
    let mut main = timed_out.or(unmatched).unwrap_or(&results[0]).clone();
    main.sessions = for_all.then(|| results.clone());
    context.reply(main, |_| texts.join("\n"))
}

async fn result_of(hosted: &Hosted, waited: &Waited, budget: usize) -> WaitResult {
    let output = Output::of_wait(hosted.id, waited, budget).await;
    let (matched, details) = match_of(hosted, waited);
    WaitResult {
        outcome: match waited.ending {
            Ending::Matched(_) | Ending::Status | Ending::Silence | Ending::InputHandled => {
                WaitOutcome::Matched
            }
            Ending::Finished => WaitOutcome::Finished,
            Ending::Prompt => WaitOutcome::AwaitingInput,
            Ending::Exited => WaitOutcome::Exited,
            Ending::Timeout => WaitOutcome::Timeout,
        },
        session: hosted.id,
        status: waited.status.clone(),
        matched,
        details,
        output: output.text,
        truncated: output.truncated,
        missing: output.missing,
        revision: waited.revision,
        sessions: None,
    }
}

fn describe(hosted: &Hosted, waited: &Waited, result: &WaitResult) -> String {
    let mut heading = match (&result.matched, result.outcome) {
        (Some(line), _) => text::matched(line, &result.details),
        (None, WaitOutcome::AwaitingInput) => "awaiting_input: a prompt appeared first".into(),
        (None, outcome) => outcome.to_string(),
    };
    let exit_code = waited.command_end.as_ref().map(|end| end.exit_code);
    if result.outcome == WaitOutcome::Finished {
        let code = text::with_exit_code(exit_code.flatten());
        heading += &format!(": the command ended first,{code}");
    } else if let Some(code) = exit_code {
        heading += &format!("; a command ended{}", text::with_exit_code(code));
    }
    heading += text::new_image(waited);
    heading += &format!("; {}", text::session_is(hosted, &result.status, result.revision));
    Layout::new(&heading).asking(result.status.kind).missing(&result.missing).body(&result.output)
}
