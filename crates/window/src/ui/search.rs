//! Searching a pane. The host finds the next match in history; the window highlights those in view.

use std::ops::Range;

use oriel_protocol::SessionId;
use oriel_protocol::viewer::ToHost;
use oriel_screen::{Key, KeyEvent, Mods, Position};
use regex::{Regex, RegexBuilder};

use super::{Overlay, Ui};
use crate::text::selection::Selection;
use crate::widget::field::Field;

/// The search bar's state.
pub struct Search {
    pub session: SessionId,
    pub field: Field,
    /// Whether the text is a regular expression rather than literal.
    pub is_regex: bool,
    /// `None` while the text is empty or not a valid expression.
    pub pattern: Option<Regex>,
    pub current: Option<Range<Position>>,
    /// The host found nothing.
    pub failed: bool,
    /// The end of the view when the search began. Each new text is sought upwards from here.
    origin: Position,
    /// Only one request is out at a time, so typing never queues scans of a long history.
    asked: bool,
    next: Option<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Restart,
    Older,
    Newer,
}

impl Search {
    /// Case matters only once the text has a capital.
    fn compile(&mut self) {
        let text = self.field.text();
        let flags = if text.contains(char::is_uppercase) { "" } else { "(?i)" };
        let body = if self.is_regex { text.to_owned() } else { regex::escape(text) };
        let pattern = RegexBuilder::new(&format!("{flags}{body}")).size_limit(1 << 20).build();
        self.pattern = pattern.ok().filter(|_| !text.is_empty());
        (self.current, self.failed) = (None, false);
    }
}

impl Ui {
    pub(super) fn start_search(&mut self, session: SessionId) {
        if matches!(self.overlay, Some(Overlay::Search(_))) {
            return self.find(Step::Older);
        }
        let Some(screen) = self.panes.get(&session).map(|pane| &pane.screen) else { return };
        self.overlay = Some(Overlay::Search(Search {
            session,
            field: Field::default(),
            is_regex: false,
            pattern: None,
            current: None,
            failed: false,
            origin: screen.position(screen.size.rows - 1, screen.size.cols),
            asked: false,
            next: None,
        }));
    }

    pub(super) fn search_key(&mut self, event: &KeyEvent, enter: bool) {
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        match (event.key, event.mods) {
            (_, Mods::SHIFT) if enter => self.find(Step::Newer),
            _ if enter => self.find(Step::Older),
            (Key::Up, _) => self.find(Step::Older),
            (Key::Down, _) => self.find(Step::Newer),
            (Key::Char('r'), Mods::CTRL) => {
                search.is_regex = !search.is_regex;
                search.compile();
                self.find(Step::Restart);
            }
            _ => self.edit_search(|field| field.key(event)),
        }
    }

    pub(super) fn edit_search(&mut self, change: impl FnOnce(&mut Field)) {
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        let before = search.field.text().to_owned();
        change(&mut search.field);
        if search.field.text() != before {
            search.compile();
            self.find(Step::Restart);
        }
    }

    fn find(&mut self, step: Step) {
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        let Some(pattern) = search.pattern.as_ref().map(Regex::to_string) else { return };
        if step == Step::Restart && search.asked {
            search.next = Some(step);
            return;
        }
        if std::mem::replace(&mut search.asked, true) {
            search.next.get_or_insert(step);
            return;
        }
        let from = search.current.as_ref().map_or(search.origin, |found| found.start);
        let (session, backwards) = (search.session, step != Step::Newer);
        self.send(ToHost::Find { session, pattern, from, backwards });
    }

    pub(super) fn found(&mut self, session: SessionId, found: Option<Range<Position>>) {
        let Some(Overlay::Search(search)) = &mut self.overlay else { return };
        let next = search.next.take();
        search.asked = false;
        if search.session == session && next != Some(Step::Restart) && search.pattern.is_some() {
            (search.failed, search.current) = (found.is_none(), found);
            self.dirty = true;
        }
        next.into_iter().for_each(|step| self.find(step));
    }

    /// A search leaves its match selected, ready to copy.
    pub(super) fn close_overlay(&mut self) {
        self.dirty = true;
        if let Some(Overlay::Search(Search { session, current: Some(found), .. })) =
            self.overlay.take()
            && let Some(pane) = self.panes.get_mut(&session)
        {
            pane.selection = Some(Selection::of(found));
        }
    }
}
