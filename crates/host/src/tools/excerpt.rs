//! Fitting output into a result: its head and its tail, with a pointer to what lies between.

use std::collections::VecDeque;
use std::ops::Range;

use oriel_protocol::SessionId;
use oriel_screen::Size;

use crate::session::{Since, Text};

/// The room kept for a result's own words.
const RESERVE: usize = 400;

/// Collects lines within a budget.
pub(super) struct Excerpt {
    head: String,
    head_room: usize,
    tail: VecDeque<(Option<u64>, String)>,
    tail_bytes: usize,
    budget: usize,
    /// How many lines were dropped, and the number of the first.
    dropped: (usize, Option<u64>),
    shortened: bool,
}

impl Excerpt {
    /// A third of the budget goes to the head; errors and summaries mostly come last.
    pub fn new(budget: usize) -> Self {
        let budget = budget.saturating_sub(RESERVE).max(budget / 2);
        Self {
            head: String::new(),
            head_room: budget / 3,
            tail: VecDeque::new(),
            tail_bytes: 0,
            budget,
            dropped: (0, None),
            shortened: false,
        }
    }

    pub fn push(&mut self, line: Option<u64>, text: &str) {
        if self.tail.is_empty() && self.head.len() + text.len() < self.head_room {
            self.head.extend([text, "\n"]);
            return;
        }
        let room = self.budget - self.head.len();
        self.shortened |= text.len() >= room;
        let text = shorten(text, room.saturating_sub(1));
        self.tail_bytes += text.len() + 1;
        self.tail.push_back((line, text));
        while self.tail_bytes > room && self.tail.len() > 1 {
            let (line, text) = self.tail.pop_front().expect("there are several");
            self.tail_bytes -= text.len() + 1;
            self.dropped = (self.dropped.0 + 1, self.dropped.1.or(line));
        }
    }

    /// The text, and whether anything was cut.
    pub fn finish(self, session: SessionId) -> (String, bool) {
        let mut text = self.head;
        match self.dropped {
            (0, _) => {}
            (count, Some(from)) => {
                text += &format!(
                    "[{count} lines cut: read_scrollback session={session} from_line={from}]\n"
                )
            }
            (count, None) => {
                text += &format!("[{count} rows cut: read_screen session={session}]\n")
            }
        }
        text.extend(self.tail.iter().flat_map(|(_, line)| [line, "\n"]));
        text.truncate(text.trim_end_matches('\n').len());
        (text, self.dropped.0 > 0 || self.shortened)
    }
}

/// What is new in `text` since a moment, and whether any of it was cut.
pub(super) async fn news(
    session: SessionId,
    text: Text,
    since: Since,
    budget: usize,
) -> (String, bool) {
    let kept = text.transcript.range();
    let Range { start, end } = kept.start.max(since.first_line())..kept.end;
    sized(end.saturating_sub(start), move || {
        let mut excerpt = Excerpt::new(budget);
        let add = |excerpt: &mut Excerpt, lines| {
            text.each_new(&since, lines, |line, text| excerpt.push(line, without_rules(text)));
        };
        // Each line takes a byte at least, so the middle of a long output need not be read at all.
        let margin = (budget + usize::from(Size::MAX.rows)) as u64;
        if end > start + 2 * margin && !text.snapshot.modes.alternate_screen {
            add(&mut excerpt, start..start + margin);
            excerpt.dropped.0 += (end - start - 2 * margin) as usize;
            add(&mut excerpt, end - margin..end);
        } else {
            add(&mut excerpt, start..end);
        }
        excerpt.finish(session)
    })
    .await
}

/// `text`, or a short stand-in if it is only a rule across the screen, which costs many tokens.
fn without_rules(text: &str) -> &str {
    let is_rule = text.chars().all(|c| matches!(c, '─' | '━' | '═' | '╌' | '┄'));
    if is_rule { &text[..text.floor_char_boundary(9)] } else { text }
}

/// Does work on a few lines at once, and on many off the async thread.
pub(super) async fn sized<T: Send + 'static>(
    lines: u64,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if lines < 200 { work() } else { crate::blocking(work).await }
}

/// `text`, with its middle cut if it is longer than `max` bytes.
pub(super) fn shorten(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    let half = max.saturating_sub(48) / 2;
    let (head, tail) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    format!("{}[{} bytes cut: raise max_bytes]{}", &text[..head], tail - head, &text[tail..])
}

/// The ranges of lines within `context` of the ascending `matches`, merged, and kept in `bounds`.
pub(super) fn around(matches: &[u64], context: u64, bounds: &Range<u64>) -> Vec<Range<u64>> {
    let mut ranges: Vec<Range<u64>> = Vec::new();
    for line in matches {
        let start = line.saturating_sub(context).max(bounds.start);
        let end = line.saturating_add(context).saturating_add(1).min(bounds.end);
        match ranges.last_mut() {
            Some(last) if start <= last.end => last.end = end,
            _ => ranges.push(start..end),
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_output_fits_and_every_line_is_shown_or_counted() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let (budget, count) = (random.usize(1000..9000), random.u64(1..200));
            let mut excerpt = Excerpt::new(budget);
            for line in 0..count {
                let length =
                    if random.u8(..40) == 0 { random.usize(..9000) } else { random.usize(..60) };
                excerpt.push(Some(line), &format!("{line} {}", "é".repeat(length)));
            }
            let dropped = excerpt.dropped.0;
            let (text, truncated) = excerpt.finish(SessionId(1));
            assert!(text.len() <= budget);
            assert_eq!(truncated, text.contains(" cut: "));
            assert_eq!(text.lines().count() + dropped - usize::from(dropped > 0), count as usize);
            assert!(text.lines().last().unwrap().starts_with(&format!("{} ", count - 1)));
        }
    }
}
