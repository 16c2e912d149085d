//! Telling the echo of input from output, so that a wait for `READY` is not met by `echo READY`.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use oriel_screen::Position;
use oriel_vt::Transcript;
use serde::{Deserialize, Serialize};

const REMEMBERED_LINES: usize = 256;
const REMEMBERED_LINE_BYTES: usize = 4096;

/// Where input has been echoed.
#[derive(Clone, Debug)]
pub(crate) struct Echo {
    /// By the shell's marks.
    pub command_lines: Vec<Range<Position>>,
    pub typed: TypedLines,
}

impl Echo {
    /// The first column of `line` that is part of a marked command line.
    pub fn command_line_from(&self, line: u64) -> Option<u32> {
        let covers = |range: &&Range<Position>| {
            range.start.line <= line && Position::start_of(line) < range.end && !range.is_empty()
        };
        let range = self.command_lines.iter().rfind(covers)?;
        Some(if range.start.line == line { range.start.col } else { 0 })
    }
}

/// The latest lines that agents typed. They stay in memory, and are written to no file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TypedLines {
    lines: Arc<VecDeque<TypedLine>>,
    /// What has been typed of the unfinished line.
    begun: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct TypedLine {
    text: Arc<str>,
    /// The cursor's line when it was typed; its echo is there or later.
    line: u64,
    /// It was typed while nothing was reading, so a line editor may show it a second time.
    ahead: bool,
}

impl TypedLines {
    /// What is typed next starts a line.
    pub fn end_line(&mut self) {
        self.begun.clear();
    }

    /// Remembers each line of `text`. One that continues an earlier call's is remembered both alone
    /// and joined, since we cannot know whether the program kept the start.
    pub fn remember(&mut self, text: &str, line: u64, ahead: bool) {
        let lines = Arc::make_mut(&mut self.lines);
        for (index, piece) in text.split(['\r', '\n']).enumerate() {
            if index > 0 || self.begun.len() >= REMEMBERED_LINE_BYTES {
                self.begun.clear();
            }
            let piece = &piece[..piece.floor_char_boundary(REMEMBERED_LINE_BYTES)];
            let continues = !self.begun.is_empty();
            self.begun.push_str(piece);
            if piece.trim().is_empty() {
                continue;
            }
            // The lines after the first are typed before the program has asked for them.
            let ahead = ahead || index > 0;
            lines.push_back(TypedLine { text: piece.trim().into(), line, ahead });
            if continues {
                lines.push_back(TypedLine { text: self.begun.trim().into(), line, ahead });
            }
            lines.drain(..lines.len().saturating_sub(REMEMBERED_LINES));
        }
    }

    /// Whether the bytes `found` of `text` only repeat something typed. `line` is the text's number
    /// in `transcript`; on the alternate screen it has none, and every repeat counts.
    pub fn repeats(
        &self,
        text: &str,
        found: Range<usize>,
        line: Option<u64>,
        transcript: &Transcript,
    ) -> bool {
        self.lines.iter().any(|typed| {
            let Some(start) = typed.shown_around(text, &found) else { return false };
            let Some(line) = line else { return true };
            let follows_a_prompt = typed.ahead && start > 0;
            line >= typed.line && (follows_a_prompt || !typed.shown_before(line, transcript))
        })
    }
}

impl TypedLine {
    /// Where `text` shows this line around `found`: whole, or as far as the echo has come.
    fn shown_around(&self, text: &str, found: &Range<usize>) -> Option<usize> {
        // A match can begin with the blank that ends the prompt.
        let matched = text[found.clone()].trim_end();
        let piece = matched.trim_start();
        let piece_start = found.start + matched.len() - piece.len();
        let starts = self.text.match_indices(piece).take(64);
        starts.filter_map(|(offset, _)| piece_start.checked_sub(offset)).find(|&start| {
            let Some(rest) = text.get(start..).map(str::trim_end) else { return false };
            // A start of the typed text could be anything, unless it goes beyond the match.
            rest.starts_with(&*self.text) || self.text.starts_with(rest) && rest.len() > piece.len()
        })
    }

    fn shown_before(&self, line: u64, transcript: &Transcript) -> bool {
        let mut shown = self.line < transcript.range().start;
        transcript.each_text(self.line..line, |_, text| {
            shown |= text.contains(&*self.text);
            if shown { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        shown
    }
}
