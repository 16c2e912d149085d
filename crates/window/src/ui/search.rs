//! Searching a pane. The host finds the next match in history; the window highlights those in view.

use std::ops::Range;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Frame, ToHost};
use oriel_screen::copy::{MatchCount, with_smart_case};
use oriel_screen::{Key, KeyEvent, Mods, Position, Snapshot};
use regex::{Regex, RegexBuilder};

use super::held::Awaited;
use super::overlay::is_enter;
use super::{Overlay, Ui};
use crate::widget::field::Field;

/// Which way a search goes through history.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Towards {
    Older,
    Newer,
}

/// The search bar's state.
pub struct Search {
    pub session: SessionId,
    pub field: Field,
    /// Whether the text is a regular expression rather than literal.
    pub is_regex: bool,
    /// `None` while the text is empty or not a valid expression.
    pub pattern: Option<Regex>,
    pub current: Option<Range<Position>>,
    /// What the host has counted, once it has answered.
    pub count: Option<MatchCount>,
    /// The end of the view when the search began. Each new text is sought upwards from here.
    origin: Position,
    /// More of the pane's text may have come since the host was asked.
    has_new_text: bool,
}

fn end_of(screen: &Snapshot) -> Position {
    screen.position(screen.size.rows - 1, screen.size.cols)
}

impl Search {
    /// Case matters only once the text has a capital.
    fn compile(&mut self) {
        let text = self.field.text();
        let body = if self.is_regex { text.to_owned() } else { regex::escape(text) };
        let pattern = RegexBuilder::new(&with_smart_case(text, &body)).size_limit(1 << 20).build();
        self.pattern = pattern.ok().filter(|_| !text.is_empty());
        self.current = None;
        self.count = None;
    }
}

impl Ui {
    pub(super) fn start_search(&mut self, session: SessionId) {
        if matches!(self.overlay, Some(Overlay::Search(_))) {
            return self.find(Towards::Older);
        }
        let Some(screen) = self.panes.get(&session).map(|pane| &pane.screen) else { return };
        self.overlay = Some(Overlay::Search(Search {
            session,
            field: Field::default(),
            is_regex: false,
            pattern: None,
            current: None,
            count: None,
            origin: end_of(screen),
            has_new_text: false,
        }));
    }

    pub(super) fn search_key(&mut self, event: &KeyEvent) {
        let enter = is_enter(event);
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        match (event.key, event.mods) {
            (_, Mods::SHIFT) if enter => self.find(Towards::Newer),
            _ if enter => self.find(Towards::Older),
            (Key::Up, _) => self.find(Towards::Older),
            (Key::Down, _) => self.find(Towards::Newer),
            (Key::Char('r'), Mods::CTRL) => {
                search.is_regex = !search.is_regex;
                search.compile();
                self.find(Towards::Older);
            }
            _ => self.edit_search(|field| field.key(event)),
        }
    }

    pub(super) fn edit_search(&mut self, change: impl FnOnce(&mut Field)) {
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        let before = search.field.text().to_owned();
        change(&mut search.field);
        if search.field.text() == before {
            return;
        }
        search.compile();
        // Fast typing must not queue a scan of a long history for each letter.
        if !self.held.has_letter_next() {
            self.find(Towards::Older);
        }
    }

    /// Asks the host for the next match. Later keys wait for the answer, since each search goes on
    /// from the match before it.
    fn find(&mut self, towards: Towards) {
        let Some(Overlay::Search(search)) = &self.overlay else { return };
        let from = search.current.as_ref().map_or(search.origin, |found| found.start);
        self.find_from(from, towards);
    }

    fn find_from(&mut self, from: Position, towards: Towards) {
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        let Some(pattern) = search.pattern.as_ref().map(Regex::to_string) else { return };
        let session = search.session;
        search.has_new_text = false;
        let backwards = towards == Towards::Older;
        self.send(ToHost::Find { session, pattern, from, backwards });
        self.held.wait_for(Awaited::Answer, self.now);
    }

    /// Notes whether a frame, which its pane has yet to take, may bring text. Any other must not lead
    /// to a search, which would scroll back to the match.
    pub(super) fn note_new_text(&mut self, frame: &Frame) {
        if let Some(Overlay::Search(search)) = &mut self.overlay
            && search.session == frame.session
            && let Some(pane) = self.panes.get(&frame.session)
        {
            search.has_new_text |= search.current.is_none() || pane.history != frame.history;
        }
    }

    /// Repeats a search that lacked some of a remote pane's text, once more has come. It keeps its match.
    pub(super) fn search_new_text(&mut self) {
        let Some(Overlay::Search(search)) = &self.overlay else { return };
        let Some(pane) = self.panes.get(&search.session) else { return };
        let lacked_text = search.count.is_some_and(|count| count.lacks_text);
        let is_awaiting_answer = self.held.is_waiting();
        if !lacked_text || !search.has_new_text || is_awaiting_answer {
            return;
        }
        let from = match &search.current {
            Some(found) => Position { col: found.start.col + 1, ..found.start },
            None => end_of(&pane.screen),
        };
        self.find_from(from, Towards::Older);
    }

    pub(super) fn found(
        &mut self,
        session: SessionId,
        found: Option<Range<Position>>,
        count: MatchCount,
    ) {
        if let Some(Overlay::Search(search)) = &mut self.overlay
            && search.session == session
        {
            search.count = Some(count);
            search.current = found;
            self.dirty = true;
        }
        self.answer_came();
        self.search_new_text();
    }
}
