//! Telling the echo of input from output, so that a wait for `READY` is not met by `echo READY`.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use oriel_screen::Position;
use oriel_vt::Transcript;

/// One line that an agent typed. It stays in memory for a few inputs, and is written nowhere.
#[derive(Clone, Debug)]
pub(super) struct Typed {
    pub text: Arc<str>,
    /// The cursor's line when it was typed; its echo is there or later.
    pub line: u64,
    /// It was typed while nothing was reading, so a line editor may show it a second time.
    pub ahead: bool,
}

/// Where input has been echoed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Echo {
    /// Command lines, by the shell's marks.
    pub(super) marked: Vec<Range<Position>>,
    pub(super) typed: Vec<Typed>,
}

impl Echo {
    /// The first column of `line` that is part of a marked command line.
    pub fn command_from(&self, line: u64) -> Option<u32> {
        let covers = |zone: &&Range<Position>| {
            zone.start.line <= line && Position::start_of(line) < zone.end && zone.start < zone.end
        };
        let zone = self.marked.iter().rev().find(covers)?;
        Some(if zone.start.line == line { zone.start.col } else { 0 })
    }

    /// Whether the bytes `found` of `text` only repeat something typed. `place` gives the line's
    /// number and its transcript; on the alternate screen there are none, and every repeat counts.
    pub fn repeats(
        &self,
        text: &str,
        found: Range<usize>,
        place: Option<(u64, &Transcript)>,
    ) -> bool {
        self.typed.iter().any(|typed| {
            let Some(start) = typed.shown_around(text, &found) else { return false };
            let Some((line, transcript)) = place else { return true };
            line >= typed.line
                && (typed.ahead && start > 0 || !typed.shown_before(line, transcript))
        })
    }
}

impl Typed {
    /// Where `text` shows this line around `found`: whole, or as far as the echo has come.
    fn shown_around(&self, text: &str, found: &Range<usize>) -> Option<usize> {
        let piece = text[found.clone()].trim_end();
        let starts = self.text.match_indices(piece).take(64);
        starts.filter_map(|(offset, _)| found.start.checked_sub(offset)).find(|&start| {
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
