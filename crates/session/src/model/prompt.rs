//! Whether a prompt is empty, so that what is typed there runs as it was given.

use std::time::Duration;

use oriel_protocol::Status;
use oriel_protocol::tools::suggestion;
use oriel_pty::Blocked;
use oriel_screen::{Attrs, Cell, Position};
use serde::{Deserialize, Serialize};

use super::{Model, Phase, Typist};

/// Where the kernel does not say what a job waits for, this much silence has to do.
const PRESUMED_WAITING: Duration = Duration::from_millis(20);

/// Whether a command line can be typed now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// A shell with our integration is at an empty prompt.
    Ready,
    /// So it seems, but it is behind a relay, and what has come after its prompt may be news of its end.
    Unconfirmed,
    /// Such a shell is starting, or is about to prompt.
    PromptComing,
    /// It is at its prompt, and may have input that it has not shown yet.
    Unsettled,
    /// Its line editor holds something that nobody meant for it: a reply that a program asked for and
    /// never read, or a key that changes what the next ones mean.
    StrayInput,
    /// Its command line holds something that was typed.
    Draft,
    /// Anything else has the terminal.
    NoPrompt,
}

/// The text on either side of the cursor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct CursorRow {
    /// Without outer blanks.
    pub before: String,
    /// The word that the cursor stands on, unless it is only a suggestion.
    under: String,
}

impl Model {
    pub(crate) fn readiness(&mut self) -> Readiness {
        let has_key = self.known.shells.innermost().key.is_some();
        let status = self.known.assessment.verdict.status;
        match self.phase() {
            _ if status == Status::Exited => Readiness::NoPrompt,
            Phase::Unmarked if has_key && status == Status::Running => Readiness::PromptComing,
            _ if !self.is_integrated() => Readiness::NoPrompt,
            Phase::Prompting => Readiness::PromptComing,
            Phase::Unmarked | Phase::Submitted | Phase::Command => Readiness::NoPrompt,
            Phase::Prompt if !self.known.typing.is_settled() => Readiness::Unsettled,
            Phase::Prompt if self.known.typing.stray_reply => Readiness::StrayInput,
            Phase::Prompt if self.doubts_prompt() => Readiness::NoPrompt,
            Phase::Prompt if self.has_draft() || self.person_is_mid_line() => Readiness::Draft,
            Phase::Prompt if self.known.typing.odd_key => Readiness::StrayInput,
            Phase::Prompt if self.may_have_gone_unseen() => Readiness::Unconfirmed,
            Phase::Prompt => Readiness::Ready,
        }
    }

    /// Nothing is in flight. If the job is waiting too, it has dealt with all that it was sent.
    pub(super) fn drained(&mut self, time: Duration) {
        let evidence = &self.known.evidence;
        let last_activity = self.known.typing.last_time.unwrap_or_default().max(self.last_output());
        let is_waiting = match evidence.probe().facts.blocked {
            Blocked::Reading | Blocked::Polling => true,
            Blocked::Unknown => time >= last_activity + PRESUMED_WAITING,
            Blocked::Elsewhere => evidence.is_asking(self.phase()),
        };
        let typing = &self.known.typing;
        let mut last_write = typing.last_time.max(typing.reply_time);
        if typing.unread_reply && self.shows_replies_late() {
            last_write = last_write.max(Some(self.prompt_time()));
        }
        let is_on_its_way = last_write.is_some_and(|written| time < written + self.echo_time());
        if !is_waiting || is_on_its_way {
            return;
        }
        if !self.is_drained() {
            self.changes += 1;
        }
        self.known.typing.drained = Some(time);
        if self.phase() == Phase::Prompt {
            self.settle_prompt();
        }
    }

    /// The command line now shows all that the shell has been sent.
    fn settle_prompt(&mut self) {
        let has_draft = self.has_draft();
        let has_text = self.line_has_text();
        let typing = &mut self.known.typing;
        if !typing.is_settled() {
            self.changes += 1;
        }
        if typing.unread_reply {
            let bell = std::mem::take(&mut typing.bell);
            typing.stray_reply = !has_draft && (has_text || bell);
        }
        typing.may_have_draft = has_draft;
        typing.at_prompt = has_draft;
        typing.mid_line &= has_draft;
        typing.unread_typing = false;
        typing.unread_reply = false;
        self.changes += u64::from(self.known.commands.shell_at_rest());
    }

    /// Whether the job has been seen waiting since the latest input and output.
    pub(crate) fn is_drained(&self) -> bool {
        let typing = &self.known.typing;
        typing.drained >= typing.last_time.max(Some(self.last_output()))
    }

    /// Whether the kernel has yet to confirm that the job has dealt with its input.
    pub(crate) fn awaits_drain(&self) -> bool {
        !self.is_drained() || self.phase() == Phase::Prompt && !self.known.typing.is_settled()
    }

    /// Whether a line has been given to a shell behind a relay, and nothing of its echo has come back.
    pub(super) fn line_is_on_its_way(&mut self) -> bool {
        let is_given = self.is_relayed() && self.phase() == Phase::Submitted;
        let command = self.open().filter(|command| is_given && command.is_run);
        let line = command.map(|command| command.text.clone());
        let Some((line, start)) = line.zip(self.line_start()) else { return false };
        self.cursor_is_at(start) || self.lacks_echo(&line, start)
    }

