//! Fitting output into a result: its head and its tail, with a pointer to what lies between.

use std::collections::VecDeque;
use std::ops::Range;

use oriel_protocol::SessionId;
use oriel_session::CommandId;

/// The room kept for a result's own words.
const RESERVE: usize = 400;

/// Where lines that are cut can be read.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub session: SessionId,
    /// The command whose output they are, which has its own numbering.
    pub command: Option<CommandId>,
}

struct TailLine {
    /// Rows of the alternate screen have no number.
    number: Option<u64>,
    text: String,
}

/// Collects lines within a budget.
pub(super) struct Excerpt {
    head: String,
    head_room: usize,
    tail: VecDeque<TailLine>,
    tail_bytes: usize,
    budget: usize,
    dropped: usize,
    first_dropped: Option<u64>,
    shortened: bool,
}

/// Text that fits its budget.
pub(super) struct Fitted {
    pub text: String,
    /// Something was cut, and the text says where.
    pub is_cut: bool,
}

impl Excerpt {
    /// A third of the budget goes to the head; errors and summaries mostly come last.
    pub fn new(budget: usize) -> Self {
        let budget = room_for_output(budget);
        Self {
            head: String::new(),
            head_room: budget / 3,
            tail: VecDeque::new(),
            tail_bytes: 0,
            budget,
            dropped: 0,
            first_dropped: None,
            shortened: false,
        }
    }

    pub fn push(&mut self, number: Option<u64>, text: &str) {
        if self.tail.is_empty() && self.head.len() + text.len() < self.head_room {
            self.head.extend([text, "\n"]);
            return;
        }
        let room = self.budget - self.head.len();
        self.shortened |= text.len() >= room;
        let text = shorten(text, room.saturating_sub(1));
        self.tail_bytes += text.len() + 1;
        self.tail.push_back(TailLine { number, text });
        while self.tail_bytes > room && self.tail.len() > 1 {
            let line = self.tail.pop_front().expect("there are several");
            self.tail_bytes -= line.text.len() + 1;
            self.dropped += 1;
            self.first_dropped = self.first_dropped.or(line.number);
        }
    }

    /// Has `add` push the lines of `numbers`. Each line takes a byte at least, so the middle of a long
    /// range is only counted. `margin` more lines are read at each end, for those that `add` skips.
    pub fn push_range(
        &mut self,
        numbers: Range<u64>,
        margin: usize,
        mut add: impl FnMut(&mut Self, Range<u64>),
    ) {
        let Range { start, end } = numbers;
        let kept = (self.budget + margin) as u64;
        if end <= start + 2 * kept {
            return add(self, start..end);
        }
        add(self, start..start + kept);
        self.dropped += (end - start - 2 * kept) as usize;
        add(self, end - kept..end);
    }

    pub fn finish(self, source: Source) -> Fitted {
        let Source { session, command } = source;
        let command = command.map(|id| format!(" command_id={id}")).unwrap_or_default();
        let mut text = self.head;
        match (self.dropped, self.first_dropped) {
            (0, _) => {}
            (count, Some(from)) => {
                text += &format!(
                    "[{count} lines cut: read_scrollback session={session}{command} from_line={from}]\n"
                );
            }
            (count, None) => {
                text += &format!("[{count} rows cut: read_screen session={session}]\n")
            }
        }
        text.extend(self.tail.iter().flat_map(|line| [&line.text, "\n"]));
        text.truncate(text.trim_end_matches('\n').len());
        Fitted { text, is_cut: self.dropped > 0 || self.shortened }
    }
}

/// What a result's own words leave of its budget.
pub(super) fn room_for_output(budget: usize) -> usize {
    budget.saturating_sub(RESERVE).max(budget / 2)
}

/// `text`, with its middle cut if it is longer than `max` bytes.
pub(super) fn shorten(text: &str, max: usize) -> String {
    if text.len() <= max {
        return text.to_owned();
    }
    let half = max.saturating_sub(48) / 2;
    let head = text.floor_char_boundary(half);
    let tail = text.ceil_char_boundary(text.len() - half);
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
            let budget = random.usize(1000..9000);
            let count = random.u64(1..200);
            let mut excerpt = Excerpt::new(budget);
            for line in 0..count {
                let length =
                    if random.u8(..40) == 0 { random.usize(..9000) } else { random.usize(..60) };
                excerpt.push(Some(line), &format!("{line} {}", "é".repeat(length)));
            }
            let dropped = excerpt.dropped;
            let Fitted { text, is_cut } =
                excerpt.finish(Source { session: SessionId::local(1), command: None });
            assert!(text.len() <= budget);
            assert_eq!(is_cut, text.contains(" cut: "));
            assert_eq!(text.lines().count() + dropped - usize::from(dropped > 0), count as usize);
            assert!(text.lines().last().unwrap().starts_with(&format!("{} ", count - 1)));
        }
    }
}
