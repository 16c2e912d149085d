//! One search of a flood for the patterns of all waits, which spares each wait its own.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Weak};
use std::time::Duration;

use oriel_screen::Position;
use oriel_vt::Direction;
use regex::Regex;

use super::Text;
use super::search::names_tab;

/// It only ever tells that nothing matches. Wherever something might, each wait searches by itself.
#[derive(Default)]
pub(crate) struct Sieve {
    /// Each lives as long as its wait.
    patterns: Vec<Weak<Regex>>,
    /// They all in one, once a pass has needed it. Inside is `None` if they cannot be joined.
    joined: Option<Option<Regex>>,
    /// Lines of the history that none of them matches.
    clear: Range<u64>,
    /// The latest pass found new lines, and no match in them or on the screen.
    has_cleared: bool,
    /// When that pass was made.
    pub time: Duration,
}

impl Sieve {
    /// Adds a wait's pattern, if it is new. Says whether the sieve is of any use to that wait.
    pub fn enter(&mut self, pattern: &Arc<Regex>) -> bool {
        // A line end would end a comment in another pattern, and so change what that means.
        if names_tab(pattern) || pattern.as_str().contains('\n') {
            return false;
        }
        let count = self.patterns.len();
        self.patterns.retain(|known| known.strong_count() > 0);
        let is_new = !self.patterns.iter().any(|known| known.as_ptr() == Arc::as_ptr(pattern));
        if is_new || self.patterns.len() < count {
            self.joined = None;
            self.has_cleared = false;
        }
        self.patterns.extend(is_new.then(|| Arc::downgrade(pattern)));
        self.patterns.len() > 1
    }

    /// The lines that need no search, if the screen needs none either until more output has come.
    pub fn cleared(&self) -> Option<Range<u64>> {
        self.has_cleared.then(|| self.clear.clone())
    }

    /// Searches what has come since the last pass. This can take long.
    pub fn pass(&mut self, text: &Text, time: Duration) {
        let from = self.clear.end;
        let top = text.transcript.first_on_screen();
        let is_plain = from >= text.transcript.range().start && is_plain_from(text, from);
        let may_match = match &self.joined {
            Some(Some(joined)) if is_plain => matches_from(text, joined, from),
            Some(_) => true,
            None => {
                self.joined = Some(self.join());
                true
            }
        };
        self.clear = if may_match || top < from { top..top } else { self.clear.start..top };
        self.has_cleared = !may_match && top > from;
        self.time = time;
    }

    fn join(&self) -> Option<Regex> {
        let patterns = self.patterns.iter().filter_map(Weak::upgrade);
        let groups: Vec<_> = patterns.map(|pattern| format!("(?:{pattern})")).collect();
        Regex::new(&groups.join("|")).ok()
    }
}

/// Whether patterns see the lines from `first` on as they are, with no prompt or command line cut off.
fn is_plain_from(text: &Text, first: u64) -> bool {
    let is_earlier = |line: &Range<Position>| line.end <= Position::start_of(first);
    !text.is_alternate() && text.prompt.is_none() && text.echo.command_lines.iter().all(is_earlier)
}

fn matches_from(text: &Text, pattern: &Regex, first: u64) -> bool {
    let mut is_found = false;
    text.transcript.search(pattern, first..u64::MAX, Direction::Forwards, |_, _| {
        is_found = true;
        ControlFlow::Break(())
    });
    is_found
}
