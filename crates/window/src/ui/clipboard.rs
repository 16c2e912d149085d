//! Copying, pasting and dropped files.

use std::path::Path;

use oriel_protocol::SessionId;
use oriel_protocol::layout::Edit;
pub use oriel_protocol::viewer::CopyPurpose;
use oriel_protocol::viewer::{self, ClipboardKind, ToHost, Upload};
use oriel_render::Point;
use oriel_screen::{Input, Position};

use super::held::Awaited;
use super::messages::Topic;
use super::{Effect, Ui};
use crate::input::paste;
use crate::text::selection::Selection;

/// The person's requests for a last output. One from another machine can take long to come.
#[derive(Default)]
pub(super) struct OutputRequests {
    latest: u32,
    /// The latest has not been answered, and nothing else can have been copied since.
    is_awaited: bool,
}

impl Ui {
    pub(super) fn copy_last_output(&mut self, session: SessionId) {
        let latest = self.output_requests.latest.wrapping_add(1);
        self.output_requests = OutputRequests { latest, is_awaited: true };
        if let Some(machine) = session.machine {
            self.show_lasting_toast(Topic::Fetching, format!("Fetching the output from {machine}"));
        }
        self.effects.push(Effect::NoteClipboard);
        let selection = viewer::Selection::LastOutput;
        self.request(ToHost::Text { session, selection, token: CopyPurpose::LastOutput(latest) });
    }

    /// An output that is still on its way will not replace this.
    pub(super) fn set_clipboard(&mut self, text: String) {
        self.stop_awaiting_output();
        self.effects.push(Effect::Copy(ClipboardKind::Clipboard, text));
    }

    /// The output cannot come any more, or might replace what the person copies in another window.
    pub(super) fn give_up_output(&mut self) {
        if self.stop_awaiting_output() {
            self.show_failure("The output was not copied, because it had not come yet.".into());
        }
    }

    /// Says whether an output was awaited.
    fn stop_awaiting_output(&mut self) -> bool {
        self.end_toast(Topic::Fetching);
        std::mem::take(&mut self.output_requests.is_awaited)
    }

    /// Asks the host for the selected text, which may reach beyond what is on screen.
    pub(super) fn copy(&mut self, session: SessionId, purpose: CopyPurpose) {
        let selected = self.panes.get(&session).and_then(|pane| pane.selection.as_ref());
        let Some(selected) = selected.filter(|selection| !selection.is_empty()) else { return };
        let range = selected.range();
        let selection = match selected.block() {
            Some(cols) => viewer::Selection::Block {
                first: range.start,
                last: Position { col: range.end.col - 1, ..range.end },
                cols: cols.start as u16..cols.end as u16,
            },
            None => viewer::Selection::Stream(range),
        };
        self.request(ToHost::Text { session, selection, token: purpose });
    }

    pub(super) fn select_all(&mut self, session: SessionId) {
        let Some(pane) = self.panes.get_mut(&session) else { return };
        let last = if pane.scrolled {
            pane.history.end + u64::from(pane.screen.size.rows)
        } else {
            let last_row = pane.screen.rows.iter().rposition(|row| !row.trimmed().is_empty());
            pane.screen.position(last_row.unwrap_or(0) as u16, 0).line
        };
        // It starts at line 0, so that it takes in the history that is still to come from another machine.
        pane.selection =
            Some(Selection::of(Position::start_of(0)..Position { line: last, col: u32::MAX }));
        self.copy(session, CopyPurpose::Primary);
    }

    /// The host has sent the text that [`Ui::copy`] asked for.
    pub(super) fn copied(&mut self, token: CopyPurpose, text: String) {
        match token {
            CopyPurpose::LastOutput(request) => self.last_output_came(request, text),
            _ if text.is_empty() => {}
            CopyPurpose::Clipboard => self.set_clipboard(text),
            CopyPurpose::Primary => {
                if self.settings.mouse.copy_on_select {
                    self.set_clipboard(text.clone());
                }
                self.effects.push(Effect::Copy(ClipboardKind::Primary, text));
            }
        }
    }

    /// If it is empty, the host has said why.
    fn last_output_came(&mut self, request: u32, text: String) {
        let is_wanted = request == self.output_requests.latest && self.stop_awaiting_output();
        if is_wanted && !text.is_empty() {
            self.effects.push(Effect::CopyOutput(text));
        }
    }

    /// So many lines of output have been copied, or none because the clipboard had changed.
    pub fn output_copied(&mut self, lines: Option<usize>) {
        match lines {
            Some(1) => self.show_toast("Copied 1 line of output"),
            Some(lines) => self.show_toast(format!("Copied {lines} lines of output")),
            None => self.show_failure(
                "The output was not copied, because something else was copied meanwhile.".into(),
            ),
        }
    }

    pub(super) fn paste(&mut self, kind: ClipboardKind, session: SessionId) {
        if kind == ClipboardKind::Clipboard && self.output_requests.is_awaited {
            return self.show_toast("Nothing was pasted: the output is still on its way");
        }
        self.effects.push(Effect::Paste(kind, session));
        self.held.wait_for(Awaited::Answer, self.now);
    }

    /// The clipboard has answered.
    pub fn pasted(&mut self, session: SessionId, text: String) {
        self.insert_pasted(session, text);
        self.answer_came();
    }

    /// A file goes to the pane that it was dropped on, and otherwise to the focused one. It leaves this
    /// machine only if it was dropped on a remote pane for certain.
    pub fn dropped(&mut self, path: &Path, at: Option<Point>) {
        let geometry = &self.view.geometry;
        let dropped_on = match (at, &geometry.panes[..]) {
            (Some(at), _) => geometry.pane_at(at).map(|pane| pane.session),
            (None, [only]) => Some(only.session),
            (None, _) => None,
        };
        let Some(session) = dropped_on.or(self.focus()) else { return };
        if self.overlay.is_none() && self.focus() != Some(session) {
            self.request(ToHost::Edit(Edit::Focus(session)));
        }
        match session.machine.filter(|_| self.overlay.is_none() && !self.is_copying(session)) {
            None => self.insert_pasted(session, paste::dropped(path)),
            Some(machine) if dropped_on.is_none() => {
                self.show_toast(format!(
                    "To upload a file to {machine}, drop it on the pane itself."
                ));
            }
            Some(_) => self.send(ToHost::Upload { session, upload: Upload::File(path.into()) }),
        }
    }

    fn insert_pasted(&mut self, session: SessionId, text: String) {
        let bracketed =
            self.panes.get(&session).is_some_and(|pane| pane.screen.modes.bracketed_paste);
        if self.overlay.is_some() {
            self.overlay_text(&text);
        } else if self.is_copying(session) {
            self.in_copy_mode(session, |keys| keys.text(&text));
        } else if !bracketed
            && self.settings.window.confirm_paste
            && paste::could_run_commands(&text)
        {
            self.confirm_paste(session, text);
        } else if !text.is_empty() {
            self.type_into(session, Input::Paste(text));
        }
    }
}
