//! What a command wrote.
//!
//! It is read from the recorder, between the bookmarks of the command's marks, so it depends on
//! nothing but those bytes. Where they cannot be had, the screen's history stands in, and says so.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use oriel_replay::{Bookmark, Clip, Entry};
use oriel_screen::Position;
use oriel_vt::{FullScreen, Printout, Transcript};
use serde::{Deserialize, Serialize};

use super::Lines;
use crate::model::{Command, CommandId, Model, Typist};

/// More output than this is read from the history, which is bounded in lines.
const MAX_CLIP_BYTES: u64 = 16 << 20;
/// A few bytes can stand for many blanks, so the lines have a bound of their own.
const MAX_LINES_BYTES: usize = 256 << 20;

/// Something that a command wrote, and that its output lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    /// This many of its first lines are no longer kept, or were cleared.
    EarlierLines(u64),
    /// It showed text on the alternate screen that has gone.
    FullScreen,
    /// It ended above where it began, so its lines cannot be told from those that it drew over.
    DrawnOver,
    /// It came to more text than can be held.
    TooMuch,
    /// Its shell's standard output or error does not lead straight to the terminal.
    Redirected,
    /// An image was not closed.
    CutImage,
    /// The shell started another line in its place.
    Overtaken,
    /// The shell that it was typed for ended before it had marked its start.
    ShellEnded,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EarlierLines(count) => write!(f, "{count} earlier lines have left the history"),
            Self::FullScreen => {
                f.write_str("what it showed full-screen and then erased is left out")
            }
            Self::DrawnOver => f.write_str("it drew over earlier lines; read_screen shows them"),
            Self::Redirected => f.write_str(
                "the shell's own output or errors are redirected, so some may be late or elsewhere",
            ),
            Self::CutImage => {
                f.write_str("an image was cut off, so text just behind it may have passed for its data")
            }
            Self::Overtaken => f.write_str(
                "its output and code are unknown: a line that was typed ahead ran first, so it runs \
                 next or was read as that one's input. Read the screen",
            ),
            Self::ShellEnded => f.write_str(
                "its shell ended before it showed the command to start, so it may have run unseen, or \
                 reached whatever came next. Read the screen",
            ),
            Self::TooMuch => f.write_str("the end is left out, because there is too much text"),
        }
    }
}

/// How far one reader has been given a command's output.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OutputCursor {
    pub command: CommandId,
    bookmark: Bookmark,
    /// The printout as of `bookmark`. A cursor from an earlier host has none, and goes on in the history.
    #[serde(skip)]
    printout: Option<Box<Printout>>,
    /// The same place in the history.
    position: Position,
}

impl OutputCursor {
    pub fn without_printout(&self) -> Self {
        Self { printout: None, ..*self }
    }
}

/// A command's output up to some instant, not yet read. Reading can take long, and needs no model.
pub struct CommandOutput {
    command: Command,
    /// The part that the reader has not been given.
    positions: Range<Position>,
    source: OutputSource,
    /// Where the next reading goes on.
    next: OutputCursor,
}

enum OutputSource {
    Recorder(Vec<Clip>, Box<Printout>),
    History(Transcript),
    Complaint(Vec<String>),
}

/// A command's output, read.
pub struct Printed {
    /// The lines. They are numbered on from the history's line at which the command began.
    pub lines: Lines,
    /// What is missing from them.
    pub omissions: Vec<Omission>,
    /// They are lines as the screen showed them, so they lack whatever was drawn over.
    pub from_history: bool,
    pub(crate) cursor: OutputCursor,
}

impl Model {
    /// The whole output of a command so far, as the person may see it.
    pub fn output_of(&mut self, id: CommandId) -> Option<CommandOutput> {
        self.output_after(id, None, None)
    }

    /// A command's output after `cursor`. An agent's access reaches back to `agent_from`. It gets more
    /// than the screen still shows only of a command that an agent typed within that time.
    pub(crate) fn output_after(
        &mut self,
        id: CommandId,
        cursor: Option<&OutputCursor>,
        agent_from: Option<Duration>,
    ) -> Option<CommandOutput> {
        let command = self.command(id)?.clone();
        let cursor = cursor.filter(|cursor| cursor.command == id && command.has_started());
        let line = self.terminal().cursor_position().line;
        // An unfinished line may still change, so it is given again next time.
        let (end_bookmark, next_position) = match &command.end {
            Some(end) => (end.place.bookmark, end.place.position),
            None => (self.bookmark(), Position::start_of(line)),
        };
        let next = OutputCursor {
            command: id,
            bookmark: end_bookmark,
            printout: Some(Box::new(Printout::going_on_from(self.terminal(), next_position.line))),
            position: next_position,
        };
        let Some(start) = command.start else {
            let complaint = command.end.iter().flat_map(|end| end.complaint.clone()).collect();
            let source = OutputSource::Complaint(complaint);
            return Some(CommandOutput {
                command,
                positions: next_position..next_position,
                source,
                next,
            });
        };
        let from = cursor.filter(|cursor| cursor.bookmark >= start.bookmark).cloned();
        let from = from.unwrap_or_else(|| OutputCursor {
            command: id,
            bookmark: start.bookmark,
            printout: Some(Box::new(Printout::new(command.size, start.position.line))),
            position: start.position,
        });
        let may_read_recorder = agent_from
            .is_none_or(|time| command.typist == Some(Typist::Agent) && command.began >= time);
        // A reader may have been given more than an end that was only confirmed afterwards.
        let end_bookmark = end_bookmark.max(from.bookmark);
        let fits = end_bookmark.bytes_since(from.bookmark) <= MAX_CLIP_BYTES;
        let clips = self.clips_of(&command, from.bookmark..end_bookmark);
        let source = match clips.filter(|_| may_read_recorder && fits).zip(from.printout) {
            Some((clips, printout)) => OutputSource::Recorder(clips, printout),
            None => OutputSource::History(self.text().transcript),
        };
        let open_end = Position::start_of(u64::MAX);
        let end = command.end.as_ref().map_or(open_end, |end| end.place.position);
        Some(CommandOutput { command, positions: from.position..end, source, next })
    }

