//! What a screen reader is told, in AccessKit's terms. Like the [`Ui`], it does no I/O, and it exists
//! only while a reader listens.
//!
//! `nodes` translates the window's [tree](crate::tree). A terminal's `text` follows its screen at the
//! `pace` of a listener, and in `steps` that each make one change. `news` words what is said aloud
//! without being asked for.

mod news;
mod nodes;
mod pace;
mod runs;
mod steps;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod words;

use std::collections::HashMap;
use std::time::Instant;

use accesskit::{Action, ActionData, ActionRequest, NodeId, TreeUpdate};
use oriel_protocol::SessionId;

use crate::tree::Control;
use crate::ui::{Assisted, Pane, Phase, Ui};
use news::News;
use terminal::Terminal;

/// All that a reader has been told of one window.
#[derive(Default)]
pub struct Reader {
    /// Those that are in view.
    terminals: HashMap<SessionId, Terminal>,
    news: News,
    controls: HashMap<NodeId, Control>,
    /// Whether it has been told of every change but those that a terminal holds back.
    is_up_to_date: bool,
}

impl Reader {
    /// Notes that more than a pane's screen has changed.
    pub fn window_changed(&mut self) {
        self.is_up_to_date = false;
    }

    /// What to tell now, in order. Each update is a whole tree.
    pub fn follow(&mut self, ui: &Ui) -> Vec<TreeUpdate> {
        if awaits_focused_screen(ui) {
            return Vec::new();
        }
        let steps = self.follow_terminals(ui);
        if self.is_up_to_date && steps.is_empty() {
            return Vec::new();
        }
        self.is_up_to_date = true;
        let mut updates = Vec::new();
        // Nothing in the first tree is announced.
        if self.controls.is_empty() {
            updates.push(self.describe(ui));
        }
        self.news.follow(ui);
        // The focus and the news come first, since readers speak only of the text that has the focus.
        updates.push(self.describe(ui));
        for (session, text) in steps {
            if let Some(terminal) = self.terminals.get_mut(&session) {
                terminal.text = text;
            }
            updates.push(self.describe(ui));
        }
        updates
    }

    /// When [`Reader::follow`] will have something to tell that it holds back now.
    pub fn due(&self, ui: &Ui) -> Option<Instant> {
        let shown =
            self.terminals.iter().filter(|(session, _)| fresh_pane(ui, **session).is_some());
        let dues = shown.filter_map(|(_, terminal)| terminal.due());
        dues.min().filter(|_| !awaits_focused_screen(ui))
    }

    /// What a reader's request asks of the window. `None` if its node is gone or cannot do that.
    pub fn interpret(&self, request: &ActionRequest) -> Option<Assisted> {
        let control = *self.controls.get(&request.target_node)?;
        match (request.action, &request.data, control) {
            (Action::Click, ..) | (Action::Focus, _, Control::Terminal(_)) => {
                Some(Assisted::Use(control))
            }
            (Action::SetValue, Some(ActionData::NumericValue(percent)), _) => {
                percent.is_finite().then(|| Assisted::Slide(control, *percent as f32 / 100.0))
            }
            (_, Some(ActionData::SetTextSelection(selection)), Control::Terminal(session)) => {
                let text = &self.terminals.get(&session)?.text;
                let anchor = runs::position(text, request.target_node, selection.anchor)?;
                let focus = runs::position(text, request.target_node, selection.focus)?;
                Some(Assisted::Select(session, anchor.min(focus)..anchor.max(focus)))
            }
            _ => None,
        }
    }

    /// Returns the texts through which the terminals are to go now.
    fn follow_terminals(&mut self, ui: &Ui) -> Vec<(SessionId, text::Text)> {
        self.terminals.retain(|&session, _| ui.view.geometry.pane(session).is_some());
        let mut steps = Vec::new();
        for area in &ui.view.geometry.panes {
            let session = area.session;
            let Some(pane) = fresh_pane(ui, session) else { continue };
            let terminal = self.terminals.entry(session).or_insert_with(|| {
                self.is_up_to_date = false;
                Terminal::new(ui, pane)
            });
            let progress = terminal.follow(ui, session, pane);
            if let Some(remark) =
                progress.remark.filter(|_| ui.view.keyboard_session == Some(session))
            {
                self.news.add(remark);
                self.is_up_to_date = false;
            }
            steps.extend(progress.steps.into_iter().map(|text| (session, text)));
        }
        steps
    }

    fn describe(&mut self, ui: &Ui) -> TreeUpdate {
        let (update, controls) = nodes::describe(ui, &self.terminals, &self.news);
        self.controls = controls;
        update
    }
}

fn fresh_pane(ui: &Ui, session: SessionId) -> Option<&Pane> {
    ui.panes.get(&session).filter(|pane| !pane.stale)
}

/// A pane that has just come into view has no screen yet. If a reader met it blank, it would take the
/// whole screen for new output.
fn awaits_focused_screen(ui: &Ui) -> bool {
    let pane = ui.focus().and_then(|session| ui.panes.get(&session));
    ui.connection.phase == Phase::Open && pane.is_some_and(|pane| pane.stale)
}