    /// Whether neither the first nor the last word of `line` shows behind `start`. A background job may
    /// have moved the cursor, and an editor shows only a part of a line that is taller than the screen.
    fn lacks_echo(&mut self, line: &str, start: Position) -> bool {
        let mut words =
            line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let ends = [words.next(), words.next_back()];
        let snapshot = self.snapshot();
        let mut shown = String::new();
        for (index, row) in (0..).zip(&snapshot.rows) {
            let cells =
                row.cells().filter(|cell| snapshot.position(index, cell.col as u16) >= start);
            shown.extend(cells.map(|cell| cell.text.trim()));
        }
        let is_last_word_lost = line.ends_with('…') && start < snapshot.top;
        !is_last_word_lost
            && ends[0].is_some()
            && !ends.iter().flatten().any(|word| shown.contains(word))
    }

    /// Whether someone has typed part of a line that has not been submitted.
    pub(crate) fn has_draft(&mut self) -> bool {
        self.known.typing.may_have_draft && self.line_has_text()
    }

    /// Whether the command line, or a coding agent's input box, seems to hold text.
    fn line_has_text(&mut self) -> bool {
        let row = self.cursor_row();
        let cursor = self.terminal.cursor_position();
        let is_at_start = self.line_start().is_some_and(|start| self.cursor_is_at(start));
        let typing = &self.known.typing;
        let Some(start) = self.line_start() else {
            // On the empty second row of a draft, all that shows is that the prompt is missing.
            let person_is_mid_line = typing.mid_line
                && typing.last == Some(Typist::Person)
                && typing.agent_prompt.is_some();
            let has_text = typing.agent_prompt.as_ref() != Some(&row.before)
                && (person_is_mid_line || row.before.contains(char::is_alphanumeric));
            return has_text || !row.under.is_empty();
        };
        // Fish draws nothing for Ctrl+C on an empty line. So old text may stay behind the prompt, and a
        // job's output may follow it.
        if typing.dropped_line && (is_at_start || cursor.col == 0 && row.under.is_empty()) {
            return false;
        }
        let empty = typing.empty_prompt.as_ref();
        // The prompt may have been redrawn elsewhere without a mark, or drawn over old text.
        let shows_prompt = !row.before.is_empty() || start.col == 0;
        let is_redrawn = shows_prompt
            && cursor.col == start.col
            && empty.is_some_and(|empty| empty.before == row.before);
        let is_on_old_text = empty.is_some_and(|empty| empty.under == row.under);
        !is_at_start && !is_redrawn || !row.under.is_empty() && !is_on_old_text
    }

    /// Whether the cursor is at `start`, or on the new row that follows a prompt which fills its own.
    pub(super) fn cursor_is_at(&mut self, start: Position) -> bool {
        let cursor = self.terminal.cursor_position();
        if cursor != Position::start_of(start.line + 1) {
            return cursor == start;
        }
        let snapshot = self.snapshot();
        let above = snapshot.rows[..usize::from(snapshot.cursor.row)].iter().rev();
        let rows_of_line = 1 + above.skip(1).take_while(|row| row.wrapped).count() as u32;
        start.col == rows_of_line * u32::from(snapshot.size.cols)
    }

    /// The shell has drawn its prompt. If it has input still to show, this is the last look without it.
    pub(super) fn prompt_drawn(&mut self) {
        if self.known.typing.is_settled() {
            self.known.commands.shell_at_rest();
        } else if self.known.typing.empty_prompt.is_none() {
            self.known.typing.empty_prompt = Some(self.cursor_row());
        }
    }

    /// Keys have been pressed that leave every line editor in its usual state, though not all of them
    /// show that with a new prompt.
    pub(crate) fn editor_was_reset(&mut self) {
        self.known.typing.odd_key = false;
        self.known.typing.dropped_line = true;
    }

    /// One of those keys has been written, or something else that is no typing and that the shell may read.
    pub(crate) fn reset_key_written(&mut self, time: Duration) {
        let typing = &mut self.known.typing;
        typing.unread_reply = true;
        typing.reply_time = Some(time);
    }

    /// A coding agent has taken the prompt that was typed.
    pub(crate) fn agent_took_prompt(&mut self) {
        self.known.typing.unread_typing = false;
        self.known.typing.line_taken();
    }

    /// The text before the cursor.
    pub(crate) fn cursor_text(&mut self) -> String {
        self.cursor_row().before
    }

    pub(super) fn cursor_row(&mut self) -> CursorRow {
        let snapshot = self.snapshot();
        let row = &snapshot.rows[usize::from(snapshot.cursor.row)];
        let col = u32::from(snapshot.cursor.col) + u32::from(self.terminal.is_wrap_pending());
        let is_typed =
            |cell: &Cell| cell.text != " " && !cell.span.style.attrs.contains(Attrs::DIM);
        let mut under = String::new();
        if suggestion(&snapshot).is_none() {
            let word = row.cells().skip_while(|cell| cell.col < col).take_while(is_typed);
            under.extend(word.map(|cell| cell.text));
        }
        CursorRow { before: row.text()[..row.offset_of(col)].trim().to_owned(), under }
    }
}
