//! `read_scrollback`: lines by range, pattern or command.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use oriel_protocol::Error;
use oriel_protocol::tools::{NumberedLine, ReadScrollback, Scrollback};
use oriel_session::{CommandId, Lines, Omission, Printed};
use oriel_vt::{Direction, Transcript};
use regex::Regex;

use super::context::{budget, invalid, pattern};
use super::excerpt::{around, shorten};
use super::text::{self, Layout};
use super::{Context, Outcome};
use crate::blocking;
use crate::state::Hosted;
use oriel_vt::matching_text;

const DEFAULT_COUNT: usize = 200;
/// What a line's number adds to a result.
const LINE_COST: usize = 24;
/// The room kept for the result's own words.
const RESERVE: usize = 200;

struct Query {
    /// Without it, the newest lines are wanted.
    from_line: Option<u64>,
    count: usize,
    pattern: Option<Regex>,
    context: u64,
    budget: usize,
}

/// What is read.
enum Source {
    History(Transcript),
    Command(Lines),
}

pub(super) async fn read_scrollback(context: &Context<'_>, arguments: ReadScrollback) -> Outcome {
    let hosted = context.session(&arguments.session)?;
    let ReadScrollback { from_line, count, command_id, .. } = arguments;
    if count == Some(0) {
        return Err(invalid("count is 1 or more"));
    }
    let query = Query {
        from_line,
        // A command's output has an end of its own, so only the budget limits it.
        count: count.unwrap_or(if command_id.is_some() { usize::MAX } else { DEFAULT_COUNT }),
        pattern: pattern("pattern", arguments.pattern.as_deref())?,
        context: arguments.context.unwrap_or(0),
        budget: budget(arguments.max_bytes)?,
    };
    let transcript = hosted.session.transcript_for_agents().await;
    let revision = hosted.session.revision().await;
    let kept = transcript.range();
    let mut subject = format!("keeps lines {} to {}", kept.start, kept.end - 1);
    let mut source = Source::History(transcript);
    let mut missing = Vec::new();
    if let Some(wanted) = command_id {
        let (id, printed) = output_of(context, &hosted, wanted).await?;
        subject = format!("command_id {id} has {} lines", printed.lines.len());
        missing.extend(printed.omissions.iter().map(Omission::to_string));
        source = Source::Command(printed.lines);
    }
    let numbers = source.numbers().unwrap_or(kept.end..kept.end);
    let first = numbers.start;
    let nothing = if query.pattern.is_some() { "(no line matches)" } else { "(no lines)" };
    let mut result = blocking(move || read(&source, numbers, &query)).await;
    let is_cut = result.truncated;
    result.first_line = result.first_line.min(kept.start);
    if from_line.is_some_and(|line| line < first) && command_id.is_none() {
        missing.push(format!("the lines before {first} have left the history"));
    }
    result.truncated |= !missing.is_empty();
    result.missing = missing;

    context.reply(result, |result| {
        let mut heading = subject;
        match result.lines.first().filter(|_| is_cut) {
            Some(_) if from_line.is_some() => {
                heading += &format!("; cut, read on with from_line={}", result.next_line);
            }
            Some(NumberedLine { line, .. }) if *line > first => {
                heading +=
                    &format!("; cut before line {line}, read the rest with from_line={first}");
            }
            _ => {}
        }
        heading += &format!("; {}", text::session_at(&hosted, revision));
        let lines = result.lines.iter().map(|line| format!("{}| {}", line.line, line.text));
        let body = lines.collect::<Vec<_>>().join("\n");
        let body = if result.lines.is_empty() { nothing } else { &body };
        Layout::new(&heading).missing(&result.missing).body(body)
    })
}

