//! What a reader is asked to say aloud: which pane has the keyboard, who needs the person, what a
//! search has found, and which hints there are.

use std::collections::HashMap;

use oriel_protocol::{SessionId, WaitKind};

use super::text::TextRow;
use super::words;
use crate::ui::{Overlay, Search, Session, Ui};

/// Of the news of sessions that comes at once, the rest is only counted.
const MOST_AT_ONCE: usize = 3;
/// How many sessions that the window no longer lists are remembered.
const MOST_MISSING: usize = 1024;

#[derive(Default)]
pub struct News {
    /// The latest announcement, and its number. The same words with a new number are said again.
    pub latest: Option<(u64, String)>,
    unsaid: Vec<String>,
    /// What there was to say of each session, and of the overlay, when they were last looked at.
    sessions: HashMap<SessionId, Option<String>>,
    overlay: Option<String>,
    keyboard_session: Option<SessionId>,
}

impl News {
    pub fn add(&mut self, words: String) {
        self.unsaid.push(words);
    }

    /// Makes one announcement of all that is new.
    pub fn follow(&mut self, ui: &Ui) {
        // Of a terminal that gets the focus, Orca speaks only the cursor's line.
        if self.keyboard_session != ui.view.keyboard_session {
            self.keyboard_session = ui.view.keyboard_session;
            if let Some(session) = self.keyboard_session.and_then(|id| ui.sessions.get(&id)) {
                self.add(words::list([&*words::name(session), &words::details(ui, session)]));
            }
        }
        self.follow_sessions(ui);
        let overlay = of_overlay(ui);
        if overlay != self.overlay {
            self.unsaid.extend(overlay.clone());
            self.overlay = overlay;
        }
        // Every window knows every session, and one of them saying it is enough.
        if ui.view.focused && !self.unsaid.is_empty() {
            let number = self.latest.as_ref().map_or(0, |(number, _)| number + 1);
            self.latest = Some((number, self.unsaid.join("\n")));
        }
        self.unsaid.clear();
    }

    fn follow_sessions(&mut self, ui: &Ui) {
        // Sessions are missing for a while when the host restarts, and their news is not new after that.
        if self.sessions.len() > ui.sessions.len() + MOST_MISSING {
            self.sessions.retain(|id, _| ui.sessions.contains_key(id));
        }
        let mut news = Vec::new();
        // Nor is it once a link is back.
        let is_known = |session: &Session| session.info.link_down.is_none();
        for (id, session) in ui.sessions.iter().filter(|(_, session)| is_known(session)) {
            let status = session.badge().is_news().then(|| words::status(session));
            // The password's own field says that.
            let is_obvious =
                ui.focus() == Some(*id) && session.info.kind == Some(WaitKind::Password);
            if let Some(status) = &status
                && self.sessions.get(id).is_none_or(|said| said.as_ref() != Some(status))
                && !is_obvious
            {
                news.push(format!("{}, {status}", source(session)));
            }
            self.sessions.insert(*id, status);
        }
        if news.len() > MOST_AT_ONCE {
            let more = news.drain(MOST_AT_ONCE..).count();
            news.push(format!("and {more} more"));
        }
        self.unsaid.extend(news);
    }
}

fn source(session: &Session) -> String {
    match &session.info.checkout {
        Some(checkout) => format!("{} in {}", words::name(session), checkout.repository_name()),
        None => words::name(session),
    }
}

fn of_overlay(ui: &Ui) -> Option<String> {
    match ui.overlay.as_ref()? {
        Overlay::Search(search) => {
            Some(words::list([&*search.count?.to_string(), &found_line(ui, search)?]))
        }
        Overlay::Hints { hints, .. } => {
            let hints = hints.remaining().map(|(keys, target)| format!("{keys}: {}", target.text));
            Some(Vec::from_iter(hints).join("\n"))
        }
        _ => None,
    }
}

/// The line of the current match, or nothing if there is no match. `None` until it is in view.
fn found_line(ui: &Ui, search: &Search) -> Option<String> {
    let Some(found) = &search.current else { return Some(String::new()) };
    let lines = ui.panes.get(&search.session)?.screen.logical_lines();
    let (_, line) = lines.iter().find(|(start, _)| start.line == found.start.line)?;
    Some(TextRow::of(line, 0).text)
}
