//! One pane's text as a reader has it, and how that follows the pane's screen.

use std::time::Instant;

use oriel_protocol::{SessionId, Status, WaitKind};
use oriel_screen::copy::CopyView;
use oriel_screen::{Position, Snapshot};

use super::pace::Pace;
use super::text::{Text, TextRow};
use super::{steps, words};
use crate::text::selection::Selection;
use crate::ui::{Pane, Ui};

pub struct Terminal {
    pub text: Text,
    /// Readers speak each change of the focused node's name, and shells change the title with every
    /// command. So this follows the title only while the pane lacks the keyboard.
    pub name: String,
    /// When this grows it is a new node to the reader, whose text is not read as new output.
    pub generation: u32,
    /// The main screen's text, while `text` is that of the alternate screen.
    main_text: Option<Text>,
    pace: Pace,
    /// The pane as it was last seen, which may not have been passed on yet.
    screen: Snapshot,
    marks: (Option<Selection>, Option<CopyView>),
    /// The last line of the live main screen, as seen.
    last_line_seen: Option<u64>,
    /// Its first line of which nothing has been passed on.
    first_line_untold: Option<u64>,
    /// The time of the latest key before `text` was passed on.
    answered_key: Instant,
    has_told_of_flood: bool,
}

/// What there is to tell of a terminal now.
#[derive(Default)]
pub struct Progress {
    pub remark: Option<String>,
    /// The values that [`Terminal::text`] is to take, in turn.
    pub steps: Vec<Text>,
}

impl Terminal {
    pub fn new(ui: &Ui, pane: &Pane) -> Self {
        let text = Text::of_pane(pane);
        Self {
            main_text: pane.screen.modes.alternate_screen.then(|| text.clone()),
            text,
            name: String::new(),
            generation: 0,
            pace: Pace::new(ui.now),
            screen: pane.screen.clone(),
            marks: (pane.selection.clone(), pane.copy.clone()),
            last_line_seen: last_line(pane),
            first_line_untold: first_unwritten_line(pane),
            answered_key: ui.keyboard.last_key,
            has_told_of_flood: false,
        }
    }

    pub fn due(&self) -> Option<Instant> {
        self.pace.due()
    }

    pub fn follow(&mut self, ui: &Ui, session: SessionId, pane: &Pane) -> Progress {
        let has_keyboard = ui.view.keyboard_session == Some(session) && ui.overlay.is_none();
        if !has_keyboard || self.name.is_empty() {
            self.name = ui.sessions.get(&session).map(words::name).unwrap_or_default();
        }
        let is_marked_anew = self.marks.0 != pane.selection || self.marks.1 != pane.copy;
        if is_marked_anew || !looks_same(&self.screen, &pane.screen) {
            self.note_change(ui.now, pane);
        }
        let Some(due) = self.pace.due() else { return Progress::default() };
        // What the person has just caused is passed on at once.
        let is_browsing = pane.scrolled || pane.copy.is_some();
        let is_echo = has_keyboard && ui.keyboard.last_key != self.answered_key;
        if due <= ui.now || is_browsing || (is_echo || is_marked_anew) && !self.pace.is_flood() {
            self.answered_key = ui.keyboard.last_key;
            self.pace.passed_on(is_echo);
            return self.pass_on(pane);
        }
        let tells =
            self.pace.is_long_flood() && !std::mem::replace(&mut self.has_told_of_flood, true);
        let remark = tells.then(|| "Output is coming too fast. It is read when it pauses.".into());
        Progress { remark, steps: Vec::new() }
    }

    fn note_change(&mut self, now: Instant, pane: &Pane) {
        let last = last_line(pane);
        let lines = last.zip(self.last_line_seen).map_or(0, |(now, was)| now.saturating_sub(was));
        self.last_line_seen = last.or(self.last_line_seen);
        let rows = self.screen.rows.iter().zip(&pane.screen.rows).filter(|(was, now)| was != now);
        self.pace.changed(now, lines, rows.count());
        self.screen = pane.screen.clone();
        self.marks = (pane.selection.clone(), pane.copy.clone());
    }

    fn pass_on(&mut self, pane: &Pane) -> Progress {
        self.has_told_of_flood = false;
        let screen = &pane.screen;
        let mut remark = None;
        if let Some(unwritten) = first_unwritten_line(pane)
            && let Some(untold) = self.first_line_untold.replace(unwritten)
        {
            remark = match screen.top.line.saturating_sub(untold) {
                0 if screen.top > Position::start_of(untold) => {
                    Some("The start of a line went by".into())
                }
                0 => None,
                1 => Some("1 line went by".into()),
                lines => Some(format!("{lines} lines went by")),
            };
        }
        let gone = if !screen.modes.alternate_screen {
            if let Some(main_text) = self.main_text.take() {
                self.text = main_text;
                self.generation += 1;
            }
            self.text.rows.partition_point(|row| row.start < screen.top)
        } else if self.main_text.is_none() {
            self.main_text = Some(self.text.clone());
            self.text.rows.len()
        } else {
            0
        };
        Progress { remark, steps: steps::between(&self.text, gone, Text::of_pane(pane)) }
    }

    /// The prompt, while the program reads a password there. Output that has moved the cursor on must
    /// be told first, since it may say what was wrong with the last one.
    pub fn password_prompt(&self, ui: &Ui, session: SessionId) -> Option<String> {
        let info = &ui.sessions.get(&session)?.info;
        let asks = info.status == Status::AwaitingInput && info.kind == Some(WaitKind::Password);
        let pane =
            ui.panes.get(&session).filter(|pane| asks && !pane.scrolled && pane.copy.is_none())?;
        let row = pane.screen.cursor.row;
        let is_told = self.text.cursor_line == Some(pane.screen.position(row, 0).line);
        let prompt = TextRow::of(pane.screen.rows.get(usize::from(row))?, 0);
        // Stars that stand for what is typed would make each key a change of the prompt.
        (is_told && !prompt.is_blank()).then(|| prompt.text.trim_end_matches(['*', ' ']).into())
    }
}

fn looks_same(one: &Snapshot, other: &Snapshot) -> bool {
    let cursor = |screen: &Snapshot| (screen.cursor.row, screen.cursor.col);
    one.top == other.top
        && cursor(one) == cursor(other)
        && one.modes.alternate_screen == other.modes.alternate_screen
        && one.rows == other.rows
        && one.images == other.images
}

/// The last line that has text or the cursor. `None` unless the pane shows the live main screen.
fn last_line(pane: &Pane) -> Option<u64> {
    let screen = &pane.screen;
    let is_live = !screen.modes.alternate_screen && !pane.scrolled && pane.copy.is_none();
    let written = screen.rows.iter().rposition(|row| !row.trimmed().is_empty()).unwrap_or(0);
    is_live.then(|| screen.position(screen.cursor.row.max(written as u16), 0).line)
}

/// The line with which new output will start: the last one if that is still blank, or else the next.
fn first_unwritten_line(pane: &Pane) -> Option<u64> {
    let last = last_line(pane)?;
    let screen = &pane.screen;
    let written = screen.rows.iter().rposition(|row| !row.trimmed().is_empty());
    let has_text = written.is_some_and(|row| screen.position(row as u16, 0).line == last);
    Some(last + u64::from(has_text))
}
