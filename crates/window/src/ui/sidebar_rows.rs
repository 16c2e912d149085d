//! What the sidebar lists, in which order, and where each row lies.
//!
//! Sessions are grouped by machine and repository, in an order that does not change with their status.
//! A list that is too long to show whole makes its quiet rows shorter. If it still has to scroll, the
//! sessions that wait for the person are pinned above it, and the heading of the topmost rows stays in
//! view. A very short window has no headings, and the filter only while that has the keyboard.

use std::collections::BTreeMap;
use std::path::Path;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Axis;
use oriel_render::{Rect, label_cols};

use super::{Badge, Session, Ui, with_tilde};
use crate::geometry::{Measures, cut};

/// What the sessions of one group have in common. This machine's come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupKey {
    pub machine: Option<String>,
    pub project: Project,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Project {
    Repository { name: String, path: String },
    None,
}

impl GroupKey {
    pub(super) fn of(session: &Session) -> Self {
        let project = match &session.info.checkout {
            Some(checkout) => Project::Repository {
                name: checkout.repository_name().into(),
                path: checkout.repository.clone(),
            },
            None => Project::None,
        };
        Self { machine: session.machine(), project }
    }
}

/// The heading of a group.
pub struct Heading {
    pub key: GroupKey,
    /// Any of its sessions.
    pub member: SessionId,
    pub count: usize,
    /// The most urgent of its sessions' badges.
    pub badge: Badge,
    pub is_folded: bool,
}

/// How much of a session a row shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Its name, then its branch, then its message.
    Full,
    /// Its name and branch on one line, then one line of its message.
    Short,
    /// Only that first line.
    Bare,
}

pub struct Entry {
    pub id: SessionId,
    pub form: Form,
    /// It stands outside its group, and so names its repository.
    pub is_pinned: bool,
    pub message_lines: u32,
}

pub enum Line {
    /// The heading of the pinned rows, with the number of sessions that wait.
    Waiting(usize),
    Heading(Heading),
    Session(Entry),
}

pub struct Row {
    pub line: Line,
    pub place: Rect,
}

/// The sidebar, laid out.
pub struct SidebarRows {
    /// The filter and the buttons.
    pub top: Option<Rect>,
    /// The access light.
    pub bottom: Rect,
    pub pinned: Vec<Row>,
    /// The heading that has left its place among the grouped rows, to stay at the top of the viewport.
    pub held_heading: Option<Row>,
    /// Where the grouped rows show.
    pub viewport: Rect,
    /// All of them, also those that are scrolled out of the viewport.
    pub grouped: Vec<Row>,
    /// By how much they are taller than the viewport.
    pub hidden_height: u32,
    pub scroll: u32,
}

impl SidebarRows {
    /// The sessions, from the top down.
    pub fn sessions(&self) -> Vec<SessionId> {
        let session = |row: &Row| match &row.line {
            Line::Session(entry) => Some(entry.id),
            Line::Waiting(_) | Line::Heading(_) => None,
        };
        self.pinned.iter().chain(&self.grouped).filter_map(session).collect()
    }
}

impl Ui {
    pub fn sidebar_rows(&self) -> SidebarRows {
        let measures = self.view.measures;
        let area = self.view.regions.navigation;
        let edge = self.sidebar_edge();
        let has_top = !self.sidebar_is_cramped() || self.sidebar_input().is_some();
        let (top, rest) = cut(area, Axis::Vertical, if has_top { edge } else { measures.px(6) });
        let top = has_top.then_some(top);
        let (mut viewport, bottom) = cut(rest, Axis::Vertical, rest.height.saturating_sub(edge));

        let mut sessions = self.listed_sessions();
        let mut lines = self.grouped_lines(&sessions, |_| Form::Full);
        let shorter = |session: &Session| match session.badge() {
            _ if self.sidebar_is_cramped() => Form::Bare,
            Badge::Blocked => Form::Full,
            _ => Form::Short,
        };
        if self.height_of(&lines) > viewport.height {
            lines = self.grouped_lines(&sessions, shorter);
        }
        let mut pinned = Vec::new();
        if self.height_of(&lines) > viewport.height
            && let Some(waiting) = self.pinned_lines(&mut sessions, viewport.height * 3 / 5)
        {
            let height = self.height_of(&waiting) + measures.px(6);
            let (above, below) = cut(viewport, Axis::Vertical, height);
            pinned = self.stack(waiting, above);
            viewport = below;
            lines = self.grouped_lines(&sessions, shorter);
        }
        let hidden_height = self.height_of(&lines).saturating_sub(viewport.height);
        let scroll = self.sidebar.scroll.min(hidden_height);
        let mut grouped = self.stack(lines, viewport.offset(0, -(scroll as i32)));
        let held_heading = if scroll > 0 { hold_heading(&mut grouped, viewport) } else { None };
        SidebarRows { top, bottom, pinned, held_heading, viewport, grouped, hidden_height, scroll }
    }

    /// The directory that holds a session's repository, if another repository there has the same name.
    pub fn distinguishing_parent(&self, session: &Session) -> Option<String> {
        let own = session.info.checkout.as_ref()?;
        let has_namesake = self.sessions.values().any(|other| {
            let Some(checkout) = &other.info.checkout else { return false };
            other.is_current()
                && other.info.id.machine == session.info.id.machine
                && checkout.is_namesake_of(own)
        });
        Path::new(&own.repository).parent().filter(|_| has_namesake).map(with_tilde)
    }

    /// The height of the strips above and below the rows.
    fn sidebar_edge(&self) -> u32 {
        self.view.measures.bar_height() + self.view.measures.px(8)
    }

