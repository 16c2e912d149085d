//! `run_command`.

use oriel_protocol::tools::{CommandOutcome, CommandRun, RunCommand};
use oriel_protocol::{Confidence, Status};
use oriel_session::{Command, CommandResult, Ending, Lines, Omission, Waited};

use super::context::{budget, invalid, pattern};
use super::decoration::without_frame;
use super::excerpt::{Excerpt, Source};
use super::filter::Filter;
use super::new_output::{FEW_LINES, Output, match_of, unsearched};
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::blocking;
use crate::state::JournaledCommand;

pub(super) async fn run_command(context: &Context<'_>, arguments: RunCommand) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let session = &hosted.session;
    let until = pattern("until", arguments.until.as_deref())?;
    let filter = pattern("filter", arguments.filter.as_deref())?;
    let around = arguments.context.unwrap_or(0);
    let mut filter =
        filter.map(|pattern| Filter { pattern, context: around, whole: Lines::default() });
    let deadline = context.deadline(arguments.timeout_ms)?;
    let budget = budget(arguments.max_bytes)?;

    let reader = context.reader();
    let start = async {
        let cursor = context.cursor(&hosted);
        match &arguments.command {
            // A refusal tells something too, so this does not wait for a result.
            Some(line) => {
                session.run(line, &cursor, |told| hosted.notes.advance(reader, told)).await
            }
            None => (session.command_to_follow(&cursor).await)
                .ok_or_else(|| invalid("no command has run in this session. Give `command`.")),
        }
    };
    let id = context.acted.once(&hosted, start).await?;
    let journaled = JournaledCommand { session: hosted.id, id };
    context.journal_command(journaled);
    let cursor = context.cursor(&hosted);
    let access_from = context.access_from(&hosted)?;
    let followed = session.follow(id, until, &cursor, access_from, deadline).await;
    let CommandResult { command, waited, printed } =
        followed.ok_or_else(|| invalid(format!("command {id} is no longer kept")))?;
    // It may have ended before its entry was made.
    if let Some(end) = &command.end {
        context.journal_end(journaled, end.exit_code);
    }

    if let Some(filter) = filter.as_mut().filter(|_| around > 0 && arguments.command.is_none()) {
        let whole = session.output_of(id, Some(access_from)).await;
        filter.whole = whole.map(|whole| whole.lines).unwrap_or_default();
    }

    let mut missing: Vec<_> = printed.omissions.iter().map(Omission::to_string).collect();
    missing.extend(unsearched(&waited));
    let filtered_from = filter.is_some().then_some(printed.lines.len());
    // A full-screen program that still runs has drawn what matters on the screen.
    let mut rows = Vec::new();
    if command.end.is_none() {
        let new_rows = waited.text.new_rows(&waited.since);
        rows.extend(new_rows.iter().filter_map(|row| without_frame(row)).map(str::to_owned));
    }
    let outcome = outcome(&command, &waited);
    if outcome == CommandOutcome::AwaitingInput && !command.has_started() {
        rows.push(waited.text.before_cursor());
    }
    let source = Source { session: hosted.id, command: Some(id) };
    let is_quick = filter.is_none() && (printed.lines.len() as u64) < FEW_LINES;
    let work = move || fit(&printed.lines, &rows, filter, budget).finish(source);
    let fitted = if is_quick { work() } else { blocking(work).await };
    let output = Output::new(fitted, missing);

    let (matched, details) = match_of(&hosted, &waited);
    let result = CommandRun {
        outcome,
        exit_code: command.exit_code(),
        kind: waited.status.kind.filter(|_| command.end.is_none()),
        matched,
        details,
        output: output.text,
        truncated: output.truncated,
        missing: output.missing,
        from_history: printed.from_history,
        command_id: id.0,
        revision: waited.revision,
    };
    context.advance(&hosted, &waited.told);
    context.reply(result, |run| {
        let mut heading = format!("{}; command_id {id}", describe(&run, &command, &waited));
        if let Some(count) = filtered_from {
            heading += &format!("; filtered from {count} lines");
        }
        heading += text::new_image(&waited);
        if run.from_history {
            heading += "; lines as the screen showed them";
        }
        if waited.status.status == Status::Exited {
            heading += "; the shell has exited";
        }
        heading += &format!("; {}", text::session_at(&hosted, run.revision));
        Layout::new(&heading).asking(run.kind).missing(&run.missing).body(&run.output)
    })
}

fn outcome(command: &Command, waited: &Waited) -> CommandOutcome {
    let status = &waited.status;
    let is_other_shell =
        (status.status, status.confidence) == (Status::Idle, Confidence::Heuristic);
    match waited.ending {
        Ending::Matched(_) => CommandOutcome::Matched,
        _ if command.end.is_some() => CommandOutcome::Finished,
        _ if status.status == Status::AwaitingInput || is_other_shell => {
            CommandOutcome::AwaitingInput
        }
        _ => CommandOutcome::Running,
    }
}

/// What became of the command, and what to do next.
fn describe(run: &CommandRun, command: &Command, waited: &Waited) -> String {
    let more = "run_command without `command` waits on";
    let status = text::status(&waited.status);
    let finished = match run.exit_code {
        code if command.end.as_ref().is_some_and(|end| end.shell_ended) => {
            format!("finished{}; its shell has ended or been replaced", text::with_exit_code(code))
        }
        None if !command.has_started() => "finished; the shell ran nothing".into(),
        code => format!("finished{}", text::with_exit_code(code)),
    };
    let matched = text::matched(run.matched.as_deref().unwrap_or_default(), &run.details);
    match run.outcome {
        CommandOutcome::Finished if waited.has_background => {
            format!("{finished}; what it left in the background has not matched `until` yet")
        }
        CommandOutcome::Finished => finished,
        CommandOutcome::Matched if command.end.is_some() => format!("{matched}; {finished}"),
        CommandOutcome::Matched if run.kind.is_some() => format!("{matched}; {status}"),
        CommandOutcome::Matched => format!("{matched}; still running"),
        CommandOutcome::Running => format!("timed out, still {status}; {more}"),
        CommandOutcome::AwaitingInput if waited.status.status == Status::Idle => {
            "a shell seems to be at its prompt; run_command now runs commands there".into()
        }
        CommandOutcome::AwaitingInput if command.has_started() => {
            let is_guess = waited.status.confidence == Confidence::Heuristic;
            let probably = if is_guess { "probably " } else { "" };
            format!("{probably}{status}; {}; {more}", text::how_to_answer(run.kind))
        }
        CommandOutcome::AwaitingInput => {
            "awaiting_input: the line has not started; probably it is incomplete, as \
            with an unclosed quote, or the shell asks about it; send_input the rest, or ctrl+c"
                .into()
        }
    }
}

/// The command's lines, and then the `rows` that it shows full-screen.
fn fit(lines: &Lines, rows: &[String], filter: Option<Filter>, budget: usize) -> Excerpt {
    let mut excerpt = Excerpt::new(budget);
    match &filter {
        Some(filter) => filter.pick(lines, &mut excerpt),
        None => lines.iter().for_each(|(number, text)| excerpt.push(Some(number), text)),
    }
    for row in rows {
        if filter.as_ref().is_none_or(|filter| filter.pattern.is_match(row)) {
            excerpt.push(None, row);
        }
    }
    excerpt
}
