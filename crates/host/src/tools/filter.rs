//! Picking the lines of a command's output that `filter` and `context` ask for.

use oriel_session::Lines;
use oriel_vt::matching_text;
use regex::Regex;

use super::excerpt::{Excerpt, around};

/// Which lines of the output to return.
pub(super) struct Filter {
    pub pattern: Regex,
    pub context: u64,
    /// The output from its start, if earlier calls have gone through some. Context reaches across calls.
    pub whole: Lines,
}

impl Filter {
    /// Adds the matches among `new` to `excerpt`, with the context that no earlier call has given.
    pub fn pick(&self, new: &Lines, excerpt: &mut Excerpt) {
        let Some(numbers) = new.numbers() else { return };
        let number_if_matched = |(number, text)| matching_text(&self.pattern, text).map(|_| number);
        let reach = numbers.start.saturating_sub(self.context.saturating_mul(2));
        let earlier_match =
            self.whole.within(reach..numbers.start).rev().find_map(number_if_matched);
        let given_until =
            earlier_match.map_or(0, |line| line.saturating_add(self.context).saturating_add(1));
        let bounds = given_until.min(numbers.start)..numbers.end;

        let new_matches = new.iter().filter_map(number_if_matched);
        let matches: Vec<_> = earlier_match.into_iter().chain(new_matches).collect();
        let mut pieces = around(&matches, self.context, &bounds);
        pieces.retain(|piece| !piece.is_empty());
        for (index, piece) in pieces.into_iter().enumerate() {
            if self.context > 0 && index > 0 {
                excerpt.push(Some(piece.start), "--");
            }
            let earlier = self.whole.within(piece.start..piece.end.min(numbers.start));
            for (number, text) in earlier.chain(new.within(piece)) {
                excerpt.push(Some(number), text);
            }
        }
    }
}
