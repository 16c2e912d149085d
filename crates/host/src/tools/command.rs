//! `run_command`: following a command by the shell's marks, and returning its output.

use std::ops::{ControlFlow, Range};

use oriel_protocol::tools::{CommandOutcome, CommandRun, RunCommand};
use oriel_protocol::{Confidence, SessionId, Status, StatusReport};
use oriel_screen::Position;
use regex::Regex;
use tokio::time::Instant;

use super::command_line::submit;
use super::context::{budget, invalid, pattern};
use super::excerpt::{Excerpt, around, sized};
use super::{Context, Outcome, text};
use crate::session::{Command, Since, Text, Watch};
use crate::state::Hosted;

pub(super) async fn run_command(context: &Context<'_>, arguments: RunCommand) -> Outcome {
    let hosted = context.other_session(&arguments.session)?;
    let (until, filter) = (
        pattern("until", arguments.until.as_deref())?,
        pattern("filter", arguments.filter.as_deref())?,
    );
    let (deadline, budget) =
        (context.deadline(arguments.timeout_ms)?, budget(arguments.max_bytes)?);
    let id = match arguments.command {
        Some(line) => submit(context, &hosted, line).await?,
        None => {
            let latest = hosted.session.lock().await.commands.latest().map(|command| command.id);
            latest.ok_or_else(|| invalid("no command has run in this session. Give `command`."))?
        }
    };
    let outcome = follow(&hosted, id, until, deadline).await;

    let (command, unread, repaint, text, revision, status) = {
        let mut state = hosted.session.lock().await;
        let (revision, text, status) = (state.revision(), state.text(), state.status());
        let cursor = state.terminal.cursor_position();
        let command = state
            .commands
            .get_mut(id)
            .ok_or_else(|| invalid(format!("command {id} is no longer kept")))?;
        let start = command.start.unwrap_or(cursor).max(command.delivered);
        // An unfinished line may still change, so it is returned again next time.
        command.delivered = command.end.unwrap_or(Position::start_of(cursor.line));
        let command = command.clone();
        if command.end.is_some() {
            state.commands.reported = state.commands.reported.max(id);
        }
        let unread = start..command.end.unwrap_or(Position::start_of(text.transcript.range().end));
        // What was drawn on the alternate screen, or above the command line, is not between the marks.
        let drew_above = command.end.is_some_and(|end| Some(end) < command.start);
        let repaint =
            (text.snapshot.modes.alternate_screen || drew_above).then(|| state.since(None));
        (command, unread, repaint, text, revision, status)
    };
    let outcome = if command.end.is_some() && outcome != CommandOutcome::Matched {
        CommandOutcome::Finished
    } else {
        outcome
    };
    let (session, lines) = (hosted.id, unread.end.line.saturating_sub(unread.start.line));
    let filtered = filter.is_some();
    let filter = filter.map(|filter| (filter, arguments.context.unwrap_or(0)));
    let work = if filtered { u64::MAX } else { lines };
    let (output, truncated) =
        sized(work, move || output(session, &text, unread, repaint, filter, budget)).await;
    let kind = status.kind.filter(|_| command.end.is_none());
    let result = CommandRun {
        outcome,
        exit_code: command.exit_code,
        kind,
        output,
        truncated,
        command_id: id,
        revision,
    };
    context.reply(result, |run| {
        let mut heading = format!("{}; command_id {id}", describe(&run, &command, &status));
        heading.extend(filtered.then(|| format!("; filtered from {lines} lines")));
        heading.extend((status.status == Status::Exited).then_some("; the shell has exited"));
        text::result(&heading, run.kind, &run.output)
    })
}

/// What became of the command, and what to do next.
fn describe(run: &CommandRun, command: &Command, status: &StatusReport) -> String {
    use CommandOutcome::*;
    let (more, status) = ("run_command without `command` waits on", text::status(status));
    match (run.outcome, run.exit_code) {
        (Finished, Some(code)) => format!("finished with exit code {code}"),
        (Finished, None) => "finished; the shell ran nothing, or gave no exit code".into(),
        (Matched, Some(code)) => format!("matched, then finished with exit code {code}"),
        (Matched, None) => format!("matched and still running; {more}"),
        (Running, _) => format!("timed out, still {status}; {more}"),
        (AwaitingInput, _) if command.start.is_some() => {
            format!("{status}; answer with send_input, then {more}")
        }
        (AwaitingInput, _) => "awaiting_input: the line is incomplete, perhaps an unclosed quote; \
                               send_input the rest, or ctrl+c"
            .into(),
    }
}

/// Waits until the command ends, matches, asks or runs out of time.
async fn follow(
    hosted: &Hosted,
    id: u64,
    mut until: Option<Regex>,
    deadline: Instant,
) -> CommandOutcome {
    let (mut watch, has_pattern) = (Watch::new(&hosted.session), until.is_some());
    loop {
        let look = watch.look(|state| (state.commands.get(id).cloned(), state.status())).await;
        let (Some(Command { start, end, delivered, .. }), status) = look.seen else {
            return CommandOutcome::Finished;
        };
        if let Some(start) = start.filter(|_| until.is_some()) {
            watch.search(until.take(), &Since::position(start.max(delivered)));
            continue;
        }
        // An incomplete line has started nothing that could ever match.
        let firm = !has_pattern || start.is_none() || status.confidence == Confidence::Precise;
        let another_shell =
            (status.status, status.confidence) == (Status::Idle, Confidence::Heuristic);
        let expired = Instant::now() >= deadline;
        if look.matched.is_some() {
            return CommandOutcome::Matched;
        } else if end.is_some() {
            return CommandOutcome::Finished;
        } else if (status.status == Status::AwaitingInput || another_shell) && (firm || expired) {
            return CommandOutcome::AwaitingInput;
        } else if expired {
            return CommandOutcome::Running;
        }
        watch.changed(deadline).await;
    }
}

/// The output in `range`, and what has changed on screen since `repaint`.
fn output(
    session: SessionId,
    text: &Text,
    range: Range<Position>,
    repaint: Option<Since>,
    filter: Option<(Regex, u64)>,
    budget: usize,
) -> (String, bool) {
    let mut excerpt = Excerpt::new(budget);
    let lost = text.transcript.range().start.saturating_sub(range.start.line);
    if lost > 0 {
        excerpt.push(None, &format!("[{lost} earlier lines have left the history]"));
    }
    let lines = range.start.line..range.end.line + u64::from(range.end.col > 0);
    let (pieces, separate) = match filter {
        None => (vec![lines], false),
        Some((filter, context)) => {
            let mut matches = Vec::new();
            text.transcript.search(&filter, lines.clone(), false, |line, _| {
                matches.push(line);
                ControlFlow::Continue(())
            });
            (around(&matches, context, &lines), context > 0)
        }
    };
    for (index, piece) in pieces.into_iter().enumerate() {
        if separate && index > 0 {
            excerpt.push(Some(piece.start), "--");
        }
        let piece = Position::start_of(piece.start).max(range.start)
            ..Position::start_of(piece.end).min(range.end);
        text.each_between(piece, |line, text| excerpt.push(Some(line), text));
    }
    if let Some(since) = repaint {
        text.each_new(&since, 0..u64::MAX, |line, row| excerpt.push(line, row));
    }
    let (output, truncated) = excerpt.finish(session);
    (output, truncated || lost > 0)
}
