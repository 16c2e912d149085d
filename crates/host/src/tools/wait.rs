//! `wait_for`, and the conditions that it shares with `send_input`.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use oriel_protocol::tools::{WaitFor, WaitOutcome, Waited};
use oriel_protocol::{Confidence, Status, StatusReport};
use regex::Regex;
use tokio::time::Instant;

use super::context::{budget, check_revision, invalid, millis, pattern};
use super::excerpt::{news, shorten};
use super::{Context, Outcome, text};
use crate::session::{Since, State, Watch};
use crate::state::Hosted;

/// How much new output a wait returns unless the caller asks for more.
const LAST_LINES_BYTES: usize = 2400;
const MAX_SESSIONS: usize = 1000;

/// What ends a wait, besides the end of the foreground command or of the session.
#[derive(Clone, Default)]
pub(super) struct Conditions {
    pub pattern: Option<Regex>,
    pub statuses: Vec<Status>,
    pub quiet: Option<Duration>,
    /// Silence counts only after output that came later than this.
    pub quiet_after: Option<Duration>,
    /// Whether the end of the foreground command ends the wait.
    pub on_finish: bool,
}

/// A wait on one session.
pub(super) struct Wait {
    pub hosted: Arc<Hosted>,
    pub since: Since,
    watch: Watch,
    /// The session's time when the wait began.
    began: Duration,
    /// When its silence will be long enough.
    quiet_at: Option<Instant>,
}

/// How a wait ended.
pub(super) struct End {
    pub outcome: WaitOutcome,
    pub matched: Option<String>,
    pub status: StatusReport,
}

impl Wait {
    pub fn new(hosted: Arc<Hosted>, since: Since, conditions: &Conditions) -> Self {
        let mut watch = Watch::new(&hosted.session);
        watch.search(conditions.pattern.clone(), &since);
        Self { began: hosted.session.now(), hosted, since, watch, quiet_at: None }
    }

    async fn look(&mut self, conditions: &Conditions) -> End {
        let (finished_before, began) = (self.since.finished, self.began);
        let read = |state: &mut State| {
            let output = state.last_output();
            let silent_since = conditions
                .quiet_after
                .map_or(Some(output.max(began)), |after| (output > after).then_some(output));
            let left = conditions
                .quiet
                .zip(silent_since)
                .map(|(quiet, since)| (since + quiet).saturating_sub(state.now()));
            (state.status(), finished(state, finished_before), left)
        };
        let look = self.watch.look(read).await;
        let (mut status, finished, quiet_left) = look.seen;
        self.quiet_at = quiet_left.map(|left| Instant::now() + left);
        let firm = conditions.pattern.is_none() || status.confidence == Confidence::Precise;
        let has_status = firm && conditions.statuses.contains(&status.status);
        let outcome = if look.matched.is_some() || has_status || quiet_left == Some(Duration::ZERO)
        {
            WaitOutcome::Matched
        } else if status.status == Status::Exited {
            WaitOutcome::Exited
        } else if finished.is_some() && conditions.on_finish {
            WaitOutcome::Finished
        } else {
            WaitOutcome::Timeout
        };
        status.exit_code = status.exit_code.or(finished.flatten());
        End { outcome, matched: look.matched, status }
    }
}

/// The exit code of a foreground command that ended after command `before` and has not been told of.
fn finished(state: &State, before: u64) -> Option<Option<i32>> {
    let commands = &state.commands;
    let command =
        commands.latest().filter(|command| command.end.is_some() && commands.prompt().is_some())?;
    // What was started in the background has yet to do what the caller waits for.
    let news = command.id > before.max(commands.reported) && !command.text.ends_with('&');
    news.then_some(command.exit_code)
}

/// Waits until one of `waits` ends, and gives its index. On timeout that is the first.
pub(super) async fn first(
    waits: &mut [Wait],
    conditions: &Conditions,
    deadline: Instant,
) -> (usize, End) {
    let mut due = 0..waits.len();
    loop {
        let expired = Instant::now() >= deadline;
        let mut oldest = None;
        for index in if expired { 0..waits.len() } else { due } {
            let end = waits[index].look(conditions).await;
            if end.outcome != WaitOutcome::Timeout {
                return (index, end);
            }
            oldest.get_or_insert(end);
        }
        if let Some(end) = oldest.filter(|_| expired) {
            return (0, end);
        }
        let changes = waits.iter_mut().map(|wait| {
            Box::pin(
                wait.watch.changed(wait.quiet_at.map_or(deadline, |quiet| quiet.min(deadline))),
            )
        });
        let (_, index, _) = select_all(changes).await;
        // Those after it may be ready too, and must not starve behind a flood.
        due = index..waits.len();
    }
}

pub(super) async fn wait_for(context: &Context<'_>, arguments: WaitFor) -> Outcome {
    let names = match (arguments.session, arguments.sessions) {
        (Some(name), None) => vec![name],
        (None, Some(names)) if (1..=MAX_SESSIONS).contains(&names.len()) => names,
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
    let conditions = Conditions {
        pattern: pattern("pattern", arguments.pattern.as_deref())?,
        statuses: arguments.status.unwrap_or_default(),
        quiet: arguments.quiet_ms.map(millis),
        quiet_after: None,
        on_finish: true,
    };
    let deadline = context.deadline(arguments.timeout_ms)?;
    let budget = budget(arguments.max_bytes.or(Some(LAST_LINES_BYTES)))?;
    let mut waits = Vec::new();
    for name in &names {
        let hosted = context.session(name)?;
        let mut state = hosted.session.lock().await;
        check_revision(arguments.since, state.revision())?;
        if !conditions.statuses.is_empty() {
            state.probe();
        }
        let since = state.since(arguments.since);
        drop(state);
        waits.push(Wait::new(hosted, since, &conditions));
    }
    let (index, End { outcome, matched, status }) = first(&mut waits, &conditions, deadline).await;
    let Wait { hosted, since, .. } = waits.swap_remove(index);
    let (revision, text) = {
        let mut state = hosted.session.lock().await;
        (state.revision(), state.text())
    };
    let (output, _) = news(hosted.id, text, since, budget).await;
    let matched = matched.map(|line| shorten(&line, 1000));
    context.reply(
        Waited { outcome, session: hosted.id, status, matched, output, revision },
        |waited| {
            let mut heading = waited.outcome.to_string();
            heading.extend(waited.matched.as_ref().map(|line| format!(" {line:?}")));
            if waited.outcome == WaitOutcome::Finished {
                heading += ": the command ended first";
                heading
                    .extend(waited.status.exit_code.map(|code| format!(", with exit code {code}")));
            }
            heading += &format!(
                "; {} is {}, revision {}",
                waited.session,
                text::status(&waited.status),
                waited.revision
            );
            text::result(&heading, waited.status.kind, &waited.output)
        },
    )
}