    /// Whether those strips would leave room for fewer than three rows.
    fn sidebar_is_cramped(&self) -> bool {
        let row = self.view.measures.cell.height + self.view.measures.px(10);
        self.view.regions.navigation.height < 2 * self.sidebar_edge() + 3 * row
    }

    fn filter_text(&self) -> &str {
        self.sidebar_input().map_or("", |input| input.filter.text().trim())
    }

    /// Those that have every word of the filter: this window's in the order of its tabs, then the others.
    fn listed_sessions(&self) -> Vec<&Session> {
        let filter = self.filter_text().to_lowercase();
        let passes = |session: &&Session| {
            let text = std::cell::LazyCell::new(|| session.searchable_text().to_lowercase());
            session.is_current() && filter.split_whitespace().all(|word| text.contains(word))
        };
        let order: BTreeMap<_, _> = self.layout.sessions().into_iter().zip(0..).collect();
        let mut sessions: Vec<_> = self.sessions.values().filter(passes).collect();
        sessions.sort_by_cached_key(|session| *order.get(&session.info.id).unwrap_or(&u32::MAX));
        sessions
    }

    /// Takes from `sessions` those that wait, in the fullest form that fits in `room`. If even the barest
    /// does not, it takes those that have waited longest.
    fn pinned_lines(&self, sessions: &mut Vec<&Session>, room: u32) -> Option<Vec<Line>> {
        let mut waiting = sessions.clone();
        waiting.retain(|session| session.badge() == Badge::Blocked);
        waiting.sort_by_key(|session| session.info.since);
        let mut lines = Vec::new();
        for form in [Form::Full, Form::Short, Form::Bare] {
            let pin = |session: &&Session| {
                Line::Session(Entry { is_pinned: true, ..self.entry(session, form) })
            };
            lines = vec![Line::Waiting(waiting.len())];
            lines.extend(waiting.iter().map(pin));
            if self.height_of(&lines) <= room {
                break;
            }
        }
        let mut height = 0;
        lines.retain(|line| {
            height += self.line_height(line);
            height <= room
        });
        let pinned = waiting.get(..lines.len().checked_sub(1).filter(|&count| count > 0)?)?;
        sessions.retain(|session| pinned.iter().all(|other| other.info.id != session.info.id));
        Some(lines)
    }

    fn grouped_lines(&self, sessions: &[&Session], form: impl Fn(&Session) -> Form) -> Vec<Line> {
        let mut groups = BTreeMap::<GroupKey, Vec<&Session>>::new();
        for session in sessions {
            groups.entry(GroupKey::of(session)).or_default().push(session);
        }
        let mut lines = Vec::new();
        for (key, members) in &groups {
            let entries =
                members.iter().map(|member| Line::Session(self.entry(member, form(member))));
            if self.sidebar_is_cramped() {
                lines.extend(entries);
                continue;
            }
            // A filter finds sessions in folded groups too.
            let is_folded = self.sidebar.folded.contains(key) && self.filter_text().is_empty();
            lines.push(Line::Heading(Heading {
                key: key.clone(),
                member: members[0].info.id,
                count: members.len(),
                badge: members.iter().map(|session| session.badge()).max().unwrap_or(Badge::Idle),
                is_folded,
            }));
            lines.extend(entries.filter(|_| !is_folded));
        }
        lines
    }

    fn entry(&self, session: &Session, form: Form) -> Entry {
        // A question may take two lines.
        let may_wrap = form == Form::Full && session.badge() == Badge::Blocked;
        let message_lines = match session.message().filter(|_| form != Form::Bare) {
            Some(message) if may_wrap && label_cols(&message) > self.message_cols() => 2,
            Some(_) => 1,
            None => 0,
        };
        Entry { id: session.info.id, form, is_pinned: false, message_lines }
    }

    /// The cells of a row, less its margins and its mark.
    fn message_cols(&self) -> u32 {
        let measures = self.view.measures;
        let margins = 4 * measures.px(8) + measures.px(7) + measures.cell.width;
        self.view.regions.navigation.width.saturating_sub(margins) / measures.cell.width
    }

    pub(super) fn heading_height(&self) -> u32 {
        self.view.measures.cell.height + self.view.measures.px(10)
    }

    fn line_height(&self, line: &Line) -> u32 {
        let measures @ Measures { cell, .. } = self.view.measures;
        let Line::Session(entry) = line else { return self.heading_height() };
        let names = if entry.form == Form::Full { 2 } else { 1 };
        (names + entry.message_lines) * cell.height + measures.px(10)
    }

    fn height_of(&self, lines: &[Line]) -> u32 {
        lines.iter().map(|line| self.line_height(line)).sum()
    }

    /// Places lines one below the other, from the top of `area`.
    fn stack(&self, lines: Vec<Line>, area: Rect) -> Vec<Row> {
        let mut y = area.y;
        let mut rows = Vec::new();
        for line in lines {
            let place = Rect { y, height: self.line_height(&line), ..area };
            y = place.bottom();
            rows.push(Row { line, place });
        }
        rows
    }
}

/// Takes out the heading of the topmost rows that show, and puts it at the top of the viewport, unless
/// that would leave no room for the tallest row.
fn hold_heading(rows: &mut Vec<Row>, viewport: Rect) -> Option<Row> {
    let index = rows.iter().rposition(|row| {
        let Rect { y, height, .. } = row.place;
        let has_reached_top = y < viewport.y + height as i32;
        matches!(row.line, Line::Heading(_)) && has_reached_top && viewport.height >= 4 * height
    })?;
    let mut heading = rows.remove(index);
    heading.place.y = viewport.y;
    Some(heading)
}
