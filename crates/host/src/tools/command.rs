//! `run_command`: a command line typed at a shell's prompt, followed by the shell's marks.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::tools::{CommandOutcome, CommandRun, RunCommand};
use oriel_protocol::{Confidence, Error, ErrorCode, SessionId, Status};
use oriel_screen::{Input, Position};
use regex::Regex;
use tokio::time::Instant;

use super::context::{budget, invalid, pattern};
use super::excerpt::{Excerpt, around, sized};
use super::input::{key, type_in};
use super::{Context, Outcome, text};
use crate::host::Hosted;
use crate::launch::is_shell;
use crate::session::{Command, Since, State, Text, Watch};
use crate::status::Phase;

/// How long a shell may take to start, or to draw its next prompt.
const PROMPT_PATIENCE: Duration = Duration::from_secs(10);
/// How long after its prompt a shell may take to turn bracketed paste on.
const PASTE_PATIENCE: Duration = Duration::from_millis(300);
/// How long a shell may take to clear its command line.
const REDRAW_PATIENCE: Duration = Duration::from_secs(1);
/// Programs behind which there is a shell that our integration does not reach.
const REMOTE: [&str; 5] = ["ssh", "mosh", "mosh-client", "telnet", "et"];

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

    let (command, unread, text, revision, status) = {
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
        (command, unread, text, revision, status)
    };
    let outcome = if command.end.is_some() && outcome != CommandOutcome::Matched {
        CommandOutcome::Finished
    } else {
        outcome
    };
    let (session, lines) = (hosted.id, unread.end.line.saturating_sub(unread.start.line));
    let (filtered, running) = (filter.is_some(), command.end.is_none());
    let filter = filter.map(|filter| (filter, arguments.context.unwrap_or(0)));
    let work = if filtered { u64::MAX } else { lines };
    let (output, truncated) =
        sized(work, move || output(session, &text, unread, running, filter, budget)).await;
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
        let more = "run_command without `command` waits on";
        let mut heading = match (run.outcome, run.exit_code) {
            (CommandOutcome::Finished, Some(code)) => format!("finished with exit code {code}"),
            (CommandOutcome::Finished, None) => "finished; the shell ran nothing, or gave no exit code".into(),
            (CommandOutcome::Matched, Some(code)) => format!("matched, then finished with exit code {code}"),
            (CommandOutcome::Matched, None) => format!("matched and still running; {more}"),
            (CommandOutcome::Running, _) => format!("timed out, still {}; {more}", text::status(&status)),
            (CommandOutcome::AwaitingInput, _) if command.start.is_none() => {
                "awaiting_input: the line is incomplete, perhaps an unclosed quote; send_input the rest, or ctrl+c".into()
            }
            (CommandOutcome::AwaitingInput, _) => format!("{}; answer with send_input, then {more}", text::status(&status)),
        };
        heading += &format!("; command_id {id}");
        heading.extend(filtered.then(|| format!("; filtered from {lines} lines")));
        heading.extend((status.status == Status::Exited).then_some("; the shell has exited"));
        text::result(&heading, run.kind, &run.output)
    })
}