/// The output of the command with the id `wanted`, which counts back from the latest if negative.
async fn output_of(
    context: &Context<'_>,
    hosted: &Arc<Hosted>,
    wanted: i64,
) -> Result<(CommandId, Printed), Error> {
    let Some(latest) = hosted.session.latest_command().await else {
        return Err(invalid(
            "the shell has marked no command in this session. Read without command_id.",
        ));
    };
    let id = if wanted < 0 { (latest.0 + 1).saturating_add_signed(wanted) } else { wanted as u64 };
    let id = CommandId(id);
    match hosted.session.output_of(id, Some(context.access_from(hosted)?)).await {
        Some(printed) => Ok((id, printed)),
        None => Err(invalid(format!("command {wanted} is not kept; the latest is {latest}"))),
    }
}

impl Source {
    fn numbers(&self) -> Option<Range<u64>> {
        match self {
            Self::History(transcript) => Some(transcript.range()),
            Self::Command(lines) => lines.numbers(),
        }
    }

    fn each(&self, range: Range<u64>, mut visit: impl FnMut(u64, &str) -> ControlFlow<()>) {
        match self {
            Self::History(transcript) => transcript.each_text(range, visit),
            Self::Command(lines) => {
                _ = lines.within(range).try_for_each(|(at, text)| visit(at, text))
            }
        }
    }

    /// The numbers of at most `limit` matching lines in `range`, from its newest or its oldest end.
    fn matches(&self, pattern: &Regex, range: Range<u64>, newest: bool, limit: usize) -> Vec<u64> {
        let mut found = Vec::new();
        let direction = if newest { Direction::Backwards } else { Direction::Forwards };
        match self {
            Self::History(transcript) => {
                transcript.search(pattern, range, direction, |number, _| {
                    found.push(number);
                    if found.len() < limit {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                })
            }
            Self::Command(lines) => {
                let matching =
                    lines.within(range).filter(|(_, text)| matching_text(pattern, text).is_some());
                let numbers = matching.map(|(number, _)| number);
                found = if newest {
                    numbers.rev().take(limit).collect()
                } else {
                    numbers.take(limit).collect()
                };
            }
        }
        found
    }
}

fn read(source: &Source, numbers: Range<u64>, query: &Query) -> Scrollback {
    let bounds = query.from_line.unwrap_or(0).max(numbers.start)..numbers.end;
    let newest = query.from_line.is_none();
    let most = query.count.min(query.budget / LINE_COST + 1);
    let mut truncated;
    let ranges = if let Some(pattern) = &query.pattern {
        let mut matches = source.matches(pattern, bounds.clone(), newest, most + 1);
        truncated = matches.len() > most;
        matches.truncate(most);
        matches.sort_unstable();
        around(&matches, query.context.min(query.budget as u64), &bounds)
    } else {
        let length = bounds.end.saturating_sub(bounds.start);
        let taken = length.min(most as u64);
        truncated = taken < length;
        let first = if newest { bounds.start + length - taken } else { bounds.start };
        std::iter::once(first..first + taken).collect()
    };

    // Lines are taken from the end that the caller cares about, until the budget is spent.
    let room = query.budget.saturating_sub(RESERVE).max(query.budget / 2);
    let longest = room - LINE_COST;
    let cost = |text: &str| text.len().min(longest) + LINE_COST;
    let mut lines: VecDeque<NumberedLine> = VecDeque::new();
    let mut used = 0;
    let mut is_full = false;
    for range in ranges {
        source.each(range, |line, text| {
            is_full |= !newest && used + cost(text) > room;
            truncated |= is_full || text.len() > longest;
            if is_full {
                return ControlFlow::Break(());
            }
            let text = shorten(text, longest);
            used += cost(&text);
            lines.push_back(NumberedLine { line, text });
            while used > room
                && let Some(oldest) = lines.pop_front()
            {
                used -= cost(&oldest.text);
                truncated = true;
            }
            ControlFlow::Continue(())
        });
    }
    let after_last = lines.back().map(|last| last.line + 1).filter(|_| truncated && !newest);
    Scrollback {
        lines: lines.into(),
        first_line: numbers.start,
        next_line: after_last.unwrap_or(bounds.end),
        truncated,
        missing: Vec::new(),
    }
}
