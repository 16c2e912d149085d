//! `read_scrollback`: lines by range, pattern or command.

use std::ops::{ControlFlow, Range};

use oriel_protocol::Error;
use oriel_protocol::tools::{NumberedLine, ReadScrollback, Scrollback};
use oriel_screen::Position;
use regex::Regex;

use super::context::{budget, invalid, pattern};
use super::excerpt::{around, shorten};
use super::{Context, Outcome, text};
use crate::session::{Commands, Text};

const DEFAULT_COUNT: usize = 200;
/// What a line's number adds to a result.
const LINE_COST: usize = 24;

struct Query {
    within: Range<Position>,
    from_line: Option<u64>,
    count: Option<usize>,
    pattern: Option<Regex>,
    context: u64,
    budget: usize,
}

pub(super) async fn read_scrollback(context: &Context<'_>, arguments: ReadScrollback) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let (pattern, budget) =
        (pattern("pattern", arguments.pattern.as_deref())?, budget(arguments.max_bytes)?);
    if arguments.count == Some(0) {
        return Err(invalid("count is 1 or more"));
    }
    let mut state = hosted.session.lock().await;
    let within = output_of(&state.commands, arguments.command_id)?;
    let text = state.text();
    drop(state);
    let within_start = within.start.line;
    let ReadScrollback { from_line, count, .. } = arguments;
    // A command's output has an end of its own, so only the budget limits it.
    let count = count.or(arguments.command_id.is_none().then_some(DEFAULT_COUNT));
    let query = Query {
        within,
        from_line,
        count,
        pattern,
        context: arguments.context.unwrap_or(0),
        budget,
    };
    let searching = query.pattern.is_some();
    let (result, end) =
        crate::blocking(move || (read(&text, &query), text.transcript.range().end)).await;
    context.reply(result, |result| {
        let mut heading = format!("{} keeps lines {} to {}", hosted.id, result.first_line, end - 1);
        match result.lines.first().filter(|_| result.truncated) {
            Some(_) if from_line.is_some() => {
                heading += &format!("; cut, read on with from_line={}", result.next_line)
            }
            Some(first) => {
                heading += &format!(
                    "; cut before line {}, read the rest with from_line={}",
                    first.line,
                    within_start.max(result.first_line)
                )
            }
            None => {}
        }
        let lines: Vec<_> =
            result.lines.iter().map(|line| format!("{}| {}", line.line, line.text)).collect();
        let none = if searching { "(no line matches)" } else { "(no lines)" };
        text::result(&heading, None, &if lines.is_empty() { none.into() } else { lines.join("\n") })
    })
}

/// Where a command's output lies; with no command, everywhere.
fn output_of(commands: &Commands, id: Option<i64>) -> Result<Range<Position>, Error> {
    let open_end = Position::start_of(u64::MAX);
    let Some(id) = id else { return Ok(Position::default()..open_end) };
    let latest = commands.latest().map_or(0, |command| command.id);
    let wanted = if id < 0 { (latest + 1).checked_add_signed(id) } else { Some(id as u64) };
    match wanted.and_then(|id| commands.get(id)) {
        Some(command) => Ok(command.start.unwrap_or(open_end)..command.end.unwrap_or(open_end)),
        None if latest == 0 => Err(invalid(
            "the shell has marked no command in this session. Read without command_id.",
        )),
        None => Err(invalid(format!("command {id} is not kept; the latest is {latest}"))),
    }
}

fn read(text: &Text, query: &Query) -> Scrollback {
    let kept = text.transcript.range();
    let Range { start, end } = query.within;
    let asked = query.from_line.unwrap_or(start.line).max(start.line);
    let bounds =
        asked.max(kept.start)..kept.end.min(end.line.saturating_add(u64::from(end.col > 0)));
    let newest = query.from_line.is_none();
    let most = query.count.unwrap_or(usize::MAX).min(query.budget / LINE_COST + 1);
    let mut truncated = asked < kept.start && (!newest || start.line > 0);
    let ranges = match &query.pattern {
        Some(pattern) => {
            let mut matches = Vec::new();
            text.transcript.search(pattern, bounds.clone(), newest, |line, _| {
                if matches.len() == most {
                    truncated = true;
                    return ControlFlow::Break(());
                }
                matches.push(line);
                ControlFlow::Continue(())
            });
            matches.sort_unstable();
            around(&matches, query.context.min(query.budget as u64), &bounds)
        }
        None => {
            let length = bounds.end.saturating_sub(bounds.start);
            let taken = length.min(most as u64);
            truncated |= taken < length;
            let first = if newest { bounds.start + length - taken } else { bounds.start };
            std::iter::once(first..first + taken).collect()
        }
    };
    // Lines are taken from the end that the caller cares about, until the budget is spent.
    let mut lines = std::collections::VecDeque::new();
    let (room, mut used) = (query.budget.saturating_sub(200).max(query.budget / 2), 0);
    let mut full = false;
    for range in ranges {
        let range =
            Position::start_of(range.start).max(start)..Position::start_of(range.end).min(end);
        text.each_between(range, |line, text| {
            let cost = text.len().min(room - LINE_COST) + LINE_COST;
            full |= !newest && used + cost > room;
            truncated |= full || text.len() + LINE_COST > room;
            if full {
                return;
            }
            used += cost;
            lines.push_back((cost, NumberedLine { line, text: shorten(text, room - LINE_COST) }));
            while used > room {
                used -= lines.pop_front().map_or(0, |(cost, _)| cost);
                truncated = true;
            }
        });
    }
    let lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
    let after_last = lines.last().map(|last| last.line + 1).filter(|_| truncated && !newest);
    Scrollback {
        lines,
        first_line: kept.start,
        next_line: after_last.unwrap_or(bounds.end),
        truncated,
    }
}