/// Types the line at the prompt, and gives its command's id.
async fn submit(context: &Context<'_>, hosted: &Arc<Hosted>, line: String) -> Result<u64, Error> {
    let line = line.replace("\r\n", "\n").trim_matches(['\n', '\r']).to_owned();
    if line.trim().is_empty()
        || line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
    {
        return Err(invalid(
            "`command` must be text, not empty and with no control characters. For keys, use send_input.",
        ));
    }
    let integrated = hosted.shell.as_ref().is_some_and(|shell| shell.key.is_some());
    let mut watch = Watch::new(&hosted.session);
    let prompting = |state: &mut State| {
        let starting = state.judge.phase() == Phase::Unmarked
            && integrated
            && state.commands.latest().is_none()
            && state.status().status == Status::Running;
        let drawing = state.judge.is_integrated() && state.judge.phase() == Phase::Prompting;
        (!starting && !drawing || state.status().status == Status::Exited).then_some(())
    };
    watch.until(Instant::now() + PROMPT_PATIENCE, prompting).await;
    // Fish shows a line that it has refused once more, before our integration drops it.
    let dropped = |state: &mut State| {
        let refused = state.commands.latest().is_some_and(|command| command.rejected);
        (!refused || state.commands.prompt().is_some() && !state.has_draft()).then_some(())
    };
    watch.until(Instant::now() + REDRAW_PATIENCE, dropped).await;
    let has_tab = line.contains('\t');
    let needs_paste = has_tab || line.contains('\n');
    let pastes = |state: &mut State| {
        (state.terminal.modes().bracketed_paste || state.commands.prompt().is_none()).then_some(())
    };
    watch
        .until(Instant::now() + if needs_paste { PASTE_PATIENCE } else { Duration::ZERO }, pastes)
        .await;

    let (lines, is_shell, ssh) =
        (line.lines().count() as u64, hosted.shell.is_some(), hosted.ssh_profile.is_some());
    let admit = move |state: &mut State| {
        check_prompt(state, is_shell, ssh)?;
        if has_tab && state.status().foreground.as_deref() == Some("fish") {
            return Err(ErrorCode::Unsupported.with(
                r"fish drops tabs from a pasted line. Nothing was typed. Write each as \t.",
            ));
        }
        if needs_paste && !state.terminal.modes().bracketed_paste {
            return Err(ErrorCode::Unsupported.with(
                "this shell has bracketed paste off, so it would act on newlines and tabs as keys. Give one line.",
            ));
        }
        let now = state.now();
        Ok(state.commands.submit(now, lines))
    };
    type_in(context, hosted, vec![Input::Paste(line), key("enter")?], admit).await
}

/// Refuses unless a shell with our integration is at an empty prompt.
fn check_prompt(state: &mut State, session_is_shell: bool, ssh: bool) -> Result<(), Error> {
    let busy = |why: String| Err(ErrorCode::SessionBusy.with(format!("{why} Nothing was typed.")));
    if state.judge.is_integrated() && state.judge.phase() == Phase::Prompt {
        if state.has_draft() {
            return busy("part of a line is typed at the prompt. If it is yours, clear it with send_input ctrl+c.".into());
        }
        return Ok(());
    }
    state.probe();
    let (status, facts) = (state.status(), &state.judge.probe().facts);
    let program = status.foreground.unwrap_or_default();
    let integrated = state.judge.is_integrated();
    let other_shell = is_shell(&program)
        && status.status != Status::Running
        && !(integrated && facts.leader_in_foreground);
    if ssh
        || other_shell
        || REMOTE.contains(&program.as_str())
        || session_is_shell && !integrated && facts.leader_in_foreground
    {
        return Err(ErrorCode::Unsupported.with(format!(
            "{program} here has no Oriel shell integration, so no exit code can be known. Nothing \
             was typed. Use send_input with `until`, or spawn a bash, zsh or fish session."
        )));
    }
    if state.judge.phase() == Phase::Submitted {
        return busy("the shell has not finished with the last line. Read the screen; send_input ctrl+c drops it.".into());
    }
    let pick_up = if integrated { "run_command without `command` waits for it; " } else { "" };
    busy(format!(
        "{program} has the terminal ({}). {pick_up}send_input types into it.",
        status.status
    ))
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
        if look.matched.is_some() {
            return CommandOutcome::Matched;
        } else if end.is_some() {
            return CommandOutcome::Finished;
        } else if (status.status == Status::AwaitingInput || another_shell) && firm {
            return CommandOutcome::AwaitingInput;
        } else if Instant::now() >= deadline {
            return CommandOutcome::Running;
        }
        watch.changed(deadline).await;
    }
}

/// The output in `range`, and the screen of a full-screen program that is still `running`.
fn output(
    session: SessionId,
    text: &Text,
    range: Range<Position>,
    running: bool,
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
    if text.snapshot.modes.alternate_screen && running {
        text.each_new(&Since::default(), |_, row| excerpt.push(None, row));
    }
    let (output, truncated) = excerpt.finish(session);
    (output, truncated || lost > 0)
}
