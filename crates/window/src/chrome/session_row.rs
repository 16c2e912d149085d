//! One session in the sidebar: its status, name, branch, message, and how long it has been so.

use std::path::Path;

use oriel_protocol::Checkout;
use oriel_render::{Label, Rect, label_cols};
use oriel_screen::Rgb;

use super::{Builder, trim};
use crate::tree::{Control, Node, Role};
use crate::ui::sidebar_rows::{Entry, Form};
use crate::ui::{Badge, Session, age};

/// A name keeps at least so many cells from what stands beside it.
const NAME_COLS: u32 = 12;

impl Builder<'_> {
    pub(super) fn session_row(&mut self, place: Rect, entry: &Entry, has_cursor: bool) {
        let session = &self.ui.sessions[&entry.id];
        let is_focus = self.ui.focus() == Some(entry.id);
        let card = trim(place.inset(self.px(1)), -self.px(1), -self.px(1));
        let node = Node::new(Role::ListItem, session.full_title(), place);
        self.node(node.control(Control::Session(entry.id)).selected(is_focus), |row| {
            row.card(card, session, has_cursor);
            let height = row.ui.view.measures.cell.height;
            let first =
                Rect { y: place.y + row.px(5), height, ..trim(place, row.px(8), row.px(8)) };
            let mut line = row.badge(first, session.badge(), "·");
            row.name_line(line, session, entry);
            if entry.form == Form::Full {
                line = line.offset(0, height as i32);
                row.place_line(line, session, entry);
            }
            if let Some(message) = session.message().filter(|_| entry.message_lines > 0) {
                let color =
                    if session.badge().is_news() { row.colors.text } else { row.colors.faint };
                let mut rest = &*message;
                if entry.message_lines > 1 {
                    let (first, second) = break_line(rest, line.width / row.cols(1) as u32);
                    line = line.offset(0, height as i32);
                    row.text(line, first, color);
                    rest = second;
                }
                row.text(line.offset(0, height as i32), rest, color);
            }
        });
    }

    /// The row's fill and border.
    fn card(&mut self, card: Rect, session: &Session, has_cursor: bool) {
        let colors = self.colors;
        let id = session.info.id;
        let radius = self.px(6) as u32;
        if self.ui.focus() == Some(id) {
            self.rounded(card, radius, colors.raised);
            let marker =
                Rect { width: self.px(3) as u32, ..trim(card.inset(self.px(5)), -self.px(5), 0) };
            self.rounded(marker, marker.width, colors.accent);
        } else if let Some(tint) = colors.tint(session.badge()) {
            self.rounded(card, radius, colors.wash(tint, 0.1));
        } else if self.ui.view.geometry.pane(id).is_some() {
            self.rounded(card, radius, colors.hover.faded(0.6));
        }
        if self.is_hovered(Control::Session(id)) {
            self.rounded(card, radius, colors.hover);
        }
        if let Some(progress) = session.info.progress {
            self.progress(trim(card, radius as i32, radius as i32), progress);
        }
        let activity = session.activity.map(|activity| colors.activity(activity.kind));
        if let Some(color) = has_cursor.then_some(colors.accent).or(activity) {
            self.outline(card, radius, self.px(1) as u32, color);
        }
    }

    /// Writes the first of `notes` that leaves room for a name, at the right. Returns that room.
    fn note_beside_name(&mut self, room: Rect, notes: &[String], color: Rgb) -> Rect {
        let fits = |note: &&String| self.width(note) + self.cols(NAME_COLS) <= room.width as i32;
        match notes.iter().find(fits) {
            Some(note) => self.text_right(room, note, color),
            None => room,
        }
    }

    fn name_line(&mut self, mut room: Rect, session: &Session, entry: &Entry) {
        let colors = self.colors;
        let badge = session.badge();
        if session.has_age() {
            let word = if session.info.maybe_earlier { age::at_least } else { age::text };
            let age = word(session.info.since, self.ui.clock);
            let notes = [format!("{} {age}", session.state_word()), age];
            let color = if badge.is_news() { self.mark(badge).1 } else { colors.faint };
            room =
                self.note_beside_name(room, &notes[usize::from(entry.form != Form::Full)..], color);
        }
        let is_focus = self.ui.focus() == Some(session.info.id);
        let style = Label { bold: is_focus || badge == Badge::Blocked, ..Label::new(colors.text) };
        let title = session.title_without_machine();
        let (name, after_name) = match (entry.form, session.tab_name()) {
            (Form::Full, Some(tab)) => (tab, Some(title.to_owned())),
            (Form::Full, None) => (title, None),
            // All panes of a tab have its name, so that is the first thing to be cut.
            (Form::Short | Form::Bare, tab) => {
                let place = self.place_text(session, entry);
                let parts: Vec<_> = place.as_deref().into_iter().chain(tab).collect();
                (title, (!parts.is_empty()).then(|| parts.join(" · ")))
            }
        };
        // A long name leaves a third of the line to what follows it.
        let kept = after_name.as_ref().map_or(0, |text| self.width(text) + self.cols(1));
        let kept = kept.min(room.width as i32 / 3);
        let rest = self.write(trim(room, 0, kept), name, style);
        self.text(trim(rest, self.cols(1), -kept), &after_name.unwrap_or_default(), colors.faint);
    }

    /// The branch or the directory, and the tab or window.
    fn place_line(&mut self, room: Rect, session: &Session, entry: &Entry) {
        let faint = self.colors.faint;
        let place = self.place_text(session, entry).unwrap_or_else(|| session.directory());
        let shared = if session.info.shared { "⇄ " } else { "" };
        let note = format!("{shared}{}", self.ui.whereabouts(session));
        // The branch matters more than the tab.
        let fits = self.width(&place) + self.cols(1) + self.width(&note) <= room.width as i32;
        let room = self.text_right(room, if fits { &note } else { shared.trim() }, faint);
        self.text(room, &place, faint);
    }

    /// The branch, after the machine and the repository if no heading names those.
    fn place_text(&self, session: &Session, entry: &Entry) -> Option<String> {
        let checkout = session.info.checkout.as_ref();
        let mut parts = Vec::new();
        if entry.is_pinned {
            parts.extend(session.machine());
            parts.extend(self.repository_text(session));
        }
        parts.extend(checkout.and_then(Checkout::head_name).map(str::to_owned));
        (!parts.is_empty()).then(|| parts.join(" · "))
    }

    /// The repository's name, after that of its directory if it has a namesake.
    fn repository_text(&self, session: &Session) -> Option<String> {
        let name = session.info.checkout.as_ref()?.repository_name();
        let parent = self.ui.distinguishing_parent(session).unwrap_or_default();
        let folder = Path::new(&parent).file_name().unwrap_or_default();
        Some(Path::new(folder).join(name).display().to_string())
    }
}

/// As much of `text` as fits in `cols` cells, and the rest. It breaks at a space if one is near.
fn break_line(text: &str, cols: u32) -> (&str, &str) {
    let ends = text.char_indices().map(|(at, _)| at);
    let end = ends.take_while(|&at| label_cols(&text[..at]) <= cols).last().unwrap_or(0);
    let space = text[..end].rfind(' ').filter(|&at| at > end * 2 / 3);
    let (first, rest) =
        text.split_at(if text[end..].starts_with(' ') { end } else { space.unwrap_or(end) });
    (first, rest.trim_start())
}
