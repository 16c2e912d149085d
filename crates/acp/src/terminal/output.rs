//! Prints what a tool produced, as it arrives: its first lines, and at the end its last.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

use super::screen::{Screen, TextStyle};
use crate::Verbosity;

const HEAD_LINES: usize = 12;
const TAIL_LINES: usize = 12;
const MAX_LINE_BYTES: usize = 1000;
/// Output without a line feed is broken at this length.
const MAX_UNFINISHED: usize = 64 << 10;
/// How much of the start is kept, to recognize it in a later, longer copy.
const SIGNATURE_BYTES: usize = 256;

/// Colours, cursor movement and titles. Commands print these freely, and they are only noise.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|\(B)").expect("it is valid")
});

/// One tool call's output.
#[derive(Default)]
pub struct Output {
    verbosity: Verbosity,
    /// The first [`SIGNATURE_BYTES`] that were received.
    start: String,
    received: usize,
    unfinished: String,
    /// The lines that are ready to be printed.
    head: Vec<String>,
    lines: usize,
    tail: VecDeque<String>,
    left_out: usize,
}

impl Output {
    pub fn new(verbosity: Verbosity) -> Self {
        Self { verbosity, ..Self::default() }
    }

    pub fn append(&mut self, text: &str) {
        if self.start.len() == self.received {
            self.start += &text[..text.floor_char_boundary(SIGNATURE_BYTES - self.start.len())];
        }
        self.received += text.len();
        for piece in text.split_inclusive('\n') {
            self.unfinished += piece;
            if piece.ends_with('\n') || self.unfinished.len() > MAX_UNFINISHED {
                self.end_line();
            }
        }
    }

    /// Takes all of the output so far, of which we may have seen the start.
    pub fn replace(&mut self, all: &str) {
        match all.get(self.received..).filter(|_| all.starts_with(&self.start)) {
            Some(new) => self.append(new),
            None => {
                self.end_line();
                self.start = String::new();
                self.received = 0;
                self.append(all);
            }
        }
    }

    /// No more is expected, so the last lines can be printed.
    pub fn finish(&mut self) {
        self.end_line();
        if self.left_out > 0 {
            let count = std::mem::take(&mut self.left_out);
            self.head.push(format!("… {count} more lines (--verbose shows all)"));
        }
        self.head.extend(self.tail.drain(..));
    }

    /// Drops the lines that have arrived, because they were shown in another way.
    pub fn skip(&mut self) {
        *self = Self {
            start: self.start.clone(),
            received: self.received,
            ..Self::new(self.verbosity)
        };
    }

    pub fn is_empty(&self) -> bool {
        self.received == 0
    }

    pub fn has_unprinted(&self) -> bool {
        !self.head.is_empty()
    }

    pub fn print(&mut self, screen: &mut Screen) {
        for line in self.head.drain(..) {
            screen.lines(TextStyle::Dim, "  ", &line);
        }
    }

    fn end_line(&mut self) {
        let raw = std::mem::take(&mut self.unfinished);
        if raw.is_empty() {
            return;
        }
        // A progress bar redraws itself after a carriage return; its last state is enough.
        let last_state = raw.trim_end_matches(['\r', '\n']).rsplit('\r').next().unwrap_or_default();
        let mut line = DECORATION.replace_all(last_state, "").into_owned();
        if line.len() > self.verbosity.limit(MAX_LINE_BYTES) {
            line.replace_range(line.floor_char_boundary(MAX_LINE_BYTES).., "…");
        }
        self.lines += 1;
        if self.lines <= self.verbosity.limit(HEAD_LINES) {
            self.head.push(line);
        } else {
            self.tail.push_back(line);
            if self.tail.len() > TAIL_LINES {
                self.tail.pop_front();
                self.left_out += 1;
            }
        }
    }
}