    /// What the recorder holds in `range`, without the command's pauses.
    fn clips_of(&self, command: &Command, range: Range<Bookmark>) -> Option<Vec<Clip>> {
        let mut clips = Vec::new();
        let mut from = range.start;
        for pause in command.pauses.iter().filter(|pause| pause.end > range.start) {
            clips.push(self.clip(from, pause.start.max(from))?);
            from = pause.end;
        }
        clips.push(self.clip(from, range.end)?);
        Some(clips)
    }
}

impl CommandOutput {
    /// The command, as it was at that instant.
    pub fn command(&self) -> &Command {
        &self.command
    }

    /// Whether reading is over within microseconds.
    pub fn is_small(&self) -> bool {
        match &self.source {
            OutputSource::Recorder(clips, _) => {
                matches!(&clips[..], [clip] if clip.output_bytes() < 4096)
            }
            OutputSource::History(_) => false,
            OutputSource::Complaint(_) => true,
        }
    }

    /// Reads it.
    pub fn read(self) -> Printed {
        let mut printed = Printed {
            lines: Lines::default(),
            omissions: Vec::from_iter(self.command.is_redirected.then_some(Omission::Redirected)),
            from_history: false,
            cursor: self.next,
        };
        printed.omissions.extend(self.command.was_overtaken.then_some(Omission::Overtaken));
        let shell_ended = self.command.end.as_ref().is_some_and(|end| end.shell_ended);
        let is_unseen = shell_ended && !self.command.has_started();
        printed.omissions.extend(is_unseen.then_some(Omission::ShellEnded));
        match self.source {
            OutputSource::Recorder(clips, printout) => {
                printed.read_clips(&clips, printout, self.command.end.is_some());
            }
            OutputSource::History(history) => printed.read_history(&history, self.positions),
            OutputSource::Complaint(lines) => {
                let first = self.positions.start.line.saturating_sub(lines.len() as u64);
                for (number, line) in (first..).zip(&lines) {
                    printed.lines.push(number, line);
                }
            }
        }
        printed
    }
}

impl Printed {
    fn read_clips(&mut self, clips: &[Clip], mut printout: Box<Printout>, has_ended: bool) {
        let dropped_before = printout.full_screen();
        let had_cut_image = printout.has_cut_image();
        let lines = &mut self.lines;
        let mut too_much = false;
        let mut read = |_, entry: Entry| match entry {
            Entry::Output(_) if lines.bytes() > MAX_LINES_BYTES => too_much = true,
            Entry::Output(text) => {
                printout.feed(text, &mut |number, text| lines.push(number, text))
            }
            Entry::Resize(size) => printout.resize(size),
            _ => {}
        };
        for clip in clips {
            clip.for_each(&mut read);
        }
        let mut take = |number, text: &str| lines.push(number, text);
        if has_ended {
            printout.finish(&mut take);
        } else {
            printout.peek(&mut take);
        }
        if printout.full_screen() == FullScreen::Dropped && dropped_before == FullScreen::Kept {
            self.omissions.push(Omission::FullScreen);
        }
        if printout.has_cut_image() && !had_cut_image {
            self.omissions.push(Omission::CutImage);
        }
        if too_much {
            self.omissions.push(Omission::TooMuch);
        }
        self.cursor.printout = Some(printout);
    }

    fn read_history(&mut self, history: &Transcript, positions: Range<Position>) {
        let Range { start, end } = positions;
        self.from_history = true;
        let end_line = end.line.saturating_add(u64::from(end.col > 0));
        let lost = history.range().start.min(end_line).saturating_sub(start.line);
        if lost > 0 {
            self.omissions.push(Omission::EarlierLines(lost));
        }
        if end < start {
            self.omissions.push(Omission::DrawnOver);
        }
        if end <= start {
            return;
        }
        for (number, line) in history.lines(start.line..end_line) {
            let first_col = if number == start.line { start.col } else { 0 };
            let end_col = if number == end.line { end.col } else { u32::MAX };
            self.lines.push(number, line.copy_text(first_col..end_col).trim_end_matches(' '));
        }
    }
}
